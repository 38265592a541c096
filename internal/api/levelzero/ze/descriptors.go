package ze

import "unsafe"

// InitDriverTypeDesc is ze_init_driver_type_desc_t.
type InitDriverTypeDesc struct {
	Base
	Flags uint32
}

// ContextDesc is ze_context_desc_t.
type ContextDesc struct {
	Base
	Flags uint32
}

// CommandQueueDesc is ze_command_queue_desc_t.
type CommandQueueDesc struct {
	Base
	Ordinal, Index, Flags, Mode, Priority uint32
}

// CommandListDesc is ze_command_list_desc_t.
type CommandListDesc struct {
	Base
	CommandQueueGroupOrdinal, Flags uint32
}

// CopyRegion is ze_copy_region_t.
type CopyRegion struct {
	OriginX, OriginY, OriginZ, Width, Height, Depth uint32
}

// EventPoolDesc is ze_event_pool_desc_t.
type EventPoolDesc struct {
	Base
	Flags, Count uint32
}

// EventDesc is ze_event_desc_t.
type EventDesc struct {
	Base
	Index, Signal, Wait uint32
}

// EventCounterBasedDesc is ze_event_counter_based_desc_t.
type EventCounterBasedDesc struct {
	Base
	Flags, Signal, Wait uint32
}

// FenceDesc is ze_fence_desc_t.
type FenceDesc struct {
	Base
	Flags uint32
}

// DeviceMemAllocDesc is ze_device_mem_alloc_desc_t.
type DeviceMemAllocDesc struct {
	Base
	Flags, Ordinal uint32
}

// HostMemAllocDesc is ze_host_mem_alloc_desc_t.
type HostMemAllocDesc struct {
	Base
	Flags uint32
}

// MemoryFreeExtDesc is ze_memory_free_ext_desc_t.
type MemoryFreeExtDesc struct {
	Base
	FreePolicy uint32
}

// PhysicalMemDesc is ze_physical_mem_desc_t.
type PhysicalMemDesc struct {
	Base
	Flags uint32
	Size  uint64
}

// ModuleConstants is ze_module_constants_t.
type ModuleConstants struct {
	NumConstants    uint32
	PConstantIDs    *uint32
	PConstantValues *unsafe.Pointer
}

// ModuleDesc is ze_module_desc_t.
type ModuleDesc struct {
	Base
	Format                    uint32
	InputSize                 uint64
	PInputModule, PBuildFlags *byte
	PConstants                *ModuleConstants
}

// ModuleProgramExpDesc is ze_module_program_exp_desc_t.
type ModuleProgramExpDesc struct {
	Base
	Count                      uint32
	InputSizes                 *uint64
	PInputModules, PBuildFlags **byte
	PConstants                 **ModuleConstants
}

// LinkageInspectionExtDesc is ze_linkage_inspection_ext_desc_t.
type LinkageInspectionExtDesc struct {
	Base
	Flags uint32
}

// KernelDesc is ze_kernel_desc_t.
type KernelDesc struct {
	Base
	Flags       uint32
	PKernelName *byte
}

// GroupCount is ze_group_count_t.
type GroupCount struct {
	GroupCountX, GroupCountY, GroupCountZ uint32
}
