// Package wire is what a debugger and the debug server in a program say to
// each other, and the socket over which they say it.
package wire

import (
	"errors"

	"vitro/internal/compiler/ir"
)

// Version rises whenever a peer of the last version would misread a message.
const Version = 1

// Request is a message from the debugger. It has one field beside its number.
// The first is a Hello, and each gets one Reply.
type Request struct {
	Number uint64

	Hello       *Hello       `json:",omitempty"`
	Acknowledge *ModuleID    `json:",omitempty"`
	Break       *Break       `json:",omitempty"`
	Watch       *Watch       `json:",omitempty"`
	Unwatch     *int         `json:",omitempty"`
	Interrupt   *Interrupt   `json:",omitempty"`
	Resume      *Resume      `json:",omitempty"`
	Items       *LaunchID    `json:",omitempty"`
	Frames      *ItemOf      `json:",omitempty"`
	Read        *Read        `json:",omitempty"`
	Write       *Write       `json:",omitempty"`
	Registers   *RegisterUse `json:",omitempty"`
}

// Message is a message from the server: a reply or an event.
type Message struct {
	Reply *Reply `json:",omitempty"`
	Event *Event `json:",omitempty"`
}

// Reply answers the request of the same number.
type Reply struct {
	Number uint64
	Error  *Error `json:",omitempty"`

	Process    *Process    `json:",omitempty"`
	Placements []Placement `json:",omitempty"`
	Launches   []LaunchID  `json:",omitempty"`
	Items      []Item      `json:",omitempty"`
	Frames     []Frame     `json:",omitempty"`
	Data       []byte      `json:",omitempty"`
}

// Error is a request's failure. It matches, for errors.Is, the one of its class below.
type Error struct {
	Class   string
	Message string
}

func (e *Error) Error() string { return e.Message }

// Is reports whether target is the class of e.
func (e *Error) Is(target error) bool { return target.Error() == e.Class }

// The classes of failure.
var (
	ErrInvalid    = errors.New("invalid request")
	ErrBusy       = errors.New("another debugger is attached")
	ErrNotStopped = errors.New("the launch is not stopped")
	ErrAddress    = errors.New("cannot access memory")
)

// ErrorOf returns what a reply says of a failure, or nil for none.
func ErrorOf(err error) *Error {
	if err == nil {
		return nil
	}
	for _, class := range []error{ErrBusy, ErrNotStopped, ErrAddress} {
		if errors.Is(err, class) {
			return &Error{class.Error(), err.Error()}
		}
	}
	return &Error{ErrInvalid.Error(), err.Error()}
}

// Hello opens a session.
type Hello struct {
	Version int

	// Part confines the session to one sub-device, counted from 1. Sessions may not overlap.
	Part int

	// Native is for a debugger of machine code: a module comes with its code and ELF file, not its
	// sources and variables, and several launches may be stopped at once. Otherwise a launch that
	// is to stop waits until the one before it has been told to continue.
	Native bool
}

// Process describes the program.
type Process struct {
	PID     int
	Command string
	Folder  string // its working directory
}

// ModuleID counts a process's modules from 1.
type ModuleID uint64

// LaunchID counts a process's debugged launches from 1.
type LaunchID uint64

// Event is news from the program. It has one field.
type Event struct {
	Entered  bool      `json:",omitempty"` // it has made its first Level Zero queue
	Left     bool      `json:",omitempty"` // it has destroyed its last
	Loaded   *Module   `json:",omitempty"` // whose kernels wait until that is acknowledged
	Unloaded *ModuleID `json:",omitempty"`
	Stopped  *Stop     `json:",omitempty"`
	Ended    *LaunchID `json:",omitempty"` // a launch that had stopped, or was told to, is over
	Notice   string    `json:",omitempty"` // for the user, such as why a kernel cannot be debugged
}

// Module is a program that is loaded on the CPU device.
type Module struct {
	ID      ModuleID
	Kernels []string

	Sources   []Source   `json:",omitempty"` // none for SPIR-V
	Files     []string   `json:",omitempty"` // that have code; none without line information
	Macros    []string   `json:",omitempty"` // each as the text after its "#define"
	Types     []Type     `json:",omitempty"`
	Variables []Variable `json:",omitempty"`

	Code Span // its machine code, for a native session
	ELF  Span // a copy of the object file that this came from
}

// Source is the text of a file, by the name that places give it.
type Source struct{ Name, Text string }

// Span is a run of addresses.
type Span struct{ Address, Size uint64 }

// Holds reports whether all of t is in s.
func (s Span) Holds(t Span) bool { return t.Size <= s.Size && t.Address-s.Address <= s.Size-t.Size }

// Break replaces all breakpoints of a module. The reply has a Placement for each.
type Break struct {
	Module      ModuleID
	Breakpoints []Breakpoint
}

// Breakpoint stops work-items before they run a line. With no line, it is the start of Function.
type Breakpoint struct {
	ID int

	// Function, if it names a kernel, confines the breakpoint to that kernel's launches. With no
	// File, the line is in the function's own file.
	Function string
	File     string // one of Module.Files
	Line     int    // moves down to the next line that has code

	Condition string // in OpenCL C; empty for none
}

// Placement says what became of a breakpoint in one module.
type Placement struct {
	Place   *Place `json:",omitempty"` // nil if the module has no such function or line
	Problem string `json:",omitempty"` // with the condition; the breakpoint is then not set
}

// Place is a position in the source. Without line information it has only the function.
type Place struct {
	Function     string
	File         string
	Line, Column int
}

// MaxWatches is the most watchpoints of a session.
const MaxWatches = 8

// Watch stops a work-item that has changed some bytes, as soon as it comes to another line. One on
// private or local memory ends with its work-group, any other when it is removed.
type Watch struct {
	ID int
	Span
}

// Interrupt stops launches. The reply lists them, and each then sends a Stopped or an Ended event.
type Interrupt struct {
	Threads []int // of the launches to stop; all if empty
	Next    bool  // if none is running, stop the next to start
}

// Mode is how far a stopped launch is to run.
type Mode int

// The modes. In all but Continue, only Resume.Item heeds breakpoints and watchpoints, and the others of
// its group run only as far as it needs to pass a barrier. If it ends, the step goes on in the next item.
const (
	Continue Mode = iota
	Step          // to another line, into calls
	Next          // to another line, over calls
	Finish        // out of the current function

	// Gather brings the work-items that have not started, and those that stand at a barrier which
	// Resume.Item has passed, up to the place of that item, as far as their own way leads there.
	// They heed no breakpoint now, but one at that place when the launch continues.
	Gather
)

// Resume lets a stopped launch run.
type Resume struct {
	Launch LaunchID
	Mode   Mode
	Item   int
	Only   []int // the work-items to gather; all if empty
}

// Reason is why a launch stopped.
type Reason int

// The reasons.
const (
	AtBreakpoint Reason = iota + 1
	Stepped
	Gathered
	Interrupted
	Changed // a watchpoint's bytes
	Faulted // however it is resumed, the launch then fails
	Found   // the checker has a finding
)

// Stop says that a launch stands still, in one work-group.
type Stop struct {
	Launch LaunchID
	Thread int // the lowest number that no other launch of the session had when this one began
	Module ModuleID
	Kernel string
	Shape
	Item   int // by its place in the group, with x fastest
	Place  Place
	Reason Reason

	Message     string   `json:",omitempty"` // of a fault, a finding, or a condition that could not be tested
	BadAddress  *uint64  `json:",omitempty"` // of a fault, if it is known
	Breakpoints []int    `json:",omitempty"`
	Changes     []Change `json:",omitempty"`
	Expired     []int    `json:",omitempty"` // the watchpoints that have ended since the last stop
	Returned    *Result  `json:",omitempty"` // after Finish, unless the function is void
	Local       Span     // the group's local memory

	// Images describes the launch's images, by the value that a variable of an image type has for each.
	Images map[uint64]string `json:",omitempty"`
}

// Shape is the range of a launch, and its current work-group.
type Shape struct {
	Dims         int
	GlobalSize   [3]uint64
	GlobalOffset [3]uint64
	EnqueuedSize [3]uint64 // of work-groups
	NumGroups    [3]uint64
	Group        [3]uint64
	LocalSize    [3]uint64 // of this one, which is smaller at the end of an uneven range
	SubgroupSize int
}

// Items returns how many work-items the group has.
func (s *Shape) Items() int { return int(s.LocalSize[0] * s.LocalSize[1] * s.LocalSize[2]) }

// LocalID returns the local id of a work-item of the group.
func (s *Shape) LocalID(item int) [3]uint64 {
	row := uint64(item) / s.LocalSize[0]
	return [3]uint64{uint64(item) % s.LocalSize[0], row % s.LocalSize[1], row / s.LocalSize[1]}
}

// GlobalID returns the global id of a work-item of the group.
func (s *Shape) GlobalID(item int) [3]uint64 {
	id := s.LocalID(item)
	for d := range id {
		id[d] += s.GlobalOffset[d] + s.Group[d]*s.EnqueuedSize[d]
	}
	return id
}

// Change is what a watchpoint saw.
type Change struct {
	ID       int
	Old, New []byte
	By       Place // that wrote
}

// Result is the value of a call.
type Result struct {
	Type  ir.Type
	Bytes []byte
}

// State is how far a work-item has come.
type State int

// The states.
const (
	NotStarted State = iota
	Paused           // at a line, or behind a barrier that has opened
	Waiting          // at a barrier, or for its sub-group
	Done             // its variables keep their last values
)

// Item is one work-item of a stopped group.
type Item struct {
	State State
	Place Place
}

// ItemOf names a work-item of a stopped launch's group.
type ItemOf struct {
	Launch LaunchID
	Item   int
}

// Frame is one call of a work-item, inlined or not. A reply lists the innermost first.
type Frame struct {
	Place Place
	Slots []Slot // what is in scope, innermost first and program scope last, shadowed names too
}

// Slot is where a variable is.
type Slot struct {
	Variable int // in Module.Variables
	Space    ir.Space
	Address  uint64 // zero while an optimised module holds no value for it
}

// MaxAccess is the most bytes of one Read, Write or Watch.
const MaxAccess = 1 << 20

// Read fetches bytes of the program's memory. The pointers of every address space are plain addresses.
type Read struct{ Span }

// Write changes memory that belongs to a buffer, a kernel's variable or a module's code.
type Write struct {
	Address uint64
	Data    []byte
}

// RegisterUse reads some bytes of a register set of a stopped launch or, given data, writes them.
type RegisterUse struct {
	Launch       LaunchID
	Set          RegisterSet
	Offset, Size int
	Data         []byte `json:",omitempty"`
}

// RegisterSet is a kind of register. The numbers are those of Level Zero's register set types.
type RegisterSet uint32

// The register sets. Each register has 64 bits.
const (
	IDRegisters      RegisterSet = 1 // the global, local and group id of the current work-item
	BaseRegisters    RegisterSet = 2 // the addresses of its private memory, local memory and arguments
	PlaceRegisters   RegisterSet = 3 // its instruction pointer and source line
	ControlRegisters RegisterSet = 6 // one, with the bit SingleStep
)

// SingleStep makes Continue act as Step, for as long as it is set.
const SingleStep = 1

// Registers returns how many registers a set has, or 0 if there is no such set.
func (s RegisterSet) Registers() int {
	return map[RegisterSet]int{IDRegisters: 9, BaseRegisters: 3, PlaceRegisters: 2, ControlRegisters: 1}[s]
}
