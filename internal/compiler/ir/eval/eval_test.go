package eval

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"vitro/internal/compiler/ir"
)

// TestPure reads each case as the IR of an instruction on literals and of its result.
func TestPure(t *testing.T) {
	for _, c := range []struct{ typ, instruction, want string }{
		{"i8", "add 200, 100", "44"},
		{"i8", "sdiv -7, 2", "-3"},
		{"i8", "srem -7, 2", "-1"},
		{"i8", "udiv -7, 2", "124"},
		{"i64", "sdiv 0x8000000000000000, -1", "0x8000000000000000"},
		{"i16", "urem 1, 0", "0x5a5a"},
		{"i16", "ashr -32768, 15", "-1"},
		{"i16", "shl 1, 16", "0x5a5a"},
		{"i8x3", "rotate 0x81, <0, 1, 15>", "<0x81, 3, 0xc0>"},
		{"i16x2", "clz <0, 256>", "<16, 7>"},
		{"i16x2", "ctz <0, 256>", "<16, 8>"},
		{"i32x2", "smin <-1, 2>, 1", "<-1, 1>"},
		{"i1x2", "icmp slt i8x2 <-1, 1>, 0", "<true, false>"},
		{"i1", "icmp sgt i1 false, true", "true"},
		{"i1x3", "fcmp one f32x3 <nan, 1, -0>, 0", "<false, true, false>"},
		{"i1x3", "fcmp ule f16x3 <nan, 1, -0>, 0", "<true, false, true>"},
		{"f32x3", "fmin <nan, 1, 0>, <2, nan, -0>", "<2, 1, -0>"},
		{"f32", "fneg 0x7f800001", "0xff800001"},
		{"f16x2", "fadd 2048, <1, 3>", "<2048, 2052>"},
		{"f64x3", "roundeven <0.5, -0.5, 1.5>", "<0, -0, 2>"},
		{"f32", "sitofp i64 0x4000004000000001", "0x5e800001"},
		{"f32", "uitofp i64 0x8000008000000001", "0x5f000001"},
		{"i8x4", "fptosi f32x4 <-128.9, 127.9, 128, nan>", "<-128, 127, 0x5a, 0x5a>"},
		{"i64x2", "fptoui f64x2 <-0.9, 1e19>", "<0, 10000000000000000000>"},
		{"i32", "sext i1 true", "-1"},
		{"i8", "bitcast i1x8 <1, 0, 1, 0, 0, 0, 0, 1>", "0x85"},
		{"i16x2", "bitcast f32 1", "<0, 0x3f80>"},
		{"ptr.localx2", "index ptr.local 100, i8x2 <-1, 2> * 4", "<96, 108>"},
		{"i8x2", "select false, <1, 2>, <3, 4>", "<3, 4>"},
		{"i8x3", "shuffle i8x2 <1, 2>, <3, 4> picks=[3, 0, 0]", "<4, 1, 1>"},
		{"i8x2", "insert <1, 2>, 9, 1", "<1, 9>"},
		{"i8", "extract i8x2 <1, 2>, -1", "0x5a"},
	} {
		m, err := ir.Parse("func @f(): " + c.typ + " {\n%v: " + c.typ + " = " + c.instruction + "\nreturn " + c.want + "\n}")
		if err == nil {
			err = ir.Verify(m)
		}
		if err != nil {
			t.Fatalf("%s: %v", c.instruction, err)
		}
		v := m.Funcs[0].Entry().First()
		var args [][]uint64
		for _, arg := range v.Args() {
			args = append(args, elements(arg))
		}
		if got, ok := Pure(v, args); !ok || !slices.Equal(got, elements(v.Next().Arg(0))) {
			t.Errorf("%s: got %#x, want %s", c.instruction, got, c.want)
		}
		if _, ok := Pure(v.Next(), nil); ok {
			t.Error("a return has a value")
		}
	}
}

func elements(c *ir.Value) (elems []uint64) {
	for i := range c.Type.Len() {
		elems = append(elems, c.Bits(i))
	}
	return elems
}

// TestFMARoundsOnce adds tiny numbers to products that lie halfway between two floats.
func TestFMARoundsOnce(t *testing.T) {
	random, fma := rand.New(rand.NewPCG(1, 1)), Arithmetic(ir.OpFMA, ir.F32)
	for range 20000 {
		x, y := float64(4096+random.IntN(2048)), float64(4096+random.IntN(2048))
		z := float64(float32(math.Ldexp(random.NormFloat64(), 20-random.IntN(90))))
		want, _ := new(big.Float).SetPrec(300).Add(big.NewFloat(x*y), big.NewFloat(z)).Float32()
		if got := fma(ir.F32.FloatBits(x), ir.F32.FloatBits(y), ir.F32.FloatBits(z)); got != uint64(math.Float32bits(want)) {
			t.Fatalf("fma(%v, %v, %v) = %v, want %v", x, y, z, ir.F32.FloatValue(got), want)
		}
	}
}

func TestWrapsForEveryByte(t *testing.T) {
	for op, exact := range map[ir.Op]func(x, y int) int{
		ir.OpAdd: func(x, y int) int { return x + y },
		ir.OpSub: func(x, y int) int { return x - y },
		ir.OpMul: func(x, y int) int { return x * y },
		ir.OpShl: func(x, y int) int { return x << y },
	} {
		for pair := range 1 << 16 {
			x, y := pair>>8, pair&255
			if op == ir.OpShl {
				y &= 7
			}
			s, u := exact(int(int8(x)), int(int8(y))), exact(x, y)
			if signed, unsigned := wraps(op, ir.I8, ir.I8, uint64(x), uint64(y)); signed != (s != int(int8(s))) || unsigned != (u != u&255) {
				t.Fatalf("%v %d, %d: wraps as signed %v, as unsigned %v", op, x, y, signed, unsigned)
			}
		}
	}
}
