package metrics

import (
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/metrics/ledger"
)

// hooks book all of the runtime's work in the ledgers. What runs on a sub-device
// is also its root's, and what runs on a root is shared among its sub-devices.
func (s *Service) hooks() *core.Hooks {
	return &core.Hooks{
		Select: func(l *core.LaunchRecord) core.Interest {
			d := s.Device(l.Queue.Device)
			interest := core.Interest{Watcher: (*booker)(d)}
			for _, set := range d.sets() {
				if set.ledger.WantsCounts() {
					interest.Count, interest.Parts = true, len(d.sets())
				}
			}
			interest.Count = interest.Count || d.root().ledger.WantsCounts()
			return interest
		},
		Launched: func(l *core.LaunchRecord) {
			d := s.Device(l.Queue.Device)
			work := make([]ledger.Totals, len(d.sets()))
			addLaunch(work, l)
			d.book(work)
		},
		Transferred: func(t *core.TransferRecord) {
			work := make([]ledger.Totals, 1)
			addTransfer(&work[0], t)
			s.Device(t.Queue.Device).book(work)
		},
	}
}

// book adds finished work to the ledgers of the first sets, and its sum to their root's.
func (d *Device) book(work []ledger.Totals) {
	var sum ledger.Totals
	for i, set := range d.sets()[:len(work)] {
		if sum.Add(&work[i]); set.parent != nil {
			set.ledger.Add(&work[i])
		}
	}
	sum[ledger.Launches], sum[ledger.CountedLaunches] = work[0][ledger.Launches], work[0][ledger.CountedLaunches]
	d.root().ledger.Add(&sum)
}

// booker is the device.Watcher that books the launches on a device while they run.
type booker Device

func (b *booker) Running(on bool) {
	d := (*Device)(b)
	for _, set := range d.sets() {
		if set.parent != nil {
			set.ledger.Change(ledger.KernelTime, on)
		}
	}
	d.root().ledger.Change(ledger.KernelTime, on)
}

func (b *booker) Busy(unit int, on bool) {
	d := (*Device)(b)
	sets := d.sets()
	if set := sets[setOf(sets, unit)]; set.parent != nil {
		set.ledger.Change(ledger.BusyTime, on)
	}
	d.root().ledger.Change(ledger.BusyTime, on)
}

// addLaunch shares a launch's counters among the sets. The launch itself is in each.
func addLaunch(sets []ledger.Totals, l *core.LaunchRecord) {
	for i := range sets {
		if sets[i][ledger.Launches]++; l.Counts != nil {
			sets[i][ledger.CountedLaunches]++
		}
	}
	eachPart(l, len(sets), func(set int, part *device.Part) {
		for counter, n := range l.Counts.Table.Total(part.Slots) {
			sets[set][ledger.Counters+counter] += n
		}
	})
}

// eachPart calls f with each part of a launch that was counted to its end, and the set that it belongs to.
func eachPart(l *core.LaunchRecord, sets int, f func(set int, part *device.Part)) {
	if l.Counts == nil || l.Err != nil {
		return
	}
	for i := range l.Counts.Parts {
		f(i*sets/len(l.Counts.Parts), &l.Counts.Parts[i])
	}
}

func addTransfer(work *ledger.Totals, t *core.TransferRecord) {
	if t.Err == nil {
		work[ledger.Transfers]++
		work[ledger.Bytes+int(t.Direction)] += uint64(t.Bytes)
	}
}
