package eval

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// Span is the bytes that one lane accesses.
type Span struct{ Address, Size uint64 }

// Footprint returns what ir.CountSectors or ir.CountConflicts adds for one request.
func Footprint(count ir.Count, request []Span) uint64 {
	if count == ir.CountSectors {
		return uint64(len(units(request, ir.SectorBytes)))
	}
	words := units(request, ir.BankBytes)
	var passes [ir.Banks]int
	for word := range words {
		passes[word%ir.Banks]++
	}
	return uint64(slices.Max(passes[:]) - (len(words)+ir.Banks-1)/ir.Banks)
}

// units returns the aligned units of memory that a request touches.
func units(request []Span, size uint64) map[uint64]bool {
	set := map[uint64]bool{}
	for _, s := range request {
		for unit := s.Address / size; s.Size > 0 && unit <= (s.Address+s.Size-1)/size; unit++ {
			set[unit] = true
		}
	}
	return set
}
