package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// SSA turns variables that are assigned in several blocks into values, one
// variable at a time: call Begin, then Define for every assignment, and then
// ask for the value anywhere. Phis go on the iterated dominance frontier
// (Cytron et al.), but only once an answer needs them, so none is dead.
//
// Every block must have its terminator, and no edge may change during its use.
type SSA struct {
	dom      *ir.DomTree
	frontier [][]*ir.Block // by block ID
	slots    []ssaSlot     // by block ID

	variable int // counts the calls of Begin
	typ      ir.Type
	name     string
	sites    []*ir.Block // where the variable changes
	spread   int         // the frontiers of sites[:spread] are marked as joins
	phis     []*ir.Value // made for this variable
	filled   int         // phis[:filled] have their arguments
	path     []*ir.Block
}

// ssaSlot is what is known of a variable in one block.
type ssaSlot struct {
	variable   int
	start, end *ir.Value // end is set only by an assignment
	join       bool      // the value at the start is a phi of this block
}

// NewSSA prepares for any number of variables of the function that dom describes.
func NewSSA(dom *ir.DomTree) *SSA {
	n := dom.Order[0].Func.NumBlocks()
	s := &SSA{dom: dom, frontier: make([][]*ir.Block, n), slots: make([]ssaSlot, n)}
	for _, b := range dom.Order {
		for _, pred := range b.Preds {
			for at := pred; dom.Rank(at) >= 0 && at != dom.Parent(b); at = dom.Parent(at) {
				known := s.frontier[at.ID]
				if len(known) > 0 && known[len(known)-1] == b {
					break
				}
				s.frontier[at.ID] = append(known, b)
			}
		}
	}
	return s
}

// Begin starts a variable, which is undefined until it is assigned. Its phis
// get the name.
func (s *SSA) Begin(t ir.Type, name string) {
	s.variable++
	s.typ, s.name = t, name
	s.sites, s.spread = s.sites[:0], 0
	s.phis, s.filled = s.phis[:0], 0
}

// Define says that the variable holds v at the end of b. The last call for a
// block counts.
func (s *SSA) Define(b *ir.Block, v *ir.Value) {
	s.addSite(b).end = v
}

// AtStart returns the variable's value on entry to b.
func (s *SSA) AtStart(b *ir.Block) *ir.Value {
	if len(s.sites) == 1 {
		if only := s.sites[0]; only != b && s.slot(only).end != nil && s.dom.Dominates(only, b) {
			return s.slot(only).end
		}
	}
	for ; s.spread < len(s.sites); s.spread++ {
		for _, join := range s.frontier[s.sites[s.spread].ID] {
			s.requirePhi(join)
		}
	}
	v := s.find(b)
	for ; s.filled < len(s.phis); s.filled++ {
		phi := s.phis[s.filled]
		for i, pred := range phi.Block.Preds {
			arg := s.slot(pred).end
			if arg == nil {
				arg = s.find(pred)
			}
			phi.SetArg(i, arg)
		}
	}
	return v
}

// AtEnd returns the variable's value at the end of b.
func (s *SSA) AtEnd(b *ir.Block) *ir.Value {
	if v := s.slot(b).end; v != nil {
		return v
	}
	return s.AtStart(b)
}

// Rewrite makes each use read the variable. A use in a block that assigns the
// variable is taken to come after the assignment.
func (s *SSA) Rewrite(uses []ir.Use) {
	for _, use := range slices.Clone(uses) {
		use.User.SetArg(use.Index, s.AtEnd(use.Block()))
	}
}

// requirePhi makes the variable pass through a phi in b, if it is read beyond.
func (s *SSA) requirePhi(b *ir.Block) { s.addSite(b).join = true }

func (s *SSA) addSite(b *ir.Block) *ssaSlot {
	slot := s.slot(b)
	if slot.end == nil && !slot.join {
		s.sites = append(s.sites, b)
	}
	return slot
}

func (s *SSA) slot(b *ir.Block) *ssaSlot {
	slot := &s.slots[b.ID]
	if slot.variable != s.variable {
		*slot = ssaSlot{variable: s.variable}
	}
	return slot
}

// find climbs the dominator tree to the value on entry to b, and notes the
// answer in each block on the way.
func (s *SSA) find(b *ir.Block) *ir.Value {
	var v *ir.Value
	for s.path = s.path[:0]; v == nil; b = s.dom.Parent(b) {
		s.path = append(s.path, b)
		switch slot, parent := s.slot(b), s.dom.Parent(b); {
		case slot.start != nil:
			v = slot.start
		case slot.join:
			v = prependPhi(b, s.typ, s.name)
			s.phis = append(s.phis, v)
		case parent == nil:
			v = b.Func.Undef(s.typ)
		default:
			v = s.slot(parent).end
		}
	}
	for _, passed := range s.path {
		s.slot(passed).start = v
	}
	return v
}
