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
	Warps
	WarpInstructions

	// NumCounters is one more than the last counter.
	NumCounters
)

var about = [NumCounters]struct{ name, description string }{
	WorkItems:         {"work_items", "Work-items that ran"},
	Instructions:      {"instructions", "IR instructions, once for each active work-item"},
	Flops:             {"flops", "Floating-point operations"},
	GlobalLoadBytes:   {"global_load_bytes", "Bytes loaded from global memory"},
	GlobalStoreBytes:  {"global_store_bytes", "Bytes stored to global memory"},
	LocalLoadBytes:    {"local_load_bytes", "Bytes loaded from local memory"},
	LocalStoreBytes:   {"local_store_bytes", "Bytes stored to local memory"},
	GlobalRequests:    {"global_requests", "Loads and stores of global memory, once for each warp"},
	GlobalSectors:     {"global_sectors", "Distinct 32-byte sectors in each global request, summed"},
	LocalRequests:     {"local_requests", "Loads and stores of local memory, once for each warp"},
	BankConflicts:     {"bank_conflicts", "Passes over 32 banks of 4 bytes beyond the fewest possible"},
	Atomics:           {"atomics", "Atomic operations, once for each work-item"},
	Barriers:          {"barriers", "Barriers, once for each work-group"},
	Branches:          {"branches", "Conditional branches, once for each warp"},
	DivergentBranches: {"divergent_branches", "Branches on which a warp's active lanes disagree"},
	Warps:             {"warps", "Warps that ran"},
	WarpInstructions:  {"warp_instructions", "IR instructions, once for each warp"},
}

// String returns the counter's name in a profile.
func (c Counter) String() string { return about[c].name }

// Description says in a phrase what the counter counts.
func (c Counter) Description() string { return about[c].description }

// Values holds a number for each counter.
type Values [NumCounters]uint64

// Add adds w to v.
func (v *Values) Add(w *Values) {
	for c, n := range w {
		v[c] += n
	}
}
