// Package instrument rewrites a kernel so that it checks itself as it runs. What is common is
// emitted in line, for the vectorizer to widen; what is rare calls the routines of routines.cl.
// docs/checker.md explains the method.
package instrument

import (
	_ "embed"
	"slices"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

//go:embed routines.cl
var routinesSource string

// Routines compiles the library that Options needs. One that pauses stops a debugger at each new hit.
func Routines(c *compiler.Compiler, pauses bool) (*compiler.Program, error) {
	options := "-cl-std=CL3.0"
	if pauses {
		options += " -DPAUSE"
	}
	return c.ToolLibrary(compiler.Source{Name: "routines.cl", Text: routinesSource}, options)
}

// Options says what to check, and what may be assumed of a launch. Bounds are always checked.
type Options struct {
	Alignment, Races, Unset, Barriers bool

	Routines      *compiler.Program
	Outline       bool // the device can call routines
	KeepVariables bool // for a debugger

	// Aliases has pairs of places in the argument block that point into one allocation.
	Aliases [][2]int
	// LocalBytes has, for each parameter, the most local memory that it will be given.
	LocalBytes []int64
}

// Kernel is what the host must know to run an instrumented kernel, and to read its hits.
type Kernel struct {
	Sites    []Site
	Objects  []*Object // a hit's object beyond these is an entry of the table
	Recorded []*Object // those that need a Record
	Origins  []*Object // from 1: what a value that was never written came from

	Table *Shadows // that the entries of the table need; nil if the kernel looks up no address

	GroupBlind bool // its hits and stamps count each work-item as a group

	Times    [NumLevels]bool // whether the time of each level ever advances
	Releases bool            // whether it needs Header.Releases
}

// Site is an instruction that can be reported.
type Site struct {
	Pos            *ir.Pos
	Writes, Atomic bool
	Bytes          int64 // 0 if that varies
	Align          int

	Image string // of a hit that is OutsideImage, whose Other, Offset and Bytes are the coordinates
	Dims  int
}

// Object is a variable, or what an argument points to.
type Object struct {
	Name  string
	Space ir.Space
	Size  int64 // of a variable

	// Memory that has a Record is found by one of these.
	Place  int    // in the argument block, or -1
	Symbol string // of a program's variable
	Shadows
}

// Shadows says which logs a piece of memory needs.
type Shadows struct {
	Logs [NumLogs]bool
	Cell int64 // the bytes that share a stamp
}

// Ratio returns the bytes of stamps for each byte of memory.
func (s *Shadows) Ratio() (ratio int64) {
	for _, wanted := range s.Logs {
		if wanted {
			ratio += s.Scale()
		}
	}
	return ratio
}

// Scale returns the factor from an offset in memory to that of its stamp. It is whole, so
// that addresses with a stride keep one, and the stamps of large cells therefore lie apart.
func (s *Shadows) Scale() int64 { return max(StampBytes/s.Cell, 1) }

// rewriter is one kernel on its way.
type rewriter struct {
	Options
	*Kernel
	f        *ir.Func
	fromC    bool // it was compiled from OpenCL C, and so never optimised
	header   *ir.Value
	routines map[string]*ir.Func
	prologue *ir.Builder // its values are at hand everywhere
	setup    *ir.Builder // runs after it

	variables []*Object // that markers name
	types     map[int]*ir.SourceType
	accesses  map[*ir.Value][]*access
	loaded    map[uintptr]*ir.Value // words of the header

	provenance
	pointers
	shadows
	arena
	item
	clock
}

// Rewrite instruments a draft.
func Rewrite(d *compiler.Draft, fromC bool, o Options) (*Kernel, error) {
	r := &rewriter{Options: o, Kernel: &Kernel{}, f: d.Kernel, fromC: fromC, loaded: map[uintptr]*ir.Value{}}
	if err := r.flatten(); err != nil {
		return nil, err
	}
	r.header = d.Resource()
	if err := r.importRoutines(d); err != nil {
		return nil, err
	}
	r.f.Prune()
	work := slices.Collect(r.f.Values())
	r.GroupBlind = isGroupBlind(r.f, work)
	mayStartQuick := !needsGoodCode(work)
	accesses := r.findAccesses(work)
	r.trace(accesses, work)
	r.planRaces(accesses, work)
	r.findUnset(work)
	r.openPrologue(work)
	r.planClock(accesses, work)
	for _, v := range work {
		r.instrument(v)
	}
	r.finishPointers()
	r.finishShadows(work)
	r.clearArena()
	size := r.f.Size()
	if size > maxSize {
		return nil, errTooLarge
	}
	d.Bulky = mayStartQuick && size >= bulkyFrom
	return r.Kernel, nil
}

func (r *rewriter) importRoutines(d *compiler.Draft) error {
	r.routines = d.Import(r.Routines)
	if !r.Outline {
		return nil
	}
	for _, f := range r.routines {
		if err := opt.Inline(f); err != nil {
			return err
		}
		opt.Clean(f)
		f.Outlined, f.Internal = true, true
	}
	return nil
}

// openPrologue makes room before the kernel's own code. It also starts a block at each instruction
// that will be wrapped in branches, last first, so that no instruction is moved more than twice.
func (r *rewriter) openPrologue(work []*ir.Value) {
	entry := r.f.Entry()
	for _, v := range slices.Backward(work) {
		if v.Op != ir.OpPhi && (r.accesses[v] != nil || v.Op == ir.OpBarrier || v.Sym == subscriptName || v.Sym == alignedName || r.lookups[v]) {
			head := v.Block
			ir.AtEnd(head).Jump(ir.SplitBefore(v))
		}
	}
	body := ir.SplitBefore(entry.First())
	r.prologue = ir.Before(ir.AtEnd(entry).Jump(body))
	r.setup = ir.Before(entry.SplitEdge(body).Last())
	for _, v := range work {
		if v.Op == ir.OpAlloca {
			v.MoveBefore(entry.Last())
		}
	}
	r.identify()
}

// instrument treats one of the kernel's own instructions. Those that it uses have been treated, unless it is a phi.
func (r *rewriter) instrument(v *ir.Value) {
	result := v
	switch {
	case r.accesses[v] != nil:
		result = r.guard(v)
	case v.Sym == decisionName:
		r.requireSet(ir.Before(v), v.Arg(0), UnsetBranch, func() int { return r.addSite(Site{Pos: v.Pos}) })
		v.Remove()
	case v.Op == ir.OpBarrier:
		r.barrier(v)
	case v.Sym == outsideName:
		r.reportOutsideImage(v)
	case v.Sym == subscriptName:
		r.checkSubscript(v)
	case v.Sym == alignedName:
		r.checkAligned(v)
	case v.Sym == roundName:
		v.Remove()
	case v.Op == ir.OpFence:
		r.fence(v)
	}
	if result != v && r.sources[v] != nil {
		r.sources[result] = r.sources[v]
	}
	if r.lookups[v] {
		r.lookUp(v, result)
	}
}

func (r *rewriter) addSite(s Site) int {
	r.Sites = append(r.Sites, s)
	return len(r.Sites) - 1
}

// word returns the part of the header, or of the records behind it, that is at an offset.
func (r *rewriter) word(offset uintptr) *ir.Value {
	if r.loaded[offset] == nil {
		r.loaded[offset] = r.prologue.Load(ir.I64, r.prologue.Offset(r.header, int64(offset)), 8)
	}
	return r.loaded[offset]
}

func (r *rewriter) call(b *ir.Builder, routine string, args ...*ir.Value) {
	b.Call(r.routines[routine], append([]*ir.Value{r.header}, args...)...)
}

func (r *rewriter) i32(n int) *ir.Value   { return r.f.Const(ir.I32, uint64(n)) }
func (r *rewriter) i64(n int64) *ir.Value { return r.f.Const(ir.I64, uint64(n)) }
