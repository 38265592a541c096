// Package compiler turns OpenCL C and SPIR-V into programs: unoptimised,
// device-independent IR that a device compiles further, one kernel at a time.
package compiler

import (
	"errors"
	"strings"

	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/toolchain"
)

// Kind says how far a program has come.
type Kind uint8

// The kinds of program. Only an executable's kernels can run.
const (
	Object Kind = iota + 1
	Library
	Executable
)

// Source is one unit of OpenCL C.
type Source struct {
	Name    string // shown in diagnostics and reports; DefaultName if empty
	Text    string
	Headers []Header
}

// Header is a file that is given with a source, for it to include.
type Header = toolchain.Header

// DefaultName is what a source is called when its caller gives it no name.
const DefaultName = "program.cl"

// Program is the result of a compilation or a link. It never changes, so any
// number of goroutines may read it; passes work on a copy from ir.Slice.
type Program struct {
	Kind     Kind
	Module   *ir.Module // unoptimised, with its built-ins resolved
	Sources  []Source   // one for each unit that came from OpenCL C
	IL       []byte     // the SPIR-V that it was compiled from, if any; links and binaries do not keep it
	Options  Options
	Compiler string    // the front end, such as "clang 19"
	Log      string    // warnings; a binary does not keep them
	Digest   cache.Key // equal for programs that give the same machine code

	// Bulky says that good code would take seconds to build, and that poor code, for one work-item at a time, may stand in for it.
	Bulky bool

	origin *Program // of a program from Derive
}

// Kernels returns the functions that the host can launch, in source order.
func (p *Program) Kernels() []*ir.Func {
	var kernels []*ir.Func
	for _, f := range p.Module.Funcs {
		if f.Kernel != nil && !f.IsDeclaration() {
			kernels = append(kernels, f)
		}
	}
	return kernels
}

// BuildError says that a program is at fault: it does not compile or link, uses
// what Vitro lacks, or passes a limit.
type BuildError struct {
	Log  string
	Unit *Source // of a failed link: the source that the log points into, if that is known
}

func (e *BuildError) Error() string { return e.Log }

// NameInLog has the log for those results call a source that came without a name by the one that find
// returns, if any. It asks only if the log speaks of the source. No other goroutine may have seen p yet.
func NameInLog(p *Program, err error, find func() string) {
	var log *string
	if failed, ok := errors.AsType[*BuildError](err); ok {
		log = &failed.Log
	} else if err == nil {
		log = &p.Log
	}
	if log == nil || !strings.Contains(*log, DefaultName) {
		return
	}
	if name := find(); name != "" {
		const included = "\nIn file included from "
		names := strings.NewReplacer("\n"+DefaultName+":", "\n"+name+":", included+DefaultName+":", included+name+":")
		*log = names.Replace("\n" + *log)[1:]
	}
}

// Log returns the build log for the results of any function here that makes a program.
func Log(p *Program, err error) string {
	if err == nil {
		return p.Log
	}
	if failed, ok := errors.AsType[*BuildError](err); ok {
		return failed.Log
	}
	return "error: " + err.Error() + "\n"
}
