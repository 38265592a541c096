package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"vitro/internal/capture"
	"vitro/internal/compiler/ir"
	"vitro/internal/core"
)

const maxExamples = 4

// A Difference is how one argument's memory, or a region that no argument points to, came out otherwise.
type Difference struct {
	Name     string
	Element  Element
	Elements int64 // that it has
	Count    int64 // that differ beyond the tolerance
	Examples []Example
	// The largest errors among floating-point elements that are finite in both runs.
	Absolute, Relative float64
}

// An Example is one element that differs.
type Example struct {
	Index              int64
	Captured, Replayed string
}

// A view is a run of a region's bytes that has a name and a type.
type view struct {
	start, end int64
	Difference
}

func (s *stage) compare() (all []Difference, err error) {
	for region := range s.launch.Regions {
		after, views := &s.launch.Regions[region].After, s.views(region)
		for i := range after.Chunks {
			want, err := s.captured(after, i)
			if err != nil {
				return nil, err
			}
			s.seen = slices.Grow(s.seen[:0], len(want))[:len(want)]
			if err := s.transfer(s.seen, func(host core.Place) (dst, src core.Place) { return host, s.chunkAt(region, i) }); err != nil {
				return nil, err
			}
			if !bytes.Equal(want, s.seen) {
				s.compareChunk(views, int64(i)*capture.ChunkBytes, want, s.seen)
			}
		}
		for _, v := range slices.Backward(views) {
			if v.Count > 0 {
				all = append(all, v.Difference)
			}
		}
	}
	return all, nil
}

// views returns those of a region, the most specific first. The last is all of it.
func (s *stage) views(region int) (views []view) {
	r, module := &s.launch.Regions[region], s.kernel.Module.Program.Module
	add := func(name string, start, end uint64, e Element) {
		e = cmp.Or(e, s.Untyped)
		count := (int64(end-start) + int64(e.bytes()) - 1) / int64(e.bytes())
		views = append(views, view{int64(start - r.Address), int64(end - r.Address), Difference{Name: name, Element: e, Elements: count}})
	}
	// Of two arguments that are one buffer, the one that may be written names it.
	for _, writable := range []bool{true, false} {
		for i, a := range s.launch.Arguments {
			if a.Buffer != nil && s.launch.Regions.Find(a.Address) == region && isWritable(s.kernel.Params[i]) == writable {
				add(a.Name, a.Address, max(a.Buffer.End(), a.Address), cmp.Or(channelOf(a.Image), pointee(module.Func(s.kernel.Name), i)))
			}
		}
	}
	slices.SortStableFunc(views, func(a, b view) int { return cmp.Or(cmp.Compare(b.start, a.start), cmp.Compare(a.end, b.end)) })
	name, e := fmt.Sprintf("(region %d)", region+1), Element{}
	if g := module.Global(r.Variable); g != nil && g.Var != nil {
		name, e = g.Var.Name, elementOf(g.Var.Type)
	} else if r.Variable != "" {
		name = r.Variable
	}
	add(name, r.Address, r.End(), e)
	return views
}

func isWritable(p core.Param) bool {
	return p.Space != ir.SpaceConstant && !strings.Contains(p.Qualifiers, "const")
}

// compareChunk adds to the views the differences of a chunk that starts at an offset of their region.
func (o *Options) compareChunk(views []view, offset int64, want, got []byte) {
	for i := 0; i < len(want); i++ {
		if want[i] == got[i] {
			continue
		}
		at := offset + int64(i)
		v := &views[slices.IndexFunc(views, func(v view) bool { return v.start <= at && at < v.end })]
		size := int64(v.Element.bytes())
		index := (at - v.start) / size
		first := v.start + index*size - offset
		from, to := max(first, 0), min(first+size, int64(len(want)), v.end-offset)
		if a, b := bitsOf(want[from:to]), bitsOf(got[from:to]); to-from < size || !o.equal(&v.Difference, a, b) {
			if v.Count++; len(v.Examples) < maxExamples {
				v.Examples = append(v.Examples, Example{index, v.Element.format(a), v.Element.format(b)})
			}
		}
		i = int(to) - 1
	}
}

// equal judges two elements whose bits differ, and notes their error. Devices differ in the bits of their NaNs.
func (o *Options) equal(d *Difference, wantBits, gotBits uint64) bool {
	if d.Element.kind != ir.SourceFloat {
		return false
	}
	want, got := d.Element.irType().FloatValue(wantBits), d.Element.irType().FloatValue(gotBits)
	gap := math.Abs(got - want)
	if math.IsNaN(gap) || math.IsInf(gap, 0) {
		return math.IsNaN(want) && math.IsNaN(got)
	}
	if d.Absolute = max(d.Absolute, gap); want != 0 {
		d.Relative = max(d.Relative, gap/math.Abs(want))
	}
	return (o.Absolute > 0 || o.Relative > 0) && gap <= o.Absolute+o.Relative*math.Abs(want)
}
