package check

import (
	"math/bits"
	"sync"

	"vitro/internal/check/instrument"
)

const (
	// maxGroups leaves a stamp room for its other parts.
	maxGroups = 1 << 26

	// A stamp is kept to usualStampBits if that leaves each time leastTimeBits, so that many launches fit an era.
	stampBits      = 63
	usualStampBits = 54
	leastTimeBits  = 8
	mostTimeBits   = 20
)

// clock gives each launch a range of stamps of its own. The logs of earlier launches then need
// no clearing, until the stamps run out and a new era begins.
type clock struct {
	mu   sync.Mutex
	next uint64
	era  uint64
}

// claim returns the start of an aligned range of 1<<width stamps, which is never zero.
func (c *clock) claim(width int) (base, era uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	size := uint64(1) << width
	if base = max((c.next+size-1)&^(size-1), size); base+size > 1<<stampBits {
		base = size
		c.era++
	}
	c.next = base + size
	return base, c.era
}

func groupCount(global, local [3]uint64) uint64 {
	count := uint64(1)
	for d, size := range global {
		count *= (size + local[d] - 1) / local[d]
	}
	return count
}

// layOutStamps fills in the header's levels, for so many members of each, and returns the width of a stamp.
func layOutStamps(h *instrument.Header, k *instrument.Kernel, members [instrument.NumLevels]uint64) (width int) {
	width = bits.Len(uint(2 * len(k.Sites)))
	h.SiteMask = 1<<width - 1
	fixed, times := width, 0
	for level, n := range members {
		fixed += bits.Len64(n-1) + 1
		if k.Times[level] {
			times++
		}
	}
	times = max(times, 1)
	timeBits := min(max((usualStampBits-fixed)/times, leastTimeBits), (stampBits-1-fixed)/times, mostTimeBits)
	for level := instrument.NumLevels - 1; level >= 0; level-- {
		l := &h.Levels[level]
		if k.Times[level] {
			l.TimeStep, l.TimeMask = 1<<width, (1<<timeBits-1)<<width
			width += timeBits
		}
		l.Shift, l.Bits = uint64(width), uint64(bits.Len64(members[level]-1))
		l.IDMask = (1<<l.Bits - 1) << l.Shift
		width += int(l.Bits) + 1
		h.IDs |= l.IDMask
		h.Unordered |= l.IDMask | 1<<(width-1)
	}
	return width
}
