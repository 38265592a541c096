package opencl

import (
	"maps"
	"slices"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/api/opencl/extension"
	"vitro/internal/compiler"
	"vitro/internal/compiler/spirv"
)

// ilVersions are the versions of SPIR-V that the compiler reads.
func ilVersions() (versions []extension.Named) {
	for minor := range uint32(spirv.LastMinor + 1) {
		versions = append(versions, extension.Named{Name: "SPIR-V", Version: extension.Version(1, minor)})
	}
	return versions
}

// ilModule is the SPIR-V that a program was made from.
type ilModule struct {
	code      []byte
	sizes     map[uint32]int  // of its specialisation constants
	constants spirv.Constants // for the next build; the program's lock guards them
}

func createProgramWithIL(c *context, il unsafe.Pointer, size uint64) (uintptr, error) {
	if il == nil || size == 0 {
		return 0, cl.INVALID_VALUE
	}
	code := slices.Clone(bytesAt(il, size))
	sizes, err := spirv.ConstantSizes(code)
	if err != nil {
		c.report(err)
		return 0, err
	}
	p := newProgram(c, c.devices, nil)
	p.il = ilModule{code, sizes, spirv.Constants{}}
	return publish(&programs, p)
}

func setProgramSpecializationConstant(p *program, id uint32, size uint64, value unsafe.Pointer) error {
	switch want, ok := p.il.sizes[id]; {
	case p.il.code == nil:
		return cl.INVALID_PROGRAM
	case !ok:
		return cl.INVALID_SPEC_ID
	case size != uint64(want) || value == nil:
		return cl.INVALID_VALUE
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.il.constants[id] = slices.Clone(bytesAt(value, size))
	return nil
}

// specialized returns the module with the constants as they are now.
func (p *program) specialized() compiler.IL {
	p.mu.Lock()
	defer p.mu.Unlock()
	return compiler.IL{Code: p.il.code, Constants: maps.Clone(p.il.constants)}
}
