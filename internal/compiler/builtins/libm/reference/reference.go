// Package reference gives tests the true values of OpenCL C's math functions. It
// uses the C library's long double functions, which have 11 bits more than double
// and share no code with package libm.
package reference

/*
#cgo LDFLAGS: -lm
#include <stdlib.h>
#include "reference.h"
*/
import "C"

import (
	"fmt"
	"math"
	"unsafe"
)

// Args holds the arguments of one call; those that a function lacks are ignored.
type Args [3]float64

// Real is (Hi + Lo) * 2^Exponent. Hi is zero, infinite, a NaN, or between 0.5 and 1
// in magnitude.
type Real struct {
	Hi, Lo   float64
	Exponent int
}

// Of returns x as a Real.
func Of(x float64) Real {
	m, e := math.Frexp(x)
	return Real{Hi: m, Exponent: e}
}

// Float rounds r to a double.
func (r Real) Float() float64 { return math.Ldexp(r.Hi, r.Exponent) }

// Apply returns the value of the named function for each call. A second result
// has a name of its own: frexp_exponent, gamma_sign or quotient.
func Apply(name string, calls []Args) ([]Real, error) {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	function := C.reference_find(cName)
	if function < 0 {
		return nil, fmt.Errorf("no reference for %s", name)
	}
	raw := make([]C.reference_real, len(calls))
	C.reference_apply(function, (*C.double)(unsafe.Pointer(unsafe.SliceData(calls))), unsafe.SliceData(raw), C.long(len(calls)))
	results := make([]Real, len(calls))
	for i, r := range raw {
		results[i] = Real{float64(r.hi), float64(r.lo), int(r.exponent)}
	}
	return results, nil
}

// ULPs returns the distance from r to got, in units of the last place of a format
// with the given significand bits and largest exponent. An infinity stands for
// all that overflows. A wrong sign, or a missed zero, infinity or NaN, is
// infinitely far.
func (r Real) ULPs(got float64, bits, maxExponent int) float64 {
	switch {
	case math.IsNaN(r.Hi) && math.IsNaN(got), r.Hi == got && r.isSpecial() && sameSign(r.Hi, got):
		return 0
	case r.isSpecial() || math.IsNaN(got) || !sameSign(r.Hi, got):
		return math.Inf(1)
	}
	overflow := Real{Hi: math.Copysign(0.5, got), Exponent: maxExponent + 2}
	g := Of(got)
	if math.IsInf(got, 0) {
		g = overflow
	}
	if r.Exponent >= overflow.Exponent {
		r = overflow
	}
	last := max(r.Exponent, 2-maxExponent) - bits
	return math.Abs(math.Ldexp(g.Hi, g.Exponent-last) - math.Ldexp(r.Hi, r.Exponent-last) - math.Ldexp(r.Lo, r.Exponent-last))
}

func (r Real) isSpecial() bool { return r.Hi == 0 || math.IsInf(r.Hi, 0) || math.IsNaN(r.Hi) }

func sameSign(x, y float64) bool { return math.Signbit(x) == math.Signbit(y) }
