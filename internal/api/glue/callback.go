package glue

/*
#include <stdint.h>

static void call(uintptr_t f, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)
{
	((void (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))f)(a, b, c, d);
}
*/
import "C"

// Func is the address of one of the host program's functions, or zero. Its
// parameters are integers or pointers, four at most, which the x86-64 calling
// convention passes alike.
type Func uintptr

// Call calls f, which may call the driver in turn. A Go pointer that is converted
// in the call's argument list stays valid until f returns.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) {
	var a [4]C.uintptr_t
	for i, arg := range args {
		a[i] = C.uintptr_t(arg)
	}
	C.call(C.uintptr_t(f), a[0], a[1], a[2], a[3])
}
