package toolchain

import (
	"fmt"
	"slices"
	"strings"
)

// missingDeclarations declares the functions of cl_intel_subgroups, if the
// device has it. Clang's built-in table lacks them, and the header that has them
// takes several times as long to read as a kernel does to compile.
func missingDeclarations(extensions []string) string {
	if !slices.Contains(extensions, "cl_intel_subgroups") {
		return ""
	}
	var text strings.Builder
	declare := func(result, name, params string) {
		fmt.Fprintf(&text, "%s __attribute__((__overloadable__, __convergent__)) intel_sub_group_%s(%s);\n", result, name, params)
	}
	shuffles := func(t string) {
		declare(t, "shuffle", t+", uint")
		declare(t, "shuffle_xor", t+", uint")
		declare(t, "shuffle_up", t+", "+t+", uint")
		declare(t, "shuffle_down", t+", "+t+", uint")
	}
	for _, n := range []string{"", "2", "3", "4", "8", "16"} {
		shuffles("float" + n)
		shuffles("int" + n)
		shuffles("uint" + n)
	}
	for _, n := range []string{"", "2", "4", "8"} {
		declare("uint"+n, "block_read"+n, "const __global uint *")
		declare("void", "block_write"+n, "__global uint *, uint"+n)
	}
	shuffles("long")
	shuffles("ulong")
	if slices.Contains(extensions, "cl_khr_fp64") {
		shuffles("double")
	}
	if slices.Contains(extensions, "cl_khr_fp16") {
		text.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n")
		shuffles("half")
		text.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n")
	}
	return text.String()
}
