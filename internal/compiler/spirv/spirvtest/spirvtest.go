// Package spirvtest makes SPIR-V modules for tests, with the usual tools.
package spirvtest

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"testing"
)

const clang, translator, assembler = "clang-15", "llvm-spirv-15", "spirv-as"

// Require skips a test on a machine that lacks the tools.
func Require(t testing.TB) {
	t.Helper()
	for _, tool := range []string{clang, translator, assembler} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
}

// Compile translates OpenCL C, with clang's options.
func Compile(source string, options ...string) ([]byte, error) {
	flags := []string{"-target", "spir64", "-x", "cl", "-c", "-emit-llvm", "-w", "-o", "-", "-"}
	bitcode, err := filter([]byte(source), clang, slices.Concat(options, flags)...)
	if err != nil {
		return nil, err
	}
	const extensions = "+SPV_KHR_no_integer_wrap_decoration,+SPV_KHR_linkonce_odr,+SPV_KHR_subgroup_rotate," +
		"+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max," +
		"+SPV_INTEL_subgroups,+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_unstructured_loop_controls"
	return filter(bitcode, translator, "--spirv-ext="+extensions, "-o", "-", "-")
}

// Assemble translates SPIR-V's assembly language.
func Assemble(text string) ([]byte, error) {
	return filter([]byte(text), assembler, "--target-env", "spv1.4", "-o", "-", "-")
}

func filter(input []byte, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.1000s", program, err, &stderr)
	}
	return output, nil
}
