// Package cuda calls NVIDIA's driver, which it opens at run time. Its constants
// and layouts are those of the driver API, which never changes them for a symbol.
package cuda

/*
#cgo LDFLAGS: -ldl
#cgo nocallback vitro_cuda_call
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>

typedef uintptr_t word;
typedef struct { word a[11]; } vitro_cuda_args;

static int (*get_current)(word *), (*push_current)(word), (*pop_current)(word *);

static void *vitro_cuda_open(void) {
	void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
	if (!library)
		return NULL;
	get_current = dlsym(library, "cuCtxGetCurrent");
	push_current = dlsym(library, "cuCtxPushCurrent_v2");
	pop_current = dlsym(library, "cuCtxPopCurrent_v2");
	return library;
}

// A context is current to a thread. A goroutine may be on any, and the program
// may use CUDA on it too, so each call brings its own and leaves the thread as it was.
// Every function takes integers and pointers only, and on x86-64 ignores any extra.
static int vitro_cuda_call(void *function, word context, vitro_cuda_args args) {
	word current = 0, *a = args.a;
	int result = context ? get_current(&current) : 0;
	if (result || (current != context && (result = push_current(context))))
		return result;
	result = ((int (*)(word, word, word, word, word, word, word, word, word, word, word))function)(
		a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
	if (current != context)
		pop_current(&current);
	return result;
}

// The driver starts threads when it is initialised and when it makes a context. They
// inherit the caller's mask, and must not take the signals that the program waits for.
static int vitro_cuda_call_masked(void *function, vitro_cuda_args args) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int result = vitro_cuda_call(function, 0, args);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return result;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

// function is an entry point of the driver.
type function struct {
	name    string
	address unsafe.Pointer
}

var functions []*function

func declare(name string) *function {
	functions = append(functions, &function{name: name})
	return functions[len(functions)-1]
}

var (
	initialize     = declare("cuInit")
	driverVersion  = declare("cuDriverGetVersion")
	getErrorString = declare("cuGetErrorString")
)

// oldestDriver is the first CUDA version that reads the PTX which Vitro writes.
const oldestDriver = 11080

// Open loads and initialises the driver, once. An error says what is missing, and what to do.
func Open() error { return opened() }

var opened = sync.OnceValue(func() error {
	library := C.vitro_cuda_open()
	if library == nil {
		return errors.New("NVIDIA's driver is not installed (libcuda.so.1 does not load); install it, or in a container pass it the GPU")
	}
	for _, f := range functions {
		name := C.CString(f.name)
		f.address = C.dlsym(library, name)
		C.free(unsafe.Pointer(name))
		if f.address == nil {
			return fmt.Errorf("NVIDIA's driver lacks %s; install version 520 or later", f.name)
		}
	}
	if err := initialize.call(0, 0); errors.Is(err, ErrNoDevice) {
		return errors.New("NVIDIA's driver finds no GPU; see what nvidia-smi says, and whether CUDA_VISIBLE_DEVICES hides it")
	} else if err != nil {
		return fmt.Errorf("NVIDIA's driver does not start (%w); see what nvidia-smi says", err)
	}
	if version := Version(); version < oldestDriver {
		return fmt.Errorf("NVIDIA's driver offers only CUDA %d.%d; install version 520 or later", version/1000, version%1000/10)
	}
	return nil
})

// Version returns the latest CUDA that the driver runs, as 1000 times its major number plus 10 times its minor one.
func Version() int {
	var version int32
	_ = driverVersion.call(0, uintptr(unsafe.Pointer(&version))) // it fails only for a null pointer
	return int(version)
}

// call runs f with a context current, unless that is zero.
//
//go:uintptrescapes
func (f *function) call(c Context, args ...uintptr) error {
	var block C.vitro_cuda_args
	for i, arg := range args {
		block.a[i] = C.word(arg)
	}
	var result C.int
	if c == 0 {
		result = C.vitro_cuda_call_masked(f.address, block)
	} else {
		result = C.vitro_cuda_call(f.address, C.word(c), block)
	}
	if result != 0 {
		return Error(result)
	}
	return nil
}

// Error is a result other than success.
type Error int32

// The errors that callers tell apart.
const (
	ErrInvalidValue Error = 1
	ErrOutOfMemory  Error = 2
	ErrNoDevice     Error = 100
	ErrNotReady     Error = 600
)

func (e Error) Error() string {
	var text *C.char
	if getErrorString.call(0, uintptr(e), uintptr(unsafe.Pointer(&text))) != nil {
		return fmt.Sprintf("CUDA error %d", int32(e))
	}
	return C.GoString(text)
}

// IsSticky reports whether e has ruined the context, so that every later call fails with it.
func (e Error) IsSticky() bool {
	const (
		uncorrectable, contained        = 214, 226
		illegalAddress, timeout, assert = 700, 702, 710
		stackError, launchFailed        = 714, 719 // and the illegal instructions, addresses and jumps between
	)
	return e == uncorrectable || e == contained || e == illegalAddress || e == timeout || e == assert || e >= stackError && e <= launchFailed
}
