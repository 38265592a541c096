package levelzero

import (
	"cmp"
	"fmt"
	"slices"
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

// readable returns count values that a command can read on the host when it runs. If they are in
// memory that only the device reaches, the commands that must precede it copy as many as are there.
func readable[T ze.GroupCount | uint32](l *list, first *T, count int) (values []T, fetch []core.Command, err error) {
	addr := addressOf(first)
	m := l.context.memoryAt(addr)
	if m == nil || m.Kind != device.DeviceMemory || m.Device.Info().HostMemory {
		return unsafe.Slice(first, count), nil, nil
	}
	values = make([]T, count)
	size := min(int64(count)*int64(unsafe.Sizeof(*first)), m.Size-int64(addr-m.Addr))
	c, err := core.Copy(core.Place{Addr: addressOf(unsafe.SliceData(values))}, l.context.At(addr), size)
	return values, []core.Command{c}, err
}

func appendLaunchKernelIndirect(l *list, k *kernel, where *ze.GroupCount, o order) error {
	groups, fetch, err := readable(l, where, 1)
	if err != nil {
		return err
	}
	c, err := k.indirectLaunch(func() ze.GroupCount { return groups[0] })
	if err != nil {
		return err
	}
	if fetch == nil {
		return l.add(c, o)
	}
	return l.addAll(append(fetch, c), o)
}

func appendLaunchMultipleKernelsIndirect(l *list, given handleList, countAt *uint32, groupsAt *ze.GroupCount, o order) error {
	launched, err := lookUpRequired(&kernels, given)
	if err != nil {
		return err
	}
	if len(launched) == 0 { // nothing would keep the fetched count's memory alive
		return appendBarrier(l, o)
	}
	count, fetchCount, countErr := readable(l, countAt, 1)
	groups, fetchGroups, groupsErr := readable(l, groupsAt, len(launched))
	if err := cmp.Or(countErr, groupsErr); err != nil {
		return err
	}
	commands := slices.Concat(fetchCount, fetchGroups)
	for i, k := range launched {
		c, err := k.indirectLaunch(func() ze.GroupCount {
			if uint32(i) >= count[0] {
				return ze.GroupCount{}
			}
			return groups[i]
		})
		if err != nil {
			return err
		}
		commands = append(commands, c)
	}
	return l.addAll(commands, o)
}
