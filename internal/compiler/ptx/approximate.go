package ptx

import (
	"math"
	"slices"
	"strings"

	"vitro/internal/compiler/builtins/libm"
	"vitro/internal/compiler/ir"
)

// routine computes one element of a result, from those of its arguments.
type routine func(b *ir.Builder, args []*ir.Value) *ir.Value

// approximate gives the float operations that the source wrote to the hardware's
// approximations, where those meet OpenCL's bounds. It must run before the rest of
// the math library is expanded, which counts on exact quotients and roots.
func approximate(f *ir.Func, exactDivision bool) {
	expandTolerant(f)
	for _, v := range slices.Collect(f.Values()) {
		if isRoot := v.Op == ir.OpSqrt || v.Op == ir.OpBuiltin && v.Sym == "sqrt"; isRoot && v.Type.Elem() == ir.F32 && !exactDivision {
			avoidDividingBy(v)
		}
	}
	for v := range f.Values() {
		if r := routineFor(v, exactDivision); r != nil {
			replaceByElement(v, r)
		}
	}
}

// expandTolerant expands the library's functions that keep their bounds, for every float, with approximate quotients and roots.
func expandTolerant(f *ir.Func) {
	tolerant := []string{"acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "erfc", "tan"}
	for _, v := range slices.Collect(f.Values()) {
		if v.Op == ir.OpBuiltin && v.Type.Elem() == ir.F32 && slices.Contains(tolerant, v.Sym) {
			emit, _ := libm.Lookup(v.Sym)
			target := libm.Target{FMA: true, Fast: v.Flags.Has(ir.FlagFast)}
			replaceByElement(v, func(b *ir.Builder, args []*ir.Value) *ir.Value { return emit(b, target, args)[0] })
		}
	}
}

// replaceByElement computes each element of v from those of its arguments.
func replaceByElement(v *ir.Value, r routine) {
	b, elems := ir.Before(v), make([]*ir.Value, v.Type.Len())
	for i := range elems {
		var args []*ir.Value
		for _, arg := range v.Args() {
			args = append(args, b.Extract(arg, i))
		}
		elems[i] = r(b, args)
	}
	v.Replace(b.Build(elems...))
}

// avoidDividingBy multiplies by rsqrt, if a root is only ever a divisor. That is nearer the truth than
// the two operations need be, and the program has no root to hold the quotient against.
func avoidDividingBy(root *ir.Value) {
	uses := slices.Clone(root.Uses())
	if slices.ContainsFunc(uses, func(use ir.Use) bool { return use.User.Op != ir.OpFDiv || use.Index != 1 }) {
		return
	}
	inverse := ir.Before(root).Emit(ir.OpBuiltin, root.Type, ir.Attrs{Sym: "rsqrt", Flags: ir.FlagPure}, root.Arg(0))
	for _, use := range uses {
		use.User.Replace(ir.Before(use.User).Op(ir.OpFMul, use.User.Arg(0), inverse))
	}
}

func isOne(v *ir.Value) bool {
	bits, ok := v.ConstBits()
	return ok && bits == ir.F32.FloatBits(1)
}

func routineFor(v *ir.Value, exactDivision bool) routine {
	switch name, fast := v.Sym, v.Flags.Has(ir.FlagFast); {
	case v.Op == ir.OpBuiltin && name == "rsqrt" && v.Type.Elem() == ir.F64: // which the assembler refines
		return func(b *ir.Builder, args []*ir.Value) *ir.Value {
			return compute(b, ir.F64, "rsqrt.approx.f64 $0, $1;", args...)
		}
	case v.Type.Elem() != ir.F32:
		return nil
	case v.Op == ir.OpFDiv && !exactDivision && v.Arg(1).Op == ir.OpConst:
		return byConstant(v.Arg(1))
	case v.Op == ir.OpFDiv && !exactDivision && isOne(v.Arg(0)):
		return func(b *ir.Builder, args []*ir.Value) *ir.Value { return instruction("rcp.approx")(b, args[1:]) }
	case v.Op == ir.OpFDiv && !exactDivision:
		return accurate("divide")
	case v.Op == ir.OpSqrt && !exactDivision:
		return accurate("sqrt")
	case v.Op != ir.OpBuiltin || name == "sqrt" && exactDivision:
		return nil
	case strings.HasPrefix(name, "native_"):
		return rough(strings.TrimPrefix(name, "native_"))
	case fast && name != "exp10" && name != "log10":
		return rough(name)
	}
	return accurate(strings.TrimPrefix(v.Sym, "half_"))
}

func instruction(name string) routine {
	return func(b *ir.Builder, args []*ir.Value) *ir.Value {
		if len(args) == 2 {
			return compute(b, ir.F32, name+".f32 $0, $1, $2;", args...)
		}
		return compute(b, ir.F32, name+".f32 $0, $1;", args...)
	}
}

// accurate returns a routine that is within OpenCL's bound for every argument, subnormal ones too, or nil.
func accurate(name string) routine {
	switch name {
	case "divide":
		return instruction("div.full")
	case "sqrt", "rsqrt":
		return instruction(name + ".approx")
	case "exp2":
		return instruction("ex2.approx")
	case "exp":
		return func(b *ir.Builder, args []*ir.Value) *ir.Value { return exponential(b, args[0], math.Log2E, 0) }
	case "exp10":
		return func(b *ir.Builder, args []*ir.Value) *ir.Value { return exponential(b, args[0], math.Ln10/math.Ln2, 0) }
	case "cosh":
		return cosh
	case "sinh":
		return sinh
	case "tanh":
		return tanh
	}
	return nil
}

// byConstant multiplies by the reciprocal of a power of two, which is exact.
func byConstant(divisor *ir.Value) routine {
	bits, ok := divisor.ConstBits()
	fraction, exponent := math.Frexp(ir.F32.FloatValue(bits))
	if !ok || math.Abs(fraction) != 0.5 || exponent < -100 || exponent > 100 {
		return accurate("divide")
	}
	return func(b *ir.Builder, args []*ir.Value) *ir.Value { return times(b, args[0], 1/ir.F32.FloatValue(bits)) }
}

// rough returns a routine that meets the bounds of relaxed math, or nil.
func rough(name string) routine {
	exp2, log2 := instruction("ex2.approx"), instruction("lg2.approx")
	scaled := func(r routine, before, after float64) routine {
		return func(b *ir.Builder, args []*ir.Value) *ir.Value {
			return times(b, r(b, []*ir.Value{times(b, args[0], before)}), after)
		}
	}
	switch name {
	case "divide":
		return instruction("div.approx")
	case "recip":
		return instruction("rcp.approx")
	case "sin", "cos":
		return instruction(name + ".approx")
	case "exp":
		return scaled(exp2, math.Log2E, 1)
	case "exp10":
		return scaled(exp2, math.Ln10/math.Ln2, 1)
	case "log2":
		return log2
	case "log":
		return scaled(log2, 1, math.Ln2)
	case "log10":
		return scaled(log2, 1, math.Ln2/math.Ln10)
	}
	return accurate(name)
}

func times(b *ir.Builder, x *ir.Value, factor float64) *ir.Value {
	if factor == 1 {
		return x
	}
	return b.Op(ir.OpFMul, x, b.Float(ir.F32, factor))
}
