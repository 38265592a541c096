package images

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// Texture is an image argument and a sampler, as a GPU's texture units take them.
// The units filter with weights of 8 bits, which OpenCL allows.
type Texture struct {
	Format  Format
	Sampler Sampler

	// The positions of parameters. An image of one dimension has only the first two.
	Base, Width, Height, Pitch int
	Dims                       int
}

// Channels returns how many channels a pixel has.
func (t Texture) Channels() int { return len(t.Format.order().stored) }

// TextureOf returns the texture that can serve an instruction: a filtered read of an
// image of one slice, whose channels are alike, and which the kernel cannot write.
func TextureOf(v *ir.Value) (t Texture, ok bool) {
	a := AccessOf(v)
	if a == nil || a.Writes() || a.kind != Image1D && a.kind != Image2D || !v.Type.IsFloat() || !a.filters() || !a.Format.isPlain() {
		return t, false
	}
	f := v.Block.Func
	var at [4]int
	for i, p := range slices.Concat([]*ir.Value{a.base}, a.size, a.pitch) {
		if at[i] = slices.Index(f.Params, p); at[i] < 0 {
			return t, false
		}
	}
	t = Texture{Format: a.Format, Sampler: a.Sampler, Base: at[0], Width: at[1], Height: at[2], Pitch: at[3], Dims: a.kind.Dims()}
	return t, f.Kernel.Args[t.Base].Access == "read_only"
}

// filters reports whether a read blends pixels, at coordinates that its sampler defines.
func (a *Access) filters() bool {
	repeats := a.Sampler.Addressing() > AddressBorder
	return a.Sampler&Linear != 0 && a.coord.Type.IsFloat() && (a.Sampler&Normalized != 0 || !repeats)
}

// isPlain reports whether the channels are floats or normalized, of one size, and on no curve.
func (f Format) isPlain() bool {
	return !f.IsInteger() && f.channelType().packed == nil && !f.Order.isSRGB()
}

// ExpandTexture replaces a read that has a texture. Fetch emits the units' part, which gives the channels as a vector of floats.
func ExpandTexture(v *ir.Value, fetch func(b *ir.Builder, x, y *ir.Value) *ir.Value) {
	e := &emitter{Builder: ir.Before(v), Access: AccessOf(v)}
	y := e.Float(ir.F32, 0.5) // the middle of a lone row, whether normalized or not
	if e.kind == Image2D {
		y = e.element(e.coord, 1)
	}
	stored := fetch(e.Builder, e.element(e.coord, 0), y)
	values := make([]*ir.Value, stored.Type.Len())
	for i := range values {
		values[i] = e.Extract(stored, i)
	}
	v.Replace(e.colourOf(values, v.Type))
}
