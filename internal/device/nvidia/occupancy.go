package nvidia

import (
	"vitro/internal/compiler/ir"
	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// room is what each of a card's multiprocessors holds at once.
type room struct {
	units                                 int
	warps, blocks, registers, sharedBytes int
	reservedBytes                         int // of shared memory, for each block
}

func roomOf(card cuda.Device) room {
	return room{
		units: card.Attribute(cuda.Multiprocessors), warps: card.Attribute(cuda.UnitThreads) / ir.WarpSize, blocks: card.Attribute(cuda.UnitBlocks),
		registers: card.Attribute(cuda.UnitRegisters), sharedBytes: card.Attribute(cuda.UnitSharedBytes), reservedBytes: card.Attribute(cuda.ReservedSharedBytes),
	}
}

// occupancy works out how full the blocks of a grid can make a multiprocessor.
func (r room) occupancy(blocks uint64, threads, registers, sharedBytes int) device.Occupancy {
	// Each of four schedulers has its own registers. Those and shared memory are handed out in these steps.
	const schedulers, registerStep, sharedStep = 4, 8, 128
	steps := func(n, step int) int { return (n + step - 1) / step }
	warps := steps(threads, ir.WarpSize)
	warpRegisters := steps(max(registers, 1), registerStep) * registerStep * ir.WarpSize

	o := device.Occupancy{Warps: r.warps, MaxWarps: r.warps, Registers: registers, LocalBytes: sharedBytes, GroupSize: threads}
	limit := func(why device.OccupancyLimit, blocks int) {
		if blocks*warps < o.Warps {
			o.Warps, o.Limit = blocks*warps, why
		}
	}
	limit(device.LimitedByGroupSize, min(r.blocks, r.warps/warps))
	limit(device.LimitedByRegisters, r.registers/schedulers/warpRegisters*schedulers/warps)
	limit(device.LimitedByLocal, r.sharedBytes/max(steps(sharedBytes+r.reservedBytes, sharedStep)*sharedStep, 1))
	limit(device.LimitedByRange, steps(int(min(blocks, uint64(r.blocks*r.units))), r.units))
	return o
}
