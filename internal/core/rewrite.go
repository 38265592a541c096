package core

import (
	"encoding/binary"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"vitro/internal/compiler"
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
)

// Rewriter is a tool's way of changing kernels. K is whatever a change depends on beside the kernel,
// such as a local size, and T is what the tool wants to remember of it, such as a table of sites.
// The exported fields are set before the first use.
type Rewriter[K comparable, T any] struct {
	Tool string // names it in messages
	Edit func(k *Kernel, key K, d *compiler.Draft) (T, error)

	mu   sync.Mutex
	made map[rewriteKey[K]]func() (*Code, T)
}

type rewriteKey[K comparable] struct {
	module  *Module
	program *compiler.Program
	kernel  string
	key     K
}

// Code is a rewritten kernel, for Interest. It lasts as long as the original's module, and its exported fields never change.
type Code struct {
	Tool    string
	Program *compiler.Program // of that one kernel
	Err     error             // why there is no such kernel, and no Program

	loaded   device.Kernel
	resource int // where the argument block has it, or -1
	warned   atomic.Bool
}

// For returns the rewritten kernel, which is never nil, and what Edit returned. Edit runs once for
// each module, kernel name, binding of images and key. The caller must keep k's module alive, as a launch does.
func (r *Rewriter[K, T]) For(k *Kernel, key K) (*Code, T) {
	id := rewriteKey[K]{k.Module, k.program, k.Name, key}
	r.mu.Lock()
	get := r.made[id]
	if get == nil {
		get = sync.OnceValues(func() (*Code, T) { return r.rewrite(k, key) })
		if r.made == nil {
			r.made = map[rewriteKey[K]]func() (*Code, T){}
		}
		r.made[id] = get
		k.Module.OnUnload(func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.made, id)
		})
	}
	r.mu.Unlock()
	return get()
}

func (r *Rewriter[K, T]) rewrite(k *Kernel, key K) (code *Code, notes T) {
	code = &Code{Tool: r.Tool, resource: -1}
	p, err := compiler.Derive(k.program, k.Name, func(d *compiler.Draft) (err error) {
		notes, err = r.Edit(k, key, d)
		return err
	})
	if err == nil {
		code.loaded, err = k.Module.loaded.Derived(p)
	}
	if code.Err = err; err != nil {
		return code, notes
	}
	code.Program = p
	if slots, _ := simt.ArgLayout(p.Module.Funcs[0]); len(slots) > len(k.program.Module.Func(k.Name).Params) {
		code.resource = slots[len(slots)-1].Offset
	}
	return code, notes
}

// decline says, once, why the code does not run.
func (c *Code) decline(kernel string, why error) {
	if !c.warned.Swap(true) {
		fmt.Fprintf(os.Stderr, "vitro: %s runs without %s: %v\n", kernel, c.Tool, why)
	}
}

// rewritten returns the launch that runs the code of a tool's interest or, if that cannot be, l.
func (l *launch) rewritten(record *LaunchRecord, want *Interest) *launch {
	code := want.Code
	plan, err := l.planCode(record, want)
	if err != nil {
		record.Uninstrumented = err
		code.decline(l.kernel.Name, err)
		return l
	}
	record.Code, record.LocalSize = code, plan.LocalSize()
	changed := *l
	changed.Plan = plan
	if code.resource >= 0 {
		changed.Args = make([]byte, code.resource+8)
		copy(changed.Args, l.Args)
		changed.setResource(code, want.Resource)
	}
	return &changed
}

func (l *launch) planCode(record *LaunchRecord, want *Interest) (device.Plan, error) {
	code, r := want.Code, l.shape
	switch {
	case code.Err != nil:
		return nil, code.Err
	case record.Code != nil:
		return nil, fmt.Errorf("%s has rewritten it already", record.Code.Tool)
	}
	// Where local memory is the host's, its limit is only nominal.
	info, need := l.kernel.Module.Device.Info(), code.loaded.Limits().LocalBytes+l.LocalBytes
	if !info.HostMemory && need > info.LocalMemory {
		return nil, errorf(device.ErrResources, "it would need %d bytes of local memory, and the device has %d", need, info.LocalMemory)
	}
	if _, required := l.kernel.requiredSize(); required || want.FixGroups {
		r.Local = record.GroupSize()
	}
	return code.loaded.Plan(r)
}

// setResource is only for a launch from rewritten, whose argument block is its own.
func (l *launch) setResource(code *Code, addr uintptr) {
	if code.resource >= 0 {
		binary.LittleEndian.PutUint64(l.Args[code.resource:], uint64(addr))
	}
}
