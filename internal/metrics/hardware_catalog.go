package metrics

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/device"
)

// The counters have the names that NVIDIA's tools give them. Each group fits one pass of a
// query on an H100. Where a card, or its sampling, has less room, the later metrics go.

func (s *hardwareSource) count(name, units, terms, description string) MetricSpec {
	m := MetricSpec{Name: name, Kind: Count, Units: units, Of: s.sum(terms), Description: fmt.Sprintf("%s (%s).", description, terms)}
	if units == "bytes" {
		m.Kind = Throughput
	}
	return m
}

func (s *hardwareSource) ratio(name, units string, scale float64, of, per, description string) MetricSpec {
	return MetricSpec{
		Name: name, Kind: Ratio, Units: units, Of: s.sum(of), Per: s.sum(per), Scale: scale,
		Description: fmt.Sprintf("%s (%s over %s).", description, of, per),
	}
}

func (s *hardwareSource) percent(name, part, whole, description string) MetricSpec {
	m := s.ratio(name, "percent", 100, part, whole, description)
	m.Limit = m.Per
	return m
}

func (s *hardwareSource) hitRate(name, lookups, description string) MetricSpec {
	return s.percent(name, lookups+"_hit", lookups+"_hit "+lookups+"_miss", description)
}

func (s *hardwareSource) stall(name, reason, description string) MetricSpec {
	return s.percent(name, "smsp__warps_issue_stalled_"+reason, "sm__warps_active", "The share of warps' time in which they waited "+description)
}

func (s *hardwareSource) curated() []GroupSpec {
	read := s.count("GPU_MEMORY_BYTE_READ", "bytes", "dram__bytes_read", "Bytes read from the card's memory")
	written := s.count("GPU_MEMORY_BYTE_WRITE", "bytes", "dram__bytes_write", "Bytes written to the card's memory")
	return []GroupSpec{
		{Name: "ComputeBasic", Description: "Time, how busy the card was, and the traffic of its memory.", Metrics: within("Compute units", []MetricSpec{
			s.percent("GPU_BUSY", "gr__cycles_active", "gr__cycles_elapsed", "The share of cycles in which the card had a kernel to run"),
			s.percent("XVE_ACTIVE", "smsp__issue_active", "smsp__cycles_elapsed", "The share of the warp schedulers' cycles in which they issued an instruction"),
			s.percent("XVE_STALL", "smsp__cycles_active -smsp__issue_active", "smsp__cycles_elapsed", "The share in which they had warps, and all were waiting"),
			read, written,
		})},
		{Name: "Compute", Description: "The machine instructions that the card ran.", Metrics: within("Compute units", []MetricSpec{
			s.count("MachineInstructions", "instructions", "smsp__inst_executed", "Instructions, once for each warp"),
			s.ratio("InstructionsPerCycle", "instructions", 1, "smsp__inst_executed", "sm__cycles_active", "Those in a cycle of a multiprocessor that has warps"),
			s.ratio("BusyLanes", "percent", 100.0/ir.WarpSize, "smsp__thread_inst_executed", "smsp__inst_executed", "The share of a warp's lanes that take part in an instruction"),
			s.count("AluInstructions", "instructions", "sm__inst_executed_pipe_alu", "Instructions of the unit for logic, comparisons and integer addition"),
			s.count("FmaInstructions", "instructions", "sm__inst_executed_pipe_fma", "Instructions of the unit for float arithmetic and integer multiplication"),
		})},
		{Name: "Memory", Description: "The traffic of global memory, and how the caches served it.", Metrics: within("Memory", []MetricSpec{
			read, written,
			s.hitRate("L1HitRate", "l1tex__t_sectors_lookup", "The share of sectors that the first cache had"),
			s.hitRate("L2HitRate", "lts__t_requests_srcunit_tex_lookup", "The share of kernels' requests to the second cache that it served"),
			s.count("GlobalSectors", "sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld l1tex__t_sectors_pipe_lsu_mem_global_op_st",
				"Sectors of 32 bytes that loads and stores of global memory asked for"),
		})},
		{Name: "LocalMemory", Description: "How the banks served local memory.", Metrics: within("Memory", []MetricSpec{
			s.count("LocalPasses", "passes", "l1tex__data_pipe_lsu_wavefronts_mem_shared", "Passes over the banks"),
			s.count("BankConflicts", "passes", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared",
				"Passes repeated since a bank was busy, with the same request or with the first cache's traffic"),
			s.count("LocalRequests", "requests", "smsp__inst_executed_op_shared_ld_pred_on_any smsp__inst_executed_op_shared_st_pred_on_any",
				"Loads and stores, once for each warp"),
		})},
		{Name: "Occupancy", Description: "How full of warps the multiprocessors were.", Metrics: within("Compute units", []MetricSpec{
			s.ratio("Occupancy", "percent", 100/float64(s.meter.MaxWarps()), "sm__warps_active", "sm__cycles_active",
				"The warps of a multiprocessor that has any, as a share of those that it can hold"),
			s.percent("UnitsBusy", "sm__cycles_active", "sm__cycles_elapsed", "The share of the multiprocessors' cycles in which they had warps"),
			s.count("Blocks", "blocks", "sm__ctas_launched", "Blocks started, each of one work-group or of a few of a short kernel"),
			s.count("Warps", "warps", "sm__warps_launched", "Warps started"),
		})},
		{Name: "Stalls", Description: "What the warps waited for.", Metrics: within("Compute units", []MetricSpec{
			s.stall("GlobalMemoryStall", "long_scoreboard", "for global or private memory"),
			s.stall("BarrierStall", "barrier", "at a barrier"),
			s.stall("LocalMemoryStall", "short_scoreboard", "for local memory or a special function"),
		})},
	}
}

func (s *hardwareSource) programmables() (list []ProgrammableSpec) {
	for _, p := range []struct {
		name, description string
		mode              device.MeterMode
		sampling          Sampling
	}{
		{"HardwareCounter", "Any of the card's counters, in a query. A group holds those that fit one pass.", device.PerLaunch, EventBased},
		{"SampledHardwareCounter", "Any of the counters that the card can sample. A group holds those that fit one pass.", device.Sampled, TimeBased},
	} {
		names := slices.Sorted(slices.Values(s.meter.Counters(p.mode)))
		if len(names) == 0 {
			continue
		}
		list = append(list, ProgrammableSpec{
			Name: p.name, Description: p.description, Component: "Hardware", Domain: hardwareDomain, Sampling: p.sampling,
			Parameters: []Parameter{numbered("Counter", names...)},
			Make: func(values []uint32) MetricSpec {
				name := names[values[0]]
				return MetricSpec{Kind: Count, Units: s.meter.Units(name), Of: s.sum(name)}
			},
		})
	}
	return list
}
