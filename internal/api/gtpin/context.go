package gtpin

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"vitro/internal/core"
	"vitro/internal/device"
)

// Context is what the interface keeps of an OpenCL context.
type Context struct {
	handle uintptr
	core   *core.Context

	mu      sync.Mutex
	buffers map[uintptr]*buffer
	kernels map[kernelKey]func() (*kernel, error)

	completions completions
}

// contextTable is the live contexts, with or without a tool, since one may register later.
type contextTable struct {
	mu      sync.RWMutex
	handles map[uintptr]*Context
	cores   map[*core.Context]*Context
}

var contexts contextTable

func (t *contextTable) byHandle(h uintptr) *Context {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.handles[h]
}

func (t *contextTable) byCore(c *core.Context) *Context {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.cores[c]
}

func (t *contextTable) add(c *Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.handles == nil {
		t.handles, t.cores = map[uintptr]*Context{}, map[*core.Context]*Context{}
	}
	t.handles[c.handle], t.cores[c.core] = c, c
}

func (t *contextTable) remove(c *Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.handles, c.handle)
	delete(t.cores, c.core)
}

// Created is called once a context can be used under its handle. It raises onContextCreate.
func (c *Context) Created(handle uintptr, inCore *core.Context) {
	c.handle, c.core = handle, inCore
	c.buffers, c.kernels = map[uintptr]*buffer{}, map[kernelKey]func() (*kernel, error){}
	contexts.add(c)
	if t := registered.Load(); t != nil {
		t.contextCreate.Call(handle, uintptr(unsafe.Pointer(new(platformInfo))), uintptr(unsafe.Pointer(new(uintptr))))
	}
}

// Destroying is called when a context has no queue left, and still has its handle. It raises
// onContextDestroy, after any completions that nobody waited for, and frees the tool's buffers.
func (c *Context) Destroying() {
	if c.handle == 0 {
		return
	}
	if t := registered.Load(); t != nil {
		c.Waited()
		t.contextDestroy.Call(c.handle)
	}
	contexts.remove(c)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.buffers {
		b.drop()
	}
	clear(c.buffers)
}

// buffer is a resource. It lasts until the tool has freed it and no launch has it.
type buffer struct {
	device.Allocation
	users atomic.Int64
}

func (b *buffer) drop() {
	if b.users.Add(-1) == 0 {
		b.Free()
	}
}

// resources counts them. No handle is used twice, so a stale one is always noticed.
var resources atomic.Uintptr

func (c *Context) allocate(size int64) (uintptr, error) {
	const cacheLine = 64
	a, err := c.core.Allocator(nil).Alloc(device.SharedMemory, max((size+cacheLine-1)&^(cacheLine-1), cacheLine), cacheLine)
	if err != nil {
		return 0, err
	}
	b, h := &buffer{Allocation: a}, resources.Add(1)
	b.users.Store(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffers[h] = b
	return h, nil
}

func (c *Context) deallocate(h uintptr) (found bool) {
	c.mu.Lock()
	b := c.buffers[h]
	delete(c.buffers, h)
	c.mu.Unlock()
	if b != nil {
		b.drop()
	}
	return b != nil
}

// hold returns the context's buffer of that handle, which must be dropped, or nil.
func (c *Context) hold(h uintptr) *buffer {
	c.mu.Lock()
	defer c.mu.Unlock()
	b := c.buffers[h]
	if b != nil {
		b.users.Add(1)
	}
	return b
}
