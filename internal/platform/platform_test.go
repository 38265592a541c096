package platform

import (
	"testing"

	"vitro/internal/settings"
)

func TestSettingsShapeTheDevice(t *testing.T) {
	t.Setenv(settings.Device.Name, "")
	t.Setenv(settings.Threads.Name, "5")
	t.Setenv(settings.ISA.Name, "sse2")
	r := open()
	if info := r.Devices[0].Info(); info.ComputeUnits != 5 || info.ISA != "sse2" || r.AnyType {
		t.Errorf("got %+v, AnyType %v", info, r.AnyType)
	}
}

func TestChosenDeviceIsTheOnlyOne(t *testing.T) {
	for choice, want := range map[string]int{"cpu": 1, "gpu:999": 0} {
		t.Setenv(settings.Device.Name, choice)
		if r := open(); len(r.Devices) != want || !r.AnyType {
			t.Errorf("%s: %d devices, AnyType %v", choice, len(r.Devices), r.AnyType)
		}
	}
}
