package server_test

import (
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/debug/client"
	"vitro/internal/debug/server"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/filter"
	"vitro/internal/must"
)

//go:embed testdata/kernels.cl
var source string

// lineOf returns the line whose comment is a tag.
func lineOf(tag string) int {
	before, _, found := strings.Cut(source, "// "+tag+"\n")
	if !found {
		panic("no line has the tag " + tag)
	}
	return strings.Count(before, "\n") + 1
}

func at(id int, tag, condition string) wire.Breakpoint {
	return wire.Breakpoint{ID: id, File: compiler.DefaultName, Line: lineOf(tag), Condition: condition}
}

// debugged is a runtime with a server, a module, and a client that has acknowledged that.
type debugged struct {
	*client.Process
	tb      testing.TB
	server  *server.Server
	context *core.Context // of the buffers, and not of the module
	module  *core.Module
	queue   *core.Queue

	hungUp    chan struct{} // gets a value for each session that the server has ended
	loaded    *wire.Module
	variables []*ir.Variable
	stop      *wire.Stop
	out       []int32
	result    chan error // of the launch
}

var compiled struct {
	sync.Once
	program *compiler.Program
	err     error
}

func newContext(tb testing.TB) *core.Context {
	return cputest.NewContext(tb, cputest.Target{ISA: x86.HostISA()})
}

func debug(tb testing.TB) *debugged {
	c := newContext(tb)
	compiled.Do(func() {
		compiled.program, compiled.err = c.Runtime.Build(c.Devices[0], compiler.Source{Text: source}, "-cl-std=CL2.0")
	})
	return debugProgram(tb, c, must.Get(compiled.program, compiled.err))
}

func debugProgram(tb testing.TB, c *core.Context, p *compiler.Program) *debugged {
	d := &debugged{tb: tb, hungUp: make(chan struct{}, 8), server: server.New(c.Runtime, filter.New(nil, 0, 0))}
	d.context = c.Runtime.NewContext(c.Devices...)
	d.Process = must.Get(d.connect(wire.Hello{}))
	d.module, d.queue = must.Get(c.Load(c.Devices[0], p)), must.Get(c.NewQueue(c.Devices[0], core.QueueOptions{}))
	tb.Cleanup(func() {
		_ = d.Close()
		_ = d.queue.Finish(core.Forever) // tests that care have looked
		d.queue.Close()
		d.module.Release()
	})
	d.loaded = d.event().Loaded
	d.variables = must.Get(d.loaded.SourceVariables())
	d.check(d.Acknowledge(d.loaded.ID))
	return d
}

// watched is a connection that tells when it is closed.
type watched struct {
	net.Conn
	closed chan<- struct{}
}

func (w watched) Close() error {
	w.closed <- struct{}{}
	return w.Conn.Close()
}

func (d *debugged) connect(hello wire.Hello) (*client.Process, error) {
	near, far := net.Pipe()
	go d.server.Serve(watched{far, d.hungUp})
	return client.Open(near, hello)
}

func (d *debugged) check(err error) {
	d.tb.Helper()
	if err != nil {
		d.tb.Fatal(err)
	}
}

func (d *debugged) event() *wire.Event {
	d.tb.Helper()
	ctx, cancel := context.WithTimeout(d.tb.Context(), 2*time.Minute)
	defer cancel()
	event, err := d.Event(ctx)
	d.check(err)
	return event
}

func (d *debugged) breakAt(breakpoints ...wire.Breakpoint) {
	d.tb.Helper()
	for _, p := range must.Get(d.Break(d.loaded.ID, breakpoints)) {
		if p.Place == nil || p.Problem != "" {
			d.tb.Fatalf("a breakpoint was not set: %+v", p)
		}
	}
}

func (d *debugged) buffer(words int) (*core.Memory, []int32) {
	m := must.Get(d.context.Alloc(d.context.Devices[0], device.DeviceMemory, 4*int64(words), 0))
	d.tb.Cleanup(m.Release)
	values := unsafe.Slice((*int32)(unsafe.Pointer(&pages.At(m.Addr, m.Size)[0])), words)
	clear(values)
	return m, values
}

// launch starts a kernel whose one argument is out.
func (d *debugged) launch(name string, global, local int) {
	k := must.Get(d.module.Kernel(name))
	defer k.Release()
	var memory *core.Memory
	memory, d.out = d.buffer(max(global, 2))
	d.check(k.SetMemory(0, memory))
	d.enqueue(k, cputest.Range1D(global, local))
}

func (d *debugged) enqueue(k *core.Kernel, r device.Range) {
	d.check(d.queue.Enqueue(must.Get(k.Launch(r)), nil, nil))
	result := make(chan error, 1)
	go func() { result <- d.queue.Finish(core.Forever) }()
	d.result = result
}

// expect waits for a stop, and checks its reason, global id and line.
func (d *debugged) expect(reason wire.Reason, id uint64, tag string) *wire.Stop {
	d.tb.Helper()
	event := d.event()
	if d.stop = event.Stopped; d.stop == nil {
		d.tb.Fatalf("got %+v, want a stop at %s", event, tag)
	}
	if s := d.stop; s.Reason != reason || s.GlobalID(s.Item)[0] != id || s.Place.Line != lineOf(tag) {
		d.tb.Fatalf("got %+v, want reason %d in work-item %d at line %d", s, reason, id, lineOf(tag))
	}
	return d.stop
}

func (d *debugged) resume(mode wire.Mode) {
	d.tb.Helper()
	d.check(d.Resume(wire.Resume{Launch: d.stop.Launch, Mode: mode, Item: d.stop.Item}))
}

// walk steps the stopped work-item through some lines.
func (d *debugged) walk(mode wire.Mode, tags ...string) {
	d.tb.Helper()
	for _, tag := range tags {
		d.resume(mode)
		d.expect(wire.Stepped, d.stop.GlobalID(d.stop.Item)[0], tag)
	}
}

// finish lets the launch run to its end, and checks the first words of its output.
func (d *debugged) finish(want ...int32) {
	d.tb.Helper()
	d.breakAt()
	d.resume(wire.Continue)
	if event := d.event(); event.Ended == nil {
		d.tb.Fatalf("got %+v, want the launch's end", event.Stopped)
	}
	d.check(<-d.result)
	d.equal(d.out[:len(want)], want)
}

func (d *debugged) equal(got, want any) {
	d.tb.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		d.tb.Fatalf("got %v, want %v", got, want)
	}
}

// slot returns the variable that a name means in a frame of a work-item.
func (d *debugged) slot(item, frame int, name string) wire.Slot {
	d.tb.Helper()
	slots := must.Get(d.Frames(d.stop.Launch, item))[frame].Slots
	i := slices.IndexFunc(slots, func(s wire.Slot) bool { return d.variables[s.Variable].Name == name })
	if i < 0 {
		d.tb.Fatalf("%s is not in scope", name)
	}
	return slots[i]
}

// ints reads a variable that is an int, or an array of them.
func (d *debugged) ints(item, frame int, name string) []int32 {
	d.tb.Helper()
	slot := d.slot(item, frame, name)
	data := make([]byte, d.variables[slot.Variable].Type.Size)
	d.check(d.Read(slot.Address, data))
	values := make([]int32, len(data)/4)
	must.Get(binary.Decode(data, binary.LittleEndian, values))
	return values
}

// value reads an int of the stopped work-item's innermost frame.
func (d *debugged) value(name string) int32 {
	d.tb.Helper()
	return d.ints(d.stop.Item, 0, name)[0]
}

func (d *debugged) states() (states []wire.State) {
	for _, item := range must.Get(d.Items(d.stop.Launch)) {
		states = append(states, item.State)
	}
	return states
}

func addressOf(word *int32) uint64 { return uint64(uintptr(unsafe.Pointer(word))) }

func bytesOf(n int32) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }

// detach returns once the server has noticed, so that the next launch runs as usual.
func (d *debugged) detach() {
	d.check(d.Close())
	<-d.hungUp
}
