package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"

	"vitro/internal/compiler/ir"
)

// ctype is a scalar or vector type of OpenCL C.
type ctype struct {
	scalar string
	signed bool
	ir.Type
}

var (
	char, uchar   = ctype{"char", true, ir.I8}, ctype{"uchar", false, ir.I8}
	short, ushort = ctype{"short", true, ir.I16}, ctype{"ushort", false, ir.I16}
	cint, cuint   = ctype{"int", true, ir.I32}, ctype{"uint", false, ir.I32}
	long, ulong   = ctype{"long", true, ir.I64}, ctype{"ulong", false, ir.I64}

	half, float, double = ctype{"half", true, ir.F16}, ctype{"float", true, ir.F32}, ctype{"double", true, ir.F64}

	intTypes   = []ctype{char, uchar, short, ushort, cint, cuint, long, ulong}
	floatTypes = []ctype{half, float, double}
	allTypes   = append(intTypes[:len(intTypes):len(intTypes)], floatTypes...)
)

func intType(bits uint8, signed bool) ctype {
	for _, t := range intTypes {
		if t.Bits == bits && t.signed == signed {
			return t
		}
	}
	panic(fmt.Sprint("no integer type of width ", bits))
}

func (t ctype) String() string {
	if t.IsVector() {
		return fmt.Sprint(t.scalar, t.Len())
	}
	return t.scalar
}

func (t ctype) of(n int) ctype { return ctype{t.scalar, t.signed, t.Vector(n)} }

// stride is the size of t in an array.
func (t ctype) stride() int {
	if t.Len() == 3 {
		return t.of(4).Size()
	}
	return t.Size()
}

func (t ctype) integer(bits uint64) *big.Int {
	if t.signed {
		return big.NewInt(t.Signed(bits))
	}
	return new(big.Int).SetUint64(bits)
}

func (t ctype) wrap(x *big.Int) uint64 {
	return new(big.Int).And(x, new(big.Int).SetUint64(t.Mask())).Uint64()
}

func (t ctype) clamp(x *big.Int) *big.Int {
	least, greatest := t.integer(0), t.integer(t.Mask())
	if t.signed {
		least, greatest = t.integer(1<<(t.Bits-1)), t.integer(t.Mask()>>1)
	}
	return bigMin(bigMax(x, least), greatest)
}

func bigMin(x, y *big.Int) *big.Int {
	if x.Cmp(y) < 0 {
		return x
	}
	return y
}

func bigMax(x, y *big.Int) *big.Int {
	if x.Cmp(y) > 0 {
		return x
	}
	return y
}

// format returns the digits of a floating-point type, and the exponent of its greatest numbers.
func (t ctype) format() (digits, maxExponent int) {
	return map[uint8]int{16: 11, 32: 24, 64: 53}[t.Bits], map[uint8]int{16: 15, 32: 127, 64: 1023}[t.Bits]
}

// ulp returns the gap between the numbers of type t near x.
func (t ctype) ulp(x float64) float64 {
	digits, maxExponent := t.format()
	return math.Ldexp(1, min(max(math.Ilogb(x), 1-maxExponent), maxExponent)-digits+1)
}

// roundToInteger rounds a finite number as a suffix such as "_rtp" says.
func roundToInteger(x *big.Float, mode string) *big.Int {
	n, _ := x.Int(nil)
	rest := new(big.Float).SetPrec(128).Sub(x, new(big.Float).SetInt(n))
	beyondHalf := new(big.Float).Abs(rest).Cmp(big.NewFloat(0.5))
	nearerAway := beyondHalf > 0 || beyondHalf == 0 && n.Bit(0) == 1
	if mode == "_rtp" && rest.Sign() > 0 || mode == "_rtn" && rest.Sign() < 0 || mode == "_rte" && nearerAway {
		n.Add(n, big.NewInt(int64(rest.Sign())))
	}
	return n
}

// round gives the bits of a finite number in the floating-point type t.
func (t ctype) round(x *big.Float, mode string) uint64 {
	digits, maxExponent := t.format()
	quantum := max(x.MantExp(nil)-1, 1-maxExponent) - digits + 1
	steps, _ := roundToInteger(new(big.Float).SetMantExp(x, -quantum), mode).Float64()
	magnitude, greatest := math.Abs(math.Ldexp(steps, quantum)), math.Ldexp(2-math.Ldexp(1, 1-digits), maxExponent)
	if magnitude > greatest {
		magnitude = math.Inf(1)
		if mode == "_rtz" || mode == "_rtp" && x.Sign() < 0 || mode == "_rtn" && x.Sign() > 0 {
			magnitude = greatest
		}
	}
	if x.Signbit() {
		magnitude = -magnitude
	}
	return t.FloatBits(magnitude)
}

// sample returns an element of type t that is more often than not near an edge:
// of t, of a narrower type, or between two roundings.
func (t ctype) sample(r *rand.Rand) uint64 {
	nudge := uint64(r.IntN(3) - 1)
	if r.IntN(4) == 0 {
		return r.Uint64() & t.Mask()
	}
	if t.IsInt() {
		x := []uint64{
			0, t.Mask() >> 1, 1 << r.IntN(int(t.Bits)), r.Uint64() & t.Mask() >> r.IntN(int(t.Bits)),
			r.Uint64() << r.IntN(int(t.Bits)),
		}[r.IntN(5)] + nudge
		return []uint64{x, -x}[r.IntN(2)] & t.Mask()
	}
	digits, maxExponent := t.format()
	x := t.FloatBits([]float64{
		0, math.Inf(1), math.Ldexp(1, 1-maxExponent), 65504 + 16*float64(r.IntN(3)),
		math.Ldexp(1, []int{-150, -25, -24, -14, 0, 7, 8, 15, 16, 31, 32, 63, 64, 128}[r.IntN(14)]),
		float64(r.IntN(600)) / 2, r.Float64() * 4, math.Ldexp(r.Float64(), r.IntN(100)-30),
		math.Ldexp(float64(r.IntN(1<<12)), r.IntN(40)-36), math.Ldexp(float64(r.IntN(1<<min(digits, 25))), r.IntN(40)-30),
	}[r.IntN(10)])
	return ((x + nudge) ^ r.Uint64()&1<<(t.Bits-1)) & t.Mask()
}

// between returns a sampler of floating-point numbers in a range.
func between(low, high float64) sampler {
	return func(t ctype, r *rand.Rand) uint64 { return t.FloatBits(low + (high-low)*r.Float64()) }
}

// below returns a sampler of integers from 0 up to n.
func below(n int) sampler {
	return func(_ ctype, r *rand.Rand) uint64 { return uint64(r.IntN(n)) }
}
