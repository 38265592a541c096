// Package client is a debugger's end of the debug server's socket.
package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"vitro/internal/debug/wire"
)

// ErrGone says that the program has ended, or that the session was closed.
var ErrGone = errors.New("the program is gone")

// Process is a session with one program. It is safe for concurrent use. One
// goroutine reads the socket, until Close or the program's end.
type Process struct {
	wire.Process

	conn    io.ReadWriteCloser
	events  Queue[wire.Event]
	replies chan *wire.Reply // closed at the end

	asking sync.Mutex // held from a request until its reply
	number uint64
}

// Open starts a session over a connection, which it then owns.
func Open(conn io.ReadWriteCloser, hello wire.Hello) (*Process, error) {
	p := &Process{conn: conn, replies: make(chan *wire.Reply, 1)}
	go p.read()
	hello.Version = wire.Version
	reply, err := p.ask(wire.Request{Hello: &hello})
	if err == nil && reply.Process == nil {
		err = errors.New("the server did not say who it is")
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	p.Process = *reply.Process
	return p, nil
}

func (p *Process) read() {
	defer close(p.replies)
	defer p.events.Close()
	for {
		m, err := wire.Receive[wire.Message](p.conn)
		if err != nil {
			return
		}
		if m.Event != nil {
			p.events.Put(m.Event)
			continue
		}
		select {
		case p.replies <- m.Reply:
		default: // nobody asked
			return
		}
	}
}

// ask never returns a nil reply.
func (p *Process) ask(r wire.Request) (*wire.Reply, error) {
	p.asking.Lock()
	defer p.asking.Unlock()
	p.number++
	r.Number = p.number
	if wire.Send(p.conn, &r) != nil {
		return &wire.Reply{}, ErrGone
	}
	reply := <-p.replies
	switch {
	case reply == nil || reply.Number != r.Number:
		return &wire.Reply{}, ErrGone
	case reply.Error != nil:
		return reply, reply.Error
	}
	return reply, nil
}

func (p *Process) tell(r wire.Request) error {
	_, err := p.ask(r)
	return err
}

// Close detaches. The program runs on, without breakpoints.
func (p *Process) Close() error { return p.conn.Close() }

// Event waits for the next event. After the last it returns ErrGone.
func (p *Process) Event(ctx context.Context) (*wire.Event, error) { return p.events.Take(ctx) }

// Acknowledge lets the kernels of a module that was loaded run.
func (p *Process) Acknowledge(module wire.ModuleID) error {
	return p.tell(wire.Request{Acknowledge: &module})
}

// Break replaces a module's breakpoints, also while its kernels run, and says what became of each.
func (p *Process) Break(module wire.ModuleID, breakpoints []wire.Breakpoint) ([]wire.Placement, error) {
	reply, err := p.ask(wire.Request{Break: &wire.Break{Module: module, Breakpoints: breakpoints}})
	if err == nil && len(reply.Placements) != len(breakpoints) {
		return nil, fmt.Errorf("the server placed %d of %d breakpoints", len(reply.Placements), len(breakpoints))
	}
	return reply.Placements, err
}

// Watch adds a watchpoint.
func (p *Process) Watch(id int, address, size uint64) error {
	return p.tell(wire.Request{Watch: &wire.Watch{ID: id, Span: wire.Span{Address: address, Size: size}}})
}

// Unwatch removes a watchpoint, if it is still there.
func (p *Process) Unwatch(id int) error { return p.tell(wire.Request{Unwatch: &id}) }

// Interrupt returns at once, with the launches that are going to stop or end.
func (p *Process) Interrupt(which wire.Interrupt) ([]wire.LaunchID, error) {
	reply, err := p.ask(wire.Request{Interrupt: &which})
	return reply.Launches, err
}

// Resume returns at once. The launch's next event is Stopped or Ended.
func (p *Process) Resume(how wire.Resume) error { return p.tell(wire.Request{Resume: &how}) }

// Items describes each work-item of a stopped launch's group.
func (p *Process) Items(launch wire.LaunchID) ([]wire.Item, error) {
	reply, err := p.ask(wire.Request{Items: &launch})
	return reply.Items, err
}

// Frames returns a work-item's calls, innermost first. One that has not started has a
// frame for the kernel, with only the variables that are not private.
func (p *Process) Frames(launch wire.LaunchID, item int) ([]wire.Frame, error) {
	reply, err := p.ask(wire.Request{Frames: &wire.ItemOf{Launch: launch, Item: item}})
	return reply.Frames, err
}

// Read fills a slice from the program's memory. A bad address gives wire.ErrAddress.
func (p *Process) Read(address uint64, into []byte) error {
	for len(into) > 0 {
		size := min(len(into), wire.MaxAccess)
		reply, err := p.ask(wire.Request{Read: &wire.Read{Span: wire.Span{Address: address, Size: uint64(size)}}})
		if err != nil {
			return err
		}
		copy(into, reply.Data)
		into, address = into[size:], address+uint64(size)
	}
	return nil
}

// Write changes the program's memory. An address that is not a kernel's to write gives wire.ErrAddress.
func (p *Process) Write(address uint64, data []byte) error {
	for len(data) > 0 {
		size := min(len(data), wire.MaxAccess)
		if err := p.tell(wire.Request{Write: &wire.Write{Address: address, Data: data[:size]}}); err != nil {
			return err
		}
		data, address = data[size:], address+uint64(size)
	}
	return nil
}

// Registers reads or writes registers, and returns their bytes.
func (p *Process) Registers(use wire.RegisterUse) ([]byte, error) {
	reply, err := p.ask(wire.Request{Registers: &use})
	return reply.Data, err
}
