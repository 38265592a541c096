// Package llvmtext converts between the IR and LLVM's text.
package llvmtext

import (
	"errors"

	"vitro/internal/compiler/ir"
)

// Read converts the text that clang makes of OpenCL C.
func Read(text string) (*ir.Module, error) { return nil, errors.ErrUnsupported }
