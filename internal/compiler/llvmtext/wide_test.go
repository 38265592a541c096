package llvmtext

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/must"
)

func wordsOf(x *big.Int) []uint64 {
	mask := new(big.Int).SetUint64(math.MaxUint64)
	return []uint64{new(big.Int).And(x, mask).Uint64(), mask.And(new(big.Int).Rsh(x, 64), mask).Uint64()}
}

func TestWideArithmetic(t *testing.T) {
	type binary = func(z, x, y *big.Int) *big.Int
	count := func(y *big.Int) uint { return uint(wordsOf(y)[0] & 127) }
	float := func(x *big.Int) *big.Float { return new(big.Float).SetInt(x) }
	cases := []struct {
		expr string
		want binary
	}{
		{"x + y", (*big.Int).Add}, {"x - y", (*big.Int).Sub}, {"x * y", (*big.Int).Mul},
		{"x / y", (*big.Int).Quo}, {"x % y", (*big.Int).Rem}, {"x ^ y", (*big.Int).Xor},
		{"x << y", func(z, x, y *big.Int) *big.Int { return z.Lsh(x, count(y)) }},
		{"x >> y", func(z, x, y *big.Int) *big.Int { return z.Rsh(x, count(y)) }},
		{"(x > y) - !(x >= y)", func(z, x, y *big.Int) *big.Int { return z.SetInt64(int64(x.Cmp(y))) }},
		{"(T)(double)(x / 2)", func(z, x, _ *big.Int) *big.Int {
			z, _ = float(z.Quo(x, big.NewInt(2))).SetPrec(53).Int(nil)
			return z
		}},
		{"as_uint((float)x)", func(z, x, _ *big.Int) *big.Int {
			f, _ := float(x).Float32()
			return z.SetInt64(int64(math.Float32bits(f)))
		}},
	}
	var source string
	for signed, typ := range []string{"unsigned long long", "long long"} {
		source += "#undef T\n#define T " + typ + "\n"
		for i, c := range cases {
			source += fmt.Sprintf("T f%d_%d(T x, T y) { return %s; }\n", signed, i, c.expr)
		}
	}
	m := must.Get(Read(translate(must.Get(toolchain.Find("")), 120, source)))
	machine, random := interp.New(), rand.New(rand.NewPCG(3, 4))
	draw := func(signed int) *big.Int {
		x := new(big.Int).SetBits([]big.Word{big.Word(random.Uint64()), big.Word(random.Uint64() | 1<<63)})
		if x.Rsh(x, uint(signed+random.IntN(127))); signed == 1 && random.IntN(2) == 0 {
			x.Neg(x)
		}
		return x
	}
	for i, c := range cases {
		for trial := range 400 {
			signed := trial % 2
			x, y := draw(signed), draw(signed)
			got := must.Get(machine.Call(m.Func(fmt.Sprintf("f%d_%d", signed, i)), append(wordsOf(x), wordsOf(y)...)...))
			if want := wordsOf(c.want(new(big.Int), x, y)); !slices.Equal(got, want) {
				t.Fatalf("%s for %v and %v = %x, want %x", c.expr, x, y, got, want)
			}
		}
	}
}
