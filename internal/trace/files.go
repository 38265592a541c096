package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"vitro/internal/report"
)

// A View writes events to one file.
type View interface {
	Add(report.Process, *Event)
	Flush() error
	Close() error
}

// Files sends each process's events to the file that a pattern gives it, which it opens when they first come.
type Files[V View] struct {
	Pattern report.Pattern
	Open    func(io.Writer) V

	byPath map[string]*file[V]
	byPID  map[int]*file[V]
}

type file[V View] struct {
	view  V
	owned io.Closer // nil for a standard stream
	err   error     // of opening it
}

// Add writes an event. Errors are kept for Close.
func (fs *Files[V]) Add(p report.Process, e *Event) {
	f := fs.byPID[p.PID]
	if f == nil {
		f = fs.open(p)
		fs.byPID[p.PID] = f
	}
	f.view.Add(p, e)
}

func (fs *Files[V]) open(p report.Process) *file[V] {
	if fs.byPath == nil {
		fs.byPath, fs.byPID = map[string]*file[V]{}, map[int]*file[V]{}
	}
	path := fs.Pattern.For(p)
	if f := fs.byPath[path]; f != nil {
		return f
	}
	f, w := new(file[V]), io.Discard
	if stream := report.StandardStream(path); stream != nil {
		w = stream
	} else if created, err := os.Create(path); err != nil {
		f.err = err
	} else {
		w, f.owned = created, created
	}
	f.view, fs.byPath[path] = fs.Open(w), f
	return f
}

// Flush writes what is buffered.
func (fs *Files[V]) Flush() {
	for _, f := range fs.byPath {
		_ = f.view.Flush() // Close gives the same error
	}
}

// Close completes the files and, in the order of their names, passes each that is whole to done.
// If no event has come, there is one file, as for the given process.
func (fs *Files[V]) Close(fallback report.Process, done func(path string, view V)) (err error) {
	if fs.byPath == nil {
		fs.open(fallback)
	}
	for _, path := range slices.Sorted(maps.Keys(fs.byPath)) {
		f := fs.byPath[path]
		failure := errors.Join(f.err, f.view.Close())
		if f.owned != nil {
			failure = errors.Join(failure, f.owned.Close())
		}
		if err = errors.Join(err, failure); failure == nil {
			done(path, f.view)
		}
	}
	return err
}

// A Log is the view of the text form.
type Log struct{ *bufio.Writer }

// NewLog starts a log.
func NewLog(w io.Writer) Log { return Log{bufio.NewWriter(w)} }

// Add writes an event of the kind Line.
func (l Log) Add(_ report.Process, e *Event) { _, _ = fmt.Fprintln(l, e.Name) } // Flush has the error

// Close writes what is left.
func (l Log) Close() error { return l.Flush() }
