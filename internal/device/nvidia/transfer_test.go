package nvidia

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"vitro/internal/device"
)

// moves lists where each byte of a copy goes to and comes from.
func moves(c *device.Copy) (all [][2]uintptr) {
	for i := range c.Extent.Bytes() {
		x, y, z := uintptr(i%c.Extent[0]), i/c.Extent[0]%c.Extent[1], i/c.Extent[0]/c.Extent[1]
		all = append(all, [2]uintptr{c.Dst.Row(y, z) + x, c.Src.Row(y, z) + x})
	}
	return all
}

func TestJoinedCopiesMoveTheSameBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, gap := rapid.Int64Range(1, 3), rapid.Int64Range(0, 1)
		c, gaps := device.Copy{Extent: device.Extent{size.Draw(t, "width"), size.Draw(t, "rows"), size.Draw(t, "slices")}}, int64(0)
		for _, box := range []*device.Box{&c.Dst, &c.Src} {
			box.RowPitch = c.Extent[0] + gap.Draw(t, "row gap")
			box.SlicePitch = box.RowPitch*c.Extent[1] + gap.Draw(t, "slice gap")
			gaps += box.SlicePitch - c.Extent[0]*c.Extent[1]
		}
		got := joined(c)
		if !slices.Equal(moves(got), moves(&c)) || gaps == 0 && got.Extent[0] != c.Extent.Bytes() {
			t.Fatalf("%+v became %+v", c, *got)
		}
	})
}
