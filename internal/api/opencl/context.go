package opencl

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"vitro/internal/api/gtpin"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

type context struct {
	object
	core       *core.Context
	devices    []*clDevice
	properties properties
	onError    callback
	tool       gtpin.Context

	mu          sync.Mutex
	destructors []callback
	queues      []*queue // each holds a reference; released ones stay until they are drained
	shared      map[*core.Memory]sharedMemory
	noticed     error // the latest failure of a command that the program was told of
}

// toolOpener precedes the first context, so that a tool sees it.
var toolOpener = gtpin.Opener{Export: "OpenGTPinOCL"}

func createContext(first *uint64, list handleList, onError callback) (uintptr, error) {
	toolOpener.Open()
	p, err := contextProperties(first)
	if err != nil {
		return 0, err
	}
	chosen, err := lookUpDevices(list)
	if err != nil {
		return 0, err
	}
	return newContext(p, chosen, onError)
}

func createContextFromType(first *uint64, kind uint64, onError callback) (uintptr, error) {
	toolOpener.Open()
	p, err := contextProperties(first)
	if err != nil {
		return 0, err
	}
	chosen, err := devicesOfType(kind)
	if err != nil {
		return 0, err
	}
	return newContext(p, chosen, onError)
}

func contextProperties(first *uint64) (properties, error) {
	p, ok := readProperties(first, cl.CONTEXT_PLATFORM, cl.CONTEXT_INTEROP_USER_SYNC)
	if sync, _ := p.get(cl.CONTEXT_INTEROP_USER_SYNC); !ok || sync > 1 {
		return nil, cl.INVALID_PROPERTY
	}
	if id, given := p.get(cl.CONTEXT_PLATFORM); given && uintptr(id) != platform.handle {
		return nil, cl.INVALID_PLATFORM
	}
	return p, nil
}

func newContext(p properties, chosen []*clDevice, onError callback) (uintptr, error) {
	if !onError.consistent() {
		return 0, cl.INVALID_VALUE
	}
	c := &context{devices: chosen, properties: p, onError: onError, shared: map[*core.Memory]sharedMemory{}}
	var inCore []device.Device
	for _, d := range chosen {
		d.hold()
		inCore = append(inCore, d.core)
	}
	c.core = platform.core.NewContext(inCore...)
	h, err := publish(&contexts, c)
	if err == nil {
		c.tool.Created(h, c.core)
	}
	return h, err
}

func (c *context) destroy() {
	c.tool.Destroying()
	contexts.Remove(c.handle)
	for m := range c.shared {
		m.Release()
	}
	for _, d := range c.devices {
		drop(d)
	}
	for _, f := range slices.Backward(c.destructors) {
		f.notify(c.handle)
	}
}

func (c *context) has(d *clDevice) bool { return slices.Contains(c.devices, d) }

func (c *context) addQueue(q *queue) {
	c.hold()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queues = append(c.queues, q)
}

func (c *context) removeQueue(q *queue) {
	defer drop(c)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queues = slices.DeleteFunc(c.queues, func(other *queue) bool { return other == q })
}

func (c *context) openQueues() []*queue {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.queues)
}

// report gives an error's text to the program's callback, if it has one.
func (c *context) report(err error) {
	if c.onError.fn != 0 {
		text := append([]byte(err.Error()), 0)
		c.onError.fn.Call(uintptr(unsafe.Pointer(&text[0])), 0, 0, c.onError.data)
	}
}

// explain returns err. If its code would hide the cause, as when machine code
// cannot be made, it first says so on standard error and to the callback.
func (c *context) explain(err error) error {
	if translate(err) == cl.OUT_OF_RESOURCES {
		fmt.Fprintf(os.Stderr, "vitro: %s\n", strings.TrimSpace(err.Error()))
		c.report(err)
	}
	return err
}

// notice reports a command's failure, and returns false if that was done before.
func (c *context) notice(err error) bool {
	c.mu.Lock()
	known := errors.Is(err, c.noticed)
	c.noticed = err
	c.mu.Unlock()
	if !known {
		c.report(err)
	}
	return !known
}

// wait blocks until an event is complete, and returns its error.
func (c *context) wait(e *core.Event) error {
	err := e.Wait(core.Forever)
	c.tool.Waited()
	if translate(err) == cl.OUT_OF_RESOURCES {
		c.notice(err)
	}
	return err
}

func setContextDestructorCallback(c *context, f callback) error {
	if f.fn == 0 {
		return cl.INVALID_VALUE
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.destructors = append(c.destructors, f)
	return nil
}

func getContextInfo(c *context, name uint32, a answer) error {
	switch name {
	case cl.CONTEXT_REFERENCE_COUNT:
		return a.uint32(c.count())
	case cl.CONTEXT_NUM_DEVICES:
		return a.uint32(uint32(len(c.devices)))
	case cl.CONTEXT_DEVICES:
		return list(a, handlesOf(c.devices))
	case cl.CONTEXT_PROPERTIES:
		return list(a, c.properties)
	}
	return cl.INVALID_VALUE
}
