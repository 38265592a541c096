package profile

import (
	"vitro/internal/compiler/counters"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
)

// A label says what an entry of a ledger counts. One of its fields is set.
type label struct {
	// Process is the first entry. Its tally counts the events that found no room.
	Process *report.Process `json:",omitempty"`
	// Device has an empty tally.
	Device string `json:",omitempty"`
	// Counted says that a launch was counted, and has an empty tally.
	Counted bool `json:",omitempty"`
	// Kernel counts those launches that no Shape does. In a counted run, both have counters.Values as their payload.
	Kernel *kernelLabel `json:",omitempty"`
	Shape  *shapeLabel  `json:",omitempty"`
	// Lines has a lineTally for each line as its payload. It, Uncounted and Source have empty tallies.
	Lines     *linesLabel      `json:",omitempty"`
	Uncounted *reasonLabel     `json:",omitempty"`
	Source    *profiles.Source `json:",omitempty"`
	// Hardware has profiles.HardwareTotals as its payload. It and Unmeasured have empty tallies.
	Hardware   *hardwareLabel `json:",omitempty"`
	Unmeasured *reasonLabel   `json:",omitempty"`
	// Call is a function of an API, and Waits the times that the host blocked.
	Call  string `json:",omitempty"`
	Waits bool   `json:",omitempty"`
	// Build counts builds, and Code the generating of machine code from their results.
	Build *programLabel `json:",omitempty"`
	Code  *programLabel `json:",omitempty"`
	// Transfer is a kind of transfer.
	Transfer string `json:",omitempty"`
}

type programLabel struct {
	report.Program
	SourceBytes int64 // with the ID, the fingerprint of its source
}

type kernelLabel struct {
	Symbol, Device, Compiler string
	Program                  programLabel
}

type shapeLabel struct {
	Kernel int // the number of the kernel's entry in the same ledger
	Size   size
}

type linesLabel struct {
	Kernel int
	Main   string // what the lines call the program's source, if it has just one
	Lines  []counters.Line
}

type hardwareLabel struct {
	Kernel  int
	Limit   profiles.OccupancyLimit
	NoFlops string
}

type reasonLabel struct {
	Kernel int
	Reason string
}

// size is the extent of a launch.
type size struct {
	Dims          int
	Global, Local [3]uint64 // Local is zero if the program left it to the driver
}
