package ptx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/simt"
)

// unit is one kernel and all that it reaches, on the way to one variant.
type unit struct {
	spec    Spec
	program *compiler.Program
	module  *ir.Module
	f       *ir.Func
	code    Code

	inputs, outputs []int                   // as in Traits
	contained       bool                    // likewise
	numbers         []int                   // likewise
	textures        []images.Texture        // likewise
	unchanging      []*ir.Value             // the parameters whose memory nothing writes during the launch
	launch          *ir.Value               // the parameter that holds a Launch
	round           *ir.Value               // counts to Spec.Rounds; nil if there is one
	jointRound      map[*ir.Value]*ir.Value // the round of each query in code that runs all at once
	copies          int                     // the most that LLVM makes of the body of a loop that stays one
	dynamic         *ir.Global              // shared memory, once something is in it
}

// newUnit copies a kernel out of its program and leaves it no call or built-in.
func newUnit(p *compiler.Program, kernel string, spec Spec) (*unit, error) {
	f := p.Module.Func(kernel)
	if f == nil || f.Kernel == nil {
		return nil, errors.New("the program has no such kernel")
	}
	u := &unit{spec: spec, program: p, f: ir.Slice(f).Funcs[0]}
	if size := u.subgroupSize(); size < 1 || size > ir.WarpSize || size&(size-1) != 0 {
		return nil, fmt.Errorf("a sub-group of %d work-items does not divide a warp", size)
	}
	if err := opt.Inline(u.f); err != nil {
		return nil, err
	}
	opt.Clean(u.f)
	u.numbers = numbersOf(u.f)
	if !spec.Counted { // the counters have to see each access whole
		u.useTextures()
		images.Expand(u.f)
	}
	u.inputs, u.outputs, u.contained = sortBuffers(u.f)
	var err error
	if spec.Counted {
		if u.code.Counters, err = counters.Instrument(u.f); err != nil {
			return nil, err
		}
		images.Expand(u.f)
	}
	if u.code.Printf, err = printf.Lower(u.f); err != nil {
		return nil, err
	}
	subtractAbsolutely(u.f)
	approximate(u.f, p.Options.ExactDivision)
	return u, builtins.Expand(u.f, builtins.Target{FMA: true})
}

func (u *unit) subgroupSize() int { return cmp.Or(u.f.Kernel.SubgroupSize, ir.WarpSize) }

// lower makes the module that LLVM is to optimise and generate code for.
func lower(p *compiler.Program, kernel string, spec Spec) (*unit, error) {
	if size := spec.LocalSize; size != [3]int{} && (slices.Min(size[:]) < 1 || size[0]*size[1]*size[2] > MaxGroupSize) {
		return nil, fmt.Errorf("a local size of %v is not from 1 to %d work-items", size, MaxGroupSize)
	}
	u, err := newUnit(p, kernel, spec)
	if err != nil {
		return nil, err
	}
	f := u.f
	u.fixNumbers()
	if spec.Counted {
		opt.SplitCopies(f)
	} else {
		simplify(f)
	}
	opt.Scalarize(f)
	opt.Tidy(f)
	shortenRoots(f)
	u.copies = loopCopies(f)
	usage, err := simt.UsageOf(f)
	if err != nil {
		return nil, err
	}
	u.code.Flat = usage.UsesLanes || spec.Counted
	u.placeLocals()
	u.lowerParams(usage)
	u.placeVariables()
	u.placeTextures()
	if u.code.Flat {
		u.runInLockstep()
	} else if spec.Overhang {
		u.leaveOverhang()
	}
	if usage.UsesBarriers && !u.code.Flat {
		keepGuards(f)
	}
	inTurn := spec.Rounds > 1 && !u.runRounds(usage)
	u.lowerQueries()
	if inTurn {
		u.loadAhead()
	}
	f.Prune()
	lowerInstructions(f)
	opt.Promote(f)
	opt.Tidy(f)

	u.code.Symbol = symbolOf(kernel)
	f.Name, f.Internal, f.Weak = u.code.Symbol, false, false
	f.Kernel = &ir.Kernel{Args: make([]ir.KernelArg, len(f.Params))}
	u.module = ir.Slice(f)
	for i, g := range u.module.Globals {
		g.Name, g.Internal, g.Weak = fmt.Sprint("variable", i), !g.External, false
	}
	if testing.Testing() {
		err = ir.Verify(u.module)
	}
	return u, err
}

// symbolOf spells a name as PTX allows. The prefix keeps it from being one of PTX's own.
func symbolOf(kernel string) string {
	return "kernel_" + strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, kernel)
}
