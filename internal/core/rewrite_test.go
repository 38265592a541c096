package core_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/core"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/must"
)

const rewrittenSource = `
global int calls;
kernel void add(global int *out, local int *spare, char step) {
	out[get_global_id(0)] += step;
	if (get_global_id(0) == 0) out[64] = ++calls;
}`

// tally returns a rewriter whose kernels add the key to their resource, once for each work-item.
func tally(t *testing.T, p *cputest.Program, edits *int) *core.Rewriter[int, string] {
	t.Helper()
	library, err := p.Module.Device.Compiler().ToolLibrary(compiler.Source{Text: "void bump(global int *n, int by) { atomic_add(n, by); }"}, "")
	must.Do(t, err)
	return &core.Rewriter[int, string]{Tool: "tally", Edit: func(k *core.Kernel, by int, d *compiler.Draft) (string, error) {
		*edits++
		b := ir.Before(d.Kernel.Entry().Terminator())
		b.Call(d.Import(library)["bump"], d.Resource(), b.Int(ir.I32, int64(by)))
		return k.Name, nil
	}}
}

func addLaunch(t *testing.T, p *cputest.Program) (core.Command, *core.Memory) {
	t.Helper()
	k, err := p.Module.Kernel("add")
	must.Do(t, err)
	t.Cleanup(k.Release)
	out := alloc(t, p.Module.Context, 65*4)
	clear(pages.At(out.Addr, out.Size))
	must.Do(t, errors.Join(k.SetMemory(0, out), k.SetLocal(1, 12), k.SetValue(2, []byte{3})))
	launch, err := k.Launch(cputest.Range1D(64, 0))
	must.Do(t, err)
	must.Do(t, errors.Join(k.SetMemory(0, nil), k.SetLocal(1, 4), k.SetValue(2, []byte{9})))
	return launch, out
}

func wordOf(m *core.Memory, i int) uint32 {
	return binary.LittleEndian.Uint32(pages.At(m.Addr, m.Size)[4*i:])
}

func TestEachReplayGetsItsOwnResource(t *testing.T) {
	p := cputest.Build(t, cputest.Target{}, rewrittenSource, "-cl-std=CL2.0")
	launch, out := addLaunch(t, p)
	sums, edits, selected := alloc(t, p.Module.Context, 16), 0, uintptr(0)
	clear(pages.At(sums.Addr, sums.Size))
	rewriter := tally(t, p, &edits)
	p.Module.Context.Runtime.Observe(&core.Hooks{Select: func(l *core.LaunchRecord) core.Interest {
		if selected++; selected == 2 {
			return core.Interest{}
		}
		if a := l.Args(); a[0].Memory != out || a[0].Addr != out.Addr || a[1].LocalBytes != 12 || a[2].Bytes[0] != 3 {
			t.Errorf("the arguments are %+v", a)
		}
		code, _ := rewriter.For(l.Kernel, 5)
		want := core.Interest{Code: code, Resource: sums.Addr}
		if at := sums.Addr + 4*(selected-1); selected > 2 {
			want.Bind = func(*core.LaunchRecord) (uintptr, error) { return at, nil }
		}
		return want
	}})
	var list core.List
	must.Do(t, list.Append(launch, nil, nil))
	defer list.Reset()
	for range 4 {
		must.Do(t, p.Queue.Submit(&list))
	}
	must.Do(t, p.Queue.Finish(core.Forever))
	got := []uint32{wordOf(sums, 0), wordOf(sums, 1), wordOf(sums, 2), wordOf(sums, 3), wordOf(out, 63), wordOf(out, 64)}
	if want := []uint32{320, 0, 320, 320, 12, 4}; !slices.Equal(got, want) || edits != 1 {
		t.Errorf("got %v after %d edits, want %v after 1", got, edits, want)
	}
}

func TestFailedRewriteRunsPlainAndSaysWhy(t *testing.T) {
	p := cputest.Build(t, cputest.Target{}, rewrittenSource, "-cl-std=CL2.0")
	launch, out := addLaunch(t, p)
	edits := []struct {
		why  string
		edit func(*ir.Func)
	}{
		{"parameters", func(f *ir.Func) { f.NewParam("n", ir.I32) }},
		{"internal compiler error", func(*ir.Func) { panic("a tool's bug") }},
		{"'mine'", func(f *ir.Func) {
			b := ir.Before(f.Entry().Terminator())
			b.Store(f.Address(&ir.Global{Name: "mine", Space: ir.SpaceGlobal, Size: 4, Align: 4}), b.Int(ir.I32, 1), 4)
		}},
	}
	rewriter := core.Rewriter[int, bool]{Tool: "test", Edit: func(_ *core.Kernel, i int, d *compiler.Draft) (bool, error) {
		edits[i].edit(d.Kernel)
		return true, nil
	}}
	for i, e := range edits {
		var record *core.LaunchRecord
		stop := p.Module.Context.Runtime.Observe(&core.Hooks{Select: func(l *core.LaunchRecord) core.Interest {
			code, _ := rewriter.For(l.Kernel, i)
			return core.Interest{Code: code, Done: func(l *core.LaunchRecord) { record = l }}
		}})
		must.Do(t, errors.Join(p.Queue.Enqueue(launch, nil, nil), p.Queue.Finish(core.Forever)))
		stop()
		if why := record.Uninstrumented; record.Code != nil || why == nil || !strings.Contains(why.Error(), e.why) || wordOf(out, 64) != uint32(i+1) {
			t.Errorf("%s: the reason is %v, after %d runs", e.why, why, wordOf(out, 64))
		}
	}
}

func TestStartingLaunchRunsAloneInAPipeline(t *testing.T) {
	p := cputest.Build(t, cputest.Target{}, rewrittenSource, "-cl-std=CL2.0")
	launch, out := addLaunch(t, p)
	c := p.Module.Context
	// A sub-device of the module's device, so that the queue takes its launches.
	part, err := c.Devices[0].Part(1)
	must.Do(t, err)
	q, err := c.NewQueue(&lazyDevice{Device: part}, core.QueueOptions{})
	must.Do(t, err)
	defer q.Close()
	var seen []byte
	look := func(l *core.LaunchRecord) {
		var first [1]byte
		if err := l.Read(first[:], out.Addr); err != nil {
			t.Error(err)
		}
		seen = append(seen, first[0])
	}
	c.Runtime.Observe(&core.Hooks{Starting: look, Launched: look})
	for _, value := range []byte{10, 20} {
		fill, err := core.Fill(out.At(0), []byte{value}, 1)
		must.Do(t, errors.Join(err, q.Enqueue(fill, nil, nil), q.Enqueue(launch, nil, nil)))
	}
	must.Do(t, q.Finish(core.Forever))
	if want := []byte{10, 13, 20, 23}; !slices.Equal(seen, want) {
		t.Errorf("the hooks saw %v, want %v", seen, want)
	}
}
