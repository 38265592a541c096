package html

import (
	"cmp"
	"fmt"
	"math"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
)

// A roofline is the chart of one device. Its points are in percent of the plot, from the top left,
// so that it stretches to any width and its text does not.
type roofline struct {
	profiles.Roof
	PeakFlops, PeakBandwidth string

	XTicks, YTicks     []tick
	Foot, Ridge, Slope point // where the roof starts, where it levels off, and where its slope is labelled
	Marks              []mark
}

type point struct{ X, Y float64 }

type tick struct {
	At    float64
	Label string
}

// A mark is a kernel on the chart.
type mark struct {
	kernel
	Number int
	At     point
	// End is set for a kernel without flops. Its bandwidth is then a slope, from At to End.
	End        *point
	KnowsFlops bool

	Intensity, Flops, Bandwidth string
	Reached                     float64 // the share of the roof above it
	Bound                       string  // the part of the roof that is above it

	flops, bytes float64 // in a second
}

func newRoofline(roof profiles.Roof, kernels []kernel) roofline {
	flops, bandwidth := roof.Flops.PerSecond, roof.Bandwidth.PerSecond
	r := roofline{Roof: roof, PeakFlops: report.Rate(flops, "FLOP/s"), PeakBandwidth: report.Rate(bandwidth, "B/s")}
	ridge := flops / bandwidth
	x, y := axisOver(ridge/30, ridge*10), axisOver(flops, flops*2)
	for _, k := range kernels {
		if m, ok := markOf(k, roof); ok {
			m.Number = len(r.Marks) + 1
			r.Marks = append(r.Marks, m)
			if m.flops > 0 && m.bytes > 0 {
				x.include(m.flops / m.bytes)
			}
			y.include(m.flops)
		}
	}
	y.include(x.first() * bandwidth)
	for _, m := range r.Marks {
		if m.flops == 0 {
			y.include(x.first() * m.bytes)
		}
	}

	at := func(intensity, rate float64) point { return point{x.place(intensity), round(100 - y.place(rate))} }
	r.Foot, r.Ridge, r.Slope = at(x.first(), x.first()*bandwidth), at(ridge, flops), at(ridge/2, flops/2)
	for i := range r.Marks {
		m := &r.Marks[i]
		if m.flops > 0 {
			m.At = at(min(m.flops/m.bytes, x.last()), m.flops)
			continue
		}
		end := min(flops/m.bytes, x.last())
		m.At, m.End = at(x.first(), x.first()*m.bytes), new(at(end, end*m.bytes))
	}
	r.XTicks = x.ticks(func(v float64) string { return fmt.Sprintf("%.6g", v) })
	r.YTicks = y.ticks(func(v float64) string { return fmt.Sprintf("%.6g", v/1e9) })
	for i, t := range r.YTicks {
		r.YTicks[i].At = round(100 - t.At)
	}
	return r
}

// ratesOf prefers the hardware's rates. Without those, all of a kernel's launches must have been counted.
func ratesOf(k kernel) (flops, bytes float64, knowsFlops bool) {
	if k.Hardware != nil {
		rates := k.Hardware.Rates()
		return *cmp.Or(rates.FlopRate, new(0.0)), *cmp.Or(rates.Bandwidth, new(0.0)), rates.FlopRate != nil
	}
	if k.Counters == nil || k.Uncounted != "" || k.Time <= 0 {
		return 0, 0, false
	}
	asked := float64(k.Counters[counters.GlobalLoadBytes]) + float64(k.Counters[counters.GlobalStoreBytes])
	return float64(k.Counters[counters.Flops]) / k.Time.Seconds(), asked / k.Time.Seconds(), true
}

// markOf places a kernel that has rates on the roof's device.
func markOf(k kernel, roof profiles.Roof) (m mark, ok bool) {
	if k.Device != roof.Device {
		return m, false
	}
	m = mark{kernel: k, Intensity: "∞", Bound: "arithmetic"}
	m.flops, m.bytes, m.KnowsFlops = ratesOf(k)
	m.Flops, m.Bandwidth = report.Rate(m.flops, "FLOP/s"), report.Rate(m.bytes, "B/s")
	if m.bytes > 0 {
		m.Intensity = fmt.Sprintf("%.3g", m.flops/m.bytes)
	}
	if !m.KnowsFlops {
		m.Flops, m.Intensity = "-", "-"
	}
	m.Reached = m.flops / roof.Flops.PerSecond
	if memory := m.bytes / roof.Bandwidth.PerSecond; memory > m.Reached {
		m.Reached, m.Bound = memory, "memory"
	}
	return m, m.Reached > 0
}

// An axis is logarithmic, and runs between two powers of ten.
type axis struct{ low, high int }

const maxTicks = 8

func axisOver(low, high float64) axis {
	return axis{int(math.Floor(math.Log10(low))), int(math.Ceil(math.Log10(high)))}
}

// include widens the axis to hold a value, if it is positive.
func (a *axis) include(value float64) {
	if value > 0 {
		other := axisOver(value, value)
		a.low, a.high = min(a.low, other.low), max(a.high, other.high)
	}
}

func (a *axis) first() float64 { return math.Pow10(a.low) }

func (a *axis) last() float64 { return math.Pow10(a.high) }

// place returns how far along the axis a value is, in percent.
func (a *axis) place(value float64) float64 {
	return round(100 * (math.Log10(value) - float64(a.low)) / float64(a.high-a.low))
}

func (a *axis) ticks(label func(float64) string) (ticks []tick) {
	for power := a.low; power <= a.high; power += 1 + (a.high-a.low)/maxTicks {
		ticks = append(ticks, tick{a.place(math.Pow10(power)), label(math.Pow10(power))})
	}
	return ticks
}

func round(percent float64) float64 { return math.Round(percent*100) / 100 }
