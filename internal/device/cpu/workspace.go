package cpu

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo nocallback vitro_run_groups
#include "jump.h"
*/
import "C"

import (
	"encoding/binary"
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
	_ "vitro/internal/signals" // for jump.c
)

const (
	// stackBytes is the stack of kernel code. Only what is used takes memory.
	stackBytes = 16 << 20

	// guardBytes of inaccessible addresses lie on both sides of a stack and of scratch memory.
	guardBytes = 1 << 20

	// maxKeptScratch bounds the scratch memory that a thread keeps between launches.
	maxKeptScratch = 64 << 20

	// maxArgBytes bounds the argument block.
	maxArgBytes = 64 << 10

	// statedArgBytes is what queries give. Some programs generate sources that grow with its square.
	statedArgBytes = 8 << 10

	mxcsrDefault = 0x1f80 // round to nearest, with every exception masked
	mxcsrFlush   = 0x8040 // denormal operands and results are zero
)

// raiseGuard is for new code, which is the likeliest to fault. Launches only do this now and then.
func raiseGuard() { C.vitro_raise_guard() }

// frame is what kernel code reads of a launch. It lies above the stack.
type frame struct {
	args   [maxArgBytes]byte
	launch simt.Launch
	call   C.vitro_call
}

// workspace is the memory that one thread at a time needs to run kernel code.
type workspace struct {
	shelf   *shelf
	stack   *pages.Guarded
	scratch *pages.Guarded
	frame   *frame
}

// shelves keep the workspaces that are not in use. Threads go by their seat in a
// job, so that they seldom meet at a lock, and find their memory still in the cache.
var shelves [64]shelf

type shelf struct {
	mu   sync.Mutex
	idle []*workspace
	_    [96]byte
}

func takeWorkspace(seat int) (*workspace, error) {
	s := &shelves[seat%len(shelves)]
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := len(s.idle); n > 0 {
		w := s.idle[n-1]
		s.idle = s.idle[:n-1]
		return w, nil
	}
	stack, err := pages.MapGuarded(stackBytes+int(unsafe.Sizeof(frame{})), guardBytes)
	if err != nil {
		return nil, err
	}
	w := &workspace{shelf: s, stack: stack, frame: (*frame)(unsafe.Pointer(&stack.Bytes[stackBytes]))}
	call := &w.frame.call
	call.stack_top = C.uintptr_t(pages.Addr(stack.Bytes) + stackBytes)
	call.args = C.uintptr_t(pages.Addr(w.frame.args[:]))
	call.launch = C.uintptr_t(uintptr(unsafe.Pointer(&w.frame.launch)))
	return w, nil
}

func (w *workspace) putBack() {
	if w.scratch != nil && len(w.scratch.Bytes) > maxKeptScratch {
		w.scratch.Unmap()
		w.scratch = nil
	}
	w.shelf.mu.Lock()
	defer w.shelf.mu.Unlock()
	w.shelf.idle = append(w.shelf.idle, w)
}

// prepare readies the workspace for the groups of one launch.
func (w *workspace) prepare(l *launch, v *variant) error {
	scratchBytes := v.scratchBytes + l.localBytes
	if err := w.reserveScratch(int(scratchBytes) + 2*simt.ScratchMargin); err != nil {
		return err
	}
	clear(w.slots(v))
	f := w.frame
	copy(f.args[:], l.args)
	for _, offset := range l.plan.kernel.localSlots {
		slot := f.args[offset:]
		binary.LittleEndian.PutUint64(slot, binary.LittleEndian.Uint64(slot)+uint64(v.scratchBytes))
	}
	f.launch = l.plan.shape
	f.launch.ScratchBytes, f.launch.PrintfBuffer = uint64(scratchBytes), l.printfBuffer
	f.call.code = C.uintptr_t(v.entry)
	f.call.groups_x, f.call.groups_y = C.uint64_t(f.launch.NumGroups[0]), C.uint64_t(f.launch.NumGroups[1])
	w.arm(l.plan.kernel.module.program.Options.FlushDenormals)
	return nil
}

// arm sets the floating-point mode of the next call, and forgets the last one's fault.
func (w *workspace) arm(flushDenormals bool) {
	call := &w.frame.call
	call.mxcsr, call.signal = mxcsrDefault, 0
	if flushDenormals {
		call.mxcsr |= mxcsrFlush
	}
}

// runRoutine calls a function once, with a pointer in the place of the argument block.
func (w *workspace) runRoutine(name string, entry, pointer uintptr, flushDenormals bool) error {
	call := &w.frame.call
	args := call.args
	defer func() { call.args = args }()
	call.code, call.args, call.groups_x, call.groups_y = C.uintptr_t(entry), C.uintptr_t(pointer), 1, 1
	w.arm(flushDenormals)
	return w.runGroups(name, 0, 1)
}

func (w *workspace) reserveScratch(size int) error {
	if w.scratch != nil && len(w.scratch.Bytes) >= size {
		return nil
	}
	const least = 256 << 10
	scratch, err := pages.MapGuarded(max(size, least), guardBytes)
	if err != nil {
		return err
	}
	if w.scratch != nil {
		w.scratch.Unmap()
	}
	w.scratch = scratch
	w.frame.call.scratch = C.uintptr_t(pages.Addr(scratch.Bytes) + simt.ScratchMargin)
	return nil
}

// runGroups runs consecutive work-groups of the prepared launch.
func (w *workspace) runGroups(kernel string, first, count uint64) error {
	call := &w.frame.call
	C.vitro_run_groups(C.uintptr_t(uintptr(unsafe.Pointer(call))), C.uint64_t(first), C.uint64_t(count))
	if call.signal == 0 {
		return nil
	}
	signal, addr := unix.Signal(call.signal), uintptr(call.fault_address)
	if signal == unix.SIGSEGV && addr == ir.TrapAddress {
		signal = unix.SIGILL
	}
	fault := &device.Fault{Kernel: kernel, Cause: w.explain(signal, addr)}
	if (signal == unix.SIGSEGV || signal == unix.SIGBUS) && addr != C.UINTPTR_MAX {
		fault.Addr = &addr
	}
	return fault
}

func (w *workspace) explain(signal unix.Signal, addr uintptr) string {
	switch {
	case signal == unix.SIGFPE:
		return "arithmetic fault"
	case signal == unix.SIGILL:
		return "it reached a trap or an illegal instruction"
	case addr == C.UINTPTR_MAX:
		return "invalid memory access, misaligned or outside the address space"
	case pages.Addr(w.stack.Bytes)-addr <= guardBytes:
		return fmt.Sprintf("it overflowed its stack of %d MiB", stackBytes>>20)
	}
	return invalidAccess(addr)
}

func invalidAccess(addr uintptr) string { return fmt.Sprintf("invalid memory access at %#x", addr) }
