// Package platform makes the process's one runtime from the settings and the devices that the machine has.
package platform

import (
	"fmt"
	"os"
	"sync"

	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu"
	"vitro/internal/settings"
)

// Open returns the runtime that all APIs and tools share. The first call reads the settings.
func Open() *core.Runtime { return shared() }

var shared = sync.OnceValue(open)

func open() *core.Runtime {
	devices := []device.Device{cpu.New(cpu.Config{
		Toolchain: toolchain.Open(settings.Clang.Get()),
		Cache:     cache.Open(settings.CacheDir.Get(), settings.CacheSize.Get()),
		ISA:       chooseISA(),
		Threads:   settings.Threads.Get(),
		Width:     settings.Width.Get(),
	})}
	choice := settings.Device.Get()
	if choice == (settings.DeviceChoice{}) {
		return &core.Runtime{Devices: devices}
	}
	return &core.Runtime{Devices: choose(devices, choice), AnyType: true}
}

// choose returns the chosen device alone. If it is missing there is none, since
// results from another device would be taken for that one's.
func choose(devices []device.Device, choice settings.DeviceChoice) []device.Device {
	found := 0
	for _, d := range devices {
		if d.Info().Type.String() != choice.Type {
			continue
		}
		if found == choice.Index {
			return []device.Device{d}
		}
		found++
	}
	fmt.Fprintf(os.Stderr, "vitro: %s asks for %s:%d, but Vitro finds %d devices of that type\n", settings.Device.Name, choice.Type, choice.Index, found)
	return nil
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
