package expr

import (
	"encoding/binary"

	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// Memory is that of a stopped program. One range of addresses covers every address space.
type Memory interface {
	Read(address uint64, into []byte) error
	Write(address uint64, data []byte) error
}

// Frame is what an expression sees of one call in a stopped work-item.
type Frame struct {
	Memory   Memory
	Variable func(name string) (Value, bool) // gives a Value that is in memory
	Query    func(q ir.Query, dim int) (uint64, error)
	Types    *Types
}

// maxCopy bounds the size of a struct or array that is assigned.
const maxCopy = 1 << 20

// Evaluate computes e, and carries out its assignments. If e names an object,
// the result is that object, which has not been read yet.
func (e *Expr) Evaluate(f Frame) (result Value, err error) {
	defer catch(&err)
	c := f.emitter()
	x := c.compile(c.parse(e))
	if x.lanes != nil {
		x = c.load(x)
	}
	if x.value == nil {
		return At(f.run(c, x.address)[0], x.address.Type.Space, x.typ), nil
	}
	return Value{Type: x.typ, data: encode(x.value.Type, f.run(c, x.value))}, nil
}

// Holds tests e as Condition's code would.
func (e *Expr) Holds(f Frame) (holds bool, err error) {
	defer catch(&err)
	c := f.emitter()
	c.readOnly = true
	return f.run(c, c.holds(c.parse(e)))[0] != 0, nil
}

// Type returns the type of e, and reads no memory.
func (e *Expr) Type(f Frame) (t *ir.SourceType, err error) {
	defer catch(&err)
	c := f.emitter()
	return c.compile(c.parse(e)).typ, nil
}

func (f Frame) emitter() *emitter {
	b := ir.AtEnd(new(ir.Func).NewBlock())
	return newEmitter(b, Scope{Types: f.Types, Variable: func(name string) (Object, bool) {
		v, ok := f.Variable(name)
		if v.Missing {
			fail("%s is optimised out", name)
		}
		return Object{b.Func.Const(ir.Ptr(v.Space), v.Address), v.Type}, ok
	}})
}

// run finishes the emitter's function and returns the elements of result.
func (f Frame) run(c *emitter, result *ir.Value) []uint64 {
	c.Return(result)
	library := &ir.Pos{Scope: &ir.Scope{}} // tells checkDomain the library's code from the user's
	for v := range c.Func.Values() {
		if v.Op == ir.OpBuiltin {
			v.Pos = library
		}
	}
	check(builtins.Expand(c.Func, builtins.Target{FMA: true}))
	m := machine{Frame: f, values: make([][]uint64, c.Func.NumValues())}
	for block := c.Func.Entry(); ; {
		for v := block.FirstNonPhi(); !v.Op.IsTerminator(); v = v.Next() {
			m.values[v.ID] = m.execute(v)
		}
		end := block.Terminator()
		switch {
		case end.Op == ir.OpReturn:
			return m.of(end.Arg(0))
		case end.Op == ir.OpBranch && m.of(end.Arg(0))[0] == 0:
			block = m.follow(block, block.Succs[1])
		default:
			block = m.follow(block, block.Succs[0])
		}
	}
}

func check(err error) {
	if err != nil {
		fail("%v", err)
	}
}

// machine runs one function whose memory is another process's.
type machine struct {
	Frame
	values [][]uint64 // by ID
}

func (m *machine) of(v *ir.Value) []uint64 {
	if !v.IsConstant() {
		return m.values[v.ID]
	}
	elems := make([]uint64, v.Type.Len())
	for i := range elems {
		elems[i] = v.Bits(i)
	}
	return elems
}

// follow sets the phis of to, all at once.
func (m *machine) follow(from, to *ir.Block) *ir.Block {
	var incoming [][]uint64
	for phi := range to.Phis() {
		incoming = append(incoming, m.of(phi.Incoming(from)))
	}
	for phi := range to.Phis() {
		m.values[phi.ID], incoming = incoming[0], incoming[1:]
	}
	return to
}

func (m *machine) execute(v *ir.Value) []uint64 {
	args := make([][]uint64, len(v.Args()))
	for i, arg := range v.Args() {
		args[i] = m.of(arg)
	}
	switch v.Op {
	case ir.OpLoad:
		return decode(v.Type, read(m.Memory, args[0][0], int64(v.Type.Size())))
	case ir.OpStore:
		check(m.Memory.Write(args[0][0], encode(v.Arg(1).Type, args[1])))
		return nil
	case ir.OpCopy:
		check(m.Memory.Write(args[0][0], read(m.Memory, args[1][0], int64(args[2][0]))))
		return nil
	case ir.OpQuery:
		answer, err := m.Query(v.Query(), int(v.Dim))
		check(err)
		return []uint64{answer}
	}
	checkDomain(v, args)
	result, ok := eval.Pure(v, args)
	if !ok {
		fail("%v cannot be evaluated outside the kernel", v.Op)
	}
	return result
}

// checkDomain refuses the user's own operations where C gives them no result.
// Those of built-in functions have a position, and may compute what they then discard.
func checkDomain(v *ir.Value, args [][]uint64) {
	switch {
	case v.Pos != nil:
	case v.Op == ir.OpExtract && args[1][0] >= uint64(len(args[0])):
		fail("the vector has no component %d", ir.I32.Signed(args[1][0]))
	case v.Op.IsIntDivide():
		for _, divisor := range args[1] {
			if divisor == 0 {
				fail("division by zero")
			}
		}
	case v.Op == ir.OpFPToSI || v.Op == ir.OpFPToUI:
		for _, x := range args[0] {
			if !eval.Domain(v)(x, 0) {
				fail("%s is out of the integer type's range", formatFloat(v.Arg(0).Type, x))
			}
		}
	}
}

func read(m Memory, address uint64, size int64) []byte {
	if size > maxCopy {
		fail("the object is too large, at %d bytes", size)
	}
	data := make([]byte, size)
	check(m.Read(address, data))
	return data
}

func encode(t ir.Type, elems []uint64) (data []byte) {
	for _, bits := range elems {
		data = binary.LittleEndian.AppendUint64(data, bits)[:len(data)+t.Elem().Size()]
	}
	return data
}

func decode(t ir.Type, data []byte) []uint64 {
	elems := make([]uint64, t.Len())
	for i := range elems {
		var word [8]byte
		copy(word[:t.Elem().Size()], data[i*t.Elem().Size():])
		elems[i] = binary.LittleEndian.Uint64(word[:])
	}
	return elems
}
