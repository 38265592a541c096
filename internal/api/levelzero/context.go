package levelzero

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
)

var contexts handle.Table[context]

type context struct {
	*core.Context
	handle  uintptr
	virtual addressSpace
	changes atomic.Uint64 // of the set of allocations

	mu           sync.Mutex
	queues       map[*core.Queue]bool // that are open
	atomicAccess map[uintptr]uint32   // the flags that were set, by the address of their memory
}

func contextCreate(d *driver, desc *ze.ContextDesc, out *uintptr) error {
	return contextCreateEx(d, desc, handleList{}, out)
}

func contextCreateEx(d *driver, desc *ze.ContextDesc, chosen handleList, out *uintptr) error {
	if desc.Flags > 1 {
		return ze.INVALID_ENUMERATION
	}
	members, err := lookUpAll(&devices, chosen)
	if err != nil {
		return err
	}
	if len(members) == 0 {
		members = d.devices
	}
	var inner []device.Device
	for _, member := range members {
		inner = append(inner, member.Device)
	}
	c := &context{Context: d.core.NewContext(inner...), queues: map[*core.Queue]bool{}, atomicAccess: map[uintptr]uint32{}}
	c.virtual.Pager = pagerOf(inner[0])
	return publish(&contexts, c, &c.handle, out)
}

// Memory that the program has not freed goes with its context.
func contextDestroy(c *context) error {
	if err := withdraw(&contexts, c.handle); err != nil {
		return err
	}
	for _, m := range c.Allocations() {
		c.freeAfterQueues(m)
	}
	return nil
}

func (c *context) openQueue(d *zeDevice) (*core.Queue, error) {
	q, err := c.NewQueue(d.Device, core.QueueOptions{})
	if err == nil {
		theDriver.debugger.CountQueues(d.Device, 1)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.queues[q] = true
	}
	return q, err
}

func (c *context) closeQueue(q *core.Queue) {
	q.Close()
	theDriver.debugger.CountQueues(q.Device, -1)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.queues, q)
}

func (c *context) openQueues() []*core.Queue {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.queues))
}

// What a finished command wrote is visible to all, so this barrier has nothing to do.
func contextSystemBarrier(*context, *zeDevice) error { return nil }

// Memory is always within its device's reach, so making it resident or evicting it changes nothing.
func contextMakeMemoryResident(c *context, d *zeDevice, address uintptr, _ uint64) error {
	if c.memoryAt(address) == nil && !d.Info().HostMemory {
		return ze.INVALID_ARGUMENT
	}
	return nil
}
