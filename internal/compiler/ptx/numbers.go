package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// MaxNumbers is the most arguments whose values a variant is made for.
const MaxNumbers = 8

// Number is the value of one of Traits.Numbers, if a variant is made for it.
type Number struct {
	Known bool
	Bits  uint64
}

// numbersOf returns Traits.Numbers. Known bounds let a loop be unrolled and its loads be
// joined, and a known divisor needs no division. Other kernels would gain nothing.
func numbersOf(f *ir.Func) (numbers []int) {
	divides := func(v *ir.Value) bool { return v.Op.IsIntDivide() && !v.Arg(1).IsConstant() }
	if !hasLoops(f) && !slices.ContainsFunc(slices.Collect(f.Values()), divides) {
		return nil
	}
	for i, p := range f.Params {
		if p.Type.IsInt() && !p.Type.IsVector() && len(p.Uses()) > 0 && len(numbers) < MaxNumbers {
			numbers = append(numbers, i)
		}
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
