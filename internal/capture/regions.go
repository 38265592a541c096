package capture

import (
	"encoding/binary"
	"iter"
	"sort"
)

// Regions are in order of address, and do not overlap.
type Regions []Region

// End returns the address just past the buffer.
func (b *Buffer) End() uint64 { return b.Address + uint64(b.Size) }

// Find returns the index of the region that an address is in, or else just past; or -1.
func (all Regions) Find(address uint64) int {
	i := sort.Search(len(all), func(i int) bool { return all[i].Address > address }) - 1
	if i < 0 || address > all[i].End() {
		return -1
	}
	return i
}

func (all Regions) hold(b *Buffer) bool {
	i := all.Find(b.Address)
	return i >= 0 && b.Size > 0 && uint64(b.Size) <= all[i].End()-b.Address
}

// Pointers yields each aligned word of data that is an address in one of the regions, with the
// index of that region. Nothing else tells a pointer in memory from a number, and a number is
// very unlikely to be such an address.
func (all Regions) Pointers(data []byte) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		if len(all) == 0 {
			return
		}
		least, span := all[0].Address, all[len(all)-1].End()-all[0].Address
		for ; len(data) >= 8; data = data[8:] {
			if word := binary.LittleEndian.Uint64(data); word-least <= span {
				if i := all.Find(word); i >= 0 && !yield(data[:8], i) {
					return
				}
			}
		}
	}
}
