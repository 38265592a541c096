// Package spirv reads SPIR-V modules of the Kernel model into the IR.
package spirv

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// Read converts a module. So far it knows no instruction.
func Read(code []byte, _ Constants) (*ir.Module, error) {
	w, err := decode(code)
	if err != nil {
		return nil, err
	}
	for in := range w.from(headerWords) {
		return nil, fmt.Errorf("%v is not supported", in)
	}
	return &ir.Module{}, nil
}
