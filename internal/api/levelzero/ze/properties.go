package ze

// DriverProperties is ze_driver_properties_t.
type DriverProperties struct {
	Base
	UUID          [16]byte
	DriverVersion uint32
}

// DriverIPCProperties is ze_driver_ipc_properties_t.
type DriverIPCProperties struct {
	Base
	Flags uint32
}

// DriverExtensionProperties is ze_driver_extension_properties_t.
type DriverExtensionProperties struct {
	Name    [256]byte
	Version uint32
}

// DriverMemoryFreeExtProperties is ze_driver_memory_free_ext_properties_t.
type DriverMemoryFreeExtProperties struct {
	Base
	FreePolicies uint32
}

// DeviceProperties is ze_device_properties_t.
type DeviceProperties struct {
	Base
	Type, VendorID, DeviceID, Flags, SubdeviceID, CoreClockRate   uint32
	MaxMemAllocSize                                               uint64
	MaxHardwareContexts, MaxCommandQueuePriority, NumThreadsPerEU uint32
	PhysicalEUSimdWidth, NumEUsPerSubslice, NumSubslicesPerSlice  uint32
	NumSlices                                                     uint32
	TimerResolution                                               uint64
	TimestampValidBits, KernelTimestampValidBits                  uint32
	UUID                                                          [16]byte
	Name                                                          [256]byte
}

// EUCountExt is ze_eu_count_ext_t.
type EUCountExt struct {
	Base
	NumTotalEUs uint32
}

// DeviceReadonlyMemoryExtProperties is ze_device_readonly_memory_ext_properties_t.
type DeviceReadonlyMemoryExtProperties struct {
	Base
	ReadonlyCapability uint32
}

// EventQueryKernelTimestampsExtProperties is ze_event_query_kernel_timestamps_ext_properties_t.
type EventQueryKernelTimestampsExtProperties struct {
	Base
	Flags uint32
}

// DeviceComputeProperties is ze_device_compute_properties_t.
type DeviceComputeProperties struct {
	Base
	MaxTotalGroupSize, MaxGroupSizeX, MaxGroupSizeY, MaxGroupSizeZ       uint32
	MaxGroupCountX, MaxGroupCountY, MaxGroupCountZ, MaxSharedLocalMemory uint32
	NumSubGroupSizes                                                     uint32
	SubGroupSizes                                                        [8]uint32
}

// DeviceModuleProperties is ze_device_module_properties_t.
type DeviceModuleProperties struct {
	Base
	SpirvVersionSupported, Flags, Fp16flags, Fp32flags, Fp64flags uint32
	MaxArgumentsSize, PrintfBufferSize                            uint32
	NativeKernelSupported                                         [16]byte
}

// FloatAtomicExtProperties is ze_float_atomic_ext_properties_t.
type FloatAtomicExtProperties struct {
	Base
	Fp16Flags, Fp32Flags, Fp64Flags uint32
}

// CommandQueueGroupProperties is ze_command_queue_group_properties_t.
type CommandQueueGroupProperties struct {
	Base
	Flags                    uint32
	MaxMemoryFillPatternSize uint64
	NumQueues                uint32
}

// DeviceMemoryProperties is ze_device_memory_properties_t.
type DeviceMemoryProperties struct {
	Base
	Flags, MaxClockRate, MaxBusWidth uint32
	TotalSize                        uint64
	Name                             [256]byte
}

// DeviceMemoryAccessProperties is ze_device_memory_access_properties_t.
type DeviceMemoryAccessProperties struct {
	Base
	HostAllocCapabilities, DeviceAllocCapabilities, SharedSingleDeviceAllocCapabilities uint32
	SharedCrossDeviceAllocCapabilities, SharedSystemAllocCapabilities                   uint32
}

// DeviceCacheProperties is ze_device_cache_properties_t.
type DeviceCacheProperties struct {
	Base
	Flags     uint32
	CacheSize uint64
}

// DeviceImageProperties is ze_device_image_properties_t.
type DeviceImageProperties struct {
	Base
	MaxImageDims1D, MaxImageDims2D, MaxImageDims3D                        uint32
	MaxImageBufferSize                                                    uint64
	MaxImageArraySlices, MaxSamplers, MaxReadImageArgs, MaxWriteImageArgs uint32
}

// DeviceExternalMemoryProperties is ze_device_external_memory_properties_t.
type DeviceExternalMemoryProperties struct {
	Base
	MemoryAllocationImportTypes, MemoryAllocationExportTypes uint32
	ImageImportTypes, ImageExportTypes                       uint32
}

// DeviceP2PProperties is ze_device_p2p_properties_t.
type DeviceP2PProperties struct {
	Base
	Flags uint32
}

// PCIAddressExt is ze_pci_address_ext_t.
type PCIAddressExt struct {
	Domain, Bus, Device, Function uint32
}

// PCISpeedExt is ze_pci_speed_ext_t.
type PCISpeedExt struct {
	GenVersion, Width int32
	MaxBandwidth      int64
}

// PCIExtProperties is ze_pci_ext_properties_t.
type PCIExtProperties struct {
	Base
	Address  PCIAddressExt
	MaxSpeed PCISpeedExt
}

// MemoryAllocationProperties is ze_memory_allocation_properties_t.
type MemoryAllocationProperties struct {
	Base
	Type         uint32
	ID, PageSize uint64
}

// ModuleProperties is ze_module_properties_t.
type ModuleProperties struct {
	Base
	Flags uint32
}

// KernelUUID is ze_kernel_uuid_t.
type KernelUUID struct {
	Kid, Mid [16]byte
}

// KernelProperties is ze_kernel_properties_t.
type KernelProperties struct {
	Base
	NumKernelArgs, RequiredGroupSizeX, RequiredGroupSizeY, RequiredGroupSizeZ uint32
	RequiredNumSubGroups, RequiredSubgroupSize, MaxSubgroupSize               uint32
	MaxNumSubgroups, LocalMemSize, PrivateMemSize, SpillMemSize               uint32
	UUID                                                                      KernelUUID
}

// KernelPreferredGroupSizeProperties is ze_kernel_preferred_group_size_properties_t.
type KernelPreferredGroupSizeProperties struct {
	Base
	PreferredMultiple uint32
}

// KernelMaxGroupSizePropertiesExt is ze_kernel_max_group_size_properties_ext_t.
type KernelMaxGroupSizePropertiesExt struct {
	Base
	MaxGroupSize uint32
}

// KernelTimestampData is ze_kernel_timestamp_data_t.
type KernelTimestampData struct {
	KernelStart, KernelEnd uint64
}

// KernelTimestampResult is ze_kernel_timestamp_result_t.
type KernelTimestampResult struct {
	Global, Context KernelTimestampData
}

// EventQueryKernelTimestampsResultsExtProperties is ze_event_query_kernel_timestamps_results_ext_properties_t.
type EventQueryKernelTimestampsResultsExtProperties struct {
	Base
	PKernelTimestampsBuffer       *KernelTimestampResult
	PSynchronizedTimestampsBuffer *KernelTimestampResult
}

// SysmanDeviceProperties is zes_device_properties_t.
type SysmanDeviceProperties struct {
	Base
	Core                                                        DeviceProperties
	NumSubdevices                                               uint32
	SerialNumber, BoardNumber, BrandName, ModelName, VendorName [64]byte
	DriverVersion                                               [64]byte
}

// SysmanDeviceExtProperties is zes_device_ext_properties_t.
type SysmanDeviceExtProperties struct {
	Base
	UUID        [16]byte
	Type, Flags uint32
}

// SysmanPCIProperties is zes_pci_properties_t.
type SysmanPCIProperties struct {
	Base
	Address                                                       PCIAddressExt
	MaxSpeed                                                      PCISpeedExt
	HaveBandwidthCounters, HavePacketCounters, HaveReplayCounters bool
}
