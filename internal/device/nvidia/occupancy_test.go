package nvidia

import (
	"testing"

	"vitro/internal/device"
)

func TestOccupancyOfAnH100(t *testing.T) {
	h100 := room{units: 132, warps: 64, blocks: 32, registers: 64 << 10, sharedBytes: 228 << 10, reservedBytes: 1 << 10}
	for _, c := range []struct {
		blocks                           uint64
		threads, registers, local, warps int
		limit                            device.OccupancyLimit
	}{
		{1 << 40, 256, 32, 0, 64, device.Unlimited},
		{1 << 20, 256, 33, 0, 48, device.LimitedByRegisters},
		{1 << 20, 128, 255, 0, 8, device.LimitedByRegisters},
		{1 << 20, 256, 16, 56 << 10, 32, device.LimitedByLocal},
		{1 << 20, 256, 16, 57 << 10, 24, device.LimitedByLocal},
		{1 << 20, 20, 16, 0, 32, device.LimitedByGroupSize},
		{1 << 20, 768, 16, 0, 48, device.LimitedByGroupSize},
		{133, 256, 16, 0, 16, device.LimitedByRange},
	} {
		if got := h100.occupancy(c.blocks, c.threads, c.registers, c.local); got.Warps != c.warps || got.Limit != c.limit {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
