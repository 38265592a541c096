package ir

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// String returns the text form of m, which Parse reads back. Modules that differ
// only in IDs and in the order of predecessors have the same text.
func (m *Module) String() string {
	p := &printer{}
	p.write(textMagic, " ", strconv.Itoa(TextVersion), "\n")
	for i, g := range m.Globals {
		if i == 0 {
			p.write("\n")
		}
		p.symbol("global @", g.Name)
		p.write(" ", g.Space.String())
		describeGlobal(&codec{out: p}, g)
		p.write("\n")
	}
	for _, f := range m.Funcs {
		p.write("\n")
		p.function(f)
	}
	p.sourceRecords()
	return string(p.buf)
}

// InitialBytes returns how much of its variables' contents a module spells out.
func (m *Module) InitialBytes() (n int) {
	for _, g := range m.Globals {
		n += len(g.Init)
	}
	return n
}

// String returns the text form of f and of the source records that it uses. The
// function need not be valid.
func (f *Func) String() string {
	p := &printer{}
	p.function(f)
	p.sourceRecords()
	return string(p.buf)
}

// String returns an instruction as its function's text shows it, less its
// position, and any other value as an argument. It takes time in proportion to
// the function, so it is for messages.
func (v *Value) String() string {
	p := &printer{}
	if v.Block == nil {
		p.operand(v, Void)
		return string(p.buf)
	}
	p.assignNames(v.Block.Func)
	p.instruction(v)
	return string(p.buf)
}

// String returns the label of b in its function's text.
func (b *Block) String() string { return "b" + strconv.Itoa(slices.Index(b.Func.Blocks, b)) }

type printer struct {
	buf []byte

	scopes numbering[Scope]
	calls  numbering[Pos]
	vars   numbering[Variable]
	types  numbering[SourceType]

	// Of the current function.
	values map[*Value]int // how many before it have the same name
	blocks map[*Block]int
	known  []Type // scratch for literalType
}

// numbering numbers records in the order of their first use.
type numbering[T Scope | Pos | Variable | SourceType] struct {
	list  []*T
	index map[*T]int
}

func (n *numbering[T]) number(record *T) int {
	i, ok := n.index[record]
	if !ok {
		if n.index == nil {
			n.index = map[*T]int{}
		}
		i = len(n.list)
		n.index[record], n.list = i, append(n.list, record)
	}
	return i
}

func (p *printer) write(parts ...string) {
	for _, s := range parts {
		p.buf = append(p.buf, s...)
	}
}

func (p *printer) int(n int64)    { p.buf = strconv.AppendInt(p.buf, n, 10) }
func (p *printer) quote(s string) { p.buf = strconv.AppendQuote(p.buf, s) }

func (p *printer) ref(prefix string, n int) {
	p.write(prefix)
	p.int(int64(n))
}

func (p *printer) list(open, end string, n int, item func(i int)) {
	p.write(open)
	for i := range n {
		if i > 0 {
			p.write(", ")
		}
		item(i)
	}
	p.write(end)
}

func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r > '~' || !isWordByte(byte(r)) })
}

func (p *printer) symbol(prefix, name string) {
	p.write(prefix)
	if isWord(name) {
		p.write(name)
	} else {
		p.quote(name)
	}
}

func (p *printer) assignNames(f *Func) {
	p.values, p.blocks = map[*Value]int{}, make(map[*Block]int, len(f.Blocks))
	taken := map[string]int{}
	assign := func(v *Value) {
		if v.Type != Void || v.Name != "" {
			p.values[v] = taken[v.Name]
			taken[v.Name]++
		}
	}
	for _, v := range f.Params {
		assign(v)
	}
	for i, b := range f.Blocks {
		p.blocks[b] = i
		for v := range b.Values() {
			assign(v)
		}
	}
}

func (p *printer) valueName(v *Value) {
	n, ok := p.values[v]
	switch {
	case !ok:
		p.write("%?", v.Name)
		return
	case v.Name == "":
		p.ref("%", n)
		return
	case splitName(v.Name) == v.Name:
		p.symbol("%", v.Name)
	default:
		p.write("%")
		p.quote(v.Name)
	}
	if n > 0 {
		p.ref(".", n)
	}
}

func (p *printer) label(b *Block) {
	if n, ok := p.blocks[b]; ok {
		p.ref("b", n)
	} else {
		p.write("b?")
	}
}

func (p *printer) function(f *Func) {
	p.assignNames(f)
	p.header(f)
	if f.IsDeclaration() {
		p.write("\n")
		return
	}
	p.write(" {\n")
	for _, b := range f.Blocks {
		p.label(b)
		p.write(":")
		number(&codec{out: p}, "unroll", &b.Unroll)
		p.write("\n")
		for v := range b.Values() {
			p.write("  ")
			p.instruction(v)
			p.position(v.Pos)
			p.write("\n")
		}
	}
	p.write("}\n")
}

func (p *printer) header(f *Func) {
	c := &codec{out: p}
	if f.Kernel != nil {
		p.symbol("kernel @", f.Name)
	} else {
		p.symbol("func @", f.Name)
	}
	p.list("(", ")", len(f.Params), func(i int) {
		v := f.Params[i]
		p.valueName(v)
		p.write(": ", v.Type.String())
		describeValue(c, v)
		if f.Kernel != nil && i < len(f.Kernel.Args) {
			describeKernelArg(c, &f.Kernel.Args[i])
		}
		p.position(v.Pos)
	})
	if f.Result != Void {
		p.write(": ", f.Result.String())
	}
	describeFunc(c, f)
}

func (p *printer) instruction(v *Value) {
	if _, named := p.values[v]; named {
		p.valueName(v)
		p.write(": ", v.Type.String(), " = ")
	}
	p.write(min(v.Op, NumOps-1).String())
	if v.Op.hasMode() {
		p.write(" ", cmp.Or(v.Op.modeName(v.Imm), "?"))
	}
	p.operands(v)
	describeValue(&codec{out: p}, v)
}

func (p *printer) operands(v *Value) {
	p.known = p.known[:0]
	for _, arg := range v.args {
		p.known = append(p.known, arg.Type)
		if arg.Op == OpConst || arg.Op == OpUndef {
			p.known[len(p.known)-1] = Void
		}
	}
	arg := func(i int) {
		implied := literalType(v, i, p.known)
		p.operand(v.args[i], implied)
		p.known[i] = v.args[i].Type
	}
	switch {
	case v.Op == OpPhi && len(v.args) == len(v.Block.Preds):
		p.incoming(v.Block.Preds, arg)
	case v.Op == OpCall && v.Callee != nil:
		p.symbol(" @", v.Callee.Name)
		p.list("(", ")", len(v.args), arg)
	case v.Op == OpBuiltin || v.Op == OpIntrinsic:
		p.symbol(" ", v.Sym)
		p.list("(", ")", len(v.args), arg)
	case len(v.args) > 0:
		p.list(" ", "", len(v.args), arg)
	}
	p.trailer(v)
}

func (p *printer) trailer(v *Value) {
	switch v.Op {
	case OpQuery:
		if v.Query().HasDim() || v.Dim != 0 {
			p.ref(" ", int(v.Dim))
		}
	case OpIndex:
		if v.Imm != 1 {
			p.write(" * ")
			p.int(v.Imm)
		}
	case OpJump:
		p.list(" ", "", len(v.Block.Succs), func(i int) { p.label(v.Block.Succs[i]) })
	case OpBranch:
		p.list(", ", "", len(v.Block.Succs), func(i int) { p.label(v.Block.Succs[i]) })
	}
}

// incoming prints a phi's arguments in the order of their blocks.
func (p *printer) incoming(preds []*Block, arg func(i int)) {
	order := make([]int, len(preds))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return p.blocks[preds[i]] - p.blocks[preds[j]] })
	p.list(" [", "]", len(order), func(i int) {
		p.label(preds[order[i]])
		p.write(": ")
		arg(order[i])
	})
}

func (p *printer) operand(v *Value, implied Type) {
	switch {
	case v.Op == OpGlobal:
		p.symbol("@", v.Global.Name)
		return
	case !v.IsConstant():
		p.valueName(v)
		return
	case v.Type != implied:
		p.write(v.Type.String(), " ")
	}
	switch {
	case v.Op == OpUndef:
		p.write("undef")
	case v.Elems != nil:
		p.list("<", ">", len(v.Elems), func(i int) { p.literal(v.Type, v.Elems[i]) })
	default:
		p.literal(v.Type, uint64(v.Imm))
	}
}

func (p *printer) literal(t Type, bits uint64) {
	switch {
	case t.IsBool():
		p.buf = strconv.AppendBool(p.buf, bits != 0)
	case t.IsPtr() && bits == 0:
		p.write("null")
	case !t.IsFloat():
		p.int(t.Signed(bits))
	case math.IsNaN(t.FloatValue(bits)):
		p.write("0x", strconv.FormatUint(bits, 16))
	default:
		text := strconv.FormatFloat(t.FloatValue(bits), 'g', -1, max(int(t.Bits), 32))
		p.write(strings.ToLower(strings.TrimPrefix(text, "+")))
	}
}

func (p *printer) scopeRef(s *Scope) { p.ref("!s", p.scopes.number(s)) }

func (p *printer) position(pos *Pos) {
	if pos == nil || pos.Scope == nil {
		return
	}
	p.write(" ")
	p.scopeRef(pos.Scope)
	p.ref(":", int(pos.Line))
	p.ref(":", int(pos.Column))
	if pos.InlinedAt != nil {
		p.ref(" from !c", p.calls.number(pos.InlinedAt))
	}
}

// sourceRecords prints the records used so far. Each kind refers only to its own
// kind and to those that follow it, so the lists are complete when their turn ends.
func (p *printer) sourceRecords() {
	if len(p.scopes.list)+len(p.vars.list) > 0 {
		p.write("\n")
	}
	printRecords(p, "call !c", &p.calls, func(_ *codec, pos *Pos) { p.position(pos) })
	printRecords(p, "var !v", &p.vars, describeVariable)
	printRecords(p, "scope !s", &p.scopes, describeScope)
	printRecords(p, "type !t", &p.types, describeSourceType)
}

func printRecords[T Scope | Pos | Variable | SourceType](p *printer, prefix string, n *numbering[T], describe func(*codec, *T)) {
	for i := 0; i < len(n.list); i++ {
		p.ref(prefix, i)
		describe(&codec{out: p}, n.list[i])
		p.write("\n")
	}
}
