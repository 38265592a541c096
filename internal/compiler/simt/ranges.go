package simt

import (
	"math"
	"slices"

	"vitro/internal/compiler/ir"
)

// interval bounds an integer, read as a signed number.
type interval struct{ low, high int64 }

func wholeRange(t ir.Type) interval {
	high := int64(t.Mask() >> 1)
	return interval{-high - 1, high}
}

func (r interval) within(s interval) bool { return r.low >= s.low && r.high <= s.high }
func (r interval) isNatural() bool        { return r.low >= 0 }
func (r interval) isNarrow() bool         { return r.within(wholeRange(ir.I32)) }

func (r interval) hull(s interval) interval { return interval{min(r.low, s.low), max(r.high, s.high)} }

// ranger finds intervals in one pass, and uses each as it goes.
type ranger struct {
	*kernel
	known map[*ir.Value]interval
}

// useRanges marks arithmetic that cannot wrap, so that strides survive the
// extension of an index, and picks the signedness and width that vectorize best.
func (k *kernel) useRanges() {
	r := ranger{k, map[*ir.Value]interval{}}
	for _, b := range k.ReversePostorder() {
		for v := range b.Values() {
			if v.Type.IsInt() && !v.Type.IsVector() && !v.Type.IsBool() {
				r.known[v] = r.infer(v)
			}
			r.improve(v)
		}
	}
}

func (r ranger) of(v *ir.Value) interval {
	if n, ok := v.ConstInt(); ok {
		return interval{n, n}
	}
	if known, ok := r.known[v]; ok {
		return known
	}
	return wholeRange(v.Type)
}

func (r ranger) infer(v *ir.Value) interval {
	whole := wholeRange(v.Type)
	switch v.Op {
	case ir.OpQuery:
		return r.query(v)
	case ir.OpPhi:
		return r.phi(v)
	case ir.OpSelect:
		return r.of(v.Arg(1)).hull(r.of(v.Arg(2)))
	case ir.OpSExt:
		return r.of(v.Arg(0))
	case ir.OpZExt:
		if x := r.of(v.Arg(0)); x.isNatural() {
			return x
		}
		return interval{0, int64(v.Arg(0).Type.Mask())}
	case ir.OpTrunc, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		exact, ok := r.unwrapped(v)
		switch {
		case ok && exact.within(whole):
			v.Flags |= ir.FlagNoSignedWrap
			return exact
		case ok && v.Flags.Has(ir.FlagNoSignedWrap) && exact.isNatural():
			return interval{0, whole.high}
		}
		return whole
	}
	if v.Op.IsElementwise() && len(v.Args()) == 2 {
		return shrinking(v.Op, r.of(v.Arg(0)), r.of(v.Arg(1)), whole)
	}
	return whole
}

// unwrapped returns the result's bounds with unlimited width, if 64 bits hold them.
func (r ranger) unwrapped(v *ir.Value) (interval, bool) {
	x := r.of(v.Arg(0))
	if v.Op == ir.OpTrunc {
		return x, true
	}
	y := r.of(v.Arg(1))
	if v.Op == ir.OpShl {
		factor, ok := constantFactor(v)
		if !ok {
			return interval{}, false
		}
		y = interval{factor, factor}
	}
	modest := interval{math.MinInt64 / 2, math.MaxInt64 / 2}
	switch v.Op {
	case ir.OpAdd:
		return interval{x.low + y.low, x.high + y.high}, x.within(modest) && y.within(modest)
	case ir.OpSub:
		return interval{x.low - y.high, x.high - y.low}, x.within(modest) && y.within(modest)
	}
	a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
	return interval{min(a, b, c, d), max(a, b, c, d)}, x.isNarrow() && y.isNarrow()
}

// shrinking bounds the operations that give no more than an operand.
func shrinking(op ir.Op, x, y, whole interval) interval {
	switch {
	case op == ir.OpSMin:
		return interval{min(x.low, y.low), min(x.high, y.high)}
	case op == ir.OpSMax:
		return interval{max(x.low, y.low), max(x.high, y.high)}
	case (op == ir.OpAnd || op == ir.OpUMin) && y.isNatural():
		return interval{0, y.high}
	case (op == ir.OpURem || op == ir.OpSRem && x.isNatural()) && y.low > 0:
		return interval{0, y.high - 1}
	case op == ir.OpLShr && y.low > 0 && y.high < 64 && !x.isNatural():
		return interval{0, whole.high >> (y.low - 1)}
	case !x.isNatural():
		return whole
	case (op == ir.OpLShr || op == ir.OpAShr) && y.isNatural():
		return interval{0, x.high >> y.low}
	case (op == ir.OpUDiv || op == ir.OpSDiv) && y.low > 0:
		return interval{0, x.high / y.low}
	case op == ir.OpAnd, op == ir.OpUMin, op == ir.OpUDiv, op == ir.OpURem, op == ir.OpSRem:
		return interval{0, x.high}
	}
	return whole
}

func (r ranger) query(v *ir.Value) interval {
	local := int64(r.LocalSize[v.Dim])
	if local == 0 {
		local = MaxGroupSize
	}
	switch v.Query() {
	case ir.QueryLocalID:
		return interval{0, local - 1}
	case ir.QueryLocalSize, ir.QueryEnqueuedLocalSize:
		return interval{1, local}
	case ir.QueryWorkDim:
		return interval{1, 3}
	}
	if !r.Small {
		return wholeRange(ir.I64)
	}
	groups := (math.MaxInt32-1)/max(int64(r.LocalSize[v.Dim]), 1) + 1
	switch v.Query() {
	case ir.QueryGlobalID:
		return interval{0, math.MaxInt32 - 1}
	case ir.QueryGroupID:
		return interval{0, groups - 1}
	case ir.QueryNumGroups:
		return interval{1, groups}
	}
	return interval{1, math.MaxInt32}
}

// phi also bounds from below a counter that only rises, and never wraps.
func (r ranger) phi(v *ir.Value) interval {
	bounds := interval{math.MaxInt64, math.MinInt64}
	for _, arg := range v.Args() {
		if arg.Op == ir.OpAdd && arg.Arg(0) == v && arg.Flags.Has(ir.FlagNoSignedWrap) && r.of(arg.Arg(1)).isNatural() {
			bounds.high = wholeRange(v.Type).high
		} else {
			bounds = bounds.hull(r.of(arg))
		}
	}
	return bounds
}

// improve rewrites v in place, to the same value.
func (r ranger) improve(v *ir.Value) {
	if len(v.Args()) == 0 || !v.Arg(0).Type.IsInt() || v.Arg(0).Type.IsVector() || v.Arg(0).Type.IsBool() {
		return
	}
	if v.Op == ir.OpTrunc {
		sinkTruncation(v)
		return
	}
	natural, narrow := true, v.Arg(0).Type == ir.I64
	for _, arg := range v.Args() {
		if !arg.Type.IsInt() {
			return
		}
		natural, narrow = natural && r.of(arg).isNatural(), narrow && r.of(arg).isNarrow()
	}
	if cheaper, ok := cheaperOnNaturals[v.Op]; ok && natural {
		v.Op = cheaper
	}
	if v.Op == ir.OpICmp && natural && v.Pred() >= ir.ULT {
		v.Imm += int64(ir.SLT) - int64(ir.ULT) // vector units compare signed numbers
	}
	if narrow && (v.Op == ir.OpICmp || v.Op == ir.OpSIToFP || natural && v.Op.IsIntDivide()) {
		r.narrow(v)
	}
}

// sinkTruncation keeps i += get_global_size(0) in the width of i. The stride then
// goes round the loop with no extension to guard.
func sinkTruncation(v *ir.Value) {
	sum := v.Arg(0)
	wasExtended := func(x *ir.Value) bool { return (x.Op == ir.OpSExt || x.Op == ir.OpZExt) && x.Arg(0).Type == v.Type }
	if sum.Op != ir.OpAdd && sum.Op != ir.OpSub || v.Flags.Has(ir.FlagNoSignedWrap) || !slices.ContainsFunc(sum.Args(), wasExtended) {
		return
	}
	b := ir.Before(v)
	v.Op, v.Flags = sum.Op, 0
	v.SetArgs(b.Convert(ir.OpTrunc, sum.Arg(0), v.Type), b.Convert(ir.OpTrunc, sum.Arg(1), v.Type))
}

// cheaperOnNaturals maps an operation to one that gives the same for operands
// that are not negative.
var cheaperOnNaturals = map[ir.Op]ir.Op{
	ir.OpZExt: ir.OpSExt, ir.OpUIToFP: ir.OpSIToFP, ir.OpSDiv: ir.OpUDiv, ir.OpSRem: ir.OpURem,
}

// narrow does v, whose 64-bit operands fit in 32 bits, on those.
func (r ranger) narrow(v *ir.Value) {
	b := ir.Before(v)
	for i, arg := range v.Args() {
		v.SetArg(i, b.Emit(ir.OpTrunc, ir.I32, ir.Attrs{Flags: ir.FlagNoSignedWrap}, arg))
	}
	if v.Op.IsIntDivide() {
		small := b.Op(v.Op, v.Args()...)
		v.Op = ir.OpSExt
		v.SetArgs(small)
	}
}
