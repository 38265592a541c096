package server_test

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/must"
)

func TestBreakpointsStopAtTheLowestItemFirst(t *testing.T) {
	d := debug(t)
	d.breakAt(at(7, "calls:store", ""))
	d.launch("calls", 6, 2)
	for id := range uint64(5) {
		d.equal(d.expect(wire.AtBreakpoint, id, "calls:store").Breakpoints, []int{7})
		d.equal(d.value("id"), id)
		d.resume(wire.Continue)
	}
	d.expect(wire.AtBreakpoint, 5, "calls:store")
	d.finish(7, 11, 15, 19, 23, 27)
}

func TestSteppingThroughCalls(t *testing.T) {
	d := debug(t)
	d.breakAt(wire.Breakpoint{Function: "calls", Condition: "get_global_id(0) == 3"})
	d.launch("calls", 8, 8)
	d.expect(wire.AtBreakpoint, 3, "calls:first")
	d.walk(wire.Step, "calls:call", "both:calls", "twice:first")

	var functions []string
	for _, frame := range must.Get(d.Frames(d.stop.Launch, 3)) {
		functions = append(functions, frame.Place.Function)
	}
	d.equal(functions, []string{"twice", "both", "calls"})
	d.equal(slices.Concat(d.ints(3, 0, "v"), d.ints(3, 1, "a"), d.ints(3, 2, "id")), []int{3, 3, 3})

	d.walk(wire.Finish, "both:calls")
	d.equal(*d.stop.Returned, wire.Result{Type: ir.I32, Bytes: bytesOf(6)})
	d.walk(wire.Step, "twice:first")
	d.equal(d.value("v"), 4)
	d.walk(wire.Next, "twice:return", "both:return", "calls:inner", "calls:shadow")
	d.equal(d.value("id"), 5)
	d.equal(d.ints(3, 0, "table"), []int{2, 3, 5, 7})
	d.walk(wire.Next, "calls:store")
	d.equal(d.value("id"), 3)
	d.check(d.Write(d.slot(3, 0, "r").Address, bytesOf(-1)))
	d.walk(wire.Next, "calls:end")
	d.resume(wire.Next)
	d.expect(wire.Stepped, 4, "calls:first")
	d.walk(wire.Next, "calls:call", "calls:inner")
	d.finish(7, 11, 15, -1, 23)
}

func TestSteppingOverABarrierBringsTheGroupToIt(t *testing.T) {

	d := debug(t)
	d.breakAt(wire.Breakpoint{Function: "reduce", Line: lineOf("reduce:barrier"), Condition: "get_group_id(0) == 1"})
	d.launch("reduce", 24, 8)
	d.expect(wire.AtBreakpoint, 8, "reduce:barrier")
	d.equal(d.states()[:3], []wire.State{wire.Paused, wire.NotStarted, wire.NotStarted})
	d.walk(wire.Next, "reduce:loop")
	d.equal(d.ints(0, 0, "partial"), []int{8, 9, 10, 11, 12, 13, 14, 15})
	d.equal(d.slot(0, 0, "partial").Space, ir.SpaceLocal)
	d.equal(d.ints(7, 0, "lid"), []int{7})
	d.walk(wire.Next, "reduce:if", "reduce:add")
	d.equal(d.value("active"), 4)

	d.stop.Item = 6
	d.walk(wire.Next, "reduce:loop", "reduce:if")
	d.finish(28, 92, 156)
}

func TestALoopsLineIsHitOnceInEachRound(t *testing.T) {
	d := debug(t)
	d.breakAt(at(1, "reduce:loop", "lid == 2"))
	d.launch("reduce", 8, 8)
	for _, active := range []int{4, 2, 1, 0} {
		d.expect(wire.AtBreakpoint, 2, "reduce:loop")
		if d.equal(d.value("active"), active); active > 0 {
			d.resume(wire.Continue)
		}
	}
	d.finish(28)
}

func TestConditionsChangeWhileALaunchStandsStill(t *testing.T) {
	d := debug(t)
	d.breakAt(at(1, "collatz:count", "n == 9232"))
	d.launch("collatz", 64, 16)
	d.expect(wire.AtBreakpoint, 26, "collatz:count")
	d.equal(d.value("steps"), 76)
	d.breakAt(at(2, "collatz:body", "steps == 100"), at(3, "collatz:body", "steps > 99 && out[0] == 0"))
	d.resume(wire.Continue)
	d.equal(d.expect(wire.AtBreakpoint, 26, "collatz:body").Breakpoints, []int{2, 3})
	d.finish(0, 1, 7, 2, 5, 8)
	d.equal(d.out[26], 111)
}

func TestGatheredItemsStillHitTheirBreakpoint(t *testing.T) {
	d := debug(t)
	d.breakAt(at(1, "calls:store", ""))
	d.launch("calls", 4, 4)
	d.expect(wire.AtBreakpoint, 0, "calls:store")
	d.resume(wire.Gather)
	d.expect(wire.Gathered, 0, "calls:store")
	d.equal(d.ints(3, 0, "r"), []int{19})
	d.equal(d.out, []int{0, 0, 0, 0})
	d.resume(wire.Continue)
	d.expect(wire.AtBreakpoint, 1, "calls:store")
	d.finish(7, 11, 15, 19)
}

func TestSteppingOverASubgroupFunction(t *testing.T) {
	d := debug(t)
	d.breakAt(at(1, "lanes:reduce", "id == 17"))
	d.launch("lanes", 48, 48)
	d.expect(wire.AtBreakpoint, 17, "lanes:reduce")
	d.walk(wire.Next, "lanes:store")
	d.equal(d.value("total"), 376)
	d.equal(d.states()[32], wire.NotStarted)
	d.finish(120)
}

func TestWatchpoints(t *testing.T) {
	d := debug(t)
	d.breakAt(at(1, "reduce:loop", ""))
	d.launch("reduce", 24, 8)
	d.expect(wire.AtBreakpoint, 0, "reduce:loop")
	d.breakAt()
	d.check(d.Watch(2, d.slot(0, 0, "partial").Address+3*4, 4))
	d.check(d.Watch(3, addressOf(&d.out[2]), 4))
	d.resume(wire.Continue)
	d.stop = d.event().Stopped
	change := d.stop.Changes[0]
	d.equal([]any{d.stop.Reason, d.stop.Item, change.ID, change.Old, change.New, change.By.Line},
		[]any{wire.Changed, 3, 2, bytesOf(3), bytesOf(10), lineOf("reduce:add")})
	d.resume(wire.Continue)
	d.stop = d.event().Stopped
	change = d.stop.Changes[0]
	d.equal([]any{d.stop.GlobalID(d.stop.Item)[0], d.stop.Expired, change.ID, change.New, change.By.Line},
		[]any{16, []int{2}, 3, bytesOf(156), lineOf("reduce:store")})
	d.finish(28, 92, 156)
}

func TestAFaultStopsAndThenFailsTheLaunch(t *testing.T) {
	d := debug(t)
	d.launch("crash", 8, 4)
	d.equal(d.expect(wire.Faulted, 5, "crash:store").Message, "invalid memory access at 0x0")
	d.equal(d.ints(1, 0, "p"), []int{0, 0})
	d.equal(d.out[4:], []int{2, 1, 0, 0})
	d.resume(wire.Continue)
	err := <-d.result
	if _, ok := errors.AsType[*device.Fault](err); !ok || !strings.Contains(err.Error(), "work-item [5] at program.cl:") {
		t.Errorf("the launch ended with %v", err)
	}
}

func TestAFaultInAConditionIsNotTheKernels(t *testing.T) {
	d := debug(t)
	d.breakAt(at(1, "calls:store", "id == 2 && *(global int *)16"))
	d.launch("calls", 4, 4)
	d.equal(d.expect(wire.AtBreakpoint, 2, "calls:store").Message, "the condition could not be tested: invalid memory access at 0x10")
	d.finish(7, 11, 15, 19)
}

func TestInterruptingAnEndlessKernel(t *testing.T) {
	d := debug(t)
	d.launch("spin", 1, 1)
	for atomic.LoadInt32(&d.out[1]) == 0 {
		time.Sleep(time.Millisecond)
	}
	d.equal(len(must.Get(d.Interrupt(wire.Interrupt{}))), 1)
	d.expect(wire.Interrupted, 0, "spin:loop")
	d.check(d.Write(addressOf(&d.out[0]), bytesOf(9)))
	d.finish(9, 1)

	d.equal(len(must.Get(d.Interrupt(wire.Interrupt{Next: true}))), 0)
	d.launch("calls", 2, 2)
	d.expect(wire.Interrupted, 0, "calls:first")
	d.finish(7, 11)
}

func TestTheProgramRunsOnWithoutItsDebugger(t *testing.T) {
	d := debug(t)
	d.breakAt(at(1, "reduce:add", ""))
	d.launch("reduce", 16, 8)
	d.expect(wire.AtBreakpoint, 0, "reduce:add")
	if _, err := d.connect(wire.Hello{}); !errors.Is(err, wire.ErrBusy) {
		t.Errorf("a second debugger got %v", err)
	}
	d.check(d.Close())
	d.check(<-d.result)
	d.equal(d.out[:2], []int{28, 92})
}

func TestPlacingBreakpoints(t *testing.T) {
	d := debug(t)
	for _, c := range []struct {
		asked   wire.Breakpoint
		line    int // 0 for nowhere
		problem string
	}{
		{wire.Breakpoint{Function: "twice"}, lineOf("twice:first"), ""},
		{wire.Breakpoint{Function: "calls", Line: lineOf("twice:return")}, lineOf("twice:return"), ""},
		{wire.Breakpoint{Function: "reduce", Line: lineOf("twice:return")}, 0, ""},
		{wire.Breakpoint{Function: "reduce", Line: lineOf("reduce:first") - 1}, lineOf("reduce:first"), ""},
		{wire.Breakpoint{Function: "missing"}, 0, ""},
		{wire.Breakpoint{File: "other.cl", Line: 5}, 0, ""},
		{wire.Breakpoint{File: compiler.DefaultName, Line: 1 << 20}, 0, ""},
		{at(0, "calls:store", "lid == 1"), lineOf("calls:store"), "lid"},
		{at(0, "calls:store", "id =="), lineOf("calls:store"), " "},
	} {
		got, line := must.Get(d.Break(d.loaded.ID, []wire.Breakpoint{c.asked}))[0], 0
		if got.Place != nil {
			line = got.Place.Line
		}
		if line != c.line || !strings.Contains(got.Problem, c.problem) || (got.Problem == "") != (c.problem == "") {
			t.Errorf("%+v is at line %d with the problem %q", c.asked, line, got.Problem)
		}
	}
}

func TestBadRequestsGiveErrors(t *testing.T) {
	d := debug(t)
	d.breakAt(at(1, "calls:store", ""))
	d.launch("calls", 2, 2)
	launch := d.expect(wire.AtBreakpoint, 0, "calls:store").Launch
	hosts, word := new(int32), make([]byte, 4)
	_, noItem := d.Frames(launch, 2)
	_, noLaunch := d.Items(launch + 1)
	for i, c := range []struct{ got, want error }{
		{d.Read(0, word), wire.ErrAddress},
		{d.Read(1<<63, word), wire.ErrAddress},
		{d.Write(8, word), wire.ErrAddress},
		{d.Write(addressOf(hosts), word), wire.ErrAddress},
		{d.Write(addressOf(&d.out[1])+1, word), wire.ErrAddress},
		{d.Write(d.slot(0, 0, "table").Address, word), wire.ErrAddress},
		{d.Watch(1, 0, 4), wire.ErrAddress},
		{d.Acknowledge(99), wire.ErrInvalid},
		{d.Resume(wire.Resume{Launch: launch, Mode: 99}), wire.ErrInvalid},
		{d.Resume(wire.Resume{Launch: launch, Mode: wire.Gather, Only: []int{-1}}), wire.ErrInvalid},
		{noItem, wire.ErrInvalid},
		{noLaunch, wire.ErrNotStopped},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("request %d gave %v, want %v", i, c.got, c.want)
		}
	}
	d.finish(7, 11)
}

// BenchmarkLastItem times a launch of 2^24 work-items up to a breakpoint whose condition holds only for the last.
func BenchmarkLastItem(b *testing.B) {
	const items = 1 << 24
	for _, way := range []string{"plain", "debugged"} {
		b.Run(way, func(b *testing.B) {
			d := debug(b)
			d.breakAt(at(1, "saxpy:store", "i == (1 << 24) - 1"))
			k := must.Get(d.module.Kernel("saxpy"))
			defer k.Release()
			for i := range 2 {
				memory, _ := d.buffer(items)
				d.check(k.SetMemory(i, memory))
			}
			d.check(k.SetValue(2, bytesOf(0)))
			if way == "plain" {
				d.detach()
			}
			once := func() {
				if d.enqueue(k, cputest.Range1D(items, 0)); way == "debugged" {
					d.expect(wire.AtBreakpoint, items-1, "saxpy:store")
					d.resume(wire.Continue)
					d.event()
				}
				d.check(<-d.result)
			}
			for once(); b.Loop(); {
				once()
			}
		})
	}
}
