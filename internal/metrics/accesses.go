package metrics

import (
	"fmt"

	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
)

// accessFilter picks some of a kernel's loads and stores, and what to sum of them. Its fields are the parameters' values.
type accessFilter struct{ measure, space, direction, width uint32 }

// The values of the parameter Measure.
const (
	measureAccesses = iota
	measureRequests
	measureBytes
	measureCost
	measureExcess
)

// The values of the parameter Direction, besides 0 for both.
const (
	onlyLoads = iota + 1
	onlyStores
)

const widestAccess = 128

// accessSpaces is indexed by the parameter AddressSpace.
var accessSpaces = [...]ir.Space{ir.SpaceGlobal, ir.SpaceLocal}

func accessProgrammable() ProgrammableSpec {
	width := Parameter{"Width", []Choice{{0, "any"}}}
	for bytes := uint32(1); bytes <= widestAccess; bytes *= 2 {
		width.Values = append(width.Values, Choice{bytes, fmt.Sprintf("%d bytes for each work-item", bytes)})
	}
	return ProgrammableSpec{
		Name: "Accesses", Description: "Exact counts of the loads and stores of one address space, direction and width.", Component: "Memory",
		Domain: counterDomain, Sampling: EventBased,
		Parameters: []Parameter{
			numbered("Measure", "accesses, once for each work-item", "requests, once for each warp", "bytes",
				"sectors of global memory, or bank conflicts of local memory", "those of them that adjacent addresses would spare"),
			numbered("AddressSpace", "global", "local"), numbered("Direction", "loads and stores", "loads", "stores"), width,
		},
		Make: func(v []uint32) MetricSpec {
			m := MetricSpec{Kind: Count, Units: "events", Of: accessFilter{v[0], v[1], v[2], v[3]}.quantity()}
			if v[0] == measureBytes {
				m.Kind, m.Units = Throughput, "bytes"
			}
			return m
		},
	}
}

func (f accessFilter) quantity() Quantity {
	return Quantity{Code: codeAccesses | f.measure<<16 | f.space<<12 | f.direction<<8 | f.width}
}

func filterOf(q Quantity) accessFilter {
	return accessFilter{q.Code >> 16 & 0xf, q.Code >> 12 & 0xf, q.Code >> 8 & 0xf, q.Code & 0xff}
}

func (f accessFilter) picks(a *counters.Access) bool {
	return a.Space == accessSpaces[f.space] && (f.width == 0 || a.Bytes == int64(f.width)) &&
		(f.direction != onlyLoads || !a.Store) && (f.direction != onlyStores || a.Store)
}

func (f accessFilter) sum(table *counters.Table, slots []uint64) (sum uint64) {
	for i := range table.Accesses {
		switch a := &table.Accesses[i]; {
		case !f.picks(a):
		case f.measure == measureAccesses:
			sum += slots[a.Slot]
		case f.measure == measureRequests:
			sum += slots[a.Slot+1]
		case f.measure == measureBytes:
			sum += a.TotalBytes(slots)
		case f.measure == measureCost:
			sum += slots[a.CostSlot]
		case f.measure == measureExcess:
			sum += a.Excess(slots)
		}
	}
	return sum
}
