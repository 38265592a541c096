package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"vitro/internal/check/instrument"
	"vitro/internal/check/record"
	"vitro/internal/compiler/ir"
	"vitro/internal/report/findings"
)

// reportHits records the occurrences that are new, and returns the findings that are. The kernel may be running.
func (l *launch) reportHits() (fresh []findings.Finding) {
	h := l.header()
	if atomic.LoadUint64(&h.Claimed) == 0 {
		return nil
	}
	var hits []*instrument.Hit
	for i := range h.Hits {
		if atomic.LoadUint64(&h.Hits[i].Order) != 0 {
			hits = append(hits, &h.Hits[i])
		}
	}
	if len(hits) == instrument.MaxHits {
		l.log.Unchecked(fmt.Sprintf("only the first %d bugs of a launch are reported", instrument.MaxHits))
	}
	slices.SortFunc(hits, func(a, b *instrument.Hit) int { return cmp.Compare(a.Order, b.Order) })
	all := make([]findings.Finding, len(hits))
	for i, hit := range hits {
		if all[i] = l.findingOf(hit); atomic.LoadUint64(&hit.Again) > instrument.MaxAgain {
			l.log.Unchecked("the checker ended the launch with a fault, because a work-item kept running off one object and might never stop")
		}
	}
	if l.reported == nil {
		l.reported = map[uint64]uint64{}
	}
	for i, hit := range hits {
		f, count := all[i], atomic.LoadUint64(&hit.Count)
		if f.Count = count - l.reported[hit.Key]; f.Count == 0 || slices.ContainsFunc(all, func(cause findings.Finding) bool { return l.explains(&cause, &f) }) {
			continue
		}
		if f.Message = cmp.Or(f.Message, f.Describe()); f.Count == count {
			fresh = append(fresh, f)
		}
		l.reported[hit.Key] = count
		l.log.Report(f)
	}
	return fresh
}

// explains reports whether f may merely follow from another finding of its launch.
func (l *launch) explains(cause, f *findings.Finding) bool {
	if cause.Note || !l.recorder.Checks.Has(cause.Kind) {
		return false
	}
	sameObject := cause.Object != nil && f.Object != nil && *cause.Object == *f.Object
	switch {
	case cause.Kind == findings.BarrierDivergence:
		return f.Kind == findings.DataRace || f.Kind == findings.Uninitialized && f.Object != nil && f.Object.Space == ir.SpaceLocal.String()
	case f.Kind == findings.OutOfBounds:
		return sameObject && f.Offset == nil && cause.Offset != nil && cause.Kind == f.Kind && cause.Line == f.Line
	case f.Kind == findings.Uninitialized:
		return sameObject && (cause.Kind == findings.DataRace || cause.Kind != findings.Uninitialized && cause.Access != findings.Read)
	}
	return f.Note && cause.Kind == findings.DataRace && sameObject && (cause.Line == f.Line || cause.Other.Line == f.Line)
}

func (l *launch) findingOf(hit *instrument.Hit) findings.Finding {
	switch hit.Kind {
	case instrument.Race, instrument.SameValue:
		return l.race(hit)
	case instrument.Diverged:
		return l.divergence(hit)
	case instrument.UnsetAddress, instrument.UnsetBranch, instrument.UnsetStore:
		return l.unset(hit)
	case instrument.OutsideImage:
		return l.outsideImage(hit)
	case instrument.OutsideArray:
		return l.outsideArray(hit)
	}
	return l.badAccess(hit)
}

func (l *launch) siteOf(site uint64) findings.Site {
	s := l.kernel.Sites[site]
	described := record.SiteAt(s.Pos)
	switch described.Bytes = s.Bytes; {
	case s.Atomic:
		described.Access = findings.Atomic
	case s.Writes:
		described.Access = findings.Write
	case s.Align != 0 || s.Dims != 0:
		described.Access = findings.Read
	}
	return described
}

// placeOf returns the site and the work-item of a hit that is no race.
func (l *launch) placeOf(hit *instrument.Hit) findings.Site {
	s := l.siteOf(hit.Site)
	s.Group, s.WorkItem = l.idsOf(hit.Item>>instrument.ItemShift, hit.Item&(1<<instrument.ItemShift-1))
	return s
}

// idsOf turns the numbers of a group and of one of its work-items into group ids and global ids.
func (l *launch) idsOf(group, item uint64) (groupIDs, globalIDs []uint64) {
	r := &l.record.Range
	for d, size := range l.groupSize() {
		groups := (r.Global[d] + size - 1) / size
		first := group % groups * size
		own := min(size, r.Global[d]-first)
		groupIDs, globalIDs = append(groupIDs, group%groups), append(globalIDs, r.Offset[d]+first+item%own)
		group, item = group/groups, item/own
	}
	if l.kernel.GroupBlind {
		return nil, globalIDs // the recorder works the group out
	}
	return groupIDs, globalIDs
}

func (l *launch) badAccess(hit *instrument.Hit) findings.Finding {
	object, target := l.objectOf(hit.Object)
	f := findings.Finding{Kind: findings.OutOfBounds, Site: l.placeOf(hit), Object: object, Offset: new(int64(hit.Offset))}
	f.Bytes = int64(hit.Bytes)
	if hit.Kind != instrument.Outside && f.Access != findings.Read && target.memory != nil {
		l.spoilt = append(l.spoilt, target.memory)
	}
	switch {
	case target.freed:
		f.Kind = findings.UseAfterFree
	case hit.Kind == instrument.ReadOnly:
		f.Kind = findings.ReadOnlyWrite
	case hit.Kind == instrument.Misaligned:
		f.Kind = findings.Misaligned
		f.Message = fmt.Sprintf("%s, which needs a multiple of %d", f.Describe(), l.kernel.Sites[hit.Site].Align)
	case target.size == 0 && target.addr == 0 && object != nil && object.Space != ir.SpacePrivate.String():
		f.Message = f.Describe() + ", which is a null pointer"
	}
	return f
}

// outsideArray gives the only finding about bounds in an object that has no offset.
func (l *launch) outsideArray(hit *instrument.Hit) findings.Finding {
	f, array := findings.Finding{Kind: findings.OutOfBounds, Site: l.placeOf(hit)}, "a vector"
	within := ""
	if f.Object, _ = l.objectOf(hit.Object); f.Object != nil {
		array, within = "an array", fmt.Sprintf(" within %s '%s'", f.Object.Space, f.Object.Name)
	}
	f.Message = fmt.Sprintf("%s at index %d is outside %s of %d elements%s", f.Access, int64(hit.Offset), array, hit.Other, within)
	return f
}

func (l *launch) outsideImage(hit *instrument.Hit) findings.Finding {
	site := l.kernel.Sites[hit.Site]
	f := findings.Finding{Kind: findings.OutOfBounds, Site: l.placeOf(hit), Object: &findings.Object{Name: site.Image, Space: ir.SpaceGlobal.String()}}
	var at []string
	for _, coordinate := range []uint64{hit.Other, hit.Offset, hit.Bytes}[:site.Dims] {
		at = append(at, fmt.Sprint(int64(coordinate)))
	}
	f.Message = fmt.Sprintf("%s at (%s) is outside the image '%s'", f.Access, strings.Join(at, ", "), site.Image)
	for _, arg := range l.args {
		if arg.Image != nil && arg.Name == site.Image {
			f.Message += fmt.Sprintf(" (%v)", arg.Image.Layout)
		}
	}
	return f
}

func (l *launch) unset(hit *instrument.Hit) findings.Finding {
	f, from := findings.Finding{Kind: findings.Uninitialized, Site: l.placeOf(hit)}, "memory"
	if origin := hit.Other; origin > 0 && origin <= uint64(len(l.kernel.Origins)) {
		f.Object, _ = l.describeObject(l.kernel.Origins[origin-1])
	}
	switch o := f.Object; {
	case o != nil && o.Name != "":
		from = fmt.Sprintf("%s '%s'", o.Space, o.Name)
	case o != nil:
		from = o.Space + " memory"
	}
	use := map[instrument.HitKind]string{
		instrument.UnsetAddress: "decides an address", instrument.UnsetBranch: "decides a branch", instrument.UnsetStore: "reaches global memory",
	}
	f.Message = fmt.Sprintf("a value from %s that was never written %s", from, use[hit.Kind])
	return f
}

// divergence blames the more deeply nested of two barriers at which a group waits, or else the earlier.
func (l *launch) divergence(hit *instrument.Hit) findings.Finding {
	f := findings.Finding{Kind: findings.BarrierDivergence, Site: l.placeOf(hit)}
	if hit.Other == 0 {
		return f
	}
	own, other := hit.Site, hit.Other-1
	second := l.siteOf(other)
	second.Group = f.Group
	if cmp.Or(cmp.Compare(depthOf(l.kernel.Sites[other].Pos), depthOf(l.kernel.Sites[own].Pos)), cmp.Compare(own, other)) > 0 {
		f.Site, second = second, f.Site
	}
	f.Other = &second
	return f
}

// depthOf counts the blocks around a place and around the calls that lead to it.
func depthOf(p *ir.Pos) (depth int) {
	for ; p != nil; p = p.InlinedAt {
		for s := p.Scope; s.Parent != nil; s = s.Parent {
			depth++
		}
	}
	return depth
}

func (l *launch) race(hit *instrument.Hit) findings.Finding {
	object, _ := l.objectOf(hit.Object)
	f := findings.Finding{
		Kind: findings.DataRace, Note: hit.Kind == instrument.SameValue, Object: object, Offset: new(int64(hit.Offset)),
		Site: l.sideOf(hit.Item), Other: new(l.sideOf(hit.Other)),
	}
	if slices.Equal(f.WorkItem, f.Other.WorkItem) { // it was the first of several readers, and the others left no name
		f.Other.WorkItem, f.Other.Group = nil, nil
	}
	return f
}

func (l *launch) sideOf(stamp uint64) findings.Site {
	h := l.header()
	id := func(level int) uint64 { return stamp & h.Levels[level].IDMask >> h.Levels[level].Shift }
	s := l.siteOf(stamp & h.SiteMask >> 1)
	item := id(instrument.SubgroupLevel)<<h.Levels[instrument.LaneLevel].Bits | id(instrument.LaneLevel)
	s.Group, s.WorkItem = l.idsOf(id(instrument.GroupLevel), item)
	return s
}
