package levelzero

import (
	"fmt"

	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
)

var lists handle.Table[list]

// list is a command list. As the specification says, one thread at a time changes it.
type list struct {
	handle  uintptr
	context *context
	device  *zeDevice
	ordinal uint32
	queue   *queue // of an immediate list, which records nothing

	commands core.List
	counters map[*core.Event]*event // the counter-based events that the commands name
	closed   bool
}

// order is the event that a command signals, and those that it waits for.
type order struct {
	signal uintptr
	waits  handleList
}

func commandListCreate(c *context, d *zeDevice, desc *ze.CommandListDesc, out *uintptr) error {
	const flags = 1<<6 - 1
	switch {
	case desc.Flags > flags:
		return ze.INVALID_ENUMERATION
	case int(desc.CommandQueueGroupOrdinal) >= len(queueGroups):
		return fmt.Errorf("%w: there is no queue group %d", ze.INVALID_ARGUMENT, desc.CommandQueueGroupOrdinal)
	}
	l := &list{context: c, device: d, ordinal: desc.CommandQueueGroupOrdinal}
	return publish(&lists, l, &l.handle, out)
}

func commandListCreateImmediate(c *context, d *zeDevice, desc *ze.CommandQueueDesc, out *uintptr) error {
	q, err := newQueue(c, d, desc)
	if err != nil {
		return err
	}
	l := &list{context: c, device: d, ordinal: desc.Ordinal, queue: q}
	if err = publish(&lists, l, &l.handle, out); err != nil {
		q.close()
	}
	return err
}

func commandListCreateCloneExp(l *list, out *uintptr) error {
	if l.queue != nil || !l.closed {
		return fmt.Errorf("%w: only a closed command list can be cloned", ze.INVALID_ARGUMENT)
	}
	clone := &list{context: l.context, device: l.device, ordinal: l.ordinal, counters: l.counters, closed: true}
	if err := publish(&lists, clone, &clone.handle, out); err != nil {
		return err
	}
	clone.commands.CopyFrom(&l.commands)
	return nil
}

func commandListDestroy(l *list) error {
	if err := withdraw(&lists, l.handle); err != nil {
		return err
	}
	if l.queue != nil {
		l.queue.close()
	}
	return commandListReset(l)
}

func commandListClose(l *list) error {
	l.closed = l.queue == nil
	return nil
}

func commandListReset(l *list) error {
	l.commands.Reset()
	l.commands.Rebind, l.counters, l.closed = nil, nil, false
	return nil
}

func commandListHostSynchronize(l *list, timeout uint64) error {
	if l.queue == nil {
		return ze.INVALID_ARGUMENT
	}
	return commandQueueSynchronize(l.queue, timeout)
}

func commandListGetDeviceHandle(l *list, out *uintptr) error  { return give(out, l.device.handle) }
func commandListGetContextHandle(l *list, out *uintptr) error { return give(out, l.context.handle) }
func commandListGetOrdinal(l *list, out *uint32) error        { return give(out, l.ordinal) }
func commandListIsImmediate(l *list, out *bool) error         { return give(out, l.queue != nil) }

func commandListImmediateGetIndex(l *list, out *uint32) error {
	if l.queue == nil {
		return ze.INVALID_ARGUMENT
	}
	return give(out, l.queue.index)
}

func commandListImmediateAppendCommandListsExp(l *list, given handleList, o order) error {
	if l.queue == nil {
		return ze.INVALID_COMMAND_LIST_TYPE
	}
	recorded, err := recordedLists(given)
	if err != nil {
		return err
	}
	return l.addAsOne(o, func() error { return l.queue.submit(recorded) })
}

// addAsOne has the commands that a function adds wait for the events, and signal theirs, as if they were one.
func (l *list) addAsOne(o order, add func() error) error {
	if o.signal != 0 && events.Lookup(o.signal) == nil {
		return ze.INVALID_NULL_HANDLE
	}
	if err := l.add(core.Marker(), order{waits: o.waits}); err != nil {
		return err
	}
	if err := add(); err != nil {
		return err
	}
	return l.add(core.Marker(), order{signal: o.signal})
}

// add records a command or, in an immediate list, enqueues it.
func (l *list) add(c core.Command, o order) error {
	if l.closed {
		return fmt.Errorf("%w: the command list is closed", ze.INVALID_ARGUMENT)
	}
	awaited, err := lookUpAll(&events, o.waits)
	if err != nil {
		return err
	}
	var few [4]*core.Event
	waits := few[:0]
	for _, e := range awaited {
		waits = append(waits, l.name(e, false))
	}
	var signal *core.Event
	if e := events.Lookup(o.signal); e != nil {
		signal = l.name(e, true)
	} else if o.signal != 0 {
		return ze.INVALID_NULL_HANDLE
	}
	if l.queue == nil {
		return l.commands.Append(c, waits, signal)
	}
	return l.queue.settle(l.queue.Enqueue(c, waits, signal))
}

// name returns what a command of the list is to wait for, or to signal. For a
// counter-based event, a recording learns that only when it is submitted.
func (l *list) name(e *event, signals bool) *core.Event {
	if l.queue != nil || !e.pool.counterBased {
		return e.bind(signals)
	}
	if l.counters == nil {
		counters := map[*core.Event]*event{}
		l.counters, l.commands.Rebind = counters, func(named *core.Event, signals bool) *core.Event {
			if e := counters[named]; e != nil {
				return e.bind(signals)
			}
			return named
		}
	}
	l.counters[&e.own] = e
	return &e.own
}

func (l *list) addAll(commands []core.Command, o order) error {
	return l.addAsOne(o, func() error {
		for _, c := range commands {
			if err := l.add(c, order{}); err != nil {
				return err
			}
		}
		return nil
	})
}
