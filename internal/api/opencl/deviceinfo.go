package opencl

import (
	"strconv"
	"strings"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/api/opencl/extension"
	"vitro/internal/device"
)

const (
	// largestType is the size of a long16, to which every buffer is aligned.
	largestType = device.MinAlign

	queueFlags = cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | cl.QUEUE_PROFILING_ENABLE

	floatConfig = cl.FP_DENORM | cl.FP_INF_NAN | cl.FP_ROUND_TO_NEAREST | cl.FP_FMA
	atomicKinds = cl.DEVICE_ATOMIC_ORDER_RELAXED | cl.DEVICE_ATOMIC_ORDER_ACQ_REL | cl.DEVICE_ATOMIC_ORDER_SEQ_CST |
		cl.DEVICE_ATOMIC_SCOPE_WORK_GROUP | cl.DEVICE_ATOMIC_SCOPE_DEVICE | cl.DEVICE_ATOMIC_SCOPE_ALL_DEVICES
	sharedAccess = cl.UNIFIED_SHARED_MEMORY_ACCESS_INTEL | cl.UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
		cl.UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | cl.UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL
)

func getDeviceInfo(d *clDevice, name uint32, a answer) error {
	if v, ok := d.narrowFact(name); ok {
		return a.uint32(v)
	}
	if v, ok := d.wideFact(name); ok {
		return a.uint64(v)
	}
	if s, ok := d.textFact(name); ok {
		return a.text(s)
	}
	if known, err := imageFact(name, a); known {
		return err
	}
	return d.answerList(name, a)
}

// narrowFact answers the queries of type cl_uint and cl_bool.
func (d *clDevice) narrowFact(name uint32) (v uint32, ok bool) {
	info := d.core.Info()
	switch name {
	case cl.DEVICE_VENDOR_ID:
		v = info.VendorID
	case cl.DEVICE_NUMERIC_VERSION:
		v = extension.Version(3, 0)
	case cl.DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
		v = extension.Version(1, 2)
	case cl.DEVICE_REFERENCE_COUNT:
		if v = 1; d.parent != nil {
			v = d.count()
		}
	case cl.DEVICE_MAX_COMPUTE_UNITS:
		v = uint32(info.ComputeUnits)
	case cl.DEVICE_PARTITION_MAX_SUB_DEVICES:
		v = uint32(d.maxParts())
	case cl.DEVICE_MAX_CLOCK_FREQUENCY:
		v = uint32(info.ClockMHz)
	case cl.DEVICE_MAX_WORK_ITEM_DIMENSIONS:
		v = 3
	case cl.DEVICE_MAX_NUM_SUB_GROUPS:
		v = uint32(info.MaxGroupSize / info.SubgroupSizes[0])
	case cl.DEVICE_ADDRESS_BITS:
		v = 64
	case cl.DEVICE_MEM_BASE_ADDR_ALIGN:
		v = 8 * largestType
	case cl.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
		v = largestType
	case cl.DEVICE_MAX_CONSTANT_ARGS:
		v = uint32(info.MaxArgBytes / 8)
	case cl.DEVICE_GLOBAL_MEM_CACHE_TYPE:
		v = cl.READ_WRITE_CACHE
	case cl.DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
		v = uint32(info.CacheLine)
	case cl.DEVICE_HOST_UNIFIED_MEMORY:
		if info.HostMemory {
			v = cl.TRUE
		}
	case cl.DEVICE_LOCAL_MEM_TYPE:
		if v = cl.LOCAL; d.kind() == cl.DEVICE_TYPE_CPU {
			v = cl.GLOBAL
		}

	// The compiler fills the registers with work-items, so scalar source is best.
	case cl.DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, cl.DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, cl.DEVICE_PREFERRED_VECTOR_WIDTH_INT,
		cl.DEVICE_PREFERRED_VECTOR_WIDTH_LONG, cl.DEVICE_PREFERRED_VECTOR_WIDTH_HALF, cl.DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
		cl.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
		v = 1
	case cl.DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
		v = d.nativeWidth(1)
	case cl.DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
		v = d.nativeWidth(2)
	case cl.DEVICE_NATIVE_VECTOR_WIDTH_INT, cl.DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl.DEVICE_NATIVE_VECTOR_WIDTH_HALF:
		v = d.nativeWidth(4)
	case cl.DEVICE_NATIVE_VECTOR_WIDTH_LONG, cl.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
		v = d.nativeWidth(8)

	case cl.DEVICE_AVAILABLE, cl.DEVICE_COMPILER_AVAILABLE, cl.DEVICE_LINKER_AVAILABLE, cl.DEVICE_ENDIAN_LITTLE,
		cl.DEVICE_PREFERRED_INTEROP_USER_SYNC, cl.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
		cl.DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, cl.DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
		v = cl.TRUE

	// Zero: atomics need only their natural alignment, and the rest are absent.
	case cl.DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cl.DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
		cl.DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, cl.DEVICE_ERROR_CORRECTION_SUPPORT,
		cl.DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, cl.DEVICE_LUID_VALID_KHR, cl.DEVICE_NODE_MASK_KHR,
		cl.DEVICE_PIPE_SUPPORT, cl.DEVICE_MAX_PIPE_ARGS, cl.DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, cl.DEVICE_PIPE_MAX_PACKET_SIZE,
		cl.DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, cl.DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,
		cl.DEVICE_MAX_ON_DEVICE_QUEUES, cl.DEVICE_MAX_ON_DEVICE_EVENTS:
	default:
		return 0, false
	}
	return v, true
}

func (d *clDevice) nativeWidth(elementBytes int) uint32 {
	if d.kind() == cl.DEVICE_TYPE_GPU {
		return 1
	}
	return uint32(min(max(d.core.Info().VectorBytes/elementBytes, 1), 16))
}

// wideFact answers the queries of type size_t and cl_ulong, bit fields and handles.
func (d *clDevice) wideFact(name uint32) (v uint64, ok bool) {
	info := d.core.Info()
	switch name {
	case cl.DEVICE_TYPE:
		v = d.kind()
	case cl.DEVICE_PLATFORM:
		v = uint64(platform.handle)
	case cl.DEVICE_PARENT_DEVICE:
		if d.parent != nil {
			v = uint64(d.parent.handle)
		}
	case cl.DEVICE_MAX_WORK_GROUP_SIZE:
		v = uint64(info.MaxGroupSize)
	case cl.DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		v = uint64(info.VectorBytes / 4)
	case cl.DEVICE_GLOBAL_MEM_SIZE:
		v = uint64(info.GlobalMemory)
	case cl.DEVICE_MAX_MEM_ALLOC_SIZE:
		v = uint64(info.MaxAllocation)
	case cl.DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl.DEVICE_MAX_GLOBAL_VARIABLE_SIZE, cl.DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
		v = uint64(info.ConstantMemory)
	case cl.DEVICE_GLOBAL_MEM_CACHE_SIZE:
		v = uint64(info.CacheBytes)
	case cl.DEVICE_LOCAL_MEM_SIZE:
		v = uint64(info.LocalMemory)
	case cl.DEVICE_MAX_PARAMETER_SIZE:
		v = uint64(info.MaxArgBytes)
	case cl.DEVICE_PRINTF_BUFFER_SIZE:
		v = uint64(info.PrintfBytes)
	case cl.DEVICE_PROFILING_TIMER_RESOLUTION:
		v = 1
	case cl.DEVICE_EXECUTION_CAPABILITIES:
		if v = cl.EXEC_KERNEL; info.HostMemory {
			v |= cl.EXEC_NATIVE_KERNEL
		}
	case cl.DEVICE_QUEUE_ON_HOST_PROPERTIES, cl.DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
		v = queueFlags
	case cl.DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
		v = cl.COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | cl.COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR
	case cl.DEVICE_HALF_FP_CONFIG:
		v = floatConfig
	case cl.DEVICE_SINGLE_FP_CONFIG:
		v = floatConfig | cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
	case cl.DEVICE_DOUBLE_FP_CONFIG:
		v = floatConfig | cl.FP_ROUND_TO_ZERO | cl.FP_ROUND_TO_INF
	case cl.DEVICE_ATOMIC_MEMORY_CAPABILITIES:
		v = atomicKinds
	case cl.DEVICE_ATOMIC_FENCE_CAPABILITIES:
		v = atomicKinds | cl.DEVICE_ATOMIC_SCOPE_WORK_ITEM
	case cl.DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, cl.DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
		v = cl.DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT | cl.DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT |
			cl.DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | cl.DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT
	case cl.DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
		v = cl.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR | cl.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR
	case cl.DEVICE_SVM_CAPABILITIES, cl.DEVICE_SVM_CAPABILITIES_ARM:
		if v = cl.DEVICE_SVM_COARSE_GRAIN_BUFFER | cl.DEVICE_SVM_FINE_GRAIN_BUFFER; info.HostMemory {
			v |= cl.DEVICE_SVM_FINE_GRAIN_SYSTEM | cl.DEVICE_SVM_ATOMICS
		}
	case cl.DEVICE_HOST_MEM_CAPABILITIES_INTEL, cl.DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
		cl.DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, cl.DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
		if v = cl.UNIFIED_SHARED_MEMORY_ACCESS_INTEL | cl.UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL; info.HostMemory {
			v = sharedAccess
		}
	case cl.DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
		if info.HostMemory {
			v = sharedAccess
		}
	case cl.DEVICE_PARTITION_AFFINITY_DOMAIN, cl.DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT,
		cl.DEVICE_QUEUE_ON_DEVICE_PROPERTIES, cl.DEVICE_DEVICE_ENQUEUE_CAPABILITIES, cl.DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR:
	default:
		return 0, false
	}
	return v, true
}

func (d *clDevice) textFact(name uint32) (s string, ok bool) {
	switch name {
	case cl.DEVICE_NAME:
		s = d.core.Info().Name
	case cl.DEVICE_VENDOR:
		s = d.core.Info().Vendor
	case cl.DEVICE_PROFILE:
		s = "FULL_PROFILE"
	case cl.DEVICE_VERSION:
		s = "OpenCL 3.0 Vitro"
	case cl.DRIVER_VERSION:
		s = glue.DriverVersion()
	case cl.DEVICE_OPENCL_C_VERSION: // 2.0 would promise pipes and device queues
		s = "OpenCL C 1.2 Vitro"
	case cl.DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: // none, in the prescribed form
		s = "v0000-01-01-00"
	case cl.DEVICE_EXTENSIONS:
		extensions, _ := extension.Split(d.core.Compiler().Extensions)
		var names []string
		for _, e := range extensions {
			names = append(names, e.Name)
		}
		s = strings.Join(names, " ")
	case cl.DEVICE_IL_VERSION:
		var names []string
		for minor, il := range ilVersions() {
			names = append(names, il.Name+"_1."+strconv.Itoa(minor))
		}
		s = strings.Join(names, " ")
	case cl.DEVICE_BUILT_IN_KERNELS:
	default:
		return "", false
	}
	return s, true
}

func (d *clDevice) answerList(name uint32, a answer) error {
	info := d.core.Info()
	extensions, features := extension.Split(d.core.Compiler().Extensions)
	switch name {
	case cl.DEVICE_MAX_WORK_ITEM_SIZES:
		return list(a, info.MaxGroupSizes[:])
	case cl.DEVICE_UUID_KHR:
		return list(a, [][16]byte{glue.DeviceUUID(d.place, d.core)})
	case cl.DRIVER_UUID_KHR:
		return list(a, [][16]byte{glue.DriverUUID()})
	case cl.DEVICE_LUID_KHR: // only Windows has valid ones
		return list(a, make([]byte, cl.LUID_SIZE_KHR))
	case cl.DEVICE_SUB_GROUP_SIZES_INTEL:
		return list(a, info.SubgroupSizes)
	case cl.DEVICE_PARTITION_PROPERTIES:
		if d.maxParts() == 0 {
			return a.uint64(0)
		}
		return list(a, []uint64{cl.DEVICE_PARTITION_EQUALLY, cl.DEVICE_PARTITION_BY_COUNTS})
	case cl.DEVICE_PARTITION_TYPE:
		return list(a, d.partition)
	case cl.DEVICE_EXTENSIONS_WITH_VERSION:
		return a.named(extensions)
	case cl.DEVICE_OPENCL_C_FEATURES:
		return a.named(features)
	case cl.DEVICE_OPENCL_C_ALL_VERSIONS:
		var languages []extension.Named
		for _, v := range [][2]uint32{{1, 0}, {1, 1}, {1, 2}, {3, 0}} {
			languages = append(languages, extension.Named{Name: "OpenCL C", Version: extension.Version(v[0], v[1])})
		}
		return a.named(languages)
	case cl.DEVICE_ILS_WITH_VERSION:
		return a.named(ilVersions())
	case cl.DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
		return a.named(nil)
	case cl.DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR,
		cl.DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
		return list(a, make([]uint32, 6)) // none of the six forms is accelerated
	}
	return cl.INVALID_VALUE
}

// named answers with an array of cl_name_version.
func (a answer) named(items []extension.Named) error {
	records := make([]struct {
		version uint32
		name    [cl.NAME_VERSION_MAX_NAME_SIZE]byte
	}, len(items))
	for i, item := range items {
		records[i].version = item.Version
		copy(records[i].name[:], item.Name)
	}
	return list(a, records)
}
