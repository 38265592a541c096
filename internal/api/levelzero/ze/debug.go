package ze

// The enumerations and flags of the debug API.
//
//nolint:revive // the specification's names
const (
	ZET_DEVICE_DEBUG_PROPERTY_FLAG_ATTACH  = 1
	ZET_MODULE_DEBUG_INFO_FORMAT_ELF_DWARF = 0

	ZET_DEBUG_EVENT_FLAG_NEED_ACK = 1

	ZET_DEBUG_EVENT_TYPE_DETACHED           = 1
	ZET_DEBUG_EVENT_TYPE_PROCESS_ENTRY      = 2
	ZET_DEBUG_EVENT_TYPE_PROCESS_EXIT       = 3
	ZET_DEBUG_EVENT_TYPE_MODULE_LOAD        = 4
	ZET_DEBUG_EVENT_TYPE_MODULE_UNLOAD      = 5
	ZET_DEBUG_EVENT_TYPE_THREAD_STOPPED     = 6
	ZET_DEBUG_EVENT_TYPE_THREAD_UNAVAILABLE = 7
	ZET_DEBUG_EVENT_TYPE_PAGE_FAULT         = 8

	ZET_DEBUG_DETACH_REASON_HOST_EXIT = 1

	ZET_DEBUG_PAGE_FAULT_REASON_MAPPING_ERROR    = 1
	ZET_DEBUG_PAGE_FAULT_REASON_PERMISSION_ERROR = 2

	ZET_DEBUG_MEMORY_SPACE_TYPE_SLM     = 1
	ZET_DEBUG_MEMORY_SPACE_TYPE_BARRIER = 3

	ZET_DEBUG_REGSET_FLAG_READABLE  = 1
	ZET_DEBUG_REGSET_FLAG_WRITEABLE = 2
)

// DeviceDebugProperties is zet_device_debug_properties_t.
type DeviceDebugProperties struct {
	Base
	Flags uint32
}

// DebugConfig is zet_debug_config_t.
type DebugConfig struct {
	Pid uint32
}

// DebugEvent is zet_debug_event_t.
type DebugEvent struct {
	Type, Flags uint32
	Info        [4]uint64 // a union
}

// DeviceThread is ze_device_thread_t.
type DeviceThread struct {
	Slice, Subslice, Eu, Thread uint32
}

// ThreadOf returns the thread that was passed by value, in two registers.
func ThreadOf(low, high uint64) DeviceThread {
	return DeviceThread{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
}

// Info returns the thread as an event holds it.
func (t DeviceThread) Info() [4]uint64 {
	return [4]uint64{uint64(t.Slice) | uint64(t.Subslice)<<32, uint64(t.Eu) | uint64(t.Thread)<<32}
}

// DebugMemorySpaceDesc is zet_debug_memory_space_desc_t.
type DebugMemorySpaceDesc struct {
	Base
	Type    uint32
	Address uint64
}

// DebugRegsetProperties is zet_debug_regset_properties_t.
type DebugRegsetProperties struct {
	Base
	Type, Version, GeneralFlags, DeviceFlags uint32
	Count, BitSize, ByteSize                 uint32
}
