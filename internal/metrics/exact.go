package metrics

import (
	"strings"

	"vitro/internal/compiler/counters"
	"vitro/internal/device"
	"vitro/internal/metrics/ledger"
)

// counterSource has kernels run the code that keeps the exact counters.
type counterSource struct{}

func (counterSource) Configure(quantities []Quantity) (Configuration, error) {
	return &measurement{quantities: quantities, counted: true}, nil
}

func (counterSource) Open(device.Device) (Catalog, error) {
	const slower = " Kernels run slower code that counts, and a launch's counts come when it ends."
	execution := append(exactly(counters.WorkItems, counters.Warps, counters.Instructions, counters.WarpInstructions,
		counters.Flops, counters.Barriers, counters.Branches, counters.DivergentBranches),
		percent("BranchDivergence", counter(counters.DivergentBranches), counter(counters.Branches), "DivergentBranches, as a share of Branches."))
	memory := append(exactly(counters.GlobalLoadBytes, counters.GlobalStoreBytes, counters.GlobalRequests, counters.GlobalSectors,
		counters.LocalLoadBytes, counters.LocalStoreBytes, counters.LocalRequests, counters.BankConflicts, counters.Atomics),
		MetricSpec{Name: "SectorsPerRequest", Description: "GlobalSectors divided by GlobalRequests.", Kind: Ratio, Units: "sectors",
			Of: counter(counters.GlobalSectors), Per: counter(counters.GlobalRequests), Scale: 1})
	return Catalog{
		Groups: []GroupSpec{
			group("Execution", "Exact counts of work-items, instructions and branches."+slower, counterDomain, within("Kernel", execution)),
			group("MemoryAccess", "Exact counts of accesses to global and local memory."+slower, counterDomain, within("Memory", memory)),
		},
		Programmables: []ProgrammableSpec{counterProgrammable(), accessProgrammable()},
	}, nil
}

func counter(c counters.Counter) Quantity { return total(ledger.Counters + int(c)) }

// exactly returns a metric for each counter: global_load_bytes is GlobalLoadBytes.
func exactly(list ...counters.Counter) (metrics []MetricSpec) {
	for _, c := range list {
		m := MetricSpec{Description: c.Description() + ". Counted by the kernel's own code.", Kind: Count, Units: "events", Of: counter(c)}
		for word := range strings.SplitSeq(c.String(), "_") {
			m.Name += strings.ToUpper(word[:1]) + word[1:]
		}
		if strings.HasSuffix(m.Name, "Bytes") {
			m.Kind, m.Units = Throughput, "bytes"
		}
		if c == counters.DivergentBranches {
			m.Limit = counter(counters.Branches)
		}
		metrics = append(metrics, m)
	}
	return metrics
}

// numbered returns a parameter whose values count from 0.
func numbered(name string, meanings ...string) Parameter {
	p := Parameter{Name: name}
	for i, meaning := range meanings {
		p.Values = append(p.Values, Choice{uint32(i), meaning})
	}
	return p
}

func counterProgrammable() ProgrammableSpec {
	var names []string
	for c := range counters.NumCounters {
		names = append(names, c.String())
	}
	divisors := []Quantity{{}, counter(counters.WorkItems), counter(counters.Warps), countedLaunches}
	per := numbered("Per", "in total", "per work-item", "per warp", "per launch")
	return ProgrammableSpec{
		Name: "Counter", Description: "One of the exact counters, in total or as an average.", Component: "Kernel",
		Domain: counterDomain, Sampling: EventBased | TimeBased, Parameters: []Parameter{numbered("Counter", names...), per},
		Make: func(values []uint32) MetricSpec {
			m := exactly(counters.Counter(values[0]))[0]
			if by := values[1]; by != 0 {
				m.Kind, m.Per, m.Scale, m.Units = Ratio, divisors[by], 1, m.Units+" "+per.Values[by].Meaning
			}
			return m
		},
	}
}
