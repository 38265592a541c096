package counters_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
	"vitro/internal/device/cpu/cputest"
)

// A type of each kind of size: within a word, whole words, whole sectors, and none of those.
var elementSizes = map[string]uint64{"char": 1, "int": 4, "long": 8, "long8": 64, "Odd": 7}

const elements = 256

func footprintSource() string {
	var text strings.Builder
	text.WriteString("typedef struct { char bytes[7]; } Odd;\n")
	for name := range elementSizes {
		fmt.Fprintf(&text, `kernel void move_%[1]s(global int *index, global %[1]s *from, local %[1]s *to) {
			int i = index[get_global_id(0)];
			if (i >= 0) to[i] = from[i];
		}`, name)
	}
	return text.String()
}

// randomWarp returns an element's index for each lane, or -1 for an idle one.
func randomWarp(r *rand.Rand) []int32 {
	warp, step, idle := make([]int32, ir.WarpSize), int32(1)<<r.IntN(6), r.IntN(3)*r.IntN(5)
	spread := 1 + r.Int32N(elements/step)
	for lane := range warp {
		warp[lane] = r.Int32N(spread) * step
	}
	if r.IntN(2) == 0 {
		slices.Sort(warp)
	}
	for lane := range warp {
		if r.IntN(8) < idle && (lane == 0 || warp[lane-1] < 0 || r.IntN(2) == 0) {
			warp[lane] = -1
		}
	}
	return warp
}

func TestAnyAddressesGiveTheDefinedFootprint(t *testing.T) {
	const warps = 300
	for _, isa := range cputest.ISAs() {
		p := cputest.Build(t, cputest.Target{ISA: isa}, footprintSource(), "")
		for name, size := range elementSizes {
			r := rand.New(rand.NewPCG(size, 1))
			var indexes []int32
			sectors, conflicts := uint64(4*warps), uint64(0) // the indexes themselves take 4 sectors for each warp
			for range warps {
				var request []eval.Span
				for _, i := range randomWarp(r) {
					if indexes = append(indexes, i); i >= 0 {
						request = append(request, eval.Span{Address: uint64(i) * size, Size: size})
					}
				}
				sectors += eval.Footprint(ir.CountSectors, request)
				conflicts += eval.Footprint(ir.CountConflicts, request)
			}
			got := p.Count("move_"+name, cputest.Range1D(len(indexes), ir.WarpSize), 1,
				cputest.Buffer(indexes), cputest.Buffer(make([]byte, elements*size)), cputest.Local(int(elements*size))).Counts.Total()
			if got[counters.GlobalSectors] != sectors || got[counters.BankConflicts] != conflicts {
				t.Errorf("%s on %v: %d sectors and %d conflicts, want %d and %d",
					name, isa, got[counters.GlobalSectors], got[counters.BankConflicts], sectors, conflicts)
			}
		}
	}
}
