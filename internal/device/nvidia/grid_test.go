package nvidia

import (
	"testing"

	"pgregory.net/rapid"
)

// TestGridsCoverTheirGroups checks that any run of work-groups is launched once, each at its own size, within the limits.
func TestGridsCoverTheirGroups(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p plan
		var limits [3]uint64
		l := &p.launch
		for d := range limits {
			l.GlobalSize[d], l.EnqueuedSize[d] = rapid.Uint64Range(1, 12).Draw(t, "global"), rapid.Uint64Range(1, 4).Draw(t, "local")
			l.NumGroups[d], limits[d] = (l.GlobalSize[d]-1)/l.EnqueuedSize[d]+1, rapid.Uint64Range(1, 12).Draw(t, "limit")
		}
		first := rapid.Uint64Range(0, p.groups()).Draw(t, "first")
		end := rapid.Uint64Range(first, p.groups()).Draw(t, "end")
		seen := map[uint64]bool{}
		_ = p.eachGrid(first, end, limits, func(g grid) error {
			for i := range g.groups[0] * g.groups[1] * g.groups[2] {
				linear, stride := uint64(0), uint64(1)
				for d, n := range g.groups {
					id := g.first[d] + i%n
					if n > limits[d] || g.local[d] != min(l.EnqueuedSize[d], l.GlobalSize[d]-id*l.EnqueuedSize[d]) {
						t.Fatalf("dimension %d of %+v", d, g)
					}
					linear, stride, i = linear+id*stride, stride*l.NumGroups[d], i/n
				}
				if seen[linear] || linear < first || linear >= end {
					t.Fatalf("group %d of %+v", linear, g)
				}
				seen[linear] = true
			}
			return nil
		})
		if uint64(len(seen)) != end-first {
			t.Fatalf("%d groups ran", len(seen))
		}
	})
}
