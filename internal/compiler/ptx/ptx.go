// Package ptx compiles one kernel of a program for NVIDIA's GPUs.
package ptx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/compiler"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/simt"
)

// Arch is a compute capability, as ten times its major number plus its minor one.
type Arch int

// known holds the architectures that every supported LLVM has. The first is the
// oldest whose warps can vote and match under a mask.
var known = []Arch{70, 75, 80, 86, 89, 90}

// Archs returns the architectures that Vitro compiles for, the oldest first.
func Archs() []Arch { return slices.Clone(known) }

// ArchFor returns the architecture to compile for, for a card's. The driver
// translates PTX for any later card.
func ArchFor(card Arch) (Arch, error) {
	for _, a := range slices.Backward(known) {
		if a <= card {
			return a, nil
		}
	}
	return 0, fmt.Errorf("%v is older than %v, the oldest that Vitro compiles for", card, known[0])
}

// ParseArch reads what String writes, and returns ArchFor of it.
func ParseArch(name string) (Arch, error) {
	digits, ok := strings.CutPrefix(name, "sm_")
	n, err := strconv.Atoi(digits)
	if !ok || err != nil {
		return 0, fmt.Errorf("%q is not of the form sm_90", name)
	}
	return ArchFor(Arch(n))
}

func (a Arch) String() string { return "sm_" + strconv.Itoa(int(a)) }

// Spec names one variant of a kernel's code.
type Spec struct {
	Arch      Arch
	LocalSize [3]int // of every work-group; zero for any, uneven groups too
	Small     bool   // the range is one grid, its offset is zero and each global size is below 2^31
	Overhang  bool   // the grid may pass the range's end; only for a kernel that is Traits.GroupBlind
	Apart     bool   // no buffer of Traits.Inputs overlaps one of Traits.Outputs
	Aligned   bool   // each of those buffers is aligned to Alignment
	Textured  bool   // the texture units serve Traits.Textures; not if Counted
	Rounds    int    // work-items that a thread runs, if above 1, so that the grid is that much shorter; only if Small
	RoundsDim int    // along which they lie: 0, or 1 for a kernel that is Traits.GroupBlind
	Counted   bool   // keep the exact counters

	Numbers [MaxNumbers]Number // for each of Traits.Numbers
}

// Traits is what a device needs to know of a kernel before it picks a variant.
type Traits struct {
	GroupBlind   bool   // it cannot tell how its range is cut into work-groups
	Rounds       int    // the most for Spec.Rounds: above 1 if it is so short that starting a block is much of its cost
	Joint        [2]int // if above 1, the rounds along x and y that it gains from because they share loads
	Axis         int    // along which a warp would find far more of its accesses together than along x, or 0; only if GroupBlind
	Cooperates   bool   // it has barriers
	LocalBytes   int64  // that the kernel declares
	PrivateBytes int64  // of one work-item
	SubgroupSize int

	// Inputs are the pointer arguments that the kernel only reads through, and Outputs
	// the other global ones. Both are empty if the kernel may write elsewhere.
	Inputs, Outputs []int
	Contained       bool // it reads and writes global memory only through those

	Numbers  []int            // the arguments whose values would make for faster code
	Textures []images.Texture // at most MaxTextures
}

// Code is a variant, ready to be loaded. Its parameters are the kernel's, as
// device.Launch has each, and then a Launch.
type Code struct {
	PTX    string
	Symbol string

	// Flat says that a block is one row of whole warps, however the work-group is shaped.
	Flat bool

	// SharedBytes is the dynamic shared memory that comes before that of the local arguments.
	SharedBytes int64

	Printf   *printf.Table   // nil if the kernel prints nothing
	Counters *counters.Table // nil unless Spec.Counted
}

// Inspect returns a kernel's traits. It starts no process.
func Inspect(c *compiler.Compiler, p *compiler.Program, kernel string) (*Traits, error) {
	return compiler.Variant(c, p, kernel, "ptx traits", func() (*Traits, error) {
		u, err := newUnit(p, kernel, Spec{})
		if err != nil {
			return nil, err
		}
		return u.traits()
	})
}

func (u *unit) traits() (*Traits, error) {
	usage, err := simt.UsageOf(u.f)
	if err != nil {
		return nil, err
	}
	t := &Traits{
		GroupBlind: !usage.SeesGroups, Cooperates: usage.UsesBarriers,
		LocalBytes: usage.LocalBytes, PrivateBytes: usage.PrivateBytes, SubgroupSize: u.subgroupSize(),
		Inputs: u.inputs, Outputs: u.outputs, Contained: u.contained, Numbers: u.numbers, Textures: u.textures,
	}
	simplify(u.f)
	if t.Rounds = mostRounds(u.f, usage); t.GroupBlind {
		t.Axis = bestAxis(u.f)
	}
	opt.IfConvert(u.f)
	t.Joint = jointRounds(u.f, t.GroupBlind)
	return t, nil
}

// Turn returns a program whose kernel has x and another axis exchanged. Its launches need the same exchange.
func Turn(p *compiler.Program, kernel string, axis int) (*compiler.Program, error) {
	return compiler.Derive(p, kernel, func(d *compiler.Draft) error {
		err := d.Flatten()
		simt.Turn(d.Kernel, axis)
		return err
	})
}

// Build returns a variant, from the cache if it is there.
func Build(c *compiler.Compiler, p *compiler.Program, kernel string, spec Spec) (*Code, error) {
	return compiler.Variant(c, p, kernel, fmt.Sprint("ptx code ", spec), func() (*Code, error) {
		u, err := lower(p, kernel, spec)
		if err != nil {
			return nil, err
		}
		u.code.PTX, err = u.generate(c.Toolchain)
		return &u.code, err
	})
}

// Emit returns a variant as text.
func Emit(c *compiler.Compiler, p *compiler.Program, kernel string, spec Spec, form compiler.Form) (text string, err error) {
	defer compiler.Explain(kernel, &err)
	u, err := lower(p, kernel, spec)
	switch {
	case err != nil:
		return "", err
	case form == compiler.IR:
		return u.module.String(), nil
	case form == compiler.LLVM:
		return u.llvm()
	}
	return u.generate(c.Toolchain)
}
