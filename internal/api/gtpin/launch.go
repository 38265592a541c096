package gtpin

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"vitro/internal/calls"
	"vitro/internal/core"
)

// launches counts the command buffers of the process.
var launches atomic.Uintptr

// submit raises the two events of an enqueueing. The core calls it on the enqueueing thread.
func (t *tool) submit(l *core.LaunchRecord) core.Interest {
	c := contexts.byCore(l.Queue.Context)
	if c == nil {
		return core.Interest{Ignore: true}
	}
	k := c.kernelOf(l.Kernel)
	if k == nil {
		return core.Interest{Ignore: true}
	}
	number, offset, resource := launches.Add(1), new(uint32), new(uintptr)
	t.bufferCreate.Call(c.handle, number)
	t.kernelSubmit.Call(number, uintptr(k.id), uintptr(unsafe.Pointer(offset)), uintptr(unsafe.Pointer(resource)))

	b := c.hold(*resource)
	want := core.Interest{Done: func(*core.LaunchRecord) {
		if b != nil {
			b.drop()
		}
		c.completions.add(number)
	}}
	want.Code, _ = rewriter.For(l.Kernel, entry{k, *offset})
	err := want.Code.Err
	if b != nil {
		want.Resource = b.Addr()
	} else if *resource != 0 {
		err = errors.Join(err, fmt.Errorf("kernel %s: onKernelSubmit gave a resource that its context does not have", l.Kernel.Name))
	}
	if err != nil { // running plain would leave the tool to read results that were never written
		err = fmt.Errorf("%s: %s", t.name, err.Error())
		fmt.Fprintln(os.Stderr, "vitro:", err)
		want.Code, _ = rewriter.For(l.Kernel, entry{kernel: k})
		want.Bind = func(*core.LaunchRecord) (uintptr, error) { return 0, err }
	}
	return want
}

// completions is a context's launches that have finished, and of which the tool has yet to hear.
type completions struct {
	mu      sync.Mutex
	numbers []uintptr

	// telling is held during the events, so that they keep their order, and no
	// wait returns while another thread is still telling of its launch.
	telling sync.Mutex
	teller  atomic.Int64 // the thread that holds it
}

func (c *completions) add(number uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.numbers = append(c.numbers, number)
}

func (c *completions) take() (numbers []uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	numbers, c.numbers = c.numbers, nil
	slices.Sort(numbers)
	return numbers
}

// Waited is called at the end of each of the program's waits. It raises
// onCommandBufferComplete for the launches that have finished, oldest first.
func (c *Context) Waited() {
	if t := registered.Load(); t != nil {
		c.completions.tell(t)
	}
}

func (c *completions) tell(t *tool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	self := int64(calls.Thread())
	if c.teller.Load() == self { // the tool waits within the event; the loop below goes on afterwards
		return
	}
	c.telling.Lock()
	defer c.telling.Unlock()
	c.teller.Store(self)
	defer c.teller.Store(0)
	for numbers := c.take(); len(numbers) > 0; numbers = c.take() {
		for _, number := range numbers {
			t.bufferComplete.Call(number)
		}
	}
}
