// Package gtpin is the GTPin driver interface over the core's hooks: a tool in the host's process
// rewrites OpenCL kernels as they are created, and hears of their launches.
//
// The OpenCL API tells it of contexts, kernels and waits. No lock that a service needs is held during an event.
package gtpin

/*
#cgo LDFLAGS: -ldl
#cgo CFLAGS: -D_GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

#include "../../../include/vitro/gtpin.h"

static inline const char *library_of(void *code)
{
	Dl_info place;
	return dladdr(code, &place) ? place.dli_fname : NULL;
}

// Returns null, or else why the export cannot be called.
static inline const char *open_tool(const char *path, const char *name, uint32_t *result)
{
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	__typeof__(OpenGTPin) *open = library ? dlsym(library, name) : NULL;
	if (!open)
		return dlerror();
	*result = open(NULL);
	return NULL;
}
*/
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/settings"
)

// The interface's structures.
type (
	platformInfo = C.platform_info_t
	kernelIn     = C.instrument_params_in_t
	kernelOut    = C.instrument_params_out_t
)

// The statuses that are ever returned.
const (
	success          int32 = C.GTPIN_DI_SUCCESS
	invalidArgument  int32 = C.GTPIN_DI_ERROR_INVALID_ARGUMENT
	alreadyCreated   int32 = C.GTPIN_DI_ERROR_INSTANCE_ALREADY_CREATED
	allocationFailed int32 = C.GTPIN_DI_ERROR_ALLOCATION_FAILED
)

// guard takes a panic for what it nearly always is: a wild pointer.
var guard = glue.Guard{Failure: invalidArgument}

// events is gtpin_events_t.
type events struct {
	contextCreate, contextDestroy, kernelCreate, kernelSubmit, bufferCreate, bufferComplete glue.Func
}

// tool is a registered tool. There is no way to remove one.
type tool struct {
	events
	name string // for messages
}

var (
	registering sync.Mutex
	registered  atomic.Pointer[tool]
)

//export vitro_gtpin_init
func vitro_gtpin_init(table *C.gtpin_events_t, services *C.driver_services_t, version *C.interface_version_t, ours *C.driver_services_t) (status int32) {
	glue.Enter()
	defer guard.Leave("GTPin_Init", &status, nil)
	registering.Lock()
	defer registering.Unlock()
	if registered.Load() != nil {
		return alreadyCreated
	}
	if version != nil {
		version.specific, version.common = C.GTPIN_OCL_INTERFACE_VERSION, C.GTPIN_COMMON_INTERFACE_VERSION
	}
	if table == nil || services == nil {
		if version != nil {
			return success
		}
		return invalidArgument
	}
	e := *(*events)(unsafe.Pointer(table))
	if slices.Contains([]glue.Func{e.contextCreate, e.contextDestroy, e.kernelCreate, e.kernelSubmit, e.bufferCreate, e.bufferComplete}, 0) {
		return invalidArgument
	}
	*services = *ours
	library := C.GoString(C.library_of(unsafe.Pointer(table.onKernelCreate)))
	registered.Store(&tool{e, "the GTPin tool " + cmp.Or(library, "of this process")})
	return success
}

// An Opener calls one export of the tool that the settings name, the first time that it is asked to.
type Opener struct {
	Export string
	asked  atomic.Bool
}

// Open loads the tool, if there is one, which may call the API in turn. The program goes on without
// one that fails, and is told only if the user named it.
func (o *Opener) Open() {
	if o.asked.Swap(true) {
		return
	}
	if path := settings.GTPinTool.Get(); path != "" {
		if err := o.load(path); err != nil {
			fmt.Fprintf(os.Stderr, "vitro: running without the GTPin tool %s: %v\n", path, err)
		}
	} else if settings.ZetInstrumentation.Get() == "1" {
		_ = o.load("libgtpin.so") // tools of other kinds set the same switch
	}
}

func (o *Opener) load(path string) error {
	cPath, cExport := C.CString(path), C.CString(o.Export)
	defer C.free(unsafe.Pointer(cPath))
	defer C.free(unsafe.Pointer(cExport))
	runtime.LockOSThread() // dlerror's text is the thread's
	defer runtime.UnlockOSThread()
	var result C.uint32_t
	if reason := C.open_tool(cPath, cExport, &result); reason != nil {
		return fmt.Errorf("%s", C.GoString(reason))
	}
	if result != 0 {
		return fmt.Errorf("%s returned %d", o.Export, result)
	}
	return nil
}

// rewrite raises onKernelCreate, and returns copies of its outputs.
func (t *tool) rewrite(context uintptr, k *original) (text string, id uint64) {
	cText, cName := C.CString(k.text), C.CString(k.name)
	defer C.free(unsafe.Pointer(cText))
	defer C.free(unsafe.Pointer(cName))
	in := &kernelIn{
		kernel_type: C.GTPIN_KERNEL_TYPE_CS, simd: C.uint32_t(k.subgroupSize), buffer_type: C.GTPIN_BUFFER_BINDFULL,
		orig_kernel_binary: (*C.uint8_t)(unsafe.Pointer(cText)), orig_kernel_size: C.uint32_t(len(k.text)),
		igc_hash_id: C.uint64_t(k.hash), kernel_name: cName,
	}
	*(*uint32)(unsafe.Pointer(&in.buffer_desc)) = uint32(k.params)
	out := new(kernelOut)
	t.kernelCreate.Call(context, uintptr(unsafe.Pointer(in)), uintptr(unsafe.Pointer(out)))
	if out.inst_kernel_binary != nil {
		text = string(unsafe.Slice((*byte)(out.inst_kernel_binary), out.inst_kernel_size))
	}
	return text, uint64(out.kernel_id)
}

// The tool's handles are numbers here.

//export vitro_gtpin_allocate
func vitro_gtpin_allocate(context uintptr, size uint32, resource *uintptr) (status int32) {
	glue.Enter()
	defer guard.Leave("bufferAllocate", &status, nil)
	c := contexts.byHandle(context)
	if c == nil || resource == nil {
		return invalidArgument
	}
	h, err := c.allocate(int64(size))
	if err != nil {
		return allocationFailed
	}
	*resource = h
	return success
}

//export vitro_gtpin_deallocate
func vitro_gtpin_deallocate(context, resource uintptr) (status int32) {
	defer guard.Leave("bufferDeallocate", &status, nil)
	if c := contexts.byHandle(context); c == nil || !c.deallocate(resource) {
		return invalidArgument
	}
	return success
}

//export vitro_gtpin_map
func vitro_gtpin_map(context, resource uintptr, address *uintptr) (status int32) {
	glue.Enter()
	defer guard.Leave("bufferMap", &status, nil)
	c := contexts.byHandle(context)
	if c == nil || address == nil {
		return invalidArgument
	}
	b := c.hold(resource)
	if b == nil {
		return invalidArgument
	}
	defer b.drop()
	*address = b.Addr()
	return success
}
