package llvmtext

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// body is the state of reading one function. Its maps are by names such as "%7".
type body struct {
	*ir.Builder
	values     map[string]*ir.Value
	aggregates map[string][]*ir.Value
	forward    map[string]*ir.Value // stand-ins for values that are used before their line
	blocks     map[string]*ir.Block
	label      string               // of the LLVM block that is being read
	exits      map[*ir.Block]string // the label for which a block jumps; one LLVM block may become several
	phis       []pendingPhi
	attached   string // the metadata of the current instruction
}

type pendingPhi struct {
	phi      *ir.Value
	typ      llType
	incoming scanner
}

func (r *reader) readBody(fn *function) {
	r.body = body{
		Builder: ir.AtEnd(fn.NewBlock()),
		values:  map[string]*ir.Value{}, aggregates: map[string][]*ir.Value{}, forward: map[string]*ir.Value{},
		blocks: map[string]*ir.Block{}, exits: map[*ir.Block]string{},
	}
	unnamed := 0
	for i, name := range fn.paramNames {
		r.values[name] = fn.Params[i]
		if name == "%"+strconv.Itoa(unnamed) {
			unnamed++
		}
	}
	r.label = "%" + strconv.Itoa(unnamed)
	for text := fn.text; text != ""; {
		end := "\n"
		if strings.HasPrefix(text, "  switch ") {
			end = "\n  ]"
		}
		line, rest, _ := strings.Cut(text, end)
		if end != "\n" {
			_, rest, _ = strings.Cut(rest, "\n")
			line = strings.TrimSuffix(text[:len(text)-len(rest)], "\n")
		}
		r.line(line)
		text = rest
	}
	r.finishBody()
}

func (r *reader) line(line string) {
	r.start(line)
	switch {
	case r.tok == "" || r.sigil() == ';':
	case line[0] != ' ':
		r.startBlock("%" + r.tok)
	case r.Block().Terminator() != nil:
		r.malformed("a label")
	case r.sigil() == '#':
		r.debugRecord()
	default:
		code, _, _ := strings.Cut(line, ", !")
		r.attached = line[len(code):]
		r.setPosition(attachment(r.attached, "!dbg"))
		r.start(code)
		r.statement()
	}
}

// setPosition leaves errors at the last line that was known.
func (r *reader) setPosition(node string) {
	r.Pos = r.position(node)
	r.pos = cmp.Or(r.Pos, r.pos)
}

func (r *reader) startBlock(label string) {
	r.label = label
	if entry := r.Func.Entry(); entry.First() == nil {
		r.blocks[label] = entry
	}
	r.SetBlock(r.block(label))
}

func (r *reader) block(label string) *ir.Block {
	b := r.blocks[label]
	if b == nil {
		b = r.Func.NewBlock()
		r.blocks[label] = b
	}
	return b
}

func (r *reader) statement() {
	var name string
	if r.sigil() == '%' {
		name = r.next()
		r.expect("=")
	}
	switch res := r.instruction(r.next()); {
	case name == "":
	case res.value == nil:
		r.aggregates[name] = res.leaves
	default:
		r.values[name] = res.value
		if standIn := r.forward[name]; standIn != nil && standIn != res.value {
			standIn.ReplaceUses(res.value)
			delete(r.forward, name)
		}
	}
}

func (r *reader) local(name string, t ir.Type) *ir.Value {
	if v := r.values[name]; v != nil {
		return v
	}
	if r.values == nil {
		r.malformed("a constant")
	}
	standIn := r.Func.NewValue(ir.OpParam, t, ir.Attrs{})
	r.values[name], r.forward[name] = standIn, standIn
	return standIn
}

func (r *reader) instruction(word string) result {
	switch word {
	case "load":
		return r.load()
	case "store":
		r.store()
	case "call", "tail", "notail", "musttail":
		r.accept("call")
		return r.call()
	case "alloca":
		return result{value: r.alloca()}
	case "phi":
		return result{value: r.phi()}
	case "atomicrmw":
		return result{value: r.atomicUpdate()}
	case "cmpxchg":
		return r.compareExchange()
	case "fence":
		r.fence()
	case "extractvalue":
		return r.extractValue()
	case "insertvalue":
		return r.insertValue()
	case "br", "switch", "ret", "unreachable":
		r.terminator(word)
	case "callbr":
		r.unsupported("inline assembly")
	default:
		return result{value: r.expression(word, false)}
	}
	return result{}
}

func (r *reader) terminator(word string) {
	switch {
	case word == "switch":
		r.switchTree()
	case word == "unreachable":
		r.Emit(ir.OpUnreachable, ir.Void, ir.Attrs{})
	case word == "ret" && r.accept("void"):
		r.Return()
	case word == "ret":
		r.Return(r.operand().Value)
	case r.tok == "label":
		r.leave().Jump(r.target())
	default:
		cond := r.operand().Value
		r.expect(",")
		ifTrue := r.target()
		r.expect(",")
		r.leave().Branch(cond, ifTrue, r.target())
	}
	if loop := attachment(r.attached, "!llvm.loop"); loop != "" {
		r.Block().Unroll = r.unrolling(loop)
	}
}

// leave notes that the current block ends an LLVM block, and returns the builder.
func (r *reader) leave() *ir.Builder {
	r.exits[r.Block()] = r.label
	return r.Builder
}

func (r *reader) target() *ir.Block {
	r.expect("label")
	return r.block(r.next())
}

func (r *reader) switchTree() {
	x := r.operand()
	r.expect(",")
	otherwise := r.target()
	var cases []ir.Case
	for r.expect("["); !r.accept("]"); {
		value := r.operand().Value
		r.expect(",")
		cases = append(cases, ir.Case{Value: value, Target: r.target()})
	}
	if x.typ.wide {
		r.unsupported("a switch on a long long, which has 128 bits in OpenCL C")
	}
	for _, leaf := range r.Switch(x.Value, cases, otherwise) {
		r.SetBlock(leaf)
		r.leave()
	}
}

// phi leaves the incoming values until every edge and value is known.
func (r *reader) phi() *ir.Value {
	r.flags()
	t := r.valueType()
	phi := r.Block().NewPhi(t.Type)
	phi.Pos = r.Pos
	r.phis = append(r.phis, pendingPhi{phi, t, r.scanner})
	return phi
}

func (r *reader) finishBody() {
	f := r.Func
	if slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Terminator() == nil }) {
		r.malformed("an end to every block")
	}
	for _, p := range r.phis {
		r.finishPhi(p)
	}
	if len(r.forward) > 0 {
		r.malformed("a definition of every value")
	}
	f.Prune()
}

func (r *reader) finishPhi(p pendingPhi) {
	// A constant expression goes to the entry block, which precedes every edge.
	r.scanner, r.Builder = p.incoming, ir.Before(r.Func.Entry().Terminator())
	byLabel := map[string]*ir.Value{}
	r.list("", func() {
		r.expect("[")
		v := r.value(p.typ)
		r.expect(",")
		byLabel[r.next()] = v
		r.expect("]")
	})
	for i, pred := range p.phi.Block.Preds {
		v := byLabel[r.exits[pred]]
		if v == nil {
			r.malformed("a value for every predecessor")
		}
		p.phi.SetArg(i, v)
	}
}

// debugRecord reads the form that calls of llvm.dbg.declare have since LLVM 19.
func (r *reader) debugRecord() {
	if r.accept("#dbg_declare") {
		r.setPosition(strings.TrimSuffix(r.rest[strings.LastIndexByte(r.rest, ' ')+1:], ")"))
		r.expect("(")
		r.declare()
	}
}

// declare reads the arguments that tie an address to a variable of the source.
func (r *reader) declare() {
	r.accept("metadata")
	if !startsType(r.tok) {
		return // the variable has no storage
	}
	ptr := r.operand().Value
	r.expect(",")
	r.accept("metadata")
	v := r.variable(r.next())
	if v == nil {
		return
	}
	r.Emit(ir.OpDeclare, ir.Void, ir.Attrs{Var: v}, ptr)
	if ptr.Op == ir.OpAlloca {
		ptr.Name, ptr.Pos = v.Name, r.Pos
	}
	// The parameter itself is the variable's storage, or has just been stored there.
	for _, use := range ptr.Uses() {
		if p := use.User.Args()[len(use.User.Args())-1]; v.Arg != 0 && p.Op == ir.OpParam {
			p.Name = v.Name
		}
	}
}
