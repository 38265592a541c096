package toolchain

import (
	"fmt"
	"slices"
	"strings"
)

// declarations is the text of prototypes for a device with some extensions.
type declarations struct {
	strings.Builder
	extensions []string
}

// missingDeclarations declares the device's functions that clang's built-in table
// lacks. Its header has some, but takes several times as long to read as a kernel does to compile.
func missingDeclarations(src Source) string {
	d := declarations{extensions: src.Extensions}
	if d.has("cl_intel_subgroups") {
		d.intelSubgroups()
	}
	if d.has("cl_khr_work_group_uniform_arithmetic") && src.Standard >= 200 {
		d.uniformArithmetic()
	}
	return d.String()
}

func (d *declarations) has(extension string) bool { return slices.Contains(d.extensions, extension) }

func (d *declarations) collective(result, name, params string) {
	fmt.Fprintf(d, "%s __attribute__((__overloadable__, __convergent__)) %s(%s);\n", result, name, params)
}

// optionalFloats calls declare for double and half, where the device has them.
func (d *declarations) optionalFloats(declare func(t string)) {
	if d.has("cl_khr_fp64") {
		declare("double")
	}
	if d.has("cl_khr_fp16") {
		d.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n")
		declare("half")
		d.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n")
	}
}

func (d *declarations) uniformArithmetic() {
	declare := func(t string, operations ...string) {
		for _, operation := range operations {
			for _, span := range []string{"reduce", "scan_inclusive", "scan_exclusive"} {
				d.collective(t, "work_group_"+span+"_"+operation, t)
			}
		}
	}
	for _, t := range []string{"int", "uint", "long", "ulong"} {
		declare(t, "mul", "and", "or", "xor")
	}
	declare("int", "logical_and", "logical_or", "logical_xor")
	declare("float", "mul")
	d.optionalFloats(func(t string) { declare(t, "mul") })
}

func (d *declarations) intelSubgroups() {
	declare := func(result, name, params string) { d.collective(result, "intel_sub_group_"+name, params) }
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
	d.optionalFloats(shuffles)
}
