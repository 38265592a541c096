package ptx

import (
	"math"
	"strings"

	"vitro/internal/compiler/ir"
)

// routine computes one float from the hardware's approximations.
type routine func(b *ir.Builder, args []*ir.Value) *ir.Value

// approximate gives the float operations that the source wrote to the hardware's
// approximations, where those meet OpenCL's bounds. It must run before the math
// library is expanded, which counts on exact quotients and roots.
func approximate(f *ir.Func, exactDivision bool) {
	for v := range f.Values() {
		if v.Type.Elem() != ir.F32 {
			continue
		}
		r := routineFor(v, exactDivision)
		if r == nil {
			continue
		}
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
}

func routineFor(v *ir.Value, exactDivision bool) routine {
	switch name, fast := v.Sym, v.Flags.Has(ir.FlagFast); {
	case v.Op == ir.OpFDiv && !exactDivision && v.Arg(1).Op == ir.OpConst:
		return byConstant(v.Arg(1))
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

// accurate returns a routine that is within 2 ulp for every argument, subnormal ones too, or nil.
func accurate(name string) routine {
	switch name {
	case "divide":
		return instruction("div.full")
	case "sqrt", "rsqrt":
		return instruction(name + ".approx")
	case "exp2":
		return instruction("ex2.approx")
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
