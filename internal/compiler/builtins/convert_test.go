package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

var modes = []string{"", "_rte", "_rtz", "_rtp", "_rtn"}

// conversionChecks covers every pair of types in every mode, some of them as vectors.
func conversionChecks() (checks []check) {
	for _, from := range allTypes {
		for _, to := range allTypes {
			for i, mode := range modes {
				if from.IsInt() && to.IsInt() && i > 1 {
					break // the mode means nothing
				}
				n := 1
				if len(checks)%7 == 0 {
					n = someLength(len(checks))
				}
				checks = append(checks, conversionCheck(from.of(n), to.of(n), "", mode))
				if to.IsInt() {
					checks = append(checks, conversionCheck(from.of(n), to.of(n), "_sat", mode))
				}
			}
		}
	}
	return checks
}

func conversionCheck(from, to ctype, sat, mode string) check {
	return elementwise(fmt.Sprint("convert_", to, sat, mode), to, []ctype{from}, func(x []uint64) expected {
		return converted(x[0], from, to, sat != "", mode)
	})
}

func converted(bits uint64, from, to ctype, saturate bool, mode string) expected {
	var x *big.Float
	if from.IsInt() {
		x = new(big.Float).SetInt(from.integer(bits))
	} else if f := from.FloatValue(bits); to.IsFloat() && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return expected{bits: to.FloatBits(f)}
	} else if math.IsNaN(f) {
		return expected{unspecified: !saturate}
	} else {
		x = big.NewFloat(min(max(f, -math.MaxFloat64), math.MaxFloat64))
	}
	if to.IsFloat() {
		if mode == "" {
			mode = "_rte"
		}
		return expected{bits: to.round(x, mode)}
	}
	n := roundToInteger(x, mode)
	if saturate {
		n = to.clamp(n)
	}
	return expected{bits: to.wrap(n), unspecified: from.IsFloat() && to.clamp(n).Cmp(n) != 0}
}

// halfChecks stores and loads halves through a private array, at an index that is not zero.
func halfChecks() (checks []check) {
	for i, n := range []int{1, 2, 3, 4, 8, 16} {
		length := strings.TrimPrefix(half.of(n).String(), "half")
		for _, aligned := range []string{"", "a"}[:min(n, 2)] {
			step := n
			if aligned != "" {
				step = half.of(n).stride() / 2
			}
			const room = "union { half16 all[2]; half h[32]; } u; "
			load := elementwise("vload"+aligned+"_half"+length, float.of(n), []ctype{half.of(n)}, func(x []uint64) expected {
				return converted(x[0], half, float, false, "")
			})
			load.code = fmt.Sprintf(room+"for (int k = 0; k < %d; k++) u.h[%d + k] = ((half *)&a)[k]; r = %s(1, u.h);", n, step, load.name)
			checks = append(checks, load)
			for j, mode := range modes {
				from := []ctype{float, double}[(i+j+len(aligned))%2]
				store := elementwise("vstore"+aligned+"_half"+length+mode, half.of(n), []ctype{from.of(n)}, func(x []uint64) expected {
					return converted(x[0], from, half, false, mode)
				})
				store.code = fmt.Sprintf(room+"%s(a, 1, u.h); for (int k = 0; k < %d; k++) ((half *)&r)[k] = u.h[%d + k];", store.name, n, step)
				checks = append(checks, store)
			}
		}
	}
	return checks
}

// vectorAccessChecks reads the second vector of an array, and writes it between two others.
func vectorAccessChecks() (checks []check) {
	for i, t := range allTypes {
		n := []int{2, 3, 4, 8}[i%4]
		checks = append(checks, check{
			name: fmt.Sprint("vload", n), result: t.of(16), args: []ctype{t.of(16), t.of(16)},
			code: fmt.Sprintf("r = b; vstore%d(vload%[1]d(1, (%[2]s *)&a), 0, (%[2]s *)&r + 1);", n, t),
			want: func(args [][]uint64) []expected {
				want := exactly(args[1])
				copy(want[1:], exactly(args[0][n:2*n]))
				return want
			},
		})
	}
	return checks
}
