package instrument

import (
	"slices"

	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
)

// outsideName is the placeholder for the report of coordinates outside an image.
// Its arguments are the site and three coordinates.
const outsideName = "check.outside"

// expandImages turns the image functions into loads and stores, which never leave the image
// and are then checked like any others. Coordinates that would leave it are reported first.
func (r *rewriter) expandImages() {
	var calls []*ir.Value
	for v := range r.f.Values() {
		if images.AccessOf(v) != nil {
			calls = append(calls, v)
		}
	}
	for _, v := range slices.Backward(calls) {
		a, b := images.AccessOf(v), ir.Before(v)
		if inside, at := a.InRange(b); inside != nil {
			site := Site{Pos: v.Pos, Writes: a.Writes(), Dims: len(at)}
			if index := slices.Index(r.f.Params, a.Base()); index >= 0 {
				site.Image = r.f.Kernel.Args[index].Name
			}
			args := append(append([]*ir.Value{r.i32(r.addSite(site))}, at...), r.i32(0), r.i32(0))[:4]
			when(b, b.Not(inside), ir.FlagUnlikely, func() { placeholder(b, outsideName, args...) })
		}
		images.ExpandAccess(v)
	}
}

func (r *rewriter) reportOutsideImage(v *ir.Value) {
	r.call(ir.Before(v), "bad_pixel", slices.Concat(v.Args(), []*ir.Value{r.group, r.local})...)
	v.Remove()
}
