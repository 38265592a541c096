package opt

import (
	"math"
	"slices"

	"vitro/internal/compiler/ir"
)

// location is a range of memory.
type location struct {
	base         *ir.Value // the address, less a constant
	offset, size int64
	root         *ir.Value // the one pointer from which base derives
}

// unknownSize is the size of a range whose end is not known.
const unknownSize = math.MaxInt64 / 2

// aliases tells which accesses of one function can touch the same memory. It
// stays valid while no pointer gains a new kind of use.
type aliases struct {
	kernel bool
	roots  map[*ir.Value]*ir.Value
	uses   map[*ir.Value]rootUse
}

type rootUse struct{ escapes, written bool }

func newAliases(f *ir.Func) *aliases {
	return &aliases{f.Kernel != nil, map[*ir.Value]*ir.Value{}, map[*ir.Value]rootUse{}}
}

// locate returns what an access touches through its argument i.
func (a *aliases) locate(v *ir.Value, i int) location {
	base, offset := splitOffset(v.Arg(i))
	size, ok := accessSize(v)
	if !ok {
		size = unknownSize
	}
	if a.roots[base] == nil {
		a.roots[base] = rootOf(base)
	}
	return location{base, offset, min(size, unknownSize), a.roots[base]}
}

// rootOf is origin, but also looks through phis and selects that have only one.
func rootOf(p *ir.Value) *ir.Value {
	var root *ir.Value
	seen := []*ir.Value{origin(p)}
	for i := 0; i < len(seen); i++ {
		switch v := seen[i]; {
		case len(seen) > maxWeb:
			return seen[0]
		case v.Op == ir.OpPhi || v.Op == ir.OpSelect:
			for _, arg := range merged(v) {
				if arg = origin(arg); arg.Op != ir.OpUndef && !slices.Contains(seen, arg) {
					seen = append(seen, arg)
				}
			}
		case root != nil:
			return seen[0]
		default:
			root = v
		}
	}
	if root == nil {
		return seen[0]
	}
	return root
}

func (a *aliases) useOf(root *ir.Value) rootUse {
	use, known := a.uses[root]
	if !known {
		uses := usesOfPointer(root)
		use = rootUse{uses.escapes, uses.escapes || len(uses.writes) > 0}
		a.uses[root] = use
	}
	return use
}

func isOwnCopy(root *ir.Value) bool {
	return root.Op == ir.OpAlloca || root.Op == ir.OpParam && root.Flags.Has(ir.FlagByValue)
}

// isConfined reports whether only pointers visibly derived from root reach its memory.
func (a *aliases) isConfined(root *ir.Value) bool {
	return isOwnCopy(root) && !a.useOf(root).escapes
}

// isFixed reports whether nothing changes l while the function runs.
func (a *aliases) isFixed(l location) bool {
	switch root := l.root; {
	case root.Type.Space == ir.SpaceConstant:
		return true
	case root.Op == ir.OpGlobal:
		return root.Global.ReadOnly
	case root.Op == ir.OpParam:
		return (isOwnCopy(root) || a.kernel && root.Flags.Has(ir.FlagRestrict)) && !a.useOf(root).written
	}
	return false
}

// overlap reports whether two locations can share a byte.
func (a *aliases) overlap(l, m location) bool {
	if l.base == m.base {
		return l.offset < m.offset+m.size && m.offset < l.offset+l.size
	}
	x, y := l.root, m.root
	if x.Type.Space != y.Type.Space && x.Type.Space != ir.SpaceGeneric && y.Type.Space != ir.SpaceGeneric {
		return false
	}
	return x == y || !a.excludes(x, y) && !a.excludes(y, x)
}

// excludes reports whether root x reaches memory that a different root y cannot.
func (a *aliases) excludes(x, y *ir.Value) bool {
	if y.Op != ir.OpParam && y.Op != ir.OpGlobal && y.Op != ir.OpAlloca {
		// A walk that gave up may have stopped short of x itself.
		return !derivesPointer(y) && a.isConfined(x)
	}
	switch x.Op {
	case ir.OpAlloca:
		return true
	case ir.OpGlobal:
		return y.Op == ir.OpGlobal
	case ir.OpParam: // each local argument of a kernel gets memory of its own
		return x.Flags.Has(ir.FlagRestrict|ir.FlagByValue) || a.kernel && x.Type.Space == ir.SpaceLocal
	}
	return false
}

// effect is what an instruction does to memory.
type effect struct {
	inst          *ir.Value
	read, written location // with a nil base if there is none
	opaque        bool     // it may touch, or let other work-items touch, whatever is not confined
}

func (a *aliases) effectOf(v *ir.Value) effect {
	e := effect{inst: v}
	switch v.Op {
	case ir.OpLoad:
		e.read = a.locate(v, 0)
	case ir.OpStore, ir.OpFill:
		e.written = a.locate(v, 0)
	case ir.OpCopy:
		e.written, e.read = a.locate(v, 0), a.locate(v, 1)
	default:
		e.opaque = true
	}
	return e
}

// mayWrite reports whether l can hold something else after e.
func (a *aliases) mayWrite(e *effect, l location) bool {
	if e.opaque {
		return e.inst.WritesMemory() && !a.isConfined(l.root)
	}
	return e.written.base != nil && a.overlap(e.written, l)
}

// mayRead reports whether e can observe what l holds.
func (a *aliases) mayRead(e *effect, l location) bool {
	if e.opaque {
		return !a.isConfined(l.root)
	}
	return e.read.base != nil && a.overlap(e.read, l)
}

func touchesMemory(v *ir.Value) bool { return v.ReadsMemory() || v.WritesMemory() }

// isSimpleAccess reports whether v is a load or store that is not volatile.
func isSimpleAccess(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && !v.Flags.Has(ir.FlagVolatile)
}

// isSafeLoad reports whether v is a load that cannot fault, wherever it runs.
func isSafeLoad(v *ir.Value) bool {
	if v.Op != ir.OpLoad || !isSimpleAccess(v) {
		return false
	}
	base, offset := splitOffset(v.Arg(0))
	return withinObject(base, offset, int64(v.Type.Size()))
}
