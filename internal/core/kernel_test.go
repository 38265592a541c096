package core_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/must"
)

const source = `
kernel void put(global uchar *out, uchar at) { out[at] = at + 1; }
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed(local int *l) {}`

func kernel(t *testing.T, m *core.Module, name string) *core.Kernel {
	t.Helper()
	k, err := m.Kernel(name)
	must.Do(t, err)
	t.Cleanup(k.Release)
	return k
}

func launch(t *testing.T, k *core.Kernel, r device.Range) core.Command {
	t.Helper()
	command, err := k.Launch(r)
	must.Do(t, err)
	return command
}

func TestLaunchKeepsItsArgumentsAndModule(t *testing.T) {
	p := cputest.Build(t, cputest.Target{Threads: 2}, source, "")
	c := p.Module.Context
	parts, err := core.Partition(c.Devices[0], []int{1, 1})
	must.Do(t, err)
	q, k, m, gate := newQueue(t, c.Runtime.NewContext(parts[1]), core.QueueOptions{}), kernel(t, p.Module, "put"), alloc(t, c, 3), new(core.Event)
	must.Do(t, k.SetMemory(0, m))
	for at := range byte(3) {
		must.Do(t, k.SetValue(1, []byte{at}))
		enqueue(t, q, launch(t, k, cputest.Range1D(1, 0)), gate)
	}
	enqueue(t, q, launch(t, k, cputest.Range1D(0, 0)))
	expect(t, "a launch on another device", newQueue(t, newContext(t), core.QueueOptions{}).Enqueue(launch(t, k, cputest.Range1D(1, 0)), nil, nil), core.ErrDevice)
	k.Release()
	p.Module.Release()
	gate.Signal(nil)
	must.Do(t, q.Finish(core.Forever))
	if got := pages.At(m.Addr, 3); !slices.Equal(got, []byte{1, 2, 3}) {
		t.Errorf("got %v", got)
	}
	expect(t, "a kernel of the unloaded module", errorOf(p.Module.Kernel("put")), core.ErrReleased)
	expect(t, "too many parts", errorOf(core.Partition(c.Devices[0], []int{2, 1})), core.ErrValue)
}

func TestBadLaunches(t *testing.T) {
	m := cputest.Build(t, cputest.Target{}, source, "").Module
	put, fixed := kernel(t, m, "put"), kernel(t, m, "fixed")
	expect(t, "an unknown kernel", errorOf(m.Kernel("none")), core.ErrKernelName)
	expect(t, "a third argument", put.SetValue(2, []byte{0}), core.ErrArgIndex)
	expect(t, "a value for a pointer", put.SetValue(0, make([]byte, 8)), core.ErrArgKind)
	expect(t, "a wide value", put.SetValue(1, []byte{0, 0}), core.ErrArgSize)
	expect(t, "no local memory", fixed.SetLocal(0, 0), core.ErrArgSize)
	expect(t, "unset arguments", errorOf(put.Launch(cputest.Range1D(1, 1))), core.ErrArgUnset)
	must.Do(t, fixed.SetLocal(0, math.MaxInt64))
	expect(t, "too much local memory", errorOf(fixed.Launch(cputest.Range1D(4, 4))), device.ErrResources)
	must.Do(t, fixed.SetLocal(0, 4))
	expect(t, "not the required size", errorOf(fixed.Launch(cputest.Range1D(8, 8))), core.ErrGroupSize)
	must.Do(t, put.SetMemory(0, nil))
	must.Do(t, put.SetValue(1, []byte{0}))
	for _, c := range []struct {
		r    device.Range
		want error
	}{
		{device.Range{Dims: 4}, core.ErrDimensions},
		{cputest.Range1D(10, 3), core.ErrGroupSize},
		{cputest.Range1D(1<<20, 1<<20), core.ErrGroupSize},
		{device.Range{Dims: 2, Global: [3]uint64{4, 4}, Local: [3]uint64{0, 4}}, core.ErrGroupSize},
		{device.Range{Dims: 2, Global: [3]uint64{1 << 32, 1 << 32}}, core.ErrGlobalSize},
		{device.Range{Dims: 1, Global: [3]uint64{2}, Offset: [3]uint64{math.MaxUint64}}, core.ErrOffset},
	} {
		expect(t, "a bad range", errorOf(put.Launch(c.r)), c.want)
	}
}

func TestHooksSeeEverythingUntilStopped(t *testing.T) {
	c := newContext(t)
	var seen journal
	var compiled device.Time
	stop := c.Runtime.Observe(&core.Hooks{
		Building: func(b *core.Build) { b.Source.Text, b.Options = "kernel void NAME() {}", "-DNAME=injected" },
		Built:    func(b *core.Build) { seen = append(seen, "built "+b.Options) },
		Compiled: func(*core.Module, string, time.Duration) { compiled = device.Now() },
		Enqueued: func(l *core.LaunchRecord) { seen = append(seen, "enqueued "+l.Kernel.Name) },
		Launched: func(l *core.LaunchRecord) {
			seen = append(seen, "launched "+l.Program().Options.Text)
			if compiled == 0 || l.Times.Queued < compiled || l.Times.End < l.Times.Start || l.LocalSize != [3]uint64{2, 1, 1} {
				t.Errorf("compiled at %d, then %+v", compiled, l)
			}
		},
		Transferred: func(r *core.TransferRecord) { seen = append(seen, r.Direction.String()) },
	})
	program, err := c.Runtime.Build(c.Devices[0], compiler.Source{Text: "not OpenCL C"}, "")
	must.Do(t, err)
	module, err := c.Load(c.Devices[0], program)
	must.Do(t, err)
	defer module.Release()
	host, err := c.Alloc(nil, device.HostMemory, 8, 0)
	must.Do(t, err)
	defer host.Release()
	write, err := core.Copy(alloc(t, c, 8).At(0), host.At(0), 8)
	must.Do(t, err)
	q, run := newQueue(t, c, core.QueueOptions{}), launch(t, kernel(t, module, "injected"), cputest.Range1D(8, 2))
	for range 2 {
		enqueue(t, q, run)
		must.Do(t, enqueue(t, q, write).Wait(core.Forever))
		stop()
	}
	seen.expect(t, "built -DNAME=injected", "enqueued injected", "launched -DNAME=injected", "host to device")
}
