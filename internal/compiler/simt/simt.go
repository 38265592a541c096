// Package simt is the whole-function vectorizer. It turns the code of one
// work-item into a function that runs a whole work-group, a gang of work-items
// at a time, one in each lane of one or more vector registers.
package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// Machine describes a processor's vector unit.
type Machine struct {
	Lanes         int  // 32-bit elements in a register
	Registers     int  // how many there are
	Gathers       bool // it has masked loads and gathers of 32 and 64 bits
	MaskRegisters bool // every access can be masked at no cost, and it has scatters
}

// masks reports whether a masked load of t is one instruction.
func (m Machine) masks(t ir.Type) bool { return m.MaskRegisters || m.Gathers && t.Bits >= 32 }

// Config says what the generated code may assume.
type Config struct {
	Machine   Machine
	LocalSize [3]int // of every work-group; zero if it is known only at launch
	Small     bool   // the global offset is zero and each global size is below 2^31
	Streaming bool   // the output is too large for the caches, and should bypass them
	Width     int    // work-items in a gang, a power of two up to MaxWidth; 0 to choose

	// Dump, if not nil, is shown the function after each stage.
	Dump func(stage string, f *ir.Func)
}

// MaxWidth is the most work-items in a gang.
const MaxWidth = 64

// Result is a vectorized kernel.
type Result struct {
	Func         *ir.Func // has the signature that Launch describes
	ScratchBytes int64
	CountSlots   int // 64-bit totals at the start of scratch memory, which the code adds to
	Report       Report
}

// kernel is a function on its way through the vectorizer.
type kernel struct {
	*ir.Func
	Config
	Usage

	offsets  []int // for each parameter, its place in the argument block
	gang     Gang
	subgroup int

	ownVectors bool // Width is 1 by choice, since those of a work-item fill the registers

	// Hidden parameters, and the scratch memory handed out so far.
	scratch, scratchSize *ir.Value
	reserved             int64
}

// Vectorize consumes a kernel that has no calls and no built-ins left.
func Vectorize(f *ir.Func, config Config) (*Result, error) {
	k, err := prepare(f, config)
	if err != nil {
		return nil, err
	}
	result := &Result{Report: k.chooseGang()}
	k.gang = result.Report.Gang

	entry := k.lower()
	k.dump("lower", k.Func)
	gang := k.Func
	if k.gang.Width() > 1 {
		gang = widen(k, entry, &result.Report)
	}
	k.dump("widen", gang)
	opt.Tidy(gang)
	floatConstants(gang)
	opt.Tidy(gang)

	k.buildGroup(gang, &result.Report)
	k.dump("group", gang)
	opt.Promote(gang)
	opt.Tidy(gang)
	opt.Hoist(gang)
	opt.Tidy(gang)
	sinkVectors(gang)
	batchChains(gang, k.Machine)
	k.dump("finish", gang)

	result.Func, result.ScratchBytes, result.CountSlots = gang, k.reserved, k.CountSlots
	return result, nil
}

// Outlook is what Vectorize would make of a kernel.
type Outlook struct {
	Usage
	Gang Gang
	Axis int // to Turn the kernel to for better code, or 0
}

// Plan consumes a kernel as Vectorize does, and only says what it would do.
func Plan(f *ir.Func, config Config) (Outlook, error) {
	k, err := prepare(f, config)
	if err != nil {
		return Outlook{}, err
	}
	return Outlook{k.Usage, k.chooseGang().Gang, k.bestAxis()}, nil
}

// prepare does all that is independent of the gang.
func prepare(f *ir.Func, config Config) (*kernel, error) {
	k := &kernel{Func: f, Config: config, subgroup: SubgroupSize(f)}
	slots, _ := ArgLayout(f)
	for _, slot := range slots {
		k.offsets = append(k.offsets, slot.Offset)
	}
	k.specialise()
	opt.Optimize(f)
	k.lowerByValue()
	if direct := opt.DirectAtomics(f); loopCopies(f) || direct {
		opt.Optimize(f)
	}
	fixRounding(f)
	f.Kernel = nil // its parameters are about to differ from the arguments
	k.loadsToParams()
	k.dump("optimize", f)

	k.Usage = usageOf(f)
	if err := k.check(); err != nil {
		return nil, err
	}
	if k.CountSlots > 0 && waitsForOthers(f) {
		return nil, errUncountable
	}
	if k.ownVectors = k.Width == 0 && k.hasLongVectors(); k.ownVectors {
		k.Width = 1
	}
	if k.Width != 1 || k.lockstep() > 1 {
		mergeAccesses(f)
		opt.Scalarize(f)
	}
	k.useRanges()
	opt.Tidy(f)
	k.dump("prepare", f)
	return k, nil
}

// lower expresses ids and memory in terms of the gang, and normalises the
// function. It returns the branch that turns away lanes beyond the group, if any.
func (k *kernel) lower() (entry *ir.Value) {
	k.scratch = k.NewParam("scratch", ir.Ptr(ir.SpaceGeneric))
	k.scratchSize = k.NewParam("scratch_size", ir.I64)
	k.lowerMemory()
	k.lowerIDs()
	opt.Tidy(k.Func)
	if k.gang.Width() > 1 {
		confineVectors(k.Func)
	}
	entry = k.guardEntry()
	opt.Normalize(k.Func)
	k.readAheadInLoops()
	return entry
}

// trial returns a copy of k, lowered for gang.
func (k *kernel) trial(gang Gang) *kernel {
	t := *k
	t.Func, t.offsets, t.gang = ir.Slice(k.Func).Funcs[0], slices.Clone(k.offsets), gang
	t.lower()
	return &t
}

func (k *kernel) dump(stage string, f *ir.Func) {
	if k.Dump != nil {
		k.Dump(stage, f)
	}
}
