package difftest

import (
	"cmp"
	"encoding/binary"
	"math"
	"testing"

	"vitro/internal/compiler/counters"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/nvidia"
	"vitro/internal/e2e"
)

// TestHardwareAgreesWithTheCounters is the evidence that a profile made on a CPU predicts a card.
func TestHardwareAgreesWithTheCounters(t *testing.T) {
	e2e.NeedGPU(t)
	gpus, err := nvidia.Find(frontEnd().Toolchain, nil)
	if err != nil {
		t.Fatal(err)
	}
	const side, tile, group = 4096, 16, 256
	line := device.Range{Dims: 1, Global: [3]uint64{side * side}, Local: [3]uint64{group}}
	square := device.Range{Dims: 2, Global: [3]uint64{side, side}, Local: [3]uint64{tile, tile}}
	for name, shape := range map[string]device.Range{"saxpy": line, "reduce": line, "stencil": square, "transpose": square} {
		t.Run(name, func(t *testing.T) {
			read := readerOf(t, gpus[0], name, shape, side)
			exact, global := read("l1tex__t_sectors_pipe_lsu_mem_global_op_ld", "l1tex__t_sectors_pipe_lsu_mem_global_op_st")
			_, local := read("l1tex__data_bank_conflicts_pipe_lsu_mem_shared", "l1tex__data_bank_conflicts_type_arbitration",
				"smsp__inst_executed_op_shared_ld_pred_on_any", "smsp__inst_executed_op_shared_st_pred_on_any")
			sectors, conflicts := exact[counters.GlobalSectors], exact[counters.BankConflicts]
			t.Logf("sectors: %d, and %d on the card; conflicts: %d in %d requests, and %d in %d on the card, which lost %d arbitrations",
				sectors, global[0]+global[1], conflicts, exact[counters.LocalRequests], local[0], local[2]+local[3], local[1])
			if math.Abs(float64(global[0]+global[1])-float64(sectors)) > 0.05*float64(sectors) {
				t.Error("the sectors differ by more than 5%")
			}
			// The card's count also has the passes that a request lost to other traffic.
			if local[0] < conflicts*95/100 || local[0] > conflicts*105/100+local[1] {
				t.Error("the conflicts differ by more than 5%, beside the lost arbitrations")
			}
		})
	}
}

// readerOf returns a function that runs a kernel of the benchmark under some hardware counters.
// Each of its numbers is side, and each buffer has the square of that many floats.
func readerOf(t *testing.T, d device.Device, name string, shape device.Range, side int64) func(...string) (counters.Values, []uint64) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	c := new(core.Runtime).NewContext(d)
	meter, meterErr := device.MeterOf(d)
	q, queueErr := c.NewQueue(d, core.QueueOptions{})
	module, err := c.Load(d, buildFile(t, e2e.Source(t, "bench/kernels/"+name+".cl"), ""))
	check(cmp.Or(meterErr, queueErr, err))
	t.Cleanup(q.Close)
	k, err := module.Kernel(name)
	check(err)
	for i, p := range k.Params {
		switch p.Kind {
		case core.PointerArg:
			m, err := c.Alloc(d, device.DeviceMemory, 4*side*side, 0)
			check(err)
			t.Cleanup(m.Release)
			check(k.SetMemory(i, m))
		case core.LocalArg:
			check(k.SetLocal(i, 4*int64(shape.Local[0])))
		default:
			check(k.SetValue(i, binary.LittleEndian.AppendUint32(nil, uint32(side))))
		}
	}
	return func(names ...string) (counters.Values, []uint64) {
		set, setErr := meter.Select(device.PerLaunch, names)
		launch, err := k.Launch(shape)
		check(cmp.Or(setErr, err))
		var record *core.LaunchRecord
		launch = core.Measured(launch, core.Interest{Count: true, Reading: &device.Reading{Set: set}}, func(r *core.LaunchRecord) { record = r })
		check(cmp.Or(q.Enqueue(launch, nil, nil), q.Finish(core.Forever)))
		check(cmp.Or(record.Uncounted, record.Reading.Err))
		return record.Counts.Total(), record.Reading.Counts
	}
}
