package cpu

import (
	"fmt"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
)

// Expand implements device.Assembler.
func (m *module) Expand(f *ir.Func) error { return x86.Expand(f, m.device.config.ISA) }

// Assemble implements device.Assembler.
func (m *module) Assemble(funcs []*ir.Func) (*device.Assembly, error) {
	var names []string
	for _, f := range funcs {
		names = append(names, f.Name)
	}
	object, symbols, err := x86.BuildRoutines(m.device.compiler, funcs, m.device.config.ISA)
	if err != nil {
		return nil, err
	}
	image, err := m.load(object)
	if err != nil {
		return nil, err
	}
	assembly := &device.Assembly{Code: image.Code, Object: object}
	for i, symbol := range symbols {
		entry, ok := image.Symbols[symbol]
		if !ok {
			return nil, fmt.Errorf("the machine code lacks %q", symbol)
		}
		assembly.Routines = append(assembly.Routines, func(pointer uintptr) error {
			w, err := takeWorkspace(0)
			if err != nil {
				return err
			}
			defer w.putBack()
			return w.runRoutine(names[i], entry, pointer, m.program.Options.FlushDenormals)
		})
	}
	return assembly, nil
}
