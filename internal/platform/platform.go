// Package platform makes the process's one runtime from the settings and the devices that the machine has.
package platform

import (
	"fmt"
	"os"
	"sync"
	"time"

	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu"
	"vitro/internal/device/nvidia"
	"vitro/internal/settings"
)

// Open returns the runtime that all APIs and tools share. The first call reads the settings.
func Open() *core.Runtime { return shared() }

var shared = sync.OnceValue(open)

func open() *core.Runtime {
	tools, store := toolchain.Open(settings.Clang.Get()), cache.Open(settings.CacheDir.Get(), settings.CacheSize.Get())
	all := &core.Runtime{
		Devices: []device.Device{cpu.New(cpu.Config{
			Toolchain: tools, Cache: store, ISA: chooseISA(), Threads: settings.Threads.Get(), Width: settings.Width.Get(),
			TuneAfter: tuneAfter(),
		})},
		FindGPUs: sync.OnceValues(func() ([]device.Device, error) { return nvidia.Find(tools, store) }),
	}
	choice := settings.Device.Get()
	if choice == (settings.DeviceChoice{}) {
		return all
	}
	// If the device is missing there is none, since results from another would be taken for its own.
	d, err := Choose(all, choice)
	if err != nil {
		fmt.Fprintf(os.Stderr, "vitro: %s asks for %s:%d, but %v\n", settings.Device.Name, choice.Type, choice.Index, err)
		return &core.Runtime{AnyType: true}
	}
	return &core.Runtime{Devices: []device.Device{d}, AnyType: true}
}

// Choose returns one device of a runtime that has them all, or says why it is missing.
func Choose(all *core.Runtime, choice settings.DeviceChoice) (d device.Device, err error) {
	devices := all.Devices
	if choice.Type == device.GPU.String() {
		if devices, err = all.FindGPUs(); err != nil {
			return nil, err
		}
	}
	if choice.Index >= len(devices) {
		return nil, fmt.Errorf("the last device of that type is %s:%d", choice.Type, len(devices)-1)
	}
	return devices[choice.Index], nil
}

func chooseISA() x86.ISA {
	best := x86.HostISA()
	name := settings.ISA.Get()
	if name == "" {
		return best
	}
	isa, err := x86.ParseISA(name)
	if err == nil && isa > best {
		err = fmt.Errorf("this processor has only %v", best)
	}
	if err != nil {
		settings.ISA.Reject(err)
		return best
	}
	return isa
}

func tuneAfter() time.Duration {
	if settings.Tune.Get() == "0" {
		return 0
	}
	return cpu.DefaultTuneAfter
}
