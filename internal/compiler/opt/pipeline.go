// Package opt holds the passes that turn a front end's naive IR into good
// scalar code. Nothing but a code generator need follow them.
//
// A pass is a function that reports whether it changed anything. Each takes
// time about linear in the size of the function. Clean, Optimize and Tidy run
// them in a useful order, after Inline.
package opt

import "vitro/internal/compiler/ir"

// license says which memory accesses a pass may add, remove, merge or move.
type license bool

const (
	anyAccess   license = true
	privateOnly license = false
)

// pass names an entry of the table of passes.
type pass int

const (
	passPromote pass = iota
	passFold
	passSimplifyCFG
	passDeadCode
	passMergeCommon
	passInferSpaces
	passUnroll
	passSplitCopies
	passForwardLoads
	passIfConvert
	passHoist
)

// passes is the table of passes.
var passes = [...]struct {
	name string
	run  func(*ir.Func, license) bool
}{
	passPromote:      {"promote", promote},
	passFold:         {"fold", fold},
	passSimplifyCFG:  {"simplifycfg", always(SimplifyCFG)},
	passDeadCode:     {"deadcode", deadCode},
	passMergeCommon:  {"mergecommon", always(MergeCommon)},
	passInferSpaces:  {"inferspaces", always(InferSpaces)},
	passUnroll:       {"unroll", plainOnly(Unroll)},
	passSplitCopies:  {"splitcopies", plainOnly(SplitCopies)},
	passForwardLoads: {"forwardloads", plainOnly(ForwardLoads)},
	passIfConvert:    {"ifconvert", plainOnly(IfConvert)},
	passHoist:        {"hoist", plainOnly(Hoist)},
}

// always adapts a pass that leaves accesses to shared memory alone.
func always(run func(*ir.Func) bool) func(*ir.Func, license) bool {
	return func(f *ir.Func, _ license) bool { return run(f) }
}

// plainOnly adapts a pass that a tool build must do without.
func plainOnly(run func(*ir.Func) bool) func(*ir.Func, license) bool {
	return func(f *ir.Func, limit license) bool { return limit == anyAccess && run(f) }
}

// Pipeline runs sequences of passes.
type Pipeline struct {
	// After, unless nil, is called whenever a pass has changed the function: to
	// dump it, or to verify it.
	After func(pass string, f *ir.Func)
}

// Clean is Pipeline.Clean with nobody watching.
func Clean(f *ir.Func) { Pipeline{}.Clean(f) }

// Expose is Clean for a checker: the accesses that it cannot promote all stay, even if nothing needs them.
func Expose(f *ir.Func) {
	r := runner{Pipeline{}, f, privateOnly, nil}
	r.settle(passPromote, passInferSpaces, passFold, passSimplifyCFG, passMergeCommon)
}

// Optimize is Pipeline.Optimize with nobody watching.
func Optimize(f *ir.Func) { Pipeline{}.Optimize(f) }

// Tidy is Pipeline.Tidy with nobody watching.
func Tidy(f *ir.Func) { Pipeline{}.Tidy(f) }

// Clean does what a tool build may: it promotes and folds, but never adds,
// removes, merges or moves a barrier or an access to memory that is not private.
func (p Pipeline) Clean(f *ir.Func) {
	r := runner{p, f, privateOnly, nil}
	r.simplify()
}

// Optimize runs every pass, for a plain build, until none finds more to do.
func (p Pipeline) Optimize(f *ir.Func) {
	r := runner{p, f, anyAccess, nil}
	r.simplify()
	// Unrolling goes first, because it frees private arrays for promotion, and
	// the others would cut their copies up or blur the loops' counters.
	for i := 0; i < 2*maxRounds && (r.run(passUnroll) || r.run(passSplitCopies, passForwardLoads, passIfConvert, passHoist)); i++ {
		r.simplify()
	}
}

// Tidy clears away what a lowering has left. It is cheap, and safe on vector
// code with intrinsics.
func (p Pipeline) Tidy(f *ir.Func) {
	r := runner{p, f, anyAccess, nil}
	r.settle(passFold, passMergeCommon, passSimplifyCFG, passDeadCode)
}

// maxRounds bounds how often a sequence of passes is repeated.
const maxRounds = 12

// runner runs passes on one function.
type runner struct {
	Pipeline
	f     *ir.Func
	limit license
	idle  map[pass]bool // those that have found nothing to do since the last change
}

// run runs each pass once.
func (r *runner) run(sequence ...pass) (changed bool) {
	for _, p := range sequence {
		switch {
		case r.idle[p]:
		case passes[p].run(r.f, r.limit):
			changed, r.idle = true, nil
			if r.After != nil {
				r.After(passes[p].name, r.f)
			}
		case r.idle == nil:
			r.idle = map[pass]bool{p: true}
		default:
			r.idle[p] = true
		}
	}
	return changed
}

// simplify runs the passes that only make code smaller.
func (r *runner) simplify() {
	r.settle(passPromote, passInferSpaces, passFold, passSimplifyCFG, passMergeCommon, passDeadCode)
}

// settle repeats a sequence until it changes nothing.
func (r *runner) settle(sequence ...pass) {
	for range maxRounds {
		if !r.run(sequence...) {
			return
		}
	}
}
