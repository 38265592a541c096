package kernelgen

import (
	"fmt"
	"regexp"
	"strconv"
)

// kind is a type of OpenCL C.
type kind struct {
	name   string
	bits   int
	signed bool
}

var (
	uintKind = kind{"uint", 32, false}
	intKinds = []kind{
		{"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
		{"int", 32, true}, {"int", 32, true}, uintKind, uintKind, {"long", 64, true}, {"ulong", 64, false},
	}
	vectorKinds = []kind{
		{"uchar2", 16, false}, {"uchar4", 32, false}, {"ushort4", 64, false}, {"ushort8", 128, false},
		{"uint2", 64, false}, {"uint4", 128, false}, {"uint4", 128, false}, {"ulong2", 128, false},
	}
	floatKinds = []kind{{"float", 32, true}, {"double", 64, true}}
)

// wrapping returns the type in which arithmetic on k cannot overflow.
func (k kind) wrapping() string {
	if k.bits == 64 {
		return "ulong"
	}
	return "uint"
}

// expressions makes expressions, none of which has a side effect.
type expressions struct {
	*generator
	uniform bool // they must be the same across a work-group, in uniform code
	loops   int  // the number of enclosing loops
}

var placeholder = regexp.MustCompile(`\b[A-Z]+\b`)

// fill picks a template, and replaces each word in capitals:
//
//	X, F, C       any uint, float or condition
//	A, R          any expression of the integer or floating-point type k
//	T, W          the type k, and the type in which it wraps
//	V             a variable or constant of type k, the same throughout
//	I             the work-item's linear id, as an int, uint or size_t
//	D             0, 1 or 2, the same throughout
//	VECTOR        the type of the elements of vectors
//	OP            any comparison
//	LAST, STRIDE  the last index of the input, and the stride of strided
func (e expressions) fill(k kind, depth int, templates ...string) string {
	small, variable := strconv.Itoa(e.IntN(3)), ""
	return placeholder.ReplaceAllStringFunc(pick(e.generator, templates...), func(word string) string {
		switch word {
		case "X":
			return e.integer(uintKind, depth)
		case "F":
			return e.real(floatKinds[0], depth)
		case "C":
			return e.condition(depth)
		case "A":
			return e.integer(k, depth)
		case "R":
			return e.real(k, depth)
		case "V":
			if variable == "" {
				variable = e.integer(k, 0)
			}
			return variable
		}
		return map[string]string{
			"T": k.name, "VECTOR": e.vector.name, "W": k.wrapping(), "I": pick(e.generator, "i", "ui", "si"), "D": small,
			"OP":   pick(e.generator, "<", "<=", ">", ">=", "==", "!=", "<", ">"),
			"LAST": strconv.Itoa(e.inputLen - 1), "STRIDE": strconv.Itoa(e.stride),
		}[word]
	})
}

func (e expressions) statement(templates ...string) *stmt {
	return &stmt{head: e.fill(uintKind, e.IntN(2), templates...)}
}

func (e expressions) integer(k kind, depth int) string {
	return fmt.Sprintf("(%s)%s", k.name, e.anyInteger(k, depth))
}

func (e expressions) anyInteger(k kind, depth int) string {
	if depth <= 0 {
		return e.leaf()
	}
	switch e.IntN(10) {
	case 0:
		return e.integer(pick(e.generator, intKinds...), depth)
	case 1:
		return e.fill(k, depth-1, "min(A, A)", "max(A, A)", "abs(A)", "rotate(A, A)", "popcount(A)", "clz(A)",
			"mul_hi(A, A)", "add_sat(A, A)", "sub_sat(A, A)", "hadd(A, A)")
	case 2:
		return e.fill(k, depth-1, "(V > 0 ? A / V : A)", "(V > 0 ? A % V : 1)", "(A / 7)", "(A % 10)", "(A / 4)", "(A % 8)")
	case 3:
		return e.load(depth - 1)
	case 4:
		return e.fill(pick(e.generator, floatKinds...), depth-1, "whole(R)", "bits_of(R)", "((short)X * (char)X + (short)X)", "(C)")
	}
	return e.fill(k, depth-1, "((W)A + (W)A)", "((W)A + (W)A)", "((W)A - (W)A)", "((W)A * (W)A)", "((W)A * 3 + D)", "(A ^ A)", "(A & A)", "(A | A)",
		"((W)A << X)", "(A >> X)", "(A >> D)", "(~A)", "(C ? A : A)")
}

func (e expressions) leaf() string {
	switch {
	case e.loops > 0 && e.oneIn(4):
		return fmt.Sprintf("k%d", e.IntN(e.loops))
	case e.oneIn(5):
		return pick(e.generator, "0", "1", "2", "3", "7", "-1", "100", "255", "0x7fffffff", "0x80000000", "0xfffffffe", "0x8000000000000000")
	case e.usesGroups && e.oneIn(6):
		if e.uniform {
			return e.fill(uintKind, 0, "get_group_id(D)", "get_local_size(D)", "get_num_groups(D)", "ln", "(get_global_id(0) - get_local_id(0))")
		}
		return e.fill(uintKind, 0, "li", "get_local_id(D)", "get_local_id(0)")
	case e.uniform || e.oneIn(6):
		// The last is uniform, though no compiler can know it.
		return e.fill(uintKind, 0, "u0", "u1", "u0", "u1", "n", "base", "given.s", "given.w[D]", "get_global_size(D)", "(u1 + (ui & zero))")
	case e.oneIn(2):
		return "v_" + pick(e.generator, intKinds...).name
	}
	return e.fill(uintKind, 0, "I", "I", "gx", "get_global_id(D)", "h", "h", "k2", "k0", "k1", "v4.x", "v4.w", "s8.s5", "array[D]", "*p", "*q")
}

func (e expressions) load(depth int) string {
	if e.uniform {
		return e.fill(uintKind, depth, "in[X % 256]", "table[X & 7]", "given.w[X % 3]", "in[D]")
	}
	return e.fill(uintKind, depth,
		"in[I]", "in[I + D]", "in[I + X % 16]", "in[LAST - I]", "in[LAST + 1 - n + I]", "in[2 * I + D]", "in[3 * I]", "in[4 * I + D]", "in[I / 2]",
		"in[X % 256]", "in[order[I]]", "in[gx - base]", "in[(int)(gx - base) + D]", "in[(uchar)(gx + 250)]", "(in + 128)[(char)(i + 120)]",
		"(in + 9)[i - 9]", "in[(ui + 0xfffffffe) + (zero + 2)]", "((__global const uchar *)in)[I + D]", "((__global const short *)in)[I]",
		"((__global const ulong *)in)[I]", "table[X & 7]", "array[X % 6]", "bytes[X % 5]", "((uchar *)array)[X % 24]",
		"records[X & 1].w[X % 3]", "records[X & 1].c", "straight[I]", "strided[I * STRIDE + 1]", "reversed[n - 1 - I]",
	)
}

func (e expressions) real(k kind, depth int) string {
	var text string
	switch {
	case depth > 0:
		// Adding zero settles the sign of a zero, which fmin and fmax leave open.
		text = e.fill(k, depth-1, "(R + R)", "(R - R)", "(R * R)", "(R * R + R)", "(R / R)", "fma(R, R, R)", "sqrt(fabs(R))", "(-R)",
			"floor(R)", "rint(R)", "(fmin(R, R) + 0)", "(fmax(R, R) + 0)", "(C ? R : R)")
	case e.oneIn(3):
		text = e.integer(pick(e.generator, intKinds...), 0)
	case e.uniform || e.oneIn(3):
		text = pick(e.generator, "0.0f", "-0.0f", "1.0f", "0.1f", "-2.5f", "1e-39f", "3e38f", "reals[0]")
	default:
		text = e.fill(k, 0, "v_float", "v_double", "f3.y", "reals[I]")
	}
	return fmt.Sprintf("(%s)%s", k.name, text)
}

func (e expressions) condition(depth int) string {
	var text string
	switch {
	case depth > 0 && e.oneIn(4):
		text = e.fill(uintKind, depth-1, "C && C", "C || C", "!C", "C != C")
	case depth > 0 && e.oneIn(6):
		text = e.fill(pick(e.generator, floatKinds...), depth-1, "R OP R")
	case !e.uniform && e.oneIn(3):
		text = e.fill(uintKind, 0, "I & 1", "I % 3 OP D", "I OP n / 2", "I OP 5", "I + 3 < n", "(ui >> 3) & 1", "(int)gx OP (int)(base + 3)", "gx OP base + 3")
	default:
		text = e.fill(pick(e.generator, intKinds...), depth-1, "A OP A", "X & 1", "X % 3 OP 1", "(X & 6) != 2")
	}
	return "(" + text + ")"
}
