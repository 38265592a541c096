package llvmtext

import (
	"bytes"
	"encoding/binary"
	"strings"

	"vitro/internal/compiler/ir"
	"vitro/internal/room"
)

// MaxInitializerBytes bounds the part of a variable that is not left zero.
const MaxInitializerBytes = 256 << 20

// variable is a Global with the text that is still to be read.
type variable struct {
	*ir.Global
	typ         llType
	initializer scanner // whose position is that of the definition, or else of a use
}

func (r *reader) declareVariables(lines []string) []*variable {
	var all []*variable
	for _, line := range lines {
		name, v := r.declareVariable(line)
		r.globals[name] = v
		r.module.Globals = append(r.module.Globals, v.Global)
		all = append(all, v)
	}
	return all
}

func (r *reader) declareVariable(line string) (string, *variable) {
	tail := line[strings.LastIndexByte(line, '"')+1:] // a string may hold any text
	debugName := r.node(attachment(tail, "!dbg")).field("var")
	if r.pos = nil; debugName != "" {
		n := r.node(debugName)
		r.pos = &ir.Pos{Line: n.line(), Scope: &ir.Scope{File: r.file(n)}}
	}
	r.start(line)
	name := r.next()
	r.expect("=")
	a := r.attributes()
	t := r.typ()
	g := &ir.Global{
		Name: unquote(name[1:]), Space: a.space, Size: t.stride(), Align: uint32(t.alignment()),
		ReadOnly: a.constant, Internal: a.internal, Weak: a.weak, External: a.external, Var: r.variable(debugName),
	}
	if g.Space == ir.SpacePrivate { // clang's own, such as the strings of annotations
		g.Space = ir.SpaceConstant
	}
	v := &variable{g, t, r.scanner}
	if _, align, ok := strings.Cut(tail, ", align "); ok {
		r.start(align)
		g.Align = uint32(r.number(maxAlign))
	}
	return name, v
}

// readInitializer builds any constant expressions in a function of their own,
// as if they were operands, and then evaluates them.
func (r *reader) readInitializer(v *variable) {
	if v.External {
		return
	}
	r.scanner = v.initializer
	r.body = body{Builder: ir.AtEnd(new(ir.Func).NewBlock())}
	r.initialize(v.Global, v.typ, 0)
	v.Init = bytes.TrimRight(v.Init, "\x00")
}

func (r *reader) initialize(g *ir.Global, t llType, offset int64) {
	switch {
	case r.accept("zeroinitializer") || r.accept("undef") || r.accept("poison"):
	case t.aggregate != nil && strings.HasPrefix(r.tok, `c"`):
		r.fill(g, offset, []byte(unquote(r.next()[1:])))
	case t.aggregate != nil:
		r.members(t, func(member llType, at int64) { r.initialize(g, member, offset+at) })
	default:
		if bits, ok := r.literal(t); ok { // large tables come this way
			r.fillScalar(g, offset, t.Type, bits)
		} else {
			r.evaluate(g, offset, r.value(t))
		}
	}
}

func (r *reader) evaluate(g *ir.Global, offset int64, v *ir.Value) {
	if v.Op == ir.OpConst {
		for i := range v.Type.Len() {
			r.fillScalar(g, offset+int64(i*v.Type.Elem().Size()), v.Type.Elem(), v.Bits(i))
		}
		return
	}
	switch target, addend, ok := addressOf(v); {
	case !ok || v.Type.Size() != 8:
		r.unsupported("this initializer of '" + g.Name + "'")
	case target == nil:
		r.fillScalar(g, offset, v.Type, uint64(addend))
	default:
		g.Relocs = append(g.Relocs, ir.Reloc{Offset: offset, Target: target, Addend: addend})
	}
}

// addressOf reduces a constant expression to a variable's address, if any, plus a number.
func addressOf(v *ir.Value) (g *ir.Global, addend int64, ok bool) {
	switch v.Op {
	case ir.OpConst:
		addend, ok = v.ConstInt()
		return nil, addend, ok
	case ir.OpGlobal:
		return v.Global, 0, true
	case ir.OpSpaceCast, ir.OpPtrToInt, ir.OpIntToPtr:
		return addressOf(v.Arg(0))
	case ir.OpIndex, ir.OpAdd:
		n, isConst := v.Arg(1).ConstInt()
		if g, addend, ok = addressOf(v.Arg(0)); v.Op == ir.OpIndex {
			n *= v.Imm
		}
		return g, addend + n, ok && isConst
	}
	return nil, 0, false
}

func (r *reader) fillScalar(g *ir.Global, offset int64, t ir.Type, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	r.fill(g, offset, word[:t.Size()])
}

// fill appends to the initial contents, which are read in order.
func (r *reader) fill(g *ir.Global, offset int64, data []byte) {
	if offset+int64(len(data)) > MaxInitializerBytes {
		r.unsupported("initializers of more than 256 MiB")
	}
	if gap := offset - int64(len(g.Init)); gap > 0 {
		defer room.MustReserve(2 * int(gap))() // with what append adds
		g.Init = append(g.Init, make([]byte, gap)...)
	}
	g.Init = append(g.Init, data...)
}
