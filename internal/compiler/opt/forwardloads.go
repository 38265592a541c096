package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// These bound the work for one access or join, and so keep the pass linear.
const (
	maxWritesCrossed = 128
	maxJoinBlocks    = 48
	maxPendingStores = 32
)

// ForwardLoads replaces a load with what a dominating store wrote there, or a
// dominating load read, if nothing in between can have changed it. It also
// removes a store that its block overwrites unread.
func ForwardLoads(f *ir.Func) (changed bool) {
	changed = f.Prune()
	fw := &forwarder{
		aliases: newAliases(f),
		dom:     ir.Dominators(f),
		writes:  make([][]effect, f.NumBlocks()),
		atEnd:   make([]*history, f.NumBlocks()),
		known:   map[location][]content{},
	}
	for v := range f.Values() {
		if v.WritesMemory() {
			fw.writes[v.Block.ID] = append(fw.writes[v.Block.ID], fw.effectOf(v))
		}
	}
	for _, b := range preorder(fw.dom) {
		changed = fw.forward(b) || changed
	}
	fw.aliases = newAliases(f) // pointers that were loaded may now be known
	for _, b := range f.Blocks {
		changed = fw.dropOverwritten(b) || changed
	}
	return changed
}

// history lists the writes that may have happened, the latest first. A block's
// history continues that of its dominator.
type history struct {
	write   *effect // nil for writes that were too many to list
	earlier *history
}

// content is an access that shows what a location held at one point of a history.
type content struct {
	access *ir.Value
	since  *history
}

type forwarder struct {
	*aliases
	dom    *ir.DomTree
	writes [][]effect // by block ID
	atEnd  []*history // by block ID
	known  map[location][]content
}

func (fw *forwarder) forward(b *ir.Block) (changed bool) {
	now, writes := fw.historyOnEntry(b), fw.writes[b.ID]
	for v := range b.Values() {
		if v.WritesMemory() {
			now, writes = &history{&writes[0], now}, writes[1:]
		}
		if !isSimpleAccess(v) {
			continue
		}
		l := fw.locate(v, 0)
		if v.Op == ir.OpLoad {
			if x := fw.lookUp(l, b, now); x != nil {
				v.Replace(reinterpret(ir.Before(v), x, v.Type))
				changed = true
				continue
			}
		}
		fw.known[l] = append(fw.known[l], content{v, now})
	}
	fw.atEnd[b.ID] = now
	return changed
}

// historyOnEntry adds to the dominator's history the writes on all paths from it.
func (fw *forwarder) historyOnEntry(b *ir.Block) *history {
	parent := fw.dom.Parent(b)
	if parent == nil {
		return nil
	}
	now, count := fw.atEnd[parent.ID], 0
	between := []*ir.Block{parent}
	for work := slices.Clone(b.Preds); len(work) > 0; {
		at := pop(&work)
		if slices.Contains(between, at) {
			continue
		}
		between, work = append(between, at), append(work, at.Preds...)
		if count += len(fw.writes[at.ID]); count > maxWritesCrossed || len(between) > maxJoinBlocks {
			return &history{nil, fw.atEnd[parent.ID]}
		}
		for i := range fw.writes[at.ID] {
			now = &history{&fw.writes[at.ID][i], now}
		}
	}
	return now
}

// lookUp returns the value that l is known to hold in b, or nil.
func (fw *forwarder) lookUp(l location, b *ir.Block, now *history) *ir.Value {
	stack := fw.known[l]
	for len(stack) > 0 && !fw.dom.Dominates(stack[len(stack)-1].access.Block, b) {
		pop(&stack)
	}
	if fw.known[l] = stack; len(stack) == 0 {
		return nil
	}
	latest := stack[len(stack)-1]
	if !fw.isFixed(l) {
		for crossed := 0; now != latest.since; now, crossed = now.earlier, crossed+1 {
			if crossed == maxWritesCrossed || now.write == nil || fw.mayWrite(now.write, l) {
				return nil
			}
		}
	}
	if latest.access.Op == ir.OpStore {
		return latest.access.Arg(1)
	}
	return latest.access
}

func (fw *forwarder) dropOverwritten(b *ir.Block) (changed bool) {
	if len(fw.writes[b.ID]) < 2 {
		return false
	}
	var unread []effect
	for v := range b.Values() {
		if !touchesMemory(v) {
			continue
		}
		e := fw.effectOf(v)
		unread = slices.DeleteFunc(unread, func(store effect) bool {
			if v.Op == ir.OpStore && e.written == store.written {
				store.inst.Remove()
				changed = true
				return true
			}
			return v.Flags.Has(ir.FlagVolatile) || fw.mayRead(&e, store.written)
		})
		if v.Op == ir.OpStore && isSimpleAccess(v) {
			unread = append(unread[max(0, len(unread)-maxPendingStores):], e)
		}
	}
	return changed
}
