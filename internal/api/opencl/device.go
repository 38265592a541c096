package opencl

import (
	"slices"
	"strconv"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

type clDevice struct {
	object
	core      device.Device
	place     string    // as glue.DeviceUUID takes it
	parent    *clDevice // nil for a root device, which never ends
	partition []uint64  // the properties that made a sub-device
}

func (d *clDevice) destroy() {
	devices.Remove(d.handle)
	if d.parent != nil {
		drop(d.parent)
	}
}

func retainDevice(d *clDevice) error {
	if d.parent == nil {
		return nil
	}
	return retain(d)
}

func releaseDevice(d *clDevice) error {
	if d.parent == nil {
		return nil
	}
	return release(d)
}

func (d *clDevice) kind() uint64 {
	if d.core.Info().Type == device.GPU {
		return cl.DEVICE_TYPE_GPU
	}
	return cl.DEVICE_TYPE_CPU
}

func getDeviceIDs(id uintptr, kind uint64, room uint32, ids *uintptr, count *uint32) error {
	if id != 0 && id != platform.handle {
		return cl.INVALID_PLATFORM
	}
	if ids != nil && room == 0 || ids == nil && count == nil {
		return cl.INVALID_VALUE
	}
	found, err := devicesOfType(kind)
	glue.Store(count, uint32(len(found)))
	if ids != nil {
		copy(unsafe.Slice(ids, room), handlesOf(found))
	}
	return err
}

func devicesOfType(kind uint64) ([]*clDevice, error) {
	const known = cl.DEVICE_TYPE_DEFAULT | cl.DEVICE_TYPE_CPU | cl.DEVICE_TYPE_GPU | cl.DEVICE_TYPE_ACCELERATOR | cl.DEVICE_TYPE_CUSTOM
	if kind == 0 || kind&^known != 0 && uint32(kind) != cl.DEVICE_TYPE_ALL {
		return nil, cl.INVALID_DEVICE_TYPE
	}
	var found []*clDevice
	for i, d := range platform.devices {
		if kind&d.kind() != 0 || i == 0 && kind&cl.DEVICE_TYPE_DEFAULT != 0 || platform.core.AnyType && kind != cl.DEVICE_TYPE_CUSTOM {
			found = append(found, d)
		}
	}
	if kind&cl.DEVICE_TYPE_GPU != 0 {
		found = append(found, platform.gpus()...)
	}
	if found == nil {
		return nil, cl.DEVICE_NOT_FOUND
	}
	return found, nil
}

// lookUpDevices returns the devices of a list that must not be empty, each once.
func lookUpDevices(l handleList) ([]*clDevice, error) {
	all, err := lookUpAll(&devices, l, cl.INVALID_DEVICE)
	var distinct []*clDevice
	for _, d := range all {
		if !slices.Contains(distinct, d) {
			distinct = append(distinct, d)
		}
	}
	return distinct, err
}

// devicesAmong returns those of the allowed devices that a list names, or all if there is no list.
func devicesAmong(allowed []*clDevice, l handleList) ([]*clDevice, error) {
	if l == (handleList{}) {
		return allowed, nil
	}
	chosen, err := lookUpDevices(l)
	for _, d := range chosen {
		if !slices.Contains(allowed, d) {
			return nil, cl.INVALID_DEVICE
		}
	}
	return chosen, err
}

// maxParts returns into how many sub-devices d can be split, or zero.
func (d *clDevice) maxParts() uint64 {
	if info := d.core.Info(); info.Divisible && info.ComputeUnits > 1 {
		return uint64(info.ComputeUnits)
	}
	return 0
}

func createSubDevices(d *clDevice, first *uint64, room uint32, ids *uintptr, count *uint32) error {
	partition, counts, err := d.readPartition(first)
	if err != nil {
		return err
	}
	if ids != nil && int(room) < len(counts) {
		return cl.INVALID_VALUE
	}
	glue.Store(count, uint32(len(counts)))
	if ids == nil {
		return nil
	}
	parts, err := core.Partition(d.core, counts)
	if err != nil {
		return cl.DEVICE_PARTITION_FAILED
	}
	return publishAll(&devices, ids, len(parts), func(i int) (*clDevice, error) {
		d.hold()
		return &clDevice{core: parts[i], place: d.place + "." + strconv.Itoa(i), parent: d, partition: partition}, nil
	})
}

// readPartition returns a copy of the properties, and the compute units of each part.
func (d *clDevice) readPartition(first *uint64) (partition []uint64, counts []int, err error) {
	units := d.maxParts()
	if first == nil || units == 0 {
		return nil, nil, cl.INVALID_VALUE
	}
	switch *first {
	case cl.DEVICE_PARTITION_EQUALLY:
		each := glue.Element(first, 1)
		if each == 0 || glue.Element(first, 2) != 0 {
			return nil, nil, cl.INVALID_VALUE
		}
		if each > units {
			return nil, nil, cl.INVALID_DEVICE_PARTITION_COUNT
		}
		if each == units { // one part is no partition
			return nil, nil, cl.DEVICE_PARTITION_FAILED
		}
		return []uint64{*first, each, 0}, slices.Repeat([]int{int(each)}, int(units/each)), nil
	case cl.DEVICE_PARTITION_BY_COUNTS:
		for n := glue.Element(first, 1); n != 0 || counts == nil; n = glue.Element(first, 1+len(counts)) {
			if n == 0 || n > units {
				return nil, nil, cl.INVALID_DEVICE_PARTITION_COUNT
			}
			counts, units = append(counts, int(n)), units-n
		}
		return slices.Concat(unsafe.Slice(first, 1+len(counts)), []uint64{0, 0}), counts, nil
	}
	return nil, nil, cl.INVALID_VALUE
}

// getDeviceAndHostTimer reads one clock, since every device gives its times on the host's.
func getDeviceAndHostTimer(_ *clDevice, onDevice, onHost *uint64) error {
	if onDevice == nil || onHost == nil {
		return cl.INVALID_VALUE
	}
	*onHost = uint64(device.Now())
	*onDevice = *onHost
	return nil
}

func getHostTimer(d *clDevice, onHost *uint64) error { return getDeviceAndHostTimer(d, onHost, onHost) }
