package capture

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"vitro/internal/compiler"
	"vitro/internal/compiler/cache"
	"vitro/internal/core"
	"vitro/internal/filter"
	"vitro/internal/report"
	"vitro/internal/sources"
)

// maxRemembered bounds each of a recorder's tables.
const maxRemembered = 1 << 12

// A Recorder spools the launches of its process.
type Recorder struct {
	self   report.Process
	name   string // unlike a process id, it is never used twice
	filter *filter.Filter
	spool  spool
	warn   func(what string, err error)

	mu       sync.Mutex
	launches uint64
	matches  map[string]bool // by the kernel's symbol
	programs map[cache.Key]Blob
	pending  map[*core.LaunchRecord]*snapshot
	warned   map[string]bool
}

// NewRecorder returns a recorder for the launches that f picks, which writes at most maxBytes into
// folder. It tells warn of each kernel that it cannot capture.
func NewRecorder(folder string, maxBytes int64, self report.Process, f *filter.Filter, warn func(string, error)) *Recorder {
	return &Recorder{
		self: self, name: rand.Text(), filter: f, spool: spool{folder: folder, limit: maxBytes}, warn: warn,
		matches: map[string]bool{}, programs: map[cache.Key]Blob{}, pending: map[*core.LaunchRecord]*snapshot{}, warned: map[string]bool{},
	}
}

// Attach hangs the recorder on a runtime that has allocated nothing yet.
func (r *Recorder) Attach(rt *core.Runtime) {
	// A pointer just past one allocation must not be the start of the next.
	rt.Gap = max(rt.Gap, 1)
	rt.Observe(&core.Hooks{Select: r.pick, Starting: r.starting, Launched: r.launched})
}

func (r *Recorder) pick(l *core.LaunchRecord) core.Interest {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.launches++
	matches, known := r.matches[l.Kernel.Name]
	if !known {
		if matches = r.filter.Matches(l.Kernel.Name); len(r.matches) < maxRemembered {
			r.matches[strings.Clone(l.Kernel.Name)] = matches
		}
	}
	if !matches || !r.filter.Next() || r.spool.full() {
		return core.Interest{Ignore: true}
	}
	r.pending[l] = &snapshot{record: l, spool: &r.spool, Launch: Launch{Number: r.launches, Process: r.self}}
	return core.Interest{}
}

// starting saves the launch before it runs, so that one which hangs or kills its process is there too.
func (r *Recorder) starting(l *core.LaunchRecord) {
	r.mu.Lock()
	s := r.pending[l]
	r.mu.Unlock()
	var err error
	if s.Program, err = r.program(l.Program()); err == nil {
		err = s.takeBefore()
	}
	if err == nil {
		err = r.spool.reserve(len(s.Regions) * leastFileBytes / 8)
	}
	if err == nil {
		err = r.spool.save(r.fileOf(s), &s.Launch)
	}
	if s.saved = err == nil; !s.saved {
		r.complain(s, "is not captured", err)
	} else if i := slices.IndexFunc(s.Arguments, func(a Argument) bool { return a.Lost }); i >= 0 {
		r.complain(s, "is captured in part", fmt.Errorf("argument %d points to memory that is not a buffer, SVM or USM", i))
	}
}

func (r *Recorder) launched(l *core.LaunchRecord) {
	r.mu.Lock()
	s := r.pending[l]
	delete(r.pending, l)
	r.mu.Unlock()
	defer s.release()
	if !s.saved {
		return
	}
	var err error
	if l.Err != nil {
		s.Failure = l.Err.Error()
	} else if err = s.takeAfter(); err != nil {
		s.Failure = "its results were not saved: " + err.Error()
	}
	if err = errors.Join(err, r.spool.save(r.fileOf(s), &s.Launch)); err != nil {
		r.complain(s, "is captured without its results", err)
	}
}

func (r *Recorder) fileOf(s *snapshot) string { return fmt.Sprint(r.name, "-", s.Number) }

func (r *Recorder) program(p *compiler.Program) (b Blob, err error) {
	// Programs with equal code may differ in their comments, which a debugger shows.
	key := cache.NewKey("captured", p.Digest.String(), sources.OfProgram(p).ID)
	r.mu.Lock()
	b, known := r.programs[key]
	r.mu.Unlock()
	if known {
		return b, nil
	}
	binary, err := p.MarshalBinary()
	for chunk := range slices.Chunk(binary, ChunkBytes) {
		err = errors.Join(err, r.spool.add(&b, chunk))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && len(r.programs) < maxRemembered {
		r.programs[key] = b
	}
	return b, err
}

// complain warns once for each kernel, and once in all of a full spool.
func (r *Recorder) complain(s *snapshot, what string, err error) {
	name := filter.KernelName(s.record.Kernel.Name)
	key := name
	if errors.Is(err, errFull) {
		key, what = "", what+", and no later one is"
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.warned[key] && len(r.warned) < maxRemembered {
		r.warned[key] = true
		r.warn(fmt.Sprintf("launch %d, of %s, %s", s.Number, report.Printable(name), what), err)
	}
}
