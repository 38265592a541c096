package interp

import (
	"fmt"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// span is the registers of one value, one for each element.
type span struct{ first, end int32 }

func (s span) len() int                  { return int(s.end - s.first) }
func (s span) of(regs []uint64) []uint64 { return regs[s.first:s.end] }

// function is a function laid out for running. Its registers hold the constants,
// then the parameters, then the rest.
type function struct {
	source    *ir.Func
	code      []instr
	constants []uint64
	params    span
	size      int32
	dom       *ir.DomTree
	loops     *ir.LoopForest
	counters  map[*ir.Loop]int32 // the register that counts each loop's iterations
}

type instr struct {
	scalar       eval.Func // if set, all that the instruction does
	dst, x, y, z int32     // for scalar

	value  *ir.Value
	result span
	args   []span
	each   eval.Func              // for elementwise operations
	domain func(x, y uint64) bool // likewise, in strict mode
	edges  []edge
}

// edge is what happens on the way to another block.
type edge struct {
	pc      int
	phis    []span
	sources []span
	counter int32 // of the loop whose header it leads to, or -1
	back    bool
}

type compiler struct {
	*function
	spans  []span // by value ID
	starts []int  // by block ID
}

func (m *Machine) compile(f *ir.Func) (*function, error) {
	if fn := m.functions[f]; fn != nil {
		return fn, nil
	}
	if f.IsDeclaration() {
		return nil, fmt.Errorf("%w: @%s is not defined", ErrUnsupported, f.Name)
	}
	fn := &function{source: f, dom: ir.Dominators(f), counters: map[*ir.Loop]int32{}}
	fn.loops = ir.FindLoops(fn.dom)
	c := compiler{fn, make([]span, f.NumValues()), make([]int, f.NumBlocks())}
	if err := c.placeConstants(&m.memory); err != nil {
		return nil, err
	}
	c.placeValues()
	for _, b := range fn.dom.Order {
		for v := range b.Values() {
			if runs(v) {
				fn.code = append(fn.code, c.instr(v, m.Strict))
			}
		}
	}
	m.functions[f] = fn
	return fn, nil
}

// runs reports whether v has code of its own.
func runs(v *ir.Value) bool { return v.Op != ir.OpPhi && v.Op != ir.OpDeclare && v.Op != ir.OpFence }

func (c *compiler) reserve(n int) span {
	c.size += int32(n)
	return span{c.size - int32(n), c.size}
}

func (c *compiler) placeConstants(m *memory) error {
	for v := range c.source.Values() {
		for _, arg := range v.Args() {
			if !arg.IsConstant() || c.spans[arg.ID].len() > 0 {
				continue
			}
			c.spans[arg.ID] = c.reserve(arg.Type.Len())
			for i := range arg.Type.Len() {
				bits, err := constantBits(m, arg, i)
				if err != nil {
					return err
				}
				c.constants = append(c.constants, bits)
			}
		}
	}
	return nil
}

func constantBits(m *memory, c *ir.Value, i int) (uint64, error) {
	switch c.Op {
	case ir.OpGlobal:
		return m.addressOf(c.Global)
	case ir.OpUndef:
		return eval.Unspecified & c.Type.Mask(), nil
	}
	return c.Bits(i), nil
}

func (c *compiler) placeValues() {
	c.params.first = c.size
	for _, p := range c.source.Params {
		c.spans[p.ID] = c.reserve(p.Type.Len())
	}
	c.params.end = c.size
	for _, loop := range c.loops.Loops {
		c.counters[loop] = c.reserve(1).first
	}
	pc := 0
	for _, b := range c.dom.Order {
		c.starts[b.ID] = pc
		for v := range b.Values() {
			if v.Type != ir.Void {
				c.spans[v.ID] = c.reserve(v.Type.Len())
			}
			if runs(v) {
				pc++
			}
		}
	}
}

func (c *compiler) instr(v *ir.Value, strict bool) instr {
	in := instr{value: v, result: c.spans[v.ID], each: eval.Element(v)}
	for _, arg := range v.Args() {
		in.args = append(in.args, c.spans[arg.ID])
	}
	if strict {
		in.domain = eval.Domain(v)
	}
	if in.each != nil {
		for len(in.args) < 3 {
			in.args = append(in.args, in.args[0])
		}
		if !v.Type.IsVector() && in.domain == nil {
			in.scalar, in.dst, in.x, in.y, in.z = in.each, in.result.first, in.args[0].first, in.args[1].first, in.args[2].first
		}
	}
	if v.Op.IsTerminator() {
		for _, succ := range v.Block.Succs {
			in.edges = append(in.edges, c.edge(v.Block, succ))
		}
	}
	return in
}

func (c *compiler) edge(from, to *ir.Block) edge {
	e := edge{pc: c.starts[to.ID], counter: -1}
	for phi := range to.Phis() {
		e.phis = append(e.phis, c.spans[phi.ID])
		e.sources = append(e.sources, c.spans[phi.Incoming(from).ID])
	}
	if loop := c.loops.Of(to); loop != nil && loop.Header == to {
		e.counter, e.back = c.counters[loop], loop.Contains(from)
	}
	return e
}
