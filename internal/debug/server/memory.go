package server

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"weak"

	"golang.org/x/sys/unix"

	"vitro/internal/compiler/ir"
	"vitro/internal/core"
	"vitro/internal/debug/stepper"
	"vitro/internal/debug/wire"
)

// move has the operating system copy from or to an address of this process, so that a bad one is only an error.
func move(call func(int, []unix.Iovec, []unix.RemoteIovec, uint) (int, error), address uint64, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	own := []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}
	if n, _ := call(os.Getpid(), own, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0); n < len(data) {
		return fmt.Errorf("%w at %#x", wire.ErrAddress, address+uint64(max(n, 0)))
	}
	return nil
}

func read(s wire.Span) ([]byte, error) {
	if s.Size > wire.MaxAccess {
		return nil, fmt.Errorf("%d bytes are more than the limit of %d", s.Size, wire.MaxAccess)
	}
	data := make([]byte, s.Size)
	if err := move(unix.ProcessVMReadv, s.Address, data); err != nil {
		return nil, err
	}
	return data, nil
}

// write keeps to memory that is the kernels', since a mistaken address could otherwise wreck the host or the driver.
func (s *Server) write(w *wire.Write) error {
	span := wire.Span{Address: w.Address, Size: uint64(len(w.Data))}
	switch {
	case s.owner(span) != nil || s.inBuffer(span) || slices.ContainsFunc(s.modules, func(m *module) bool { return m.hasVariable(span) }):
		return move(unix.ProcessVMWritev, w.Address, w.Data)
	case slices.ContainsFunc(s.modules, func(m *module) bool { return m.hasCode(span) }):
		return patch(w)
	}
	return fmt.Errorf("%w at %#x: it is not within a buffer or a writable variable", wire.ErrAddress, w.Address)
}

// owner returns the stopped launch whose private or local memory holds some bytes, or nil.
func (s *Server) owner(span wire.Span) *launch {
	for _, l := range s.launches {
		if l.stop != nil && l.Owns(span) {
			return l
		}
	}
	return nil
}

func (s *Server) opened(c *core.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.contexts = slices.DeleteFunc(s.contexts, func(old weak.Pointer[core.Context]) bool { return old.Value() == nil })
	s.contexts = append(s.contexts, weak.Make(c))
}

func spanAt(addr uintptr, size int64) wire.Span {
	return wire.Span{Address: uint64(addr), Size: uint64(size)}
}

// inBuffer looks in every context, since a kernel on the CPU reaches the memory of all.
func (s *Server) inBuffer(span wire.Span) bool {
	for _, each := range s.contexts {
		c := each.Value()
		if c == nil {
			continue
		}
		for buffer := c.Find(uintptr(span.Address)); buffer != nil; buffer = buffer.Parent {
			if spanAt(buffer.Addr, buffer.Size).Holds(span) {
				return true
			}
		}
	}
	return false
}

func (m *module) hasVariable(span wire.Span) bool {
	return slices.ContainsFunc(m.Program.Module.Globals, func(g *ir.Global) bool {
		addr, size, ok := m.Variable(g.Name)
		return ok && spanAt(addr, size).Holds(span)
	})
}

func (m *module) hasCode(span wire.Span) bool {
	whole := m.whole.Load()
	return whole != nil && stepper.SpanOf(whole.Code).Holds(span)
}

// patch writes as any debugger does, without making the code writable.
func patch(w *wire.Write) error {
	memory, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0)
	if err == nil {
		_, err = memory.WriteAt(w.Data, int64(w.Address))
		err = errors.Join(err, memory.Close())
	}
	if err != nil {
		return fmt.Errorf("%w at %#x: %w", wire.ErrAddress, w.Address, err)
	}
	return nil
}

// watch is a watchpoint.
type watch struct {
	wire.Watch
	owner *launch // in whose current group's memory it is, if any
}

func (d *session) watch(w *wire.Watch) error {
	if _, err := read(w.Span); err != nil {
		return err
	}
	d.unwatch(w.ID)
	if len(d.watches) == wire.MaxWatches {
		return fmt.Errorf("there can be at most %d watchpoints", wire.MaxWatches)
	}
	d.watches = append(d.watches, watch{*w, d.server.owner(w.Span)})
	return nil
}

func (d *session) unwatch(id int) {
	d.watches = slices.DeleteFunc(d.watches, func(w watch) bool { return w.ID == id })
	d.retune()
}

// expire ends the watchpoints on the memory of a launch's group.
func (d *session) expire(l *launch) {
	for _, w := range slices.Clone(d.watches) {
		if w.owner == l {
			d.expired = append(d.expired, w.ID)
			d.unwatch(w.ID)
		}
	}
}

// sight is what a launch last saw at a watchpoint.
type sight struct {
	watch
	bytes []byte // nil if the memory has been freed
}

// look returns what has changed since the launch last looked.
func (l *launch) look() (changes []wire.Change) {
	for i := range l.sights {
		seen := &l.sights[i]
		now, _ := read(seen.Span) // a buffer may be released while it is watched
		if seen.bytes != nil && now != nil && !bytes.Equal(seen.bytes, now) {
			changes = append(changes, wire.Change{ID: seen.ID, Old: seen.bytes, New: now, By: l.placeOf(l.Writer())})
		}
		seen.bytes = now
	}
	return changes
}
