package debugger

import (
	"errors"
	"fmt"
	"slices"

	"vitro/internal/debug/expr"
	"vitro/internal/debug/wire"
)

// watch is what a watchpoint sees: an object, or else an expression in the frame where it was set.
type watch struct {
	process  *process
	spans    []int // the server's IDs
	show     func() string
	old, now string
}

// recorder notes what an expression reads.
type recorder struct {
	expr.Memory
	spans []wire.Span
}

func (r *recorder) Read(address uint64, into []byte) error {
	if span := (wire.Span{Address: address, Size: uint64(len(into))}); !slices.Contains(r.spans, span) {
		r.spans = append(r.spans, span)
	}
	return r.Memory.Read(address, into)
}

func (r *recorder) Write(uint64, []byte) error { return errors.New("a watchpoint cannot assign") }

// Watch adds a watchpoint on b.Watched, as a frame sees it. If that names an object, the watchpoint stays with
// that object. Any other expression is computed again whenever something changes that it has just read.
func (s *Session) Watch(f *Frame, b *Breakpoint) error {
	e, err := expr.Parse(b.Watched)
	if err != nil {
		return err
	}
	reads, recording := &recorder{Memory: f.scope.Memory}, f.scope
	recording.Memory = reads
	object, err := e.Evaluate(recording)
	if err != nil {
		return err
	}
	if object.InMemory() {
		return s.WatchObject(f, object, b)
	}
	if len(reads.spans) == 0 {
		return fmt.Errorf("%s reads no memory, so it cannot change", b.Watched)
	}
	return s.addWatch(f, b, reads.spans, func() string { return f.Show(b.Watched, expr.Style{}) })
}

// WatchObject adds a watchpoint on an object, which b.Watched describes.
func (s *Session) WatchObject(f *Frame, object expr.Value, b *Breakpoint) error {
	span := wire.Span{Address: object.Address, Size: uint64(object.Size())}
	return s.addWatch(f, b, []wire.Span{span}, func() string { return f.Describe(object, expr.Style{Limit: wire.MaxAccess}) })
}

func (s *Session) addWatch(f *Frame, b *Breakpoint, spans []wire.Span, show func() string) error {
	b.watch = &watch{process: f.stop.process, show: show, now: show()}
	for _, span := range spans {
		s.lastSpan++
		if err := b.watch.process.Watch(s.lastSpan, span.Address, span.Size); err != nil {
			b.watch.remove()
			return err
		}
		b.watch.spans = append(b.watch.spans, s.lastSpan)
	}
	return s.Add(b)
}

func (w *watch) remove() {
	for _, id := range w.spans {
		_ = w.process.Unwatch(id) // it fails only if the process is gone
	}
}

// watchTriggers reports whether a watchpoint's value has changed by a stop, and deletes one that has expired.
func (s *Session) watchTriggers(b *Breakpoint, stop *Stop) bool {
	w := b.watch
	if w.process != stop.process {
		return false
	}
	if slices.ContainsFunc(stop.Expired, func(id int) bool { return slices.Contains(w.spans, id) }) {
		s.Delete(b)
		s.observer.Notice(fmt.Sprintf("Watchpoint %d is deleted, because its work-group has ended.", b.ID))
		return false
	}
	i := slices.IndexFunc(stop.Changes, func(c wire.Change) bool { return slices.Contains(w.spans, c.ID) })
	if i < 0 {
		return false
	}
	if w.old, w.now = w.now, w.show(); w.old == w.now || b.Disabled {
		return false
	}
	by := stop.place(stop.Changes[i].By)
	b.Place = &by
	return b.Condition == "" || stop.holds(b.Condition)
}

// holds is true also of a condition that cannot be tested, and the stop's message then says why.
func (stop *Stop) holds(condition string) bool {
	f, err := stop.Innermost(stop.Item)
	var e *expr.Expr
	if err == nil {
		e, err = expr.Parse(condition)
	}
	holds := true
	if err == nil {
		holds, err = e.Holds(f.scope)
	}
	if err != nil {
		stop.Message = fmt.Sprintf("the condition could not be tested: %v", err)
	}
	return holds || err != nil
}
