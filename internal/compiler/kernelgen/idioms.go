package kernelgen

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// Idioms is Generate for short kernels that are full of what a compiler picks out and rewrites. Any
// dimension may be the one that steps through memory. How often their loops retry depends on the driver.
func Idioms(seed uint64) *Kernel {
	g := newGenerator(seed)
	g.chooseLaunch()
	for g.kernel.Dims == 1 && seed%2 == 0 {
		g.kernel = Kernel{}
		g.chooseLaunch()
	}
	g.chooseArgs()
	g.Shuffle(g.kernel.Dims, func(a, b int) { g.axes[a], g.axes[b] = g.axes[b], g.axes[a] })
	g.addArg("__global float *", "totals", Buffer, words(totalsLen, func(i int) uint32 { return math.Float32bits(float32(i)) }))
	g.addArg("__global double *", "total", Buffer, binary.LittleEndian.AppendUint64(nil, math.Float64bits(0.5)))
	g.addArg("__global uint16 *", "wide", Buffer, g.noise(64*g.items))

	g.kernel.root = g.prologue()
	g.kernel.root.body = append(g.kernel.root.body, &stmt{head: "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable", fixed: true})
	if seed%3 == 2 {
		g.kernel.root.body = append(g.kernel.root.body, g.longVectorFunc())
		return &g.kernel
	}
	g.chooseWeights([]statementKind{
		{2, (*generator).assign}, {2, (*generator).observe}, {2, (*generator).storeGlobal}, {1, (*generator).exchange},
		{1, (*generator).subgroup}, {2, (*generator).conditional}, {2, (*generator).loop}, {1, (*generator).jumpOut},
		{4, (*generator).retry}, {2, (*generator).atomic}, {3, (*generator).testBit},
	})
	g.kernel.root.body = append(g.kernel.root.body, g.kernelFunc(3+g.IntN(8)))
	return &g.kernel
}

// The totals are four sums, a minimum, a maximum and the next ticket.
const totalsLen = 7

// retry updates a floating-point number with integer atomics. Its sums are of small whole numbers, and so exact in any order.
func (g *generator) retry(c context) *stmt {
	ticket := fmt.Sprintf("atomic_inc(counters + %d + (uint)as_float(was) %% %d);", len(atomics), histogramLen)
	update := pick(g,
		[3]string{"D", "as_float(was) + x"}, [3]string{"X % 4", "x + as_float(was)"}, [3]string{"D", "as_float(was) - x"},
		[3]string{"4", "fmin(as_float(was), x - 2.5f)"}, [3]string{"5", "fmax(x + 4.5f, as_float(was))"}, [3]string{"6", "as_float(was) + 1", ticket},
	)
	start := "{ volatile __global uint *word = (volatile __global uint *)totals + " + update[0] + "; float x = X % 4; uint was, now;\n"
	next, end := "as_uint("+update[1]+")", "\n"+update[2]+" }"
	return g.values(c).statement(
		start+"do was = *word; while (atomic_cmpxchg(word, was, "+next+") != was);"+end,
		start+"now = *word; do { was = now; now = atomic_cmpxchg(word, was, "+next+"); } while (now != was);"+end,
		start+"for (was = 0; (now = atomic_cmpxchg(word, was, "+next+")) != was;) was = now;"+end,
		start+"for (was = *word; atomic_cmpxchg(word, was, "+next+") != was;) was = *word;"+end,
		"{ __global float *word = totals + X % 4; for (float x = X % 4; (x = atomic_xchg(word, atomic_xchg(word, 0.0f) + x)) != 0;); }",
		"{ volatile __global ulong *word = (volatile __global ulong *)total; double x = X % 1000; ulong was;\n"+
			"do was = *word; while (atom_cmpxchg(word, was, as_ulong(as_double(was) + x)) != was); }",
	)
}

// testBit chooses between 64-bit values by one bit of another.
func (g *generator) testBit(c context) *stmt {
	bit := fmt.Sprintf("%#xul", uint64(1)<<pick(g, 0, 7, 31, 32, 63, g.IntN(64)))
	masked := fmt.Sprintf("(%s)(%s & %s)", pick(g, "ulong", "ulong", "int", "uchar"), pick(g, "h", "v_ulong", "v_long", "h * si"), bit)
	test := masked + pick(g, "", " == 0", " == "+bit, " != "+bit)
	return g.values(c).statement("h = "+test+" ? h >> 1 ^ 0xc96c5795d7870f42 : h >> 1;", "v_double = "+test+" ? v_double + 1 : -2;", "v_ulong += "+test+" ? h : X;")
}

// longVectorFunc returns a kernel without loops that works on vectors of eight elements or more.
func (g *generator) longVectorFunc() *stmt {
	f := &stmt{head: fmt.Sprintf("__kernel void %s(%s) {", Name, strings.Join(g.params, ", ")), tail: "}", fixed: true}
	f.body = []*stmt{
		line("const size_t si = %s;", g.linearID()), line("uint16 w = wide[si];"),
		line("ulong8 l = as_ulong8(w) * 3;"), line("float16 f = convert_float16(w >> 20);"),
	}
	for range 3 + g.IntN(6) {
		f.body = append(f.body, &stmt{head: pick(g,
			"w = w.sfedcba9876543210 * 5 + vload16(0, in + si % 200);", "w /= w.s123456789abcdef0 >> 9 | 1;", "w.lo = rotate(w.hi, w.even);",
			"w = as_uint16(as_int16(w) % (convert_int16(f) & 255 | 1));", "w = w > (uint)si << 24 ? w >> 3 : ~w;", "w = shuffle(w, w);",
			"w.hi += convert_uint8(add_sat(as_short8(w.s0123), as_short8(w.s4567)));", "w += convert_uint16(as_uchar16(w.s89ab) / (uchar)7);",
			"l = (l & 1) != 0 ? l >> 1 ^ 0xc96c5795d7870f42 : l >> 1;", "l = (l & 1ul << 40) == 0 ? l : as_ulong8(w);", "l += l.s76543210 % (l >> 40 | 1);",
			"l ^= as_ulong8(convert_double8(w.odd) * 0.1);", "l += mul_hi(l, as_ulong8(w));", "if (w.s3 & 4) l = l.s12345670 + convert_ulong8(w.lo);",
			"f = floor(f * 0.75f) + 1;", "f = sqrt(f) + f.s1032547698badcfe;", "f = fmin(f, convert_float16(w & 1023));", "f = fma(f, 0.3f, 2.0f);",
		)})
	}
	f.body = append(f.body, line("wide[si] = w ^ as_uint16(l) ^ as_uint16(f);"))
	return f
}
