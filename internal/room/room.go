// Package room keeps Vitro's memory within the process's limits, ulimit -v and -d, and its files within ulimit -f.
//
// The Go runtime ends the process if the system refuses it memory, and the process is the host's. So
// whatever can take memory in proportion to a program asks here first, and fails if there is too little.
package room

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

const (
	// small is the most that one step may take without asking.
	small = 1 << 20

	// spare is left for such steps, for threads, and for the runtime's rounding.
	spare = 128 << 20

	// The heap needs a multiple of its size: garbage doubles it between collections, and passes keep tables.
	// It must fit the larger multiple right after a collection, so that a heap near the limit is not collected at every step.
	anyTime, afterCollection = 2.5, 3

	// valuesPerCheck take about 5 MB.
	valuesPerCheck, valuesPerCount = 1 << 14, 1 << 6
)

// Error is a refusal.
type Error struct{ Limit Limit }

func (e *Error) Error() string {
	return fmt.Sprintf("the program is too large to build within this process's limit of %d MiB (ulimit %s)", e.Limit.Bytes>>20, e.Limit.Option)
}

var (
	mu       sync.Mutex
	reserved int // by steps under way, on any goroutine

	values atomic.Uint64
)

// Reserve sets aside memory for a step that is about to take it, until release is called. Its error is an *Error.
func Reserve(bytes int) (release func(), err error) {
	if bytes <= small {
		return func() {}, nil
	}
	if err := claim(bytes); err != nil {
		return nil, err
	}
	return func() {
		mu.Lock()
		defer mu.Unlock()
		reserved -= bytes
	}, nil
}

// MustReserve is Reserve for code that fails by a panic, which is one with an *Error.
func MustReserve(bytes int) (release func()) {
	release, err := Reserve(bytes)
	if err != nil {
		panic(err)
	}
	return release
}

// CountValue is told the number of each new value of the IR within its function. Every pass that
// multiplies code comes this way, and none expects an error, so it fails as MustReserve does.
func CountValue(id int) {
	if id%valuesPerCount == 0 {
		countValues()
	}
}

func countValues() {
	if values.Add(valuesPerCount)%valuesPerCheck == 0 {
		if err := claim(0); err != nil {
			panic(err)
		}
	}
}

func claim(bytes int) error {
	mu.Lock()
	defer mu.Unlock()
	if limit, ok := Tightest(); ok && !fits(limit, bytes, anyTime) {
		runtime.GC()
		if limit, ok = Tightest(); ok && !fits(limit, bytes, afterCollection) {
			return &Error{limit}
		}
	}
	reserved += bytes
	return nil
}

// fits counts what the heap has freed as room, since the runtime keeps those addresses.
func fits(limit Limit, bytes int, multiple float64) bool {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	objects, reusable := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()+samples[2].Value.Uint64())
	return int64(multiple*float64(objects))+int64(reserved+bytes) <= objects+reusable+limit.Free-spare
}
