package cpu

/*
#cgo LDFLAGS: -lm
#include <math.h>
#include <stdint.h>
#include <string.h>

// The compiler's runtime converts halves where the processor cannot.
void __extendhfsf2(void), __extendhfdf2(void), __truncsfhf2(void), __truncdfhf2(void);

#define ONE(name) {#name, (void (*)(void))name}
#define BOTH(name) ONE(name), ONE(name##f)

static uintptr_t vitro_library_function(_GoString_ name) {
	static const struct { const char *name; void (*code)(void); } table[] = {
		ONE(memcpy), ONE(memmove), ONE(memset),
		BOTH(fma), BOTH(floor), BOTH(ceil), BOTH(trunc), BOTH(rint), BOTH(nearbyint), BOTH(round), BOTH(roundeven),
		BOTH(fmin), BOTH(fmax), BOTH(fmod), BOTH(sqrt), BOTH(ldexp),
		ONE(__extendhfsf2), ONE(__extendhfdf2), ONE(__truncsfhf2), ONE(__truncdfhf2),
	};
	for (size_t i = 0; i < sizeof table / sizeof *table; i++)
		if (strlen(table[i].name) == _GoStringLen(name) && !memcmp(table[i].name, _GoStringPtr(name), _GoStringLen(name)))
			return (uintptr_t)table[i].code;
	return 0;
}
*/
import "C"

// libraryFunction returns one of the functions that LLVM calls for an operation
// that the instruction set lacks. Kernels can reach no other of the host's.
func libraryFunction(name string) (addr uintptr, ok bool) {
	addr = uintptr(C.vitro_library_function(name))
	return addr, addr != 0
}
