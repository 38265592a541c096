package simt

import (
	"math"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// Turn exchanges x and another axis in every query of f, so that lanes run along that axis. Its
// launches need the same exchange. Many kernels take x for the row, and so step through memory with y.
func Turn(f *ir.Func, axis int) {
	for v := range f.Values() {
		if v.Op == ir.OpQuery && v.Query().HasDim() && (v.Dim == 0 || int(v.Dim) == axis) {
			v.Dim = uint8(axis) - v.Dim
		}
	}
}

// Turned returns sizes with that exchange made.
func Turned[T int | uint64](sizes [3]T, axis int) [3]T {
	sizes[0], sizes[axis] = sizes[axis], sizes[0]
	return sizes
}

// bestAxis returns the axis along which lanes find far more of their accesses side by side than along x, or else 0.
func (k *kernel) bestAxis() (best int) {
	if k.lockstep() > 1 || k.Size() > maxWidened {
		return 0
	}
	var used [3]bool
	for v := range k.Values() {
		switch {
		case v.Op == ir.OpCall || v.Op == ir.OpFence || v.Flags.Has(ir.FlagVolatile) || v.Op == ir.OpQuery && v.Query() == ir.QueryPrintfBuffer:
			return 0 // it may show, or rely on, the order of work-items
		case v.Op == ir.OpQuery && (v.Query() == ir.QueryGlobalID || v.Query() == ir.QueryLocalID):
			used[v.Dim] = true
		}
	}
	if !used[1] && !used[2] || waitsForOthers(k.Func) {
		return 0
	}
	toBeat := k.scattered(0) / 2
	for axis := 1; axis < len(used) && toBeat > 0; axis++ {
		if !used[axis] {
			continue
		}
		if n := k.scattered(axis); n < toBeat {
			best, toBeat = axis, n
		}
	}
	return best
}

// scattered estimates how many of a work-item's accesses are apart from those of its neighbour along an axis.
func (k *kernel) scattered(axis int) (n float64) {
	t := *k
	t.Func, t.gang = ir.Slice(k.Func).Funcs[0], Gang{Lanes: k.Machine.Lanes, Columns: 1, Rows: 1}
	t.LocalSize, t.offsets = [3]int{}, append([]int(nil), k.offsets...)
	Turn(t.Func, axis)
	t.lowerIDs()
	opt.Tidy(t.Func)
	opt.Normalize(t.Func)
	d := analyze(t.Func, laneRules{t.gang, k.subgroup})
	for v := range t.Values() {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Arg(0).Type.Space == ir.SpacePrivate {
			continue
		}
		address, near := d.shape(v.Arg(0)), int64(maxInterleave*accessType(v).Size())
		if address.form == varying || max(address.stride, -address.stride) > near {
			depth := 0
			if loop := d.loops.Of(v.Block); loop != nil {
				depth = loop.Depth
			}
			n += math.Pow(tripCount, float64(depth))
		}
	}
	return n
}
