package ptx

import (
	"math"

	"vitro/internal/compiler/ir"
)

// bestAxis returns Traits.Axis. Many kernels take x for the row, so that each lane of a warp has its own line of memory.
func bestAxis(f *ir.Func) (best int) {
	const worthwhile = 1.5
	toBeat := scattered(neighboursAlong(f, 0)) / worthwhile
	for axis := 1; axis < 3 && toBeat > 0; axis++ {
		if n := neighboursAlong(f, axis); len(n.varies) > 0 && scattered(n) < toBeat {
			best, toBeat = axis, scattered(n)
		}
	}
	return best
}

// scattered estimates the cost of a work-item's accesses to global memory that are not beside its neighbour's.
func scattered(n *neighbours) (cost float64) {
	const trips, nearBytes = 8, 32
	weights := map[ir.Op]float64{ir.OpLoad: 1, ir.OpStore: 2} // the caches make up for more of a load's waste
	steps := steps{n, map[*ir.Value]float64{}}
	for v := range n.f.Values() {
		if weights[v.Op] == 0 || v.Arg(0).Type.Space == ir.SpacePrivate || math.Abs(steps.of(v.Arg(0))) <= nearBytes {
			continue
		}
		depth := 0
		if loop := n.loops.Of(v.Block); loop != nil {
			depth = loop.Depth
		}
		cost += weights[v.Op] * math.Pow(trips, float64(depth))
	}
	return cost
}

// steps tells by how much integers and pointers differ between most neighbours. An unknown step is a NaN.
type steps struct {
	*neighbours
	known map[*ir.Value]float64
}

func (s steps) of(v *ir.Value) float64 {
	step, ok := s.known[v]
	if !ok && s.varies[v] {
		s.known[v] = 0 // what a loop adds to its own phi
		step = s.compute(v)
		s.known[v] = step
	}
	return step
}

func (s steps) compute(v *ir.Value) float64 {
	switch v.Op {
	case ir.OpQuery:
		return 1
	case ir.OpTrunc, ir.OpSExt, ir.OpZExt, ir.OpSpaceCast:
		return s.of(v.Arg(0))
	case ir.OpAdd:
		return s.of(v.Arg(0)) + s.of(v.Arg(1))
	case ir.OpSub:
		return s.of(v.Arg(0)) - s.of(v.Arg(1))
	case ir.OpIndex:
		return s.of(v.Arg(0)) + s.of(v.Arg(1))*float64(v.Imm)
	case ir.OpMul, ir.OpShl:
		if n, ok := v.Arg(1).ConstInt(); ok && v.Op == ir.OpMul {
			return s.of(v.Arg(0)) * float64(n)
		} else if ok {
			return math.Ldexp(s.of(v.Arg(0)), int(n))
		}
	case ir.OpSRem, ir.OpURem, ir.OpSDiv, ir.OpUDiv, ir.OpAnd, ir.OpAShr, ir.OpLShr: // which wrap an index, or make it coarser
		if !s.varies[v.Arg(1)] {
			return s.of(v.Arg(0))
		}
	case ir.OpSelect:
		return s.greatest(v.Args()[1:])
	case ir.OpPhi, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return s.greatest(v.Args())
	}
	return math.NaN()
}

func (s steps) greatest(values []*ir.Value) (step float64) {
	for _, v := range values {
		step = max(step, math.Abs(s.of(v)))
	}
	return step
}
