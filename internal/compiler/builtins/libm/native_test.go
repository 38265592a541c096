package libm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/ir"
	"vitro/internal/device/cpu/cputest"
)

// functionsPerKernel trades runs of clang against the size of each.
const functionsPerKernel = 8

// TestNativeBounds checks the code that users get: compiled from OpenCL C,
// optimised and vectorized, with usual and rare inputs side by side in a gang.
func TestNativeBounds(t *testing.T) { checkNative(t, functions, "") }

func TestNativeRelaxedBounds(t *testing.T) { checkNative(t, relaxedFunctions, "-cl-fast-relaxed-math") }

func checkNative(t *testing.T, list []function, options string) {
	t.Helper()
	for _, typ := range []ir.Type{ir.F32, ir.F64} {
		taking := slices.DeleteFunc(slices.Clone(list), func(f function) bool { return !slices.Contains(f.types(), typ) })
		for group := range slices.Chunk(taking, functionsPerKernel) {
			checkGroup(t, group, typ, options)
		}
	}
}

func checkGroup(t *testing.T, group []function, typ ir.Type, options string) {
	t.Helper()
	isas := cputest.ISAs()
	programs := make([]*cputest.Program, len(isas))
	for i, isa := range isas {
		programs[i] = cputest.Build(t, cputest.Target{ISA: isa, Threads: 1}, kernelFor(group, typ), options)
	}
	for which, f := range group {
		t.Run(fmt.Sprint(f.name, "/", typ), func(t *testing.T) {
			tr := newTrial(t, f, typ, 10000)
			for i, p := range programs {
				got := [][]float64{make([]float64, len(tr.calls)), make([]float64, len(tr.calls))}
				err := p.Try("apply", cputest.Range1D(len(tr.calls), 0),
					cputest.Value(int32(which)), cputest.Buffer(tr.calls), cputest.Buffer(got[0]), cputest.Buffer(got[1]))
				if err != nil {
					t.Fatal(err)
				}
				tr.check(t, isas[i].String(), got)
			}
		})
	}
}

// kernelFor returns a kernel that applies one of the functions. Its buffers hold
// doubles, which represent every argument and result exactly.
func kernelFor(group []function, typ ir.Type) string {
	name := map[ir.Type]string{ir.F32: "float", ir.F64: "double"}[typ]
	var cases strings.Builder
	for which, f := range group {
		var args []string
		for i, kind := range f.args {
			args = append(args, fmt.Sprintf("(%s)in[%d]", map[rune]string{'f': name, 'i': "int"}[kind], i))
		}
		second := "other"
		if returnsInt(f.second) {
			second = "count"
		}
		if f.second != "" {
			args = append(args, "&"+second)
		}
		fmt.Fprintf(&cases, "case %d: first[i] = %s(%s); second[i] = %s; break;\n", which, f.name, strings.Join(args, ", "), second)
	}
	return fmt.Sprintf(`kernel void apply(int which, global const double *calls, global double *first, global double *second) {
		size_t i = get_global_id(0);
		global const double *in = calls + 3 * i;
		%s other = 0;
		int count = 0;
		switch (which) { %s }
	}`, name, &cases)
}
