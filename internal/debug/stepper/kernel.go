// Package stepper turns a kernel into a state machine, so that any one of its work-items can be
// stopped, inspected and advanced alone, and runs a launch of it on one thread.
//
// All that a work-item has lives in its frame: its variables, and whatever else must last across a
// point. A point is a place where it can stop, such as the start of a line or a barrier. To stop, the
// machine code notes the point and returns; to go on, it is called again and jumps there.
package stepper

import (
	"cmp"
	"slices"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/simt"
	"vitro/internal/device/cpu/pages"
)

// Kind is the class of a point.
type Kind uint8

// The kinds of point. A work-item stops at the first four only if the point is armed.
const (
	Passing   Kind = iota // it comes back to a line that it has begun, or goes round a loop
	Statement             // it begins a line
	LoopEntry             // it begins a line whose loop, which comes next, begins that line again
	Returned              // it is back from a call
	Pause                 // a tool has something to tell
	Barrier               // it waits for its work-group
	Meeting               // it waits for its sub-group
)

// Begins reports whether a point of this kind comes before a line's code.
func (k Kind) Begins() bool { return k == Statement || k == LoopEntry }

// Point is a place where a work-item can stop.
type Point struct {
	Kind   Kind
	Pos    *ir.Pos // nil if unknown
	First  bool    // it is the first that begins a line in its call of a function
	Result ir.Type // of a Returned

	at       *ir.Value
	polls    bool    // it heeds a call for attention
	progress []stage // of a Meeting
}

// Kernel is what all variants of a kernel's state machine have in common. It never changes.
type Kernel struct {
	Name         string
	Pos          *ir.Pos // of its declaration; nil if unknown
	Points       []Point // in reverse postorder
	SubgroupSize int

	body      *ir.Func // has two more parameters: the work-item's frame, and local memory
	params    int      // the kernel's own
	args      []simt.ArgSlot
	printf    *printf.Table
	variables []variable
	globals   []*ir.Global // those with a source variable, outside local memory
	frame     layout
	local     layout

	// Places in the frame, for kernels that need them.
	result, exchange int64
}

// layout hands out the bytes of some memory.
type layout struct{ size, align int64 }

func (l *layout) reserve(size, align int64) (offset int64) {
	l.align = max(l.align, align, 1)
	offset = pages.RoundUp(l.size, max(align, 1))
	l.size = offset + size
	return offset
}

// Expander replaces the built-ins of a function.
type Expander func(*ir.Func) error

// Analyze finds a kernel's points and gives its variables their places. Nothing is optimised.
func Analyze(p *compiler.Program, name string, expand Expander) (k *Kernel, err error) {
	defer compiler.Explain(name, &err)
	m := ir.Slice(p.Module.Func(name))
	f, source := m.Funcs[0], newSource(p)
	var marks []*mark
	for _, each := range m.Funcs {
		marks = append(marks, source.marks(each)...)
	}
	if !slices.ContainsFunc(marks, func(m *mark) bool { return m.kind.Begins() }) { // there is no line information
		marks = append(marks, &mark{kind: Statement, before: f.Entry().First()})
	}
	insertMarks(marks)
	k = &Kernel{Name: name, SubgroupSize: simt.SubgroupSize(f), body: f, params: len(f.Params)}
	k.args, _ = simt.ArgLayout(f)
	if i := slices.IndexFunc(m.Funcs, func(each *ir.Func) bool { return each.Scope != nil }); i >= 0 { // f may only wrap it
		f.Scope = m.Funcs[i].Scope
		k.Pos = &ir.Pos{Line: f.Scope.Line, Scope: f.Scope}
	}
	if err := opt.Inline(f); err != nil {
		return nil, err
	}
	if k.printf, err = printf.Lower(f); err != nil {
		return nil, err
	}
	if err := expand(f); err != nil {
		return nil, err
	}
	f.Kernel = nil
	f.Prune()
	f.NewParam("frame", ir.Ptr(ir.SpacePrivate))
	f.NewParam("local", ir.Ptr(ir.SpaceLocal))
	k.placeVariables(p.Origin().Module)
	k.findPoints()
	return k, nil
}

func (k *Kernel) frameParam() *ir.Value { return k.body.Params[k.params] }
func (k *Kernel) localParam() *ir.Value { return k.body.Params[k.params+1] }

// maxValueBytes is the size of the largest value, a vector of 16 doubles.
const maxValueBytes = 128

func (k *Kernel) findPoints() {
	type call struct {
		function *ir.Scope
		from     *ir.Pos
	}
	begun := map[call]bool{}
	for v := range k.body.Values() {
		kind, ok := kindOf(v)
		if !ok {
			continue
		}
		p := Point{Kind: kind, Pos: v.Pos, at: v, polls: v.Dim != 0 || kind.Begins() && len(begun) == 0}
		if kind.Begins() {
			var c call
			if v.Pos != nil {
				c = call{v.Pos.Function(), v.Pos.InlinedAt}
			}
			p.First, begun[c] = !begun[c], true
		}
		if kind == Returned && len(v.Args()) > 0 {
			p.Result = v.Arg(0).Type
		}
		k.Points = append(k.Points, p)
	}
	if slices.ContainsFunc(k.Points, func(p Point) bool { return p.Result != ir.Void }) {
		k.result = k.frame.reserve(maxValueBytes, 8)
	}
	if slices.ContainsFunc(k.Points, func(p Point) bool { return p.Kind == Meeting }) {
		k.planMeetings()
	}
}

func kindOf(v *ir.Value) (kind Kind, ok bool) {
	switch {
	case v.Op == ir.OpIntrinsic && v.Sym == markSymbol:
		return Kind(v.Imm), true
	case v.IsPause():
		return Pause, true
	case v.Op == ir.OpBarrier && v.Scope >= ir.ScopeGroup:
		return Barrier, true
	}
	return Meeting, v.Op == ir.OpBarrier || v.Op.IsLaneOp()
}

// OnEveryWayTo returns a point itself or, for a tool's pause, which only some work-items make, the beginning of its line.
func (k *Kernel) OnEveryWayTo(point int) int {
	if pause := k.Points[point]; pause.Kind == Pause {
		for i, p := range slices.Backward(k.Points[:point]) {
			if p.Kind.Begins() && lineOf(p.Pos) == lineOf(pause.Pos) {
				return i
			}
		}
	}
	return point
}

// PosOf returns where a point is or, failing that, the kernel's declaration.
func (k *Kernel) PosOf(point int) *ir.Pos { return cmp.Or(k.Points[point].Pos, k.Pos) }
