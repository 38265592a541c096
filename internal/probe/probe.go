// Package probe inlines a user's OpenCL C functions into kernels, and reports by source line what they gather.
//
// A Recorder in each process of the program keeps the results in a folder, and the command
// collects them when the program has ended.
package probe

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
)

//go:embed vitro_probe.h
var header string

const headerName = "vitro_probe.h"

// The functions that a probe may define.
const (
	onEntry        = "probe_entry"
	onExit         = "probe_exit"
	onBlock        = "probe_block"
	onInstructions = "probe_instructions"
	onAccess       = "probe_access"
	onValue        = "probe_value"
	onBranch       = "probe_branch"
	onBarrier      = "probe_barrier"
)

var hookNames = []string{onEntry, onExit, onBlock, onInstructions, onAccess, onValue, onBranch, onBarrier}

// Probe is a compiled probe, which serves any device. It never changes.
type Probe struct {
	Log string // the compiler's warnings

	library *compiler.Program
	layout  layout
}

// Load compiles the probe in a file. Its errors name the file.
func Load(c *compiler.Compiler, path string) (*Probe, error) {
	p, err := load(c, path)
	if err != nil {
		return nil, fmt.Errorf("probe %s: %w", path, err)
	}
	return p, nil
}

func load(c *compiler.Compiler, path string) (*Probe, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() || info.Size() > compiler.MaxSourceBytes {
		return nil, errors.New("it is not a file of source, which each process must be able to read")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	source := compiler.Source{Name: path, Text: string(text), Headers: []compiler.Header{{Name: headerName, Text: header}}}
	beside := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Dir(path)) + `"`
	library, err := c.ToolLibrary(source, "-cl-std=CL3.0 -include "+headerName+" -I "+beside)
	if failed, ok := errors.AsType[*compiler.BuildError](err); ok {
		return nil, errors.New("it does not compile:\n" + strings.TrimSpace(failed.Log))
	} else if err != nil {
		return nil, err
	}
	hook, err := checkFunctions(library.Module)
	if err != nil {
		return nil, err
	}
	p := &Probe{Log: library.Log, library: library}
	p.layout, err = layoutOf(hook)
	return p, err
}

// checkFunctions returns one of the hooks that a probe defines.
func checkFunctions(m *ir.Module) (hook *ir.Func, err error) {
	known := strings.Join(hookNames, ", ")
	for _, f := range m.Funcs {
		switch {
		case f.IsDeclaration() || f.Name == rareMark:
		case slices.Contains(hookNames, f.Name):
			hook = f
		case strings.HasPrefix(f.Name, "probe_") && !f.Internal:
			return nil, fmt.Errorf("%s would never be called; the functions that are: %s", f.Name, known)
		}
		for v := range f.Values() {
			if v.Op == ir.OpBarrier {
				return nil, ir.Errorf(v.Pos, "a probe cannot wait at a barrier, since not all work-items reach each site")
			}
		}
	}
	if hook == nil {
		return nil, fmt.Errorf("it defines none of %s", known)
	}
	return hook, nil
}
