package check

import (
	"fmt"
	"math/bits"
	"sync"
	"time"
	"unsafe"

	"vitro/internal/check/instrument"
	"vitro/internal/check/record"
	"vitro/internal/core"
	"vitro/internal/device"
)

const (
	// maxReleasers is how many work-items' releases are kept apart.
	maxReleasers = 1 << 16

	// watchPeriod is how often a running kernel's hits are read, since the bug may keep it from ever ending.
	watchPeriod = time.Second

	headerWords = int(unsafe.Sizeof(instrument.Header{}) / 8)
	recordWords = int(unsafe.Sizeof(instrument.Record{}) / 8)
)

// launch is one run of a checked kernel.
type launch struct {
	*checker
	record  *core.LaunchRecord
	log     *record.Launch
	args    []core.Arg
	variant variant
	code    *core.Code
	kernel  *instrument.Kernel

	era      uint64
	targets  []target // for Kernel.Recorded
	entries  []entry
	held     []*block
	state    []uint64 // the hidden argument, or a copy of it
	releases []instrument.Release
	remote   device.Allocation // has the state, if the device cannot use the host's

	mu       sync.Mutex
	watch    *time.Timer       // nil once the launch has ended
	reported map[uint64]uint64 // for each hit's key, the count so far
	spoilt   []*core.Memory    // that a skipped write was meant for, and would have been inside
}

func (l *launch) header() *instrument.Header {
	return (*instrument.Header)(unsafe.Pointer(&l.state[0]))
}

func (l *launch) stateBytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&l.state[0])), 8*len(l.state))
}

// bind makes the launch's state, just before it runs.
func (l *launch) bind(*core.LaunchRecord) (resource uintptr, err error) {
	var h instrument.Header
	if l.variant.races {
		l.startClock(&h)
	}
	records := l.records()
	h.TableLength = uint64(len(records) - len(l.kernel.Recorded))
	l.state = make([]uint64, headerWords+recordWords*len(records)+1)
	*l.header() = h
	copy(unsafe.Slice((*instrument.Record)(unsafe.Pointer(&l.state[headerWords])), len(records)), records)
	if l.variant.onHost {
		l.mu.Lock()
		defer l.mu.Unlock()
		if !l.debugged {
			l.watch = time.AfterFunc(watchPeriod, l.look)
		}
		return uintptr(unsafe.Pointer(&l.state[0])), nil
	}
	if l.remote, err = l.record.Queue.Device.Alloc(device.DeviceMemory, int64(8*len(l.state)), 0); err != nil {
		return 0, fmt.Errorf("no memory for the checker: %w", err)
	}
	return l.remote.Addr(), l.record.Write(l.remote.Addr(), l.stateBytes())
}

// groupSize returns the size of the groups that the kernel's hits and stamps speak of.
func (l *launch) groupSize() [3]uint64 {
	if l.kernel.GroupBlind {
		return [3]uint64{1, 1, 1}
	}
	return l.record.LocalSize
}

func (l *launch) startClock(h *instrument.Header) {
	local := l.groupSize()
	groups, items := groupCount(l.record.Range.Global, local), local[0]*local[1]*local[2]
	members := [instrument.NumLevels]uint64{groups, 1, items}
	if size := uint64(l.record.Kernel.Limits.SubgroupSize); l.kernel.Times[instrument.SubgroupLevel] {
		members[instrument.SubgroupLevel], members[instrument.LaneLevel] = (items+size-1)/size, size
	}
	h.Base, l.era = l.clock.claim(layOutStamps(h, l.kernel, members))
	if l.kernel.Releases {
		const spaces = 2
		h.ReleaseMask = min(uint64(1)<<bits.OnesCount64(h.IDs), maxReleasers) - 1
		l.releases = make([]instrument.Release, (h.ReleaseMask+1)*spaces*instrument.NumLevels)
		h.Releases = uint64(uintptr(unsafe.Pointer(&l.releases[0])))
	}
}

func (l *launch) records() (records []instrument.Record) {
	l.memory.mu.Lock()
	defer l.memory.mu.Unlock()
	for _, o := range l.kernel.Recorded {
		t := l.find(o)
		l.targets, records = append(l.targets, t), append(records, l.describe(t, &o.Shadows))
	}
	if l.kernel.Table != nil {
		for _, e := range l.table() {
			r := l.describe(e.target, l.kernel.Table)
			r.From = uint64(e.from)
			records = append(records, r)
		}
	}
	return records
}

// look runs on a timer's goroutine, which done stops.
func (l *launch) look() {
	defer func() { _ = recover() }() // done looks again, where a panic is reported
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.watch != nil {
		l.reportHits()
		l.watch.Reset(watchPeriod)
	}
}

// paused returns the new findings in words, for a debugger.
func (l *launch) paused(*core.LaunchRecord) (words string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.reportHits() {
		if !f.Note && l.recorder.Checks.Has(f.Kind) {
			words = fmt.Sprintf("%s: %s", f.Kind, f.Message)
		}
	}
	return words
}

func (l *launch) done(*core.LaunchRecord) {
	defer l.log.End()
	defer l.release()
	if l.record.Code != l.code || !l.variant.onHost {
		l.memory.assumeWritten(l.record.Queue.Context.Allocations())
	}
	if l.record.Code != l.code {
		l.log.Unchecked(fmt.Sprint("the kernel ran without checks: ", l.record.Uninstrumented))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.watch != nil {
		l.watch.Stop()
		l.watch = nil
	}
	if l.remote != nil && l.record.Read(l.stateBytes(), l.remote.Addr()) != nil {
		return // the launch has failed, and End says so
	}
	if l.state != nil {
		l.reportHits()
	}
	l.memory.assumeWritten(l.spoilt)
}

func (l *launch) release() {
	if l.remote != nil {
		l.remote.Free()
	}
	l.memory.mu.Lock()
	defer l.memory.mu.Unlock()
	for _, b := range l.held {
		b.drop()
	}
}
