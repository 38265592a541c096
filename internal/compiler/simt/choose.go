package simt

import (
	"math"
	"math/bits"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

const (
	maxParts = 8

	// maxWidened bounds instructions times registers, and so the compile time. A gang
	// that comes to so many must be twice as fast as a tiny one to be chosen first.
	maxWidened = 16000
)

// chooseGang fills in the gang that the cost model likes best, and its rivals or the reason for having no choice.
func (k *kernel) chooseGang() (r Report) {
	width := k.Width
	switch {
	case k.ownVectors:
		r.Fallback, r.Rivals = "its own vectors fill the registers", []int{k.Machine.Lanes}
	case k.CountSlots > 0:
		width = ir.WarpSize
	case k.UsesLanes && width != 0:
		width = max(width, k.subgroup)
	case k.UsesLanes:
	case width != 1 && waitsForOthers(k.Func):
		width, r.Fallback = 1, "a loop waits for another work-item"
	case width == 0 && k.groupSize() == 1:
		width, r.Fallback = 1, "the work-group has one work-item"
	}
	candidates := k.candidates(width)
	if r.Gang = candidates[0]; len(candidates) == 1 && (width != 0 || k.Size() > maxWidened) {
		return r
	}
	probe := candidates[0]
	probe.Columns, probe.Rows = 2, 1
	if !probe.Flat {
		probe.Rows = 2
	}
	trial := k.trial(probe)
	opt.DeadCode(trial.Func)
	model := newCostModel(analyze(trial.Func, laneRules{probe, k.subgroup}), k.Machine)
	best, bulk := math.Inf(1), float64(k.bulk())
	for _, candidate := range candidates {
		slowBuild := 1 + bulk*float64(candidate.parts())/maxWidened
		if cost := model.cost(candidate) * k.idleFactor(candidate) * slowBuild; cost < best {
			r.Gang, best = candidate, cost
		}
	}
	if width == 0 {
		r.Rivals = k.rivals(model, r.Gang, candidates)
	}
	return r
}

// hasLongVectors reports whether a kernel without loops works mostly on vectors of eight elements or more.
// A gang would spend its time transposing them.
func (k *kernel) hasLongVectors() bool {
	if k.lockstep() > 1 || k.HasLoops || k.UsesBarriers {
		return false
	}
	const minLength = 8
	balance := 0
	for v := range k.Values() {
		switch {
		case v.Op == ir.OpCall || v.Flags.Has(ir.FlagVolatile):
			return false
		case v.Type.Len() >= minLength || v.Op == ir.OpStore && v.Arg(1).Type.Len() >= minLength:
			balance++
		case v.Op != ir.OpIndex && v.Op != ir.OpQuery && v.Op != ir.OpTrunc && v.Op != ir.OpSExt && !v.Op.IsTerminator():
			balance--
		}
	}
	return balance > 0
}

// lockstep returns how many work-items, consecutive in linear order, must be in one gang.
func (k *kernel) lockstep() int {
	switch {
	case k.CountSlots > 0:
		return ir.WarpSize
	case k.UsesLanes:
		return k.subgroup
	}
	return 1
}

// candidates lists the gangs that suit the kernel, of the given width unless
// that is zero. There is at least one, and they differ only in their registers.
func (k *kernel) candidates(width int) []Gang {
	lanes := k.Machine.Lanes
	if width != 0 {
		lanes = min(lanes, width)
	}
	if k.UsesLanes {
		lanes = min(lanes, k.subgroup)
	}
	if list := k.arrange(width, lanes, false); list != nil {
		return list
	}
	// Half a register within a row beats a whole one across rows.
	if list := k.arrange(width, lanes/2, false); list != nil && lanes > 4 {
		return list
	}
	return k.arrange(width, lanes, true)
}

// arrange lists the ways to lay out registers of so many lanes.
func (k *kernel) arrange(width, lanes int, flat bool) (list []Gang) {
	if lanes == 0 {
		return nil
	}
	fewest, most := max(k.lockstep()/lanes, 1), min(maxParts, MaxWidth/lanes, maxWidened/k.bulk())
	if width != 0 {
		fewest, most = width/lanes, 0
	}
	for parts := fewest; parts <= max(fewest, most); parts *= 2 {
		for rows := 1; rows <= parts; rows *= 2 {
			if g := (Gang{lanes, parts / rows, rows, flat}); k.suits(g) {
				list = append(list, g)
			}
		}
	}
	return list
}

func (k *kernel) suits(g Gang) bool {
	row := g.Tile()[0]
	switch {
	case g.Flat:
		return g.Rows == 1
	case k.lockstep() > 1 && (!k.isSpecialised() || g.Rows > 1 && row != k.LocalSize[0]):
		return false
	case !k.isSpecialised():
		// What gangs keep across a barrier needs a bound on their number.
		return !k.UsesBarriers && (g.Rows == 1 || k.UsesRows)
	}
	return k.LocalSize[0]%row == 0 && k.LocalSize[1]%g.Rows == 0
}

// bulk estimates the instructions that one register of a gang comes to.
func (k *kernel) bulk() (n int) {
	for v := range k.Values() {
		switch v.Op {
		case ir.OpBranch:
			n += 8 // masks are split, tested and joined
		case ir.OpLoad, ir.OpStore, ir.OpPhi:
			n += 3
		case ir.OpCall:
			n += 1000 // a tool's rare path, whose masks and spills LLVM is very slow over
		default:
			n++
		}
	}
	return n
}

// idleFactor returns the lanes that run for each one that has work.
func (k *kernel) idleFactor(g Gang) float64 {
	if !k.isSpecialised() {
		// The launch is unknown, and a larger gang overhangs it by more.
		return 1 + 0.02*log2(g.parts())
	}
	return float64(ir.RoundUp(k.groupSize(), g.Width())) / float64(k.groupSize())
}

func log2(n int) float64 { return float64(bits.Len(uint(n)) - 1) }

// registersFor returns how many registers hold a t for each of so many lanes.
func registersFor(t ir.Type, lanes int, m Machine) int {
	if t == ir.Void || t.IsBool() && m.MaskRegisters {
		return 0
	}
	return t.Len() * max(int(t.Bits)*lanes/(32*m.Lanes), 1)
}
