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
	// It includes the functions of cl_khr_subgroups, whose pragma "begin" makes known, from OpenCL C 2.0 on.
	text.WriteString("#pragma OPENCL EXTENSION cl_khr_subgroups : begin\n#pragma OPENCL EXTENSION cl_khr_subgroups : end\n")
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
	blocks := func(source, target string) {
		for _, n := range []string{"", "2", "4", "8"} {
			declare("uint"+n, "block_read"+n, source)
			declare("void", "block_write"+n, target+", uint"+n)
		}
	}
	blocks("const __global uint *", "__global uint *")
	blocks("__read_only image2d_t, int2", "__write_only image2d_t, int2")
	text.WriteString("#ifdef __opencl_c_read_write_images\n")
	blocks("__read_write image2d_t, int2", "__read_write image2d_t, int2")
	text.WriteString("#endif\n")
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
