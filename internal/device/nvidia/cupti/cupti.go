// Package cupti reads a card's performance counters through NVIDIA's profiling
// library, which it opens at run time. It needs the interfaces of CUDA 12.6.
package cupti

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

// The library's threads inherit the caller's mask, and must not take the program's signals.
static int vitro_cupti_call(void *function, void *params) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int result = ((int (*)(void *))function)(params);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return result;
}

static const char *vitro_cupti_explain(void *function, int result) {
	const char *text = NULL;
	return ((int (*)(int, const char **))function)(result, &text) ? NULL : text;
}
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"unsafe"

	"vitro/internal/device/nvidia/exitgate"
)

// header begins the parameters of every function.
type header struct {
	structSize uintptr
	_          uintptr
}

func (h *header) head() *header { return h }

// entry is a function of the library.
type entry struct {
	name    string
	params  reflect.Type
	address unsafe.Pointer
}

// size is what the library takes for the version of the parameters: the end of their last field.
func (e *entry) size() uintptr {
	last := e.params.Field(e.params.NumField() - 1)
	return last.Offset + last.Type.Size()
}

var (
	entries      []*entry
	resultString unsafe.Pointer
	turn         sync.Mutex // the library is called by one thread at a time
)

// declare returns a function of the library. Its parameters may point only to C's memory.
func declare[P any, Pointer interface {
	*P
	head() *header
}](name string) func(Pointer) error {
	e := &entry{name: name, params: reflect.TypeFor[P]()}
	entries = append(entries, e)
	return func(params Pointer) error {
		params.head().structSize = e.size()
		turn.Lock()
		defer turn.Unlock()
		return exitgate.Pass(func() error {
			if result := C.vitro_cupti_call(e.address, unsafe.Pointer(params)); result != 0 {
				return explain(name, int(result))
			}
			return nil
		})
	}
}

// Load opens the library at a path or, without one, a version that a driver for
// some major version of CUDA can run. An error says what is missing, and what to do.
// It must succeed once before anything else is called.
func Load(path string, cudaMajor int) error {
	paths := []string{path}
	if path == "" {
		paths = candidates(cudaMajor)
	}
	var outdated error
	for _, candidate := range paths {
		name := C.CString(candidate)
		library := C.dlopen(name, C.RTLD_NOW|C.RTLD_LOCAL)
		C.free(unsafe.Pointer(name))
		if library == nil {
			continue
		}
		if missing := bind(library); missing != "" {
			outdated = cmp.Or(outdated, fmt.Errorf("%s lacks %s; install the CUPTI of CUDA 12.6 or later", candidate, missing))
			continue
		}
		return initialize(&header{})
	}
	return cmp.Or(outdated, fmt.Errorf("CUPTI is not installed (%s does not load); install it from NVIDIA's CUDA %d toolkit "+
		"or the Python package nvidia-cuda-cupti, and name the library in VITRO_CUPTI if it is not on the library path", paths[0], cudaMajor))
}

// candidates lists the newest version first. For each, the library path comes before the toolkit's folders.
func candidates(cudaMajor int) (paths []string) {
	const oldestMajor = 12
	for major := max(cudaMajor, oldestMajor); major >= oldestMajor; major-- {
		name := fmt.Sprint("libcupti.so.", major)
		paths = append(paths, name)
		toolkit := cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda")
		paths = append(paths, filepath.Join(toolkit, "lib64", name), filepath.Join(toolkit, "extras/CUPTI/lib64", name))
	}
	return paths
}

// bind finds the library's functions, or returns the name of one that it lacks.
func bind(library unsafe.Pointer) (missing string) {
	find := func(name string) unsafe.Pointer {
		text := C.CString(name)
		defer C.free(unsafe.Pointer(text))
		address := C.dlsym(library, text)
		if address == nil {
			missing = name
		}
		return address
	}
	resultString = find("cuptiGetResultString")
	for _, e := range entries {
		e.address = find(e.name)
	}
	return missing
}

// guardExit follows the start of each kind of session, with which the library registers more to do at exit.
var guardExit = [...]func(){Ranges: sync.OnceFunc(exitgate.Arm), Samples: sync.OnceFunc(exitgate.Arm)}

var errBusy = errors.New("another profiler is using the card's counters; stop it (Nsight or DCGM, say) and try again")

func explain(function string, result int) error {
	const (
		busy, notPermitted, guestNotPermitted = 26, 35, 40
		notCompatible, notInitialized         = 14, 15
	)
	text := cmp.Or(C.GoString(C.vitro_cupti_explain(resultString, C.int(result))), fmt.Sprint("error ", result))
	switch result {
	case busy:
		return errBusy
	case notPermitted:
		return errors.New("this user may not read the card's counters; run as root (in a container, with CAP_SYS_ADMIN), " +
			"or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0")
	case guestNotPermitted:
		return errors.New("this virtual machine may not read the card's counters; have its host enable profiling for the vGPU")
	case notCompatible, notInitialized:
		return fmt.Errorf("CUPTI does not work with this driver (%s gave %s); use one that is no newer than the CUDA version in nvidia-smi", function, text)
	}
	return fmt.Errorf("%s gave %s", function, text)
}

// block is memory that the library may keep a pointer to.
type block struct {
	size uintptr
	data unsafe.Pointer
}

func newBlock(size uintptr) block { return block{size, C.calloc(C.size_t(max(size, 1)), 1)} }

func (b block) free() { C.free(b.data) }

// text is a C string.
type text = *C.char

func newText(s string) text { return C.CString(s) }

func freeText(t text) { C.free(unsafe.Pointer(t)) }

func stringOf(t text) string { return C.GoString(t) }

// texts is a C array of C strings.
type texts struct {
	first *text
	count uintptr
}

func newTexts(list []string) texts {
	t := texts{(*text)(newBlock(uintptr(len(list)) * unsafe.Sizeof(text(nil))).data), uintptr(len(list))}
	for i, s := range list {
		t.slice()[i] = newText(s)
	}
	return t
}

func (t texts) slice() []text { return unsafe.Slice(t.first, t.count) }

func (t texts) free() {
	for _, one := range t.slice() {
		freeText(one)
	}
	C.free(unsafe.Pointer(t.first))
}
