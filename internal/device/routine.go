package device

import "vitro/internal/compiler/ir"

// Assembler is a Module whose device is the host's own processor. It can make machine code of
// plain functions, so that a debugger may decide for itself when each work-item runs.
type Assembler interface {
	// Expand replaces a function's built-ins with the arithmetic that kernels get.
	Expand(f *ir.Func) error

	// Assemble consumes functions and compiles them as they are. Each takes one pointer, has nothing
	// of the execution model left, and may use the module's variables. The code lasts until Unload.
	Assemble(funcs []*ir.Func) (*Assembly, error)
}

// Assembly is the machine code of some functions.
type Assembly struct {
	Routines []Routine // one for each
	Code     []byte    // where it is loaded, which cannot be written in the ordinary way
	Object   []byte    // a relocatable ELF file with DWARF lines, whose addresses are offsets in Code
}

// Routine runs on the calling thread, under the same guard as a kernel: its error may be a *Fault.
type Routine func(pointer uintptr) error
