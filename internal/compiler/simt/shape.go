package simt

import (
	"cmp"
	"fmt"

	"vitro/internal/compiler/ir"
)

// form says how a value differs between the lanes of one register.
type form uint8

const (
	unknown form = iota
	strided      // lane l holds base + l*stride
	guarded      // strided whenever a test, made at run time, says so
	varying
)

// axes is a set of the directions in which a gang's registers are laid out.
type axes uint8

const (
	axisX axes = 1 << iota
	axisY
)

// shape is what is known of a value across a gang.
type shape struct {
	form   form
	stride int64

	// exact says that the stride survives sign extension in every active lane.
	// It always holds for 64 bits and for a stride of zero.
	exact bool

	// across holds the axes along which the value differs between registers.
	across axes
}

var uniform = shape{form: strided, exact: true}

// maxStride keeps products of strides, and of a stride and a lane, from overflowing.
const maxStride = 1 << 26

// isScalar reports whether the lanes of each register agree.
func (s shape) isScalar() bool { return s.form == strided && s.stride == 0 }

// isUniform reports whether the whole gang agrees.
func (s shape) isUniform() bool { return s.isScalar() && s.across == 0 }

// isAffine reports whether the value has a base and a stride, at least under a guard.
func (s shape) isAffine() bool { return s.form == strided || s.form == guarded }

// meet returns the shape that describes values of both shapes.
func (s shape) meet(t shape) shape {
	switch {
	case s.form == unknown:
		return t
	case t.form == unknown:
		return s
	case s.form == varying || t.form == varying || s.stride != t.stride:
		return shape{form: varying, across: s.across | t.across}
	}
	return shape{max(s.form, t.form), s.stride, s.exact && t.exact, s.across | t.across}
}

func (s shape) String() string {
	text := [...]string{"unknown", "stride %d", "guarded stride %d", "varying"}[s.form]
	if s.isAffine() {
		text = fmt.Sprintf(text, s.stride)
	}
	return text + [...]string{"", " across x", " across y", " across xy"}[s.across]
}

// laneRules gives the shape of an instruction in a gang, from those of its arguments.
type laneRules struct {
	gang     Gang
	subgroup int
}

func (r laneRules) divergent() shape { return shape{form: varying, across: r.gang.axes()} }

func (r laneRules) shapeOf(v *ir.Value, args []shape) shape {
	var across axes
	loosest, moving := strided, false
	for _, a := range args {
		across |= a.across
		loosest = max(loosest, a.form)
		moving = moving || a.stride != 0
	}
	if s, ok := r.source(v, args); ok {
		return s
	}
	s := shape{form: varying}
	switch {
	case loosest == strided && !moving:
		s = uniform
	case !isArithmetic(v):
	case loosest == guarded && !moving:
		s = shape{form: guarded}
	default:
		s = r.affine(v, args, loosest)
	}
	if s.stride > maxStride || s.stride < -maxStride || s.form == varying {
		s = shape{form: varying}
	}
	s.exact = s.isAffine() && (s.exact || s.stride == 0 || v.Type.Bits == 64)
	s.across = across
	return s
}

// source gives the shapes that do not follow from the arguments.
func (r laneRules) source(v *ir.Value, args []shape) (shape, bool) {
	switch {
	case v.Op == ir.OpQuery && v.Query() == ir.QueryLane:
		return shape{form: strided, stride: 1, exact: true}, true
	case v.Op == ir.OpQuery && v.Query() == ir.QueryPart:
		return shape{form: strided, exact: true, across: axisX << v.Dim}, true
	case v.Op == ir.OpAtomic && (v.Atomic() != ir.AtomicLoad || !args[0].isUniform()),
		v.Op == ir.OpCall, v.Op == ir.OpLaneScan, v.Op == ir.OpLaneShuffle && !args[1].isUniform():
		return r.divergent(), true
	case v.Op.IsLaneOp() && r.gang.Width() > r.subgroup:
		return shape{form: strided, exact: true, across: r.gang.axes()}, true
	case v.Op.IsLaneOp(), v.Sym == gangAll:
		return uniform, true
	}
	return shape{}, false
}

// isArithmetic reports whether v computes an integer or a pointer in a way
// that could keep a stride.
func isArithmetic(v *ir.Value) bool {
	return v.Op.IsElementwise() && !v.Type.IsFloat() && !v.Type.IsBool()
}

// affine finds the stride of an integer or pointer operation.
func (r laneRules) affine(v *ir.Value, args []shape, loosest form) shape {
	if v.Op == ir.OpSelect {
		return selectShape(args)
	}
	if loosest == varying {
		return shape{form: varying}
	}
	x := args[0]
	s := shape{form: loosest, stride: x.stride, exact: x.exact && v.Flags.Has(ir.FlagNoSignedWrap)}
	switch v.Op {
	case ir.OpAdd:
		s.stride, s.exact = x.stride+args[1].stride, s.exact && args[1].exact
	case ir.OpSub:
		s.stride, s.exact = x.stride-args[1].stride, s.exact && args[1].exact
	case ir.OpMul, ir.OpShl:
		factor, ok := constantFactor(v)
		if !ok {
			return shape{form: varying}
		}
		s.stride *= factor
	case ir.OpIndex:
		if v.Imm > maxStride || v.Imm < -maxStride {
			return shape{form: varying}
		}
		s.stride += args[1].stride * v.Imm
		if !args[1].exact {
			s.form = guarded
		}
	case ir.OpSExt:
		if s.exact = true; !x.exact {
			s.form = guarded
		}
	case ir.OpZExt:
		s.form, s.exact = guarded, true
	case ir.OpTrunc, ir.OpSpaceCast:
	case ir.OpPtrToInt, ir.OpIntToPtr:
		if v.Type.Bits != v.Arg(0).Type.Bits {
			return shape{form: varying}
		}
	default:
		return r.speculate(v, args)
	}
	return s
}

// constantFactor returns what a multiplication or left shift scales by.
func constantFactor(v *ir.Value) (int64, bool) {
	n, ok := v.Arg(1).ConstInt()
	if v.Op == ir.OpShl {
		if n < 0 || n >= min(int64(v.Type.Bits)-1, 32) {
			return 0, false
		}
		n = 1 << n
	}
	return n, ok && n <= maxStride && n >= -maxStride
}

// selectShape bets that a varying choice between a strided value and a scalar
// one, as at the edge of an image, takes the strided one in every lane; and that
// between two of one stride, as in SYCL's rounded ranges, all lanes choose alike.
func selectShape(args []shape) shape {
	cond, x, y := args[0], args[1], args[2]
	if cond.isScalar() {
		return x.meet(y)
	}
	stride := cmp.Or(x.stride, y.stride)
	if !x.isAffine() || !y.isAffine() || stride == 0 || y.stride != stride && y.stride != 0 {
		return shape{form: varying}
	}
	return shape{form: guarded, stride: stride, exact: x.exact && y.exact}
}

// speculate handles operations that keep a stride, or lose it, in all but the
// few registers that straddle a boundary: id / width, id % width, min(id, n).
// widener.guard emits the matching tests.
func (r laneRules) speculate(v *ir.Value, args []shape) shape {
	if len(args) != 2 {
		return shape{form: varying}
	}
	i := movingArg(v, args[0])
	x, other := args[i], v.Arg(1-i)
	if args[1-i].stride != 0 || x.stride <= 0 || v.Type.Bits < 32 {
		return shape{form: varying}
	}
	keeps, loses := shape{form: guarded, stride: x.stride}, shape{form: guarded}
	n, constant := other.ConstBits()
	lanes := uint64(r.gang.Lanes)
	span := lanes * uint64(x.stride)
	switch v.Op {
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		keeps.exact = x.exact
		return keeps
	case ir.OpUDiv, ir.OpSDiv:
		return loses.when(!constant || n >= span)
	case ir.OpURem, ir.OpSRem:
		keeps.exact = v.Op == ir.OpSRem
		return keeps.when(!constant || n >= span)
	case ir.OpLShr, ir.OpAShr:
		return loses.when(!constant || uint64(1)<<n >= span)
	case ir.OpAnd:
		if constant && n%lanes == 0 {
			return loses.when(x.stride == 1)
		}
		return keeps.when(x.stride == 1 && (!constant || n%lanes == lanes-1))
	case ir.OpOr, ir.OpXor:
		return keeps.when(x.stride == 1 && (!constant || n%lanes == 0))
	}
	return shape{form: varying}
}

// movingArg returns which argument of a binary operation carries the stride.
func movingArg(v *ir.Value, first shape) int {
	if v.Op.IsCommutative() && first.stride == 0 {
		return 1
	}
	return 0
}

func (s shape) when(likely bool) shape {
	if likely {
		return s
	}
	return shape{form: varying}
}
