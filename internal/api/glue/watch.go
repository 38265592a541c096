package glue

import "C"

import (
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"vitro/internal/api/glue/show"
	"vitro/internal/calls"
	"vitro/internal/device"
)

// A Watch is a call in progress that is observed.
type Watch struct {
	guard *Guard
	name  string
	start device.Time
	lifetimes
}

// Watch starts to time a call.
func (g *Guard) Watch(name string) Watch { return Watch{guard: g, name: name, start: device.Now()} }

var spareCalls = sync.Pool{New: func() any { return new(calls.Call) }}

// End tells the observers of the call. It must run after Leave, which settles
// the result. Value is nil for an entry point that returns only a status.
func (w Watch) End(result *int32, value *uintptr, arguments func() []string) {
	defer contain(w.name)
	c := spareCalls.Get().(*calls.Call)
	*c = calls.Call{Name: w.name, Start: w.start, End: device.Now(), Thread: calls.Thread(), Status: *result}
	c.StatusName = show.Enum(w.guard.Statuses, int64(*result))
	details := calls.WantDetails()
	if details {
		if c.Reason = calls.TakeReason(c.Thread); c.Status == 0 {
			w.describe(c, value)
		}
	}
	if calls.WantArguments() || details && c.Status != 0 {
		c.Arguments = strings.Join(arguments(), ", ")
		if value != nil {
			c.Value = show.Value(*value)
		}
	}
	calls.Tell(c)
	spareCalls.Put(c)
}

// frontCall is struct vitro_call.
type frontCall struct {
	name                    *C.char
	start, end              device.Time
	value                   uintptr
	process, thread, status int32
	returnsValue            bool
	arguments               [160]C.char
}

// Answered tells the observers of a call that the front answered by itself,
// perhaps before the core was opened. Its argument points to a struct vitro_call.
func (g *Guard) Answered(call unsafe.Pointer) {
	f := (*frontCall)(call)
	c := calls.Call{Name: C.GoString(f.name), Start: f.start, End: f.end, Thread: int(f.thread), Status: f.status}
	defer contain(c.Name)
	c.StatusName = show.Enum(g.Statuses, int64(f.status))
	quoted := strconv.Quote(C.GoString(&f.arguments[0])) // it may hold a name from the program
	c.Arguments = strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
	if f.returnsValue {
		c.Value = show.Value(f.value)
	}
	calls.Tell(&c)
}

// The front asks this once for each API, when the runtime is open.
//
//export vitro_calls_observed
func vitro_calls_observed() bool { return calls.Observed() }

//export vitro_stacks_wanted
func vitro_stacks_wanted() bool { return calls.WantDetails() }
