package levelzero

import (
	"fmt"
	"unsafe"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
)

// maxCooperativeGroups is how many groups are sure to run at the same time. A
// device takes them one after another whenever its other threads are busy.
const maxCooperativeGroups = 1

// rangeOf returns a launch with as few dimensions as it can have.
func rangeOf(groups ze.GroupCount, size, offset [3]uint64) device.Range {
	r := device.Range{Dims: 1, Local: size, Offset: offset}
	for d, count := range [...]uint32{groups.GroupCountX, groups.GroupCountY, groups.GroupCountZ} {
		if r.Global[d] = uint64(count) * size[d]; r.Global[d] != 1 || offset[d] != 0 {
			r.Dims = d + 1
		}
	}
	return r
}

func appendLaunchKernel(l *list, k *kernel, groups *ze.GroupCount, o order) error {
	if err := k.applyArguments(); err != nil {
		return err
	}
	c, err := k.Launch(rangeOf(*groups, k.groupSize, k.offset))
	if err != nil {
		return err
	}
	return l.add(c, o)
}

func kernelSuggestMaxCooperativeGroupCount(_ *kernel, out *uint32) error {
	return give(out, maxCooperativeGroups)
}

func appendLaunchCooperativeKernel(l *list, k *kernel, groups *ze.GroupCount, o order) error {
	if max(groups.GroupCountX, groups.GroupCountY, groups.GroupCountZ) > maxCooperativeGroups {
		return fmt.Errorf("%w: %v groups cannot be made to run together", ze.INVALID_ARGUMENT, *groups)
	}
	return appendLaunchKernel(l, k, groups, o)
}

// indirectLaunch returns a command that reads its number of groups when it runs.
func (k *kernel) indirectLaunch(groups func() ze.GroupCount) (core.Command, error) {
	if err := k.applyArguments(); err != nil {
		return nil, err
	}
	size, offset := k.groupSize, k.offset
	return k.LaunchLater(func() device.Range { return rangeOf(groups(), size, offset) })
}

func appendLaunchKernelIndirect(l *list, k *kernel, groups *ze.GroupCount, o order) error {
	c, err := k.indirectLaunch(func() ze.GroupCount { return *groups })
	if err != nil {
		return err
	}
	return l.add(c, o)
}

func appendLaunchMultipleKernelsIndirect(l *list, given handleList, count *uint32, groups *ze.GroupCount, o order) error {
	launched, err := lookUpRequired(&kernels, given)
	if err != nil {
		return err
	}
	commands := make([]core.Command, len(launched))
	for i, k := range launched {
		commands[i], err = k.indirectLaunch(func() ze.GroupCount {
			if uint32(i) >= *count {
				return ze.GroupCount{}
			}
			return unsafe.Slice(groups, i+1)[i]
		})
		if err != nil {
			return err
		}
	}
	return l.addAll(commands, o)
}
