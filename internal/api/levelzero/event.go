package levelzero

import (
	"fmt"
	"sync/atomic"

	"vitro/internal/api/glue"
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
)

var (
	pools  handle.Table[pool]
	events handle.Table[event]

	errCounterBased = fmt.Errorf("%w: only commands change a counter-based event", ze.INVALID_ARGUMENT)
)

type pool struct {
	handle       uintptr
	context      *context
	flags, count uint32
	counterBased bool
}

func (p *pool) takesTimes() bool {
	return p.flags&(ze.EVENT_POOL_FLAG_KERNEL_TIMESTAMP|ze.EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP) != 0
}

// event is a flag. A plain one keeps its state until it is reset. A
// counter-based one starts complete, and from then on stands for the command
// that was last submitted to signal it: those already waiting keep to the earlier one.
type event struct {
	handle                 uintptr
	pool                   *pool
	signalScope, waitScope uint32
	own                    core.Event
	current                atomic.Pointer[core.Event] // own, if it is plain
}

// bind returns what a command that is being submitted is to wait for, or to signal.
func (e *event) bind(signals bool) *core.Event {
	if !signals || !e.pool.counterBased {
		return e.current.Load()
	}
	next := &core.Event{Timed: e.own.Timed}
	e.current.Store(next)
	return next
}

func completed() *core.Event {
	e := new(core.Event)
	e.Signal(nil)
	return e
}

func eventPoolCreate(c *context, desc *ze.EventPoolDesc, visibleTo handleList, out *uintptr) error {
	const flags = 1<<4 - 1
	switch _, err := lookUpAll(&devices, visibleTo); {
	case err != nil:
		return err
	case desc.Flags > flags:
		return ze.INVALID_ENUMERATION
	case desc.Count == 0:
		return ze.INVALID_SIZE
	}
	p := &pool{context: c, flags: desc.Flags, count: desc.Count}
	p.counterBased = ze.Chained[ze.Base](&desc.Base, ze.STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC) != nil
	return publish(&pools, p, &p.handle, out)
}

func eventPoolDestroy(p *pool) error                        { return withdraw(&pools, p.handle) }
func eventPoolGetContextHandle(p *pool, out *uintptr) error { return give(out, p.context.handle) }
func eventPoolGetFlags(p *pool, out *uint32) error          { return give(out, p.flags) }

func eventCreate(p *pool, desc *ze.EventDesc, out *uintptr) error {
	const scopes = 1<<3 - 1
	switch {
	case desc.Signal > scopes || desc.Wait > scopes:
		return ze.INVALID_ENUMERATION
	case desc.Index >= p.count:
		return fmt.Errorf("%w: index %d in a pool of %d events", ze.INVALID_ARGUMENT, desc.Index, p.count)
	}
	e := &event{pool: p, signalScope: desc.Signal, waitScope: desc.Wait, own: core.Event{Timed: p.takesTimes()}}
	e.current.Store(&e.own)
	if p.counterBased {
		e.own.Signal(nil)
	}
	return publish(&events, e, &e.handle, out)
}

// The event gets a pool of its own, which has no handle.
func eventCounterBasedCreate(c *context, _ *zeDevice, desc *ze.EventCounterBasedDesc, out *uintptr) error {
	if ze.Chained[ze.Base](&desc.Base, ze.STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION_DESC) != nil ||
		ze.Chained[ze.Base](&desc.Base, ze.STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE_DESC) != nil {
		return fmt.Errorf("%w: a counter in the program's memory", ze.UNSUPPORTED_FEATURE)
	}
	timed := desc.Flags&(ze.EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP|ze.EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP) != 0
	p := &pool{context: c, flags: flagIf(timed, ze.EVENT_POOL_FLAG_KERNEL_TIMESTAMP), count: 1, counterBased: true}
	return eventCreate(p, &ze.EventDesc{Signal: desc.Signal, Wait: desc.Wait}, out)
}

func eventDestroy(e *event) error                     { return withdraw(&events, e.handle) }
func eventGetEventPool(e *event, out *uintptr) error  { return give(out, e.pool.handle) }
func eventGetSignalScope(e *event, out *uint32) error { return give(out, e.signalScope) }
func eventGetWaitScope(e *event, out *uint32) error   { return give(out, e.waitScope) }

func eventHostSignal(e *event) error {
	if e.pool.counterBased {
		return errCounterBased
	}
	e.own.Signal(nil)
	return nil
}

func eventHostReset(e *event) error {
	if e.pool.counterBased {
		return errCounterBased
	}
	e.own.Reset()
	return nil
}

func eventHostSynchronize(e *event, timeout uint64) error {
	return e.current.Load().Wait(timeoutOf(timeout))
}

func eventQueryStatus(e *event) error {
	current := e.current.Load()
	if current.State() != core.Complete {
		return ze.NOT_READY
	}
	return current.Err()
}

// A command is never set aside for another context's, so both pairs of times are the same.
func (e *event) timestampsOn(clock func(device.Time) uint64) ze.KernelTimestampResult {
	times := e.current.Load().Times()
	pair := ze.KernelTimestampData{KernelStart: clock(times.Start), KernelEnd: clock(times.End)}
	return ze.KernelTimestampResult{Global: pair, Context: pair}
}

func (e *event) timestamps() ze.KernelTimestampResult { return e.timestampsOn(ticks) }

func eventQueryKernelTimestamp(e *event, out *ze.KernelTimestampResult) error {
	if !e.pool.takesTimes() {
		return fmt.Errorf("%w: the event's pool takes no timestamps", ze.INVALID_SYNCHRONIZATION_OBJECT)
	}
	if err := eventQueryStatus(e); err != nil {
		return err
	}
	return give(out, e.timestamps())
}

func eventQueryTimestampsExp(e *event, _ *zeDevice, out *counted[ze.KernelTimestampResult]) error {
	if room := out.room(1); room != nil {
		return eventQueryKernelTimestamp(e, &room[0])
	}
	return nil
}

func eventQueryKernelTimestampsExt(e *event, _ *zeDevice, count *uint32, out *ze.EventQueryKernelTimestampsResultsExtProperties) error {
	asked := *count > 0 && out != nil
	if *count = 1; !asked {
		return nil
	}
	var result ze.KernelTimestampResult
	if err := eventQueryKernelTimestamp(e, &result); err != nil {
		return err
	}
	glue.Store(out.PKernelTimestampsBuffer, result)
	glue.Store(out.PSynchronizedTimestampsBuffer, e.timestampsOn(func(t device.Time) uint64 { return uint64(t) }))
	return nil
}
