package profiles

import (
	"fmt"
	"slices"

	"vitro/internal/report"
)

// A HardwareView is a kernel's Hardware in words, with "-" for what is not known.
type HardwareView struct {
	Bandwidth, OfPeakBandwidth, FlopRate, OfPeakFlops string
	L1HitRate, L2HitRate, Occupancy, Possible, Limit  string
}

// HardwareView is for a kernel that has Hardware.
func (p *Profile) HardwareView(k *Kernel) HardwareView {
	var roof Roof
	if i := slices.IndexFunc(p.Roofs, func(r Roof) bool { return r.Device == k.Device }); i >= 0 {
		roof = p.Roofs[i]
	}
	rate := func(perSecond *float64, unit string) string {
		if perSecond == nil {
			return "-"
		}
		return report.Rate(*perSecond, unit)
	}
	share := func(part *float64, whole float64) string {
		if part == nil || whole <= 0 {
			return "-"
		}
		return fmt.Sprintf("%.0f%%", 100**part/whole)
	}
	rates, limit := k.Hardware.Rates(), k.Hardware.Limit
	return HardwareView{
		Bandwidth: rate(rates.Bandwidth, "B/s"), OfPeakBandwidth: share(rates.Bandwidth, roof.Bandwidth.PerSecond),
		FlopRate: rate(rates.FlopRate, "FLOP/s"), OfPeakFlops: share(rates.FlopRate, roof.Flops.PerSecond),
		L1HitRate: share(rates.L1HitRate, 1), L2HitRate: share(rates.L2HitRate, 1),
		Occupancy: share(rates.Occupancy, 1), Possible: share(new(float64(limit.Warps)), float64(limit.MaxWarps)), Limit: limit.describe(),
	}
}

func (l OccupancyLimit) describe() string {
	if l.By == "" {
		return ""
	}
	return fmt.Sprintf("limited by %s (groups of %d, %d registers, %s local)", l.By, l.GroupSize, l.Registers, report.ByteCount(uint64(max(l.LocalBytes, 0))))
}

// writeHardware writes what --hardware adds to the text view.
func (p *Profile) writeHardware(out *report.Page) {
	kernels := p.Kernels[:min(len(p.Kernels), shownKernels)]
	if p.HasHardware() {
		out.Section("Hardware")
		out.Table(p.hardwareRows(kernels))
		for _, r := range p.Roofs {
			out.Line(report.Faint, fmt.Sprintf("  The peaks of %s are %s and %s.", r.Device, report.Rate(r.Bandwidth.PerSecond, "B/s"), report.Rate(r.Flops.PerSecond, "FLOP/s")))
		}
	}
	for _, k := range kernels {
		if k.Unmeasured != "" {
			out.Line(report.Alert, "  No hardware counters for launches of "+k.Name+": "+k.Unmeasured)
		}
		if k.Hardware != nil && k.Hardware.NoFlops != "" {
			out.Line(report.Alert, "  No flops for launches of "+k.Name+": "+k.Hardware.NoFlops)
		}
	}
}

func (p *Profile) hardwareRows(kernels []Kernel) []report.Row {
	rows := []report.Row{report.Header("kernel", "memory", "of peak", "arithmetic", "of peak", "L1 hits", "L2 hits", "occupancy", "possible")}
	for i, k := range kernels {
		if k.Hardware != nil {
			v := p.HardwareView(&kernels[i])
			rows = append(rows, report.Row{Label: k.Name, Note: v.Limit, Figures: []string{
				v.Bandwidth, v.OfPeakBandwidth, v.FlopRate, v.OfPeakFlops, v.L1HitRate, v.L2HitRate, v.Occupancy, v.Possible,
			}})
		}
	}
	return rows
}
