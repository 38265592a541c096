// Package levelzero is the Level Zero API over the core: handles, argument
// checks and result codes.
//
// Each entry point is a row of gen/entries.txt. Its generated glue looks up the
// handles, refuses null pointers, guards against panics, and calls the function
// here that has the entry point's name without "ze". The C front fills the
// loader's tables.
package levelzero

//go:generate go run ./gen

import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/gtpin"
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/debug/server"
	"vitro/internal/metrics"
	"vitro/internal/settings"
)

var guard = glue.Guard{Failure: int32(ze.UNKNOWN), Statuses: resultNames}

// driver does not change once the front has attached.
type driver struct {
	handle   uintptr
	open     func() *core.Runtime
	measure  func() *metrics.Service
	metrics  *metrics.Service // nil unless they are on
	debug    func(*core.Runtime) *server.Server
	debugger *server.Server // nil unless debugging is on
	tag      uintptr        // with which every handle's cell begins
	core     *core.Runtime
	devices  []*zeDevice // those that zeDeviceGet lists
	asCPU    bool        // a CPU does not pass for a GPU
}

var (
	theDriver driver
	drivers   handle.Table[driver]
)

// Serve says where the devices come from, and their metrics and debug server, if any.
// The functions are called when a program first initialises the driver.
func Serve(open func() *core.Runtime, measure func() *metrics.Service, debug func(*core.Runtime) *server.Server) {
	theDriver.open, theDriver.measure, theDriver.debug = open, measure, debug
}

// The front calls this once, before any entry point.
//
//export vitro_attach_levelzero
func vitro_attach_levelzero(tag uintptr) {
	var result int32
	defer guard.Leave("zeInit", &result, nil)
	d := &theDriver
	d.tag, d.core, d.asCPU = tag, d.open(), settings.ZeDeviceType.Get() == "cpu"
	d.metrics, d.debugger = d.measure(), d.debug(d.core)
	if publish(&drivers, d, &d.handle, new(uintptr)) == nil {
		d.devices = exposeDevices(slices.Concat(d.core.Devices, d.core.GPUs()))
	}
}

//export vitro_answered_levelzero
func vitro_answered_levelzero(call unsafe.Pointer) { guard.Answered(call) }

func initialize(flags uint32) error {
	switch {
	case flags > ze.INIT_FLAG_GPU_ONLY|ze.INIT_FLAG_VPU_ONLY:
		return ze.INVALID_ENUMERATION
	case flags == ze.INIT_FLAG_VPU_ONLY || len(theDriver.devices) == 0:
		return ze.UNINITIALIZED
	}
	return nil
}

func initDrivers(out *counted[uintptr], desc *ze.InitDriverTypeDesc) error {
	switch {
	case desc.Flags == 0:
		return ze.INVALID_ENUMERATION
	case desc.Flags&ze.INIT_DRIVER_TYPE_FLAG_GPU == 0 || len(theDriver.devices) == 0:
		*out.count = 0
		return ze.UNINITIALIZED
	}
	return driverGet(out)
}

var toolOpener = gtpin.Opener{Export: "OpenGTPin"}

func driverGet(out *counted[uintptr]) error {
	if *out.count != 0 && out.first != nil {
		toolOpener.Open()
	}
	return out.give(theDriver.handle)
}

func driverGetApiVersion(_ *driver, version *uint32) error { //nolint:revive // named after the entry point
	return give(version, ze.Version(1, 9))
}

func driverGetProperties(_ *driver, p *ze.DriverProperties) error {
	var major, minor, patch uint32
	_, _ = fmt.Sscanf(glue.DriverVersion(), "%d.%d.%d", &major, &minor, &patch) // what is missing stays zero
	p.UUID = glue.DriverUUID()
	p.DriverVersion = max(major<<24|minor<<16|patch, 1) // zero is no version
	if free := ze.Chained[ze.DriverMemoryFreeExtProperties](&p.Base, ze.STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES); free != nil {
		free.FreePolicies = freePolicies
	}
	return nil
}

func driverGetIpcProperties(_ *driver, p *ze.DriverIPCProperties) error { return give(&p.Flags, 0) }

// programmableMetrics is at version 1.1, whose structs differ from those of 1.0.
const programmableMetrics = "ZET_experimental_programmable_metrics"

// extensions are otherwise at version 1.0.
var extensions = []string{
	"ZET_experimental_api_tracing",
	"ZE_experimental_command_list_clone",
	"ZE_experimental_event_pool_counter_based",
	"ZE_experimental_event_query_timestamps",
	"ZE_experimental_global_offset",
	"ZE_experimental_image_memory_properties",
	"ZE_experimental_image_view",
	"ZE_experimental_immediate_command_list_append",
	"ZE_experimental_module_program",
	"ZE_extension_eu_count",
	"ZE_extension_event_query_kernel_timestamps",
	"ZE_extension_float_atomics",
	"ZE_extension_image_copy",
	"ZE_extension_image_query_alloc_properties",
	"ZE_extension_image_view",
	"ZE_extension_kernel_max_group_size_properties",
	"ZE_extension_linkage_inspection",
	"ZE_extension_linkonce_odr",
	"ZE_extension_memory_free_policies",
	"ZE_extension_pci_properties",
	"ZE_extension_srgb",
	"ZE_extension_subgroups",
	"ZET_experimental_calculate_multiple_metrics",
	"ZET_experimental_concurrent_metric_groups",
	"ZET_experimental_global_metric_timestamps",
	"ZET_experimental_metric_export_data",
	programmableMetrics,
	"ZE_extension_virtual_mem_readonly_properties",
}

func driverGetExtensionProperties(_ *driver, out *counted[ze.DriverExtensionProperties]) error {
	room := out.room(len(extensions))
	for i := range room {
		putText(room[i].Name[:], extensions[i])
		room[i].Version = ze.Version(1, flagIf(extensions[i] == programmableMetrics, 1))
	}
	return nil
}

// Every extension's functions have slots in the loader's tables, so none is found by name.
func driverGetExtensionFunctionAddress(_ *driver, _ *byte, address *uintptr) error {
	*address = 0
	return ze.INVALID_ARGUMENT
}

// isReady is the status of devices and contexts: a kernel that faults takes neither with it.
func isReady[T any](*T) error { return nil }
