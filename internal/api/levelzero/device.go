package levelzero

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/api/glue"
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/settings"
)

var devices handle.Table[zeDevice]

// zeDevice is a device or a sub-device. Both last as long as the process.
type zeDevice struct {
	device.Device
	handle uintptr
	uuid   [16]byte
	root   *zeDevice // nil unless the program is to see it as a sub-device
	index  int       // among its root's
	parts  []*zeDevice
}

// exposeDevices returns the devices that the program sees first, as
// ZE_FLAT_DEVICE_HIERARCHY and ZE_AFFINITY_MASK arrange them.
func exposeDevices(all []device.Device) []*zeDevice {
	hierarchy := settings.ZeHierarchy.Get()
	var exposed []*zeDevice
	for i, d := range all {
		root := newDevice(d, strconv.Itoa(i))
		root.split(strconv.Itoa(i))
		if len(root.parts) == 0 || hierarchy == "" || hierarchy == "composite" {
			exposed = append(exposed, root)
			continue
		}
		for _, part := range root.parts {
			if hierarchy == "flat" {
				part.root = nil
			}
			exposed = append(exposed, part)
		}
	}
	if mask := settings.ZeAffinityMask.Get(); mask != "" {
		return applyMask(exposed, strings.Split(mask, ","))
	}
	return exposed
}

func newDevice(d device.Device, place string) *zeDevice {
	made := &zeDevice{Device: d, uuid: glue.DeviceUUID(place, d)}
	_ = publish(&devices, made, &made.handle, new(uintptr)) // it can only leave the handle null
	return made
}

// split gives each half of the compute units a sub-device, if the device can be divided.
func (d *zeDevice) split(place string) {
	if !d.Info().Divisible {
		return
	}
	units := d.Info().ComputeUnits
	halves, _ := core.Partition(d.Device, []int{units - units/2, units / 2}) // it then has none
	if theDriver.metrics != nil {
		theDriver.metrics.Split(d.Device, halves)
	}
	theDriver.debugger.Split(halves)
	for i, half := range halves {
		part := newDevice(half, fmt.Sprintf("%s.%d", place, i))
		part.root, part.index = d, i
		d.parts = append(d.parts, part)
	}
}

// applyMask keeps the devices named "I", and the sub-devices named "I.J". A
// sub-device that is left alone takes its root's place.
func applyMask(all []*zeDevice, mask []string) []*zeDevice {
	var kept []*zeDevice
	for i, d := range all {
		if slices.Contains(mask, strconv.Itoa(i)) || len(d.parts) == 0 && slices.Contains(mask, fmt.Sprintf("%d.0", i)) {
			kept = append(kept, d)
			continue
		}
		d.parts = slices.DeleteFunc(d.parts, func(part *zeDevice) bool {
			return !slices.Contains(mask, fmt.Sprintf("%d.%d", i, part.index))
		})
		if len(d.parts) == 1 {
			d.parts[0].root = nil
			kept = append(kept, d.parts[0])
		} else if len(d.parts) > 1 {
			kept = append(kept, d)
		}
	}
	return kept
}

// deviceOf returns the device that wraps d, or nil.
func deviceOf(d device.Device) *zeDevice {
	for _, exposed := range theDriver.devices {
		for _, candidate := range append([]*zeDevice{exposed, exposed.root}, exposed.parts...) {
			if candidate != nil && candidate.Device == d {
				return candidate
			}
		}
	}
	return nil
}

func giveDevices(out *counted[uintptr], list []*zeDevice) error {
	room := out.room(len(list))
	for i := range room {
		room[i] = list[i].handle
	}
	return nil
}

func deviceGet(d *driver, out *counted[uintptr]) error { return giveDevices(out, d.devices) }

func deviceGetSubDevices(d *zeDevice, out *counted[uintptr]) error { return giveDevices(out, d.parts) }

func deviceGetRootDevice(d *zeDevice, out *uintptr) error {
	if d.root == nil {
		return give(out, 0)
	}
	return give(out, d.root.handle)
}

// reaches reports whether d's kernels can use the memory of another device.
func (d *zeDevice) reaches(other *zeDevice) bool {
	return device.Root(d.Device) == device.Root(other.Device)
}

func deviceCanAccessPeer(d, peer *zeDevice, can *bool) error { return give(can, d.reaches(peer)) }

func deviceGetP2PProperties(d, peer *zeDevice, p *ze.DeviceP2PProperties) error {
	return give(&p.Flags, flagIf(d.reaches(peer), ze.DEVICE_P2P_PROPERTY_FLAG_ACCESS|ze.DEVICE_P2P_PROPERTY_FLAG_ATOMICS))
}

// ticks converts a time of the host's to the clock that devices show. The two
// differ only with metrics on, and then only in their origin.
func ticks(t device.Time) uint64 {
	if m := theDriver.metrics; m != nil {
		t = max(t-m.Epoch(), 0)
	}
	return uint64(t)
}

func deviceGetGlobalTimestamps(_ *zeDevice, onHost, onDevice *uint64) error {
	now := device.Now()
	*onHost = uint64(now)
	return give(onDevice, ticks(now))
}
