package opencl

import (
	"slices"
	"strings"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/compiler/ir"
	"vitro/internal/core"
)

func getKernelInfo(k *kernel, name uint32, a answer) error {
	switch name {
	case cl.KERNEL_FUNCTION_NAME:
		return a.text(k.Name)
	case cl.KERNEL_NUM_ARGS:
		return a.uint32(uint32(len(k.Params)))
	case cl.KERNEL_REFERENCE_COUNT:
		return a.uint32(k.count())
	case cl.KERNEL_CONTEXT:
		return a.address(k.program.context.handle)
	case cl.KERNEL_PROGRAM:
		return a.address(k.program.handle)
	case cl.KERNEL_ATTRIBUTES:
		if !k.program.hasSource {
			return a.text("")
		}
		return a.text(k.Info.Attributes())
	}
	return cl.INVALID_VALUE
}

func getKernelArgInfo(k *kernel, index, name uint32, a answer) error {
	if int(index) >= len(k.Params) {
		return cl.INVALID_ARG_INDEX
	}
	declared := k.Params[index]
	if declared.TypeName == "" || k.program.withholdsArgInfo() {
		return cl.KERNEL_ARG_INFO_NOT_AVAILABLE
	}
	switch name {
	case cl.KERNEL_ARG_NAME:
		return a.text(declared.Name)
	case cl.KERNEL_ARG_TYPE_NAME:
		return a.text(declared.TypeName)
	case cl.KERNEL_ARG_ACCESS_QUALIFIER:
		return a.uint32(accessQualifier(declared.Access))
	case cl.KERNEL_ARG_ADDRESS_QUALIFIER:
		return a.uint32(addressQualifier(declared.Space))
	case cl.KERNEL_ARG_TYPE_QUALIFIER:
		return a.uint64(typeQualifiers(declared.Qualifiers))
	}
	return cl.INVALID_VALUE
}

// withholdsArgInfo reports whether the program is source that was built with options, but not
// with the one that OpenCL requires for clGetKernelArgInfo. The information is always there,
// for the tools. Programs that pass no options at all get it from other drivers, and rely on that.
func (p *program) withholdsArgInfo() bool {
	b := p.current()
	return p.hasSource && b.hasOptions && !slices.Contains(strings.Fields(b.options), "-cl-kernel-arg-info")
}

func accessQualifier(word string) uint32 {
	switch word {
	case "read_only":
		return cl.KERNEL_ARG_ACCESS_READ_ONLY
	case "write_only":
		return cl.KERNEL_ARG_ACCESS_WRITE_ONLY
	case "read_write":
		return cl.KERNEL_ARG_ACCESS_READ_WRITE
	}
	return cl.KERNEL_ARG_ACCESS_NONE
}

func addressQualifier(space ir.Space) uint32 {
	switch space {
	case ir.SpaceGlobal:
		return cl.KERNEL_ARG_ADDRESS_GLOBAL
	case ir.SpaceConstant:
		return cl.KERNEL_ARG_ADDRESS_CONSTANT
	case ir.SpaceLocal:
		return cl.KERNEL_ARG_ADDRESS_LOCAL
	}
	return cl.KERNEL_ARG_ADDRESS_PRIVATE
}

func typeQualifiers(words string) (flags uint64) {
	for word := range strings.FieldsSeq(words) {
		switch word {
		case "const":
			flags |= cl.KERNEL_ARG_TYPE_CONST
		case "restrict":
			flags |= cl.KERNEL_ARG_TYPE_RESTRICT
		case "volatile":
			flags |= cl.KERNEL_ARG_TYPE_VOLATILE
		}
	}
	return flags
}

// onNamed returns the instance that a query is about. The device may go unnamed
// if the kernel has only one.
func (k *kernel) onNamed(h uintptr) (*core.Kernel, error) {
	if h == 0 && len(k.program.devices) == 1 {
		return k.Kernel, nil
	}
	if d := devices.Lookup(h); slices.Contains(k.program.devices, d) {
		return k.on(d), nil
	}
	return nil, cl.INVALID_DEVICE
}

func getKernelWorkGroupInfo(k *kernel, h uintptr, name uint32, a answer) error {
	instance, err := k.onNamed(h)
	if err != nil {
		return err
	}
	switch name {
	case cl.KERNEL_WORK_GROUP_SIZE:
		return a.uint64(uint64(instance.Limits.MaxGroupSize))
	case cl.KERNEL_COMPILE_WORK_GROUP_SIZE:
		return list(a, k.Info.GroupSize[:])
	case cl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return a.uint64(uint64(instance.Limits.GroupMultiple))
	case cl.KERNEL_LOCAL_MEM_SIZE:
		return a.uint64(uint64(instance.LocalBytes()))
	case cl.KERNEL_PRIVATE_MEM_SIZE:
		return a.uint64(uint64(instance.Limits.PrivateBytes))
	case cl.KERNEL_SPILL_MEM_SIZE_INTEL: // no device sets memory aside for spills
		return a.uint64(0)
	}
	return cl.INVALID_VALUE
}

func getKernelSubGroupInfo(k *kernel, h uintptr, name uint32, inputSize uint64, input unsafe.Pointer, a answer) error {
	instance, err := k.onNamed(h)
	if err != nil {
		return err
	}
	width, limit := uint64(instance.Limits.SubgroupSize), uint64(instance.Limits.MaxGroupSize)
	var sizes []uint64
	if input != nil && inputSize%8 == 0 && inputSize <= 3*8 {
		sizes = unsafe.Slice((*uint64)(input), inputSize/8)
	}
	switch {
	case name == cl.KERNEL_MAX_NUM_SUB_GROUPS:
		return a.uint64((limit + width - 1) / width)
	case name == cl.KERNEL_COMPILE_NUM_SUB_GROUPS: // OpenCL C cannot ask for a number
		return a.uint64(0)
	case name == cl.KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
		return a.uint64(uint64(k.Info.SubgroupSize))
	case name == cl.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE && len(sizes) > 0:
		return a.uint64(width)
	case name == cl.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE && len(sizes) > 0:
		items := uint64(1)
		for _, size := range sizes {
			items *= size
		}
		return a.uint64((items + width - 1) / width)
	case name == cl.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT && len(sizes) == 1:
		var local [3]uint64
		if count := sizes[0]; count > 0 && count <= limit/width {
			local = [3]uint64{count * width, 1, 1}
		}
		dimensions := uint64(3) // or as many as there is room for
		if a.value != nil {
			dimensions = min(max(a.room/8, 1), 3)
		}
		return list(a, local[:dimensions])
	}
	return cl.INVALID_VALUE
}
