package ptx

import (
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
)

// MaxNumbers is the most arguments whose values a variant is made for.
const MaxNumbers = 8

// Number is the value of one of Traits.Numbers, if a variant is made for it.
type Number struct {
	Known bool
	Bits  uint64
}

// numbersOf returns Traits.Numbers. Known bounds let a loop be unrolled and its loads be joined, a known
// divisor needs no division, and a known float may shorten a root in a loop. Other kernels would gain nothing.
func numbersOf(f *ir.Func) (numbers []int) {
	values := slices.Collect(f.Values())
	divides := func(v *ir.Value) bool { return v.Op.IsIntDivide() && !v.Arg(1).IsConstant() }
	isRoot := func(v *ir.Value) bool {
		return v.Op == ir.OpSqrt || v.Op == ir.OpBuiltin && strings.HasSuffix(v.Sym, "sqrt")
	}
	add := func(wanted func(ir.Type) bool) {
		for i, p := range f.Params {
			if wanted(p.Type) && len(p.Uses()) > 0 && len(numbers) < MaxNumbers {
				numbers = append(numbers, i)
			}
		}
	}
	loops := hasLoops(f)
	if loops || slices.ContainsFunc(values, divides) {
		add(func(t ir.Type) bool { return t.IsInt() && !t.IsVector() })
	}
	if loops && slices.ContainsFunc(values, isRoot) {
		add(func(t ir.Type) bool { return t == ir.F32 })
	}
	return numbers
}

func (u *unit) fixNumbers() {
	for i, arg := range u.numbers {
		if p, n := u.f.Params[arg], u.spec.Numbers[i]; n.Known {
			p.ReplaceUses(u.f.Const(p.Type, n.Bits))
		}
	}
}
