package levelzero

import "C"

import (
	"slices"
	"sync"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/calls"
	"vitro/internal/settings"
)

// callbacks is ze_callbacks_t: a function, or none, for each core entry point of version 1.0.
type callbacks [callbackCount]glue.Func

// A tracer has a tool's functions called before and after the core's entry points.
type tracer struct {
	handle   uintptr
	userData uintptr
	running  sync.WaitGroup // the calls that are between its prologue and the end of its epilogue

	// Under tracing.mu.
	prologues, epilogues callbacks
	destroyed            bool
}

// A visit is what one tracer does about one call. It is fixed when the call
// begins, so an epilogue follows its prologue even if the tracer is disabled between them.
type visit struct {
	tracer             *tracer
	prologue, epilogue glue.Func
	instanceData       uintptr
}

var (
	tracers handle.Table[tracer]
	tracing struct {
		mu      sync.Mutex
		enabled []*tracer       // in the order that they were
		visits  map[int][]visit // of the call that each thread is in
	}
)

func tracerCreate(_ *context, desc *ze.TracerExpDesc, out *uintptr) error {
	if settings.ZetTracing.Get() != "1" {
		return ze.UNINITIALIZED
	}
	t := &tracer{userData: desc.PUserData}
	return publish(&tracers, t, &t.handle, out)
}

func tracerDestroy(t *tracer) error {
	if err := t.retire(); err != nil {
		return err
	}
	t.running.Wait()
	return nil
}

func (t *tracer) retire() error {
	tracing.mu.Lock()
	defer tracing.mu.Unlock()
	// A callback cannot wait for the end of its own call.
	ownCall := slices.ContainsFunc(tracing.visits[calls.Thread()], func(v visit) bool { return v.tracer == t })
	if ownCall || slices.Contains(tracing.enabled, t) {
		return ze.HANDLE_OBJECT_IN_USE
	}
	t.destroyed = true
	return withdraw(&tracers, t.handle)
}

func tracerSetPrologues(t *tracer, given *callbacks) error { return t.set(&t.prologues, *given) }
func tracerSetEpilogues(t *tracer, given *callbacks) error { return t.set(&t.epilogues, *given) }

func (t *tracer) set(table *callbacks, given callbacks) error {
	tracing.mu.Lock()
	defer tracing.mu.Unlock()
	if slices.Contains(tracing.enabled, t) {
		return ze.INVALID_ARGUMENT
	}
	return give(table, given)
}

func tracerSetEnabled(t *tracer, enable bool) error {
	tracing.mu.Lock()
	defer tracing.mu.Unlock()
	switch i := slices.Index(tracing.enabled, t); {
	case t.destroyed:
		return ze.INVALID_NULL_HANDLE
	case enable && i < 0:
		tracing.enabled = append(tracing.enabled, t)
	case !enable && i >= 0:
		tracing.enabled = slices.Delete(tracing.enabled, i, i+1)
	}
	return nil
}

// beginVisits returns the visits of a call. There are none if its thread is in a callback.
func beginVisits(callback int32) (visits []visit) {
	thread := calls.Thread()
	tracing.mu.Lock()
	defer tracing.mu.Unlock()
	if tracing.visits[thread] != nil {
		return nil
	}
	for _, t := range tracing.enabled {
		if v := (visit{tracer: t, prologue: t.prologues[callback], epilogue: t.epilogues[callback]}); v.prologue|v.epilogue != 0 {
			t.running.Add(1)
			visits = append(visits, v)
		}
	}
	if visits != nil {
		if tracing.visits == nil {
			tracing.visits = map[int][]visit{}
		}
		tracing.visits[thread] = visits
	}
	return visits
}

func (v *visit) call(f glue.Func, params uintptr, result int32) {
	if f != 0 {
		f.Call(params, uintptr(result), v.tracer.userData, uintptr(unsafe.Pointer(&v.instanceData)))
	}
}

// The front calls this before an entry point, once a tracer has been created, with the
// entry point's place in the callbacks and its params struct. If the answer is true, it calls vitro_epilogues after.
//
//export vitro_prologues
func vitro_prologues(callback int32, params uintptr) bool {
	defer guard.Leave("a tracer's prologue", new(int32), nil)
	visits := beginVisits(callback)
	for i := range visits {
		visits[i].call(visits[i].prologue, params, 0)
	}
	return visits != nil
}

//export vitro_epilogues
func vitro_epilogues(params uintptr, result int32) {
	defer guard.Leave("a tracer's epilogue", new(int32), nil)
	thread := calls.Thread()
	tracing.mu.Lock()
	visits := tracing.visits[thread]
	tracing.mu.Unlock()
	for i := range visits {
		visits[i].call(visits[i].epilogue, params, result)
	}
	tracing.mu.Lock()
	defer tracing.mu.Unlock()
	delete(tracing.visits, thread)
	for _, v := range visits {
		v.tracer.running.Done()
	}
}
