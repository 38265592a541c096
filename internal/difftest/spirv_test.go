package difftest

import (
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/kernelgen"
	"vitro/internal/compiler/spirv/spirvtest"
	"vitro/internal/compiler/x86"
)

func TestSPIRVAgrees(t *testing.T) {
	spirvtest.Require(t)
	r := newRig(t)
	r.each(t, max(*seeds/3, 1), func(_ uint64, k *kernelgen.Kernel) []engine {
		engines := []engine{r.throughSPIRV("-O0", oracle)}
		if _, err := translate(k, "-O2"); err == nil { // the translator aborts on some optimised switches
			engines = append(engines, r.throughSPIRV("-O2", r.machineCode(x86.Spec{ISA: x86.HostISA()})))
		}
		return engines
	})
}

func translate(k *kernelgen.Kernel, level string) ([]byte, error) {
	return spirvtest.Compile(k.Source(), append(strings.Fields(k.Options), level)...)
}

// throughSPIRV gives an engine the kernel as another compiler translated it.
func (r *rig) throughSPIRV(level string, e engine) engine {
	return engine{"SPIR-V at " + level + ", " + e.name, func(s subject) ([]byte, error) {
		code, err := translate(s.Kernel, level)
		if err == nil {
			s.program, err = r.compiler.BuildIL(compiler.IL{Code: code}, "")
		}
		if err != nil {
			return nil, err
		}
		return e.run(s)
	}}
}
