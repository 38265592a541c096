package metrics

import (
	"sync"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/metrics/ledger"
)

// The codes of the quantities of the package's own sources.
const (
	codeBegin = iota + 1
	codeElapsed
	codeMarker
	codeCapacity // the elapsed time of all compute units together
	codeIdle     // their time without work while a kernel ran

	codeTotals   = 1 << 8  // plus an index of ledger.Totals
	codeAccesses = 1 << 24 // plus an accessFilter
	codeHardware = 1 << 31 // plus what hardwareSource.sum says
)

var (
	begin    = Quantity{Code: codeBegin, Shared: true}
	elapsed  = Quantity{Code: codeElapsed, Shared: true}
	marker   = Quantity{Code: codeMarker, Shared: true}
	capacity = Quantity{Code: codeCapacity}
	idle     = Quantity{Code: codeIdle}

	kernelTime      = Quantity{Code: codeTotals + ledger.KernelTime, Shared: true}
	launches        = Quantity{Code: codeTotals + ledger.Launches, Shared: true}
	countedLaunches = Quantity{Code: codeTotals + ledger.CountedLaunches, Shared: true}
)

func total(index int) Quantity { return Quantity{Code: codeTotals + uint32(index)} }

// measurement is the Configuration of the sources that need no hardware counters.
type measurement struct {
	quantities []Quantity
	counted    bool
}

// interval is a stretch of time on some compute units.
type interval struct {
	begin   device.Time // since the epoch
	elapsed uint64
	units   int
	marker  uint32
}

// fill puts into a row all quantities but the accesses and the hardware's. Queues and processes can
// overlap, so no time is allowed to be more than the interval has.
func (m *measurement) fill(row []uint64, i interval, work ledger.Totals) {
	work[ledger.KernelTime] = min(work[ledger.KernelTime], i.elapsed)
	offered := work[ledger.KernelTime] * uint64(i.units)
	work[ledger.BusyTime] = min(work[ledger.BusyTime], offered)
	derived := [...]uint64{
		codeBegin: uint64(i.begin), codeElapsed: i.elapsed, codeMarker: uint64(i.marker),
		codeCapacity: i.elapsed * uint64(i.units), codeIdle: offered - work[ledger.BusyTime],
	}
	for column, q := range m.quantities {
		if q.Code < codeTotals {
			row[column] = derived[q.Code]
		} else if q.Code < codeAccesses {
			row[column] = work[q.Code-codeTotals]
		}
	}
}

// sampler reads a device's ledgers.
type sampler struct {
	*ledger.Reader
	measurement *measurement
	device      *Device
	begin       device.Time
	row         []uint64
}

func (m *measurement) NewSampler(d *Device, schedule *Schedule) (Sampler, error) {
	return m.newSampler(d, schedule.Start), nil
}

func (m *measurement) newSampler(d *Device, start device.Time) *sampler {
	return &sampler{d.ledger.NewReader(start, m.counted), m, d, start, make([]uint64, len(m.quantities))}
}

func (s *sampler) Poll(now device.Time) device.Time {
	s.Reader.Poll(now)
	return now
}

func (s *sampler) Sample(end device.Time, marker uint32) []uint64 {
	s.measurement.fill(s.row, interval{s.begin - s.device.service.epoch, uint64(end - s.begin), s.device.units, marker}, s.Until(end))
	s.begin = end
	return s.row
}

// collector sums up the commands of a query. Its time is theirs alone, so it has
// none of the host's delays or compilation in it.
type collector struct {
	measurement *measurement
	sets        []*Device

	mu      sync.Mutex
	begin   device.Time
	started bool // begin is that of a command
	elapsed uint64
	work    []ledger.Totals // for each set
	rows    [][]uint64      // likewise; only the accesses, until the end
}

func (m *measurement) NewCollector(d *Device) Collector { return m.newCollector(d) }

func (m *measurement) newCollector(d *Device) *collector {
	p := &collector{measurement: m, sets: d.sets()}
	p.Begin()
	return p
}

func (p *collector) Hooks() *core.Hooks {
	interest := core.Interest{Count: p.measurement.counted, Watcher: p}
	if interest.Count {
		interest.Parts = len(p.sets)
	}
	return &core.Hooks{Select: func(*core.LaunchRecord) core.Interest { return interest }, Launched: p.launched, Transferred: p.transferred}
}

func (p *collector) Begin() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.begin, p.started, p.elapsed = device.Now(), false, 0
	p.work, p.rows = make([]ledger.Totals, len(p.sets)), make([][]uint64, len(p.sets))
	for i := range p.rows {
		p.rows[i] = make([]uint64, len(p.measurement.quantities))
	}
}

func (p *collector) Running(bool) {}

// Busy takes off the time at which a unit starts, and adds that at which it stops.
func (p *collector) Busy(unit int, on bool) {
	now := uint64(device.Now())
	if on {
		now = -now
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.work[setOf(p.sets, unit)][ledger.BusyTime] += now
}

// cover adds a command's time, and returns it.
func (p *collector) cover(times core.Times) uint64 {
	if !p.started {
		p.begin, p.started = times.Start, true
	}
	took := uint64(times.End - times.Start)
	p.elapsed += took
	return took
}

func (p *collector) launched(l *core.LaunchRecord) {
	p.mu.Lock()
	defer p.mu.Unlock()
	took := p.cover(l.Times)
	for i := range p.work {
		p.work[i][ledger.KernelTime] += took
	}
	addLaunch(p.work, l)
	eachPart(l, len(p.sets), func(set int, part *device.Part) {
		for column, q := range p.measurement.quantities {
			if q.Code >= codeAccesses && q.Code < codeHardware {
				p.rows[set][column] += filterOf(q).sum(l.Counts.Table, part.Slots)
			}
		}
	})
}

func (p *collector) transferred(t *core.TransferRecord) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cover(t.Times)
	addTransfer(&p.work[0], t)
}

func (p *collector) End() [][]uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, set := range p.sets {
		p.measurement.fill(p.rows[i], interval{begin: p.begin - set.service.epoch, elapsed: p.elapsed, units: set.units}, p.work[i])
	}
	return p.rows
}
