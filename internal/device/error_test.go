package device_test

import (
	"testing"

	"vitro/internal/device"
)

func TestFaultNamesAKernelAsItsUserDoes(t *testing.T) {
	f := &device.Fault{Kernel: "_ZTS5Saxpy", Cause: "it trapped"}
	if got, want := f.Error(), `kernel "Saxpy" failed: it trapped`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
