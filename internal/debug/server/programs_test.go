package server_test

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	_ "embed"
	"flag"
	"fmt"
	"slices"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/kernelgen"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/spirv/spirvtest"
	"vitro/internal/core"
	"vitro/internal/debug/server"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/must"
)

var seeds = flag.Uint64("seeds", 3, "how many random kernels to run")

// TestRandomKernelsComputeTheSame steps through the start of each, in several work-items, and then lets it run.
func TestRandomKernelsComputeTheSame(t *testing.T) {
	for seed := uint64(1); seed <= *seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, c := kernelgen.Generate(seed), newContext(t)
			d := debugProgram(t, c, must.Get(c.Runtime.Build(c.Devices[0], compiler.Source{Text: random.Source()}, random.Options)))
			d.breakAt(wire.Breakpoint{Function: kernelgen.Name})
			got := d.launchRandom(random)
			event := d.event()
			d.breakAt()
			for i := 0; event.Ended == nil; i++ {
				stop := event.Stopped
				must.Get(d.Frames(stop.Launch, stop.Item))
				order := wire.Resume{Launch: stop.Launch}
				if i < 300 {
					order.Mode, order.Item = []wire.Mode{wire.Step, wire.Next, wire.Next, wire.Gather, wire.Step}[i%5], i/20%stop.Items()
				}
				d.check(d.Resume(order))
				event = d.event()
			}
			d.check(<-d.result)

			d.detach()
			want := d.launchRandom(random)
			d.check(<-d.result)
			if !slices.EqualFunc(got, want, bytes.Equal) {
				t.Errorf("the buffers differ after\n%s", random.Source())
			}
		})
	}
}

func (d *debugged) launchRandom(random *kernelgen.Kernel) (buffers [][]byte) {
	k := must.Get(d.module.Kernel(kernelgen.Name))
	defer k.Release()
	for i, arg := range random.Args {
		switch {
		case arg.Kind == kernelgen.Value:
			d.check(k.SetValue(i, arg.Data))
		case arg.Kind == kernelgen.Local:
			d.check(k.SetLocal(i, int64(len(arg.Data))))
		case len(arg.Data) == 0:
			d.check(k.SetMemory(i, nil))
		default:
			memory, _ := d.buffer(len(arg.Data)/4 + 1)
			buffers = append(buffers, pages.At(memory.Addr, memory.Size))
			copy(buffers[len(buffers)-1], arg.Data)
			d.check(k.SetMemory(i, memory))
		}
	}
	d.enqueue(k, device.Range{Dims: random.Dims, Global: random.Global, Local: random.Local, Offset: random.Offset})
	return buffers
}

//go:embed testdata/optimised.cl
var optimisedSource string

func debugSPIRV(t *testing.T, options ...string) *debugged {
	spirvtest.Require(t)
	c := newContext(t)
	return debugProgram(t, c, must.Get(c.Runtime.BuildIL(c.Devices[0], compiler.IL{Code: must.Get(spirvtest.Compile(optimisedSource, options...))}, "")))
}

func TestVariablesOfSPIRV(t *testing.T) {
	for _, level := range []string{"-O0", "-O1"} {
		t.Run(level, func(t *testing.T) {
			d := debugSPIRV(t, level, "-g")
			d.equal(must.Get(d.Break(d.loaded.ID, []wire.Breakpoint{{Function: "k"}}))[0].Place.Line, 7)
			d.breakAt(wire.Breakpoint{Function: "k", Line: 3, Condition: "by == 2 && v > 5"})
			d.launch("k", 4, 4)
			d.stop = d.event().Stopped
			d.equal([]any{d.stop.Item, d.stop.Place.Function, d.value("v"), d.value("product"), d.ints(2, 1, "id"), d.ints(2, 1, "i")},
				[]any{2, "scale", 11, 22, []int{2}, []int{1}})
			d.finish(1, 8, 47, 148)
		})
	}
}

func TestAKernelWithoutLinesStopsAtItsStart(t *testing.T) {
	d := debugSPIRV(t, "-O1")
	d.breakAt(wire.Breakpoint{Function: "k", Condition: "get_global_id(0) == 3"})
	d.launch("k", 4, 2)
	d.stop = d.event().Stopped
	d.equal([]any{d.stop.GlobalID(d.stop.Item), d.stop.Place, d.out}, []any{[]int{3, 0, 0}, wire.Place{Function: "k"}, []int{1, 8, 47, 0}})
	d.finish(1, 8, 47, 148)
}

func TestDebugInfoHasLinesAndInlinedCalls(t *testing.T) {
	data := must.Get(must.Get(elf.NewFile(bytes.NewReader(must.Get(server.DebugInfo(debug(t).module))))).DWARF())
	entries, lines, inlined := data.Reader(), map[int]bool{}, 0
	for entry := must.Get(entries.Next()); entry != nil; entry = must.Get(entries.Next()) {
		if entry.Tag == dwarf.TagInlinedSubroutine && entry.Val(dwarf.AttrCallLine) == int64(lineOf("both:calls")) {
			inlined++
		}
		if entry.Tag == dwarf.TagCompileUnit {
			var row dwarf.LineEntry
			for rows := must.Get(data.LineReader(entry)); rows.Next(&row) == nil; {
				lines[row.Line] = true
			}
		}
	}
	if inlined != 2 || !lines[lineOf("twice:first")] || !lines[lineOf("saxpy:store")] {
		t.Errorf("there are %d calls of twice, and the lines %v", inlined, lines)
	}
}

// TestAnotherToolsFindingStops has a tool pause before each store, and find fault with the third.
func TestAnotherToolsFindingStops(t *testing.T) {
	d, pauses := debug(t), 0
	rewriter := &core.Rewriter[int, int]{Tool: "test", Edit: func(_ *core.Kernel, _ int, draft *compiler.Draft) (int, error) {
		for v := range draft.Kernel.Values() {
			if v.Op == ir.OpStore && v.Arg(0).Type.Space == ir.SpaceGlobal {
				ir.Before(v).Pause()
			}
		}
		return 0, opt.Inline(draft.Kernel)
	}}
	d.context.Runtime.Observe(&core.Hooks{Select: func(l *core.LaunchRecord) core.Interest {
		code, _ := rewriter.For(l.Kernel, 0)
		return core.Interest{Code: code, Paused: func(*core.LaunchRecord) string {
			pauses++
			return map[int]string{3: "a bug"}[pauses]
		}}
	}})
	d.launch("calls", 4, 4)
	d.equal(d.expect(wire.Found, 2, "calls:store").Message, "a bug")
	d.equal([]any{d.value("r"), d.out}, []any{15, []int{7, 11, 0, 0}})
	d.finish(7, 11, 15, 19)
}
