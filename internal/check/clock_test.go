package check

import (
	"math/bits"
	"testing"

	"vitro/internal/check/instrument"
)

func TestRangesOfStampsDoNotOverlapWithinAnEra(t *testing.T) {
	var c clock
	var end, latest uint64
	for _, width := range []int{10, 54, 3, 62, 20, 61, 62, 62, 7} {
		base, era := c.claim(width)
		if era != latest {
			end, latest = 0, era
		}
		if size := uint64(1) << width; base == 0 || base < end || base%size != 0 || base+size > 1<<stampBits {
			t.Errorf("%d bits start at %#x, after %#x", width, base, end)
		}
		end = base + 1<<width
	}
	if latest != 3 {
		t.Errorf("the last era is %d, want 3", latest)
	}
}

func TestTheLargestLaunchFitsAStamp(t *testing.T) {
	k := &instrument.Kernel{Sites: make([]instrument.Site, 1<<12), Times: [instrument.NumLevels]bool{true, true, true}}
	var h instrument.Header
	width := layOutStamps(&h, k, [instrument.NumLevels]uint64{maxGroups, 256, 16})
	all, count := h.SiteMask|h.Unordered, bits.OnesCount64(h.SiteMask)+bits.OnesCount64(h.Unordered)
	for _, l := range h.Levels {
		if all, count = all|l.TimeMask, count+bits.OnesCount64(l.TimeMask); l.TimeMask == 0 {
			t.Errorf("a level has no time: %+v", h.Levels)
		}
	}
	if width >= stampBits || all != 1<<width-1 || count != width {
		t.Errorf("the parts have %d bits, and cover %#x of %d", count, all, width)
	}
}
