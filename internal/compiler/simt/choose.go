package simt

import (
	"math"
	"math/bits"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

const (
	maxParts = 8

	// maxWidened bounds instructions times registers, and so the compile time.
	maxWidened = 12000
)

// chooseGang returns the gang that the cost model likes best and, if the kernel
// leaves no choice but one work-item, the reason.
func (k *kernel) chooseGang() (gang Gang, fallback string) {
	width := k.Width
	switch {
	case k.UsesLanes && width != 0:
		width = max(width, k.subgroup)
	case k.UsesLanes:
	case width != 1 && waitsForOthers(k.Func):
		width, fallback = 1, "a loop waits for another work-item"
	case width == 0 && k.groupSize() == 1:
		width, fallback = 1, "the work-group has one work-item"
	}
	candidates := k.candidates(width)
	if len(candidates) == 1 {
		return candidates[0], fallback
	}
	probe := candidates[0]
	probe.Columns, probe.Rows = 2, 1
	if !probe.Flat {
		probe.Rows = 2
	}
	trial := k.trial(probe)
	opt.DeadCode(trial.Func)
	model := newCostModel(analyze(trial.Func, laneRules{probe, k.subgroup}), k.Machine)
	best := math.Inf(1)
	for _, candidate := range candidates {
		if cost := model.cost(candidate) * k.idleFactor(candidate); cost < best {
			gang, best = candidate, cost
		}
	}
	return gang, ""
}

// lanesFor returns the work-items in a register, and whether gangs must be flat.
func (k *kernel) lanesFor(width int) (lanes int, flat bool) {
	lanes = k.Machine.Lanes
	if width != 0 {
		lanes = min(lanes, width)
	}
	row := k.LocalSize[0]
	switch {
	case k.UsesLanes:
		return min(lanes, k.subgroup), row == 0 || row%max(width, k.subgroup) != 0
	case !k.isSpecialised():
		// What a gang keeps across a barrier needs a bound on the number of gangs.
		return lanes, k.UsesBarriers
	case width != 0:
		return lanes, row%lanes != 0 || k.groupSize()%width != 0
	case row%lanes != 0 && lanes > 4 && row%(lanes/2) == 0:
		return lanes / 2, false
	}
	return lanes, row%lanes != 0
}

// candidates lists the gangs that suit the kernel, of the given width unless
// that is zero. There is at least one, and they differ only in their registers.
func (k *kernel) candidates(width int) (list []Gang) {
	lanes, flat := k.lanesFor(width)
	fewest, most := 1, min(maxParts, MaxWidth/lanes, max(maxWidened/k.size(), 1))
	if k.UsesLanes {
		fewest = k.subgroup / lanes
	}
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
	if list == nil {
		list = []Gang{{lanes, fewest, 1, true}}
	}
	return list
}

func (k *kernel) suits(g Gang) bool {
	if g.Rows > 1 && (g.Flat || k.UsesLanes || !k.UsesRows) {
		return false
	}
	return g.Flat || k.LocalSize[0]%g.Tile()[0] == 0 && k.LocalSize[1]%g.Rows == 0
}

func (k *kernel) size() (n int) {
	for range k.Values() {
		n++
	}
	return n
}

// idleFactor returns the lanes that run for each one that has work.
func (k *kernel) idleFactor(g Gang) float64 {
	if !k.isSpecialised() {
		// The launch is unknown, and a larger gang overhangs it by more.
		return 1 + 0.02*log2(g.parts())
	}
	return float64(roundUp(k.groupSize(), g.Width())) / float64(k.groupSize())
}

func log2(n int) float64 { return float64(bits.Len(uint(n)) - 1) }

// registersFor returns how many registers hold a t for each of so many lanes.
func registersFor(t ir.Type, lanes int, m Machine) int {
	if t == ir.Void || t.IsBool() && m.MaskRegisters {
		return 0
	}
	return t.Len() * max(int(t.Bits)*lanes/(32*m.Lanes), 1)
}
