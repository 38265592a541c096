package levelzero

import (
	"fmt"
	"slices"
	"sync"

	"vitro/internal/api/glue"
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
)

var kernels handle.Table[kernel]

// kernel is an entry point and the state of its next launch. One thread at a
// time changes that, but any number may launch it.
type kernel struct {
	*core.Kernel
	handle            uintptr
	module            *module
	groupSize, offset [3]uint64
	indirectAccess    uint32
	staged            glue.Staged // the values and pointers among the arguments

	mu      sync.Mutex
	applied [][]byte // what the core last got of each staged argument
	changes uint64   // the context's at that time
}

func kernelCreate(m *module, desc *ze.KernelDesc, out *uintptr) error {
	const flags = 1<<2 - 1
	switch {
	case desc.PKernelName == nil:
		return ze.INVALID_NULL_POINTER
	case desc.Flags > flags:
		return ze.INVALID_ENUMERATION
	}
	loaded, err := m.load()
	if err != nil {
		return err
	}
	inner, err := loaded.Kernel(textAt(desc.PKernelName))
	if err != nil {
		return err
	}
	k := &kernel{Kernel: inner, module: m, applied: make([][]byte, len(inner.Params))}
	for d, size := range k.Info.GroupSize {
		k.groupSize[d] = uint64(max(size, 1))
	}
	if err := publish(&kernels, k, &k.handle, out); err != nil {
		inner.Release()
		return err
	}
	for i, p := range k.Params {
		if p.Kind == core.ValueArg || p.Kind == core.PointerArg {
			k.staged.Place(k.handle, len(k.Params), i, p.Size)
		}
	}
	return nil
}

func kernelDestroy(k *kernel) error {
	err := withdraw(&kernels, k.handle)
	if err == nil {
		k.staged.Free()
		k.Release()
	}
	return err
}

func kernelSetGroupSize(k *kernel, x, y, z uint32) error {
	size := [3]uint64{uint64(x), uint64(y), uint64(z)}
	if size == k.groupSize {
		return nil
	}
	err := k.CheckGroupSize(size)
	if err == nil {
		k.groupSize = size
	}
	return err
}

func kernelSetGlobalOffsetExp(k *kernel, x, y, z uint32) error {
	return give(&k.offset, [3]uint64{uint64(x), uint64(y), uint64(z)})
}

func kernelSuggestGroupSize(k *kernel, globalX, globalY, globalZ uint32, x, y, z *uint32) error {
	global := [3]uint64{uint64(globalX), uint64(globalY), uint64(globalZ)}
	if slices.Contains(global[:], 0) {
		return ze.INVALID_GLOBAL_WIDTH_DIMENSION
	}
	size := k.LocalSize(global)
	*x, *y, *z = uint32(size[0]), uint32(size[1]), uint32(size[2])
	return nil
}

func kernelSetIndirectAccess(k *kernel, flags uint32) error {
	const kinds = 1<<3 - 1
	if flags > kinds {
		return ze.INVALID_ENUMERATION
	}
	return give(&k.indirectAccess, flags) // a kernel reaches every allocation whatever they say
}

func kernelGetIndirectAccess(k *kernel, out *uint32) error { return give(out, k.indirectAccess) }

// No device lets a program divide its cache, so the preference has no effect.
func kernelSetCacheConfig(_ *kernel, flags uint32) error {
	const preferences = 1<<2 - 1
	if flags > preferences {
		return ze.INVALID_ENUMERATION
	}
	return nil
}

func kernelGetName(k *kernel, out *sized) error { return out.giveText(k.Name) }

// The last argument points to the address of the caller's buffer.
func kernelGetSourceAttributes(k *kernel, size *uint32, buffer **byte) error {
	out := counted[byte]{size, glue.Element(buffer, 0)}
	text := k.Info.Attributes()
	putText(out.room(len(text)+1), text)
	return nil
}

func kernelGetProperties(k *kernel, p *ze.KernelProperties) error {
	required, subgroup := k.Info.GroupSize, max(k.Limits.SubgroupSize, 1)
	program := fmt.Sprint(k.Module.Program.Digest)
	*p = ze.KernelProperties{
		Base: p.Base, NumKernelArgs: uint32(len(k.Params)),
		RequiredGroupSizeX: uint32(required[0]), RequiredGroupSizeY: uint32(required[1]), RequiredGroupSizeZ: uint32(required[2]),
		RequiredSubgroupSize: uint32(k.Info.SubgroupSize), MaxSubgroupSize: uint32(subgroup),
		MaxNumSubgroups: uint32((k.Limits.MaxGroupSize + subgroup - 1) / subgroup),
		LocalMemSize:    uint32(k.LocalBytes()), PrivateMemSize: uint32(k.Limits.PrivateBytes),
		UUID: ze.KernelUUID{Kid: glue.UUID(program + k.Name), Mid: glue.UUID(program)},
	}
	const preferred = ze.STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES
	if more := ze.Chained[ze.KernelPreferredGroupSizeProperties](&p.Base, preferred); more != nil {
		more.PreferredMultiple = uint32(k.Limits.GroupMultiple)
	}
	if more := ze.Chained[ze.KernelMaxGroupSizePropertiesExt](&p.Base, ze.STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES); more != nil {
		more.MaxGroupSize = uint32(k.Limits.MaxGroupSize)
	}
	return nil
}
