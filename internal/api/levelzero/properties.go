package levelzero

import (
	"math"
	"time"

	"vitro/internal/api/glue"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/compiler/spirv"
	"vitro/internal/device"
)

func (d *zeDevice) kind() uint32 {
	if d.Info().Type == device.CPU && theDriver.asCPU {
		return ze.DEVICE_TYPE_CPU
	}
	return ze.DEVICE_TYPE_GPU
}

// name says what a CPU that passes for a GPU really is.
func (d *zeDevice) name() string {
	if d.Info().Type == device.CPU {
		return "Vitro CPU (" + d.Info().Name + ")"
	}
	return d.Info().Name
}

func (d *zeDevice) flags() uint32 {
	return flagIf(d.Info().HostMemory, ze.DEVICE_PROPERTY_FLAG_INTEGRATED) | flagIf(d.root != nil, ze.DEVICE_PROPERTY_FLAG_SUBDEVICE)
}

// Each compute unit is an execution unit, and all are in one slice.
func deviceGetProperties(d *zeDevice, p *ze.DeviceProperties) error {
	info := d.Info()
	*p = ze.DeviceProperties{
		Base: p.Base, Type: d.kind(), VendorID: info.VendorID, Flags: d.flags(), SubdeviceID: uint32(d.index),
		CoreClockRate: uint32(info.ClockMHz), MaxMemAllocSize: uint64(info.MaxAllocation),
		MaxHardwareContexts: math.MaxInt32, NumThreadsPerEU: d.threadsPerEU(), PhysicalEUSimdWidth: uint32(info.VectorBytes / 4),
		NumEUsPerSubslice: uint32(info.ComputeUnits), NumSubslicesPerSlice: 1, NumSlices: 1,
		TimerResolution: 1, TimestampValidBits: 64, KernelTimestampValidBits: 64, UUID: d.uuid,
	}
	if p.Stype == ze.STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 { // ticks in a second, not nanoseconds in a tick
		p.TimerResolution = uint64(time.Second)
	}
	putText(p.Name[:], d.name())
	if count := ze.Chained[ze.EUCountExt](&p.Base, ze.STRUCTURE_TYPE_EU_COUNT_EXT); count != nil {
		count.NumTotalEUs = uint32(info.ComputeUnits)
	}
	if pages := ze.Chained[ze.DeviceReadonlyMemoryExtProperties](&p.Base, ze.STRUCTURE_TYPE_DEVICE_READONLY_MEMORY_EXT_PROPERTIES); pages != nil {
		pages.ReadonlyCapability = ze.DEVICE_READONLY_MEMORY_CAPABILITY_ENFORCED
	}
	const queries = ze.STRUCTURE_TYPE_EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_PROPERTIES
	if stamps := ze.Chained[ze.EventQueryKernelTimestampsExtProperties](&p.Base, queries); stamps != nil {
		stamps.Flags = ze.EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_FLAG_KERNEL | ze.EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_FLAG_SYNCHRONIZED
	}
	return nil
}

func deviceGetComputeProperties(d *zeDevice, p *ze.DeviceComputeProperties) error {
	info := d.Info()
	*p = ze.DeviceComputeProperties{
		Base: p.Base, MaxTotalGroupSize: uint32(info.MaxGroupSize),
		MaxGroupSizeX: uint32(info.MaxGroupSizes[0]), MaxGroupSizeY: uint32(info.MaxGroupSizes[1]), MaxGroupSizeZ: uint32(info.MaxGroupSizes[2]),
		MaxGroupCountX: math.MaxUint32, MaxGroupCountY: math.MaxUint32, MaxGroupCountZ: math.MaxUint32,
		MaxSharedLocalMemory: uint32(info.LocalMemory), NumSubGroupSizes: uint32(len(info.SubgroupSizes)),
	}
	for i, size := range info.SubgroupSizes {
		p.SubGroupSizes[i] = uint32(size)
	}
	return nil
}

func deviceGetModuleProperties(d *zeDevice, p *ze.DeviceModuleProperties) error {
	info := d.Info()
	const arithmetic = ze.DEVICE_FP_FLAG_DENORM | ze.DEVICE_FP_FLAG_INF_NAN | ze.DEVICE_FP_FLAG_ROUND_TO_NEAREST | ze.DEVICE_FP_FLAG_FMA
	*p = ze.DeviceModuleProperties{
		Base: p.Base, SpirvVersionSupported: ze.Version(1, spirv.LastMinor),
		Flags:     ze.DEVICE_MODULE_FLAG_FP16 | ze.DEVICE_MODULE_FLAG_FP64 | ze.DEVICE_MODULE_FLAG_INT64_ATOMICS,
		Fp16flags: arithmetic, Fp32flags: arithmetic | ze.DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT, Fp64flags: arithmetic,
		MaxArgumentsSize: uint32(info.MaxArgBytes), PrintfBufferSize: uint32(info.PrintfBytes),
		NativeKernelSupported: glue.UUID("program binary"),
	}
	if atomics := ze.Chained[ze.FloatAtomicExtProperties](&p.Base, ze.STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES); atomics != nil {
		const all = ze.DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE | ze.DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE |
			ze.DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD | ze.DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD |
			ze.DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX | ze.DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX
		atomics.Fp16Flags, atomics.Fp32Flags, atomics.Fp64Flags = 0, all, all
	}
	return nil
}

// queueGroups has the flags of each group, by ordinal. No queue waits for another, in its
// group or outside, so the second group and the number of queues only give programs the choice that they expect.
var queueGroups = [...]uint32{
	ze.COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ze.COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
		ze.COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS | ze.COMMAND_QUEUE_GROUP_PROPERTY_FLAG_METRICS,
	ze.COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
}

const (
	queuesInGroup  = 2
	maxFillPattern = 128 // as advertised; one that is no longer than its fill works too
)

func deviceGetCommandQueueGroupProperties(_ *zeDevice, out *counted[ze.CommandQueueGroupProperties]) error {
	room := out.room(len(queueGroups))
	for i := range room {
		room[i].Flags, room[i].MaxMemoryFillPatternSize, room[i].NumQueues = queueGroups[i], maxFillPattern, queuesInGroup
	}
	return nil
}

func deviceGetMemoryProperties(d *zeDevice, out *counted[ze.DeviceMemoryProperties]) error {
	if room := out.room(1); room != nil {
		const channelBits = 64 // the number of channels and their clock are unknown
		room[0] = ze.DeviceMemoryProperties{Base: room[0].Base, MaxBusWidth: channelBits, TotalSize: uint64(d.Info().GlobalMemory)}
		putText(room[0].Name[:], "RAM")
	}
	return nil
}

func deviceGetMemoryAccessProperties(d *zeDevice, p *ze.DeviceMemoryAccessProperties) error {
	coherent := flagIf(d.Info().HostMemory, ze.MEMORY_ACCESS_CAP_FLAG_CONCURRENT|ze.MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC)
	access := ze.MEMORY_ACCESS_CAP_FLAG_RW | ze.MEMORY_ACCESS_CAP_FLAG_ATOMIC | coherent
	p.HostAllocCapabilities, p.DeviceAllocCapabilities = access, access
	p.SharedSingleDeviceAllocCapabilities, p.SharedCrossDeviceAllocCapabilities = access, access
	return give(&p.SharedSystemAllocCapabilities, flagIf(d.Info().HostMemory, access))
}

func deviceGetCacheProperties(d *zeDevice, out *counted[ze.DeviceCacheProperties]) error {
	if room := out.room(1); room != nil {
		room[0].Flags, room[0].CacheSize = 0, uint64(d.Info().CacheBytes)
	}
	return nil
}

func deviceGetExternalMemoryProperties(_ *zeDevice, p *ze.DeviceExternalMemoryProperties) error {
	return give(p, ze.DeviceExternalMemoryProperties{Base: p.Base})
}

// A processor is the bus's root, whose address is all zeros, and no link leads to it.
var unknownLink = ze.PCISpeedExt{GenVersion: -1, Width: -1, MaxBandwidth: -1}

func devicePciGetPropertiesExt(_ *zeDevice, p *ze.PCIExtProperties) error {
	return give(p, ze.PCIExtProperties{Base: p.Base, MaxSpeed: unknownLink})
}

// Sysman uses the core's handles, however it was started.
