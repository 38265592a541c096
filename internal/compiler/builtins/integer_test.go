package builtins_test

import (
	"fmt"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
)

func sum(x, y *big.Int) *big.Int        { return new(big.Int).Add(x, y) }
func difference(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }
func product(x, y *big.Int) *big.Int    { return new(big.Int).Mul(x, y) }
func shifted(x *big.Int, n uint8) *big.Int {
	return new(big.Int).Rsh(x, uint(n))
}

// onIntegers checks a function against arithmetic without bounds, wrapped to the result's type.
func onIntegers(name string, result ctype, args []ctype, f func(x []*big.Int) *big.Int) check {
	return elementwise(name, result, args, func(elems []uint64) expected {
		x := make([]*big.Int, len(elems))
		for i, e := range elems {
			x[i] = args[i].integer(e)
		}
		return expected{bits: result.wrap(f(x))}
	})
}

func integerChecks() (checks []check) {
	for i, scalar := range intTypes {
		for _, t := range []ctype{scalar, scalar.of(someLength(i))} {
			checks = slices.Concat(checks, arithmeticChecks(t), bitChecks(t))
		}
	}
	return slices.Concat(checks, mul24Checks(), integerDotChecks())
}

func arithmeticChecks(t ctype) []check {
	u := intType(t.Bits, false).of(t.Len())
	two, three := []ctype{t, t}, []ctype{t, t, t}
	clamp := func(x []*big.Int) *big.Int { return bigMin(bigMax(x[0], x[1]), x[2]) }
	checks := []check{
		onIntegers("abs", u, two[:1], func(x []*big.Int) *big.Int { return new(big.Int).Abs(x[0]) }),
		onIntegers("abs_diff", u, two, func(x []*big.Int) *big.Int { return new(big.Int).Abs(difference(x[0], x[1])) }),
		onIntegers("add_sat", t, two, func(x []*big.Int) *big.Int { return t.clamp(sum(x[0], x[1])) }),
		onIntegers("sub_sat", t, two, func(x []*big.Int) *big.Int { return t.clamp(difference(x[0], x[1])) }),
		onIntegers("hadd", t, two, func(x []*big.Int) *big.Int { return shifted(sum(x[0], x[1]), 1) }),
		onIntegers("rhadd", t, two, func(x []*big.Int) *big.Int { return shifted(sum(sum(x[0], x[1]), big.NewInt(1)), 1) }),
		onIntegers("min", t, two, func(x []*big.Int) *big.Int { return bigMin(x[0], x[1]) }),
		onIntegers("max", t, []ctype{t, t.of(1)}, func(x []*big.Int) *big.Int { return bigMax(x[0], x[1]) }),
		onIntegers("clamp", t, []ctype{t, t.of(1), t.of(1)}, clamp),
		onIntegers("mul_hi", t, two, func(x []*big.Int) *big.Int { return shifted(product(x[0], x[1]), t.Bits) }),
		onIntegers("mad_hi", t, three, func(x []*big.Int) *big.Int { return sum(shifted(product(x[0], x[1]), t.Bits), x[2]) }),
		onIntegers("mad_sat", t, three, func(x []*big.Int) *big.Int { return t.clamp(sum(product(x[0], x[1]), x[2])) }),
	}
	if t.Bits == 64 {
		return checks
	}
	return append(checks, onIntegers("upsample", intType(2*t.Bits, t.signed).of(t.Len()), []ctype{t, u}, func(x []*big.Int) *big.Int {
		return sum(new(big.Int).Lsh(x[0], uint(t.Bits)), x[1])
	}))
}

func bitChecks(t ctype) []check {
	width := uint64(t.Bits)
	on := func(name string, result ctype, args []ctype, f func(x []uint64) uint64) check {
		return elementwise(name, result, args, func(x []uint64) expected { return expected{bits: f(x) & t.Mask()} })
	}
	one, field := []ctype{t}, []ctype{t, cuint, cuint}
	place := below(int(width)/2 + 1)
	return []check{
		on("clz", t, one, func(x []uint64) uint64 { return width - uint64(bits.Len64(x[0])) }),
		on("ctz", t, one, func(x []uint64) uint64 { return min(uint64(bits.TrailingZeros64(x[0])), width) }),
		on("popcount", t, one, func(x []uint64) uint64 { return uint64(bits.OnesCount64(x[0])) }),
		on("bit_reverse", t, one, func(x []uint64) uint64 { return bits.Reverse64(x[0]) >> (64 - width) }),
		on("rotate", t, []ctype{t, t}, func(x []uint64) uint64 { return x[0]<<(x[1]%width) | x[0]>>(width-x[1]%width) }),
		on("bitfield_extract_unsigned", intType(t.Bits, false).of(t.Len()), field, func(x []uint64) uint64 {
			return x[0] >> x[1] & (1<<x[2] - 1)
		}).on(nil, place, place),
		on("bitfield_extract_signed", intType(t.Bits, true).of(t.Len()), field, func(x []uint64) uint64 {
			return uint64(int64(x[0]>>x[1]<<(64-x[2])) >> (64 - x[2]))
		}).on(nil, place, place),
		on("bitfield_insert", t, []ctype{t, t, cuint, cuint}, func(x []uint64) uint64 {
			mask := uint64(1<<x[3]-1) << x[2]
			return x[0]&^mask | x[1]<<x[2]&mask
		}).on(nil, nil, place, place),
	}
}

// mul24Checks includes products that overflow, which conformance tests expect to wrap.
func mul24Checks() (checks []check) {
	in24 := func(t ctype, r *rand.Rand) uint64 {
		if t.signed {
			return uint64(r.IntN(1<<24)-1<<23) & t.Mask()
		}
		return uint64(r.IntN(1 << 24))
	}
	for _, t := range []ctype{cint, cuint, cint.of(3), cuint.of(4)} {
		checks = append(checks,
			onIntegers("mul24", t, []ctype{t, t}, func(x []*big.Int) *big.Int { return product(x[0], x[1]) }).on(in24, in24),
			onIntegers("mad24", t, []ctype{t, t, t}, func(x []*big.Int) *big.Int { return sum(product(x[0], x[1]), x[2]) }).on(in24, in24))
	}
	return checks
}

func integerDotChecks() (checks []check) {
	letter := map[bool]string{true: "s", false: "u"}
	for _, left := range []ctype{char, uchar} {
		for _, right := range []ctype{char, uchar} {
			result := intType(32, left.signed || right.signed)
			want := func(args [][]uint64) []expected {
				total := new(big.Int)
				for i := range 4 {
					total = sum(total, product(left.integer(byteOf(args[0], i)), right.integer(byteOf(args[1], i))))
				}
				if len(args) > 2 {
					total = result.clamp(sum(total, result.integer(args[2][0])))
				}
				return []expected{{bits: result.wrap(total)}}
			}
			packed := fmt.Sprintf("_4x8packed_%s%s_%s", letter[left.signed], letter[right.signed], result)
			checks = append(checks,
				check{name: "dot", result: result, args: []ctype{left.of(4), right.of(4)}, want: want},
				check{name: "dot_acc_sat", result: result, args: []ctype{left.of(4), right.of(4), result}, want: want},
				check{name: "dot" + packed, result: result, args: []ctype{cuint, cuint}, want: want},
				check{name: "dot_acc_sat" + packed, result: result, args: []ctype{cuint, cuint, result}, want: want})
		}
	}
	return checks
}

// byteOf reads a vector of bytes, or the same packed in one integer.
func byteOf(x []uint64, i int) uint64 {
	if len(x) == 1 {
		return x[0] >> (8 * i) & 0xff
	}
	return x[i]
}
