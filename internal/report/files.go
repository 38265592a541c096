package report

import (
	"errors"
	"io"
	"iter"
	"maps"
	"os"
	"slices"
)

// create opens an output. If path leads to a StandardStream, what the program has put there stays, and done leaves it open.
func create(path string) (file *os.File, done func() error, err error) {
	if stream := StandardStream(path); stream != nil {
		return stream, func() error { return nil }, nil
	}
	file, err = os.Create(path)
	return file, file.Close, err
}

// WriteFile makes a file of what write writes, or sends that to the StandardStream that path names.
func WriteFile(path string, write func(io.Writer) error) error {
	file, done, err := create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), done())
}

// Files are the outputs of one pattern that are written while the program runs. Each is opened when
// it is first needed, and has a view of type V.
type Files[V any] struct {
	Pattern Pattern
	Start   func(io.Writer) V
	Spare   io.Writer // takes the place of a file that cannot be made

	byPath map[string]*openFile[V]
	byPID  map[int]V
}

type openFile[V any] struct {
	view V
	done func() error // closes it, or says why it was not made
}

// At returns the view of one of the pattern's files.
func (fs *Files[V]) At(path string) V {
	if fs.byPath == nil {
		fs.byPath, fs.byPID = map[string]*openFile[V]{}, map[int]V{}
	}
	if fs.byPath[path] == nil {
		if file, done, err := create(path); err == nil {
			fs.byPath[path] = &openFile[V]{fs.Start(file), done}
		} else {
			fs.byPath[path] = &openFile[V]{fs.Start(fs.Spare), func() error { return err }}
		}
	}
	return fs.byPath[path].view
}

// For returns the view that takes a process's results. It is quick enough to call for each event.
func (fs *Files[V]) For(p Process) V {
	view, known := fs.byPID[p.PID]
	if !known {
		view = fs.At(fs.Pattern.For(p))
		fs.byPID[p.PID] = view
	}
	return view
}

// Len returns how many files have been needed so far.
func (fs *Files[V]) Len() int { return len(fs.byPath) }

// All yields those files' paths, in order, and their views.
func (fs *Files[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, path := range slices.Sorted(maps.Keys(fs.byPath)) {
			if !yield(path, fs.byPath[path].view) {
				return
			}
		}
	}
}

// Close ends each view, closes its file, and returns the paths of those that are whole.
func (fs *Files[V]) Close(end func(V) error) (whole []string, err error) {
	for path, view := range fs.All() {
		failure := errors.Join(end(view), fs.byPath[path].done())
		if err = errors.Join(err, failure); failure == nil {
			whole = append(whole, path)
		}
	}
	return whole, err
}
