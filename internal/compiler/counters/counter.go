// Package counters makes a kernel count exactly what its source does, line by line.
//
// It works on device-independent IR after opt.Clean and before built-ins are
// expanded, so every device gives the same numbers. The kernel only counts how
// often each block runs, and what depends on addresses or conditions; a Table
// turns that into counters on the host.
package counters

// Counter is one of the quantities that are counted.
type Counter uint8

// The counters. docs/counters.md defines them.
const (
	WorkItems Counter = iota
	Instructions
	Flops
	GlobalLoadBytes
	GlobalStoreBytes
	LocalLoadBytes
	LocalStoreBytes
	GlobalRequests
	GlobalSectors
	LocalRequests
	BankConflicts
	Atomics
	Barriers
	Branches
	DivergentBranches

	// NumCounters is one more than the last counter.
	NumCounters
)

var names = [NumCounters]string{
	"work_items", "instructions", "flops",
	"global_load_bytes", "global_store_bytes", "local_load_bytes", "local_store_bytes",
	"global_requests", "global_sectors", "local_requests", "bank_conflicts",
	"atomics", "barriers", "branches", "divergent_branches",
}

// String returns the counter's name in a profile.
func (c Counter) String() string { return names[c] }

// Values holds a number for each counter.
type Values [NumCounters]uint64

// Add adds w to v.
func (v *Values) Add(w *Values) {
	for c, n := range w {
		v[c] += n
	}
}
