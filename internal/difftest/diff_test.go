package difftest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/kernelgen"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/x86"
	"vitro/internal/e2e"
)

var (
	first  = flag.Uint64("first", 0, "the first seed")
	seeds  = flag.Uint64("seeds", 6, "how many kernels to try")
	every  = flag.Bool("every", false, "run each kernel in every variant, not in a few")
	reduce = flag.Bool("reduce", false, "shrink a kernel that fails")
	peer   = flag.String("peer", "/etc/OpenCL/vendors/pocl.icd", "the .icd file of the other driver")
)

var oracle = interpreter("interpreter", nil)

func TestVariantsAgree(t *testing.T) {
	r := newRig(t)
	r.each(t, *seeds, func(seed uint64, k *kernelgen.Kernel) []engine {
		engines := []engine{interpreter("optimised", optimize)}
		for _, spec := range variants(seed, k, x86.HostISA()) {
			engines = append(engines, r.machineCode(spec))
		}
		return engines
	})
}

// TestIdiomsAgree also turns each kernel to its other axes, whether or not that would pay, and builds it quickly.
func TestIdiomsAgree(t *testing.T) {
	r := newRig(t)
	r.generate = kernelgen.Idioms
	r.each(t, *seeds, func(seed uint64, k *kernelgen.Kernel) (engines []engine) {
		for i, spec := range append(variants(seed, k, x86.HostISA()), x86.Spec{ISA: x86.ISA(seed) % (x86.HostISA() + 1), Quick: true}) {
			if spec.Counted = false; !k.Subgroups {
				spec.Axis = (int(seed) + i) % k.Dims
				spec.LocalSize = simt.Turned(spec.LocalSize, spec.Axis)
			}
			engines = append(engines, r.machineCode(spec))
		}
		return engines
	})
}

// TestEveryKernelVectorizes covers the instruction sets that this machine lacks, as
// far as it can: each stage must verify, and none may fall back to width 1.
func TestEveryKernelVectorizes(t *testing.T) {
	r := newRig(t)
	for seed := *first; seed < *first+*seeds; seed++ {
		s, err := r.build(kernelgen.Generate(seed))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, spec := range variants(seed, s.Kernel, x86.AVX512) {
			_, report, err := x86.Emit(r.compiler, s.program, kernelgen.Name, spec, compiler.LLVM)
			if err != nil || (report.Fallback != "" && spec.LocalSize != [3]int{1, 1, 1}) {
				t.Errorf("seed %d, %+v: error %v, fallback %q", seed, spec, err, report.Fallback)
			}
		}
	}
}

// TestOwnDriverAgrees leaves the variant, the tiling and the threads to the device.
func TestOwnDriverAgrees(t *testing.T) {
	r, icd := newRig(t), e2e.Built(t, "vitro.icd")
	r.each(t, *seeds, func(uint64, *kernelgen.Kernel) []engine { return []engine{r.driver(icd)} })
}

// TestAnotherDriverAgrees checks what all our engines share: the front end, the
// built-ins and the meaning of each operation.
func TestAnotherDriverAgrees(t *testing.T) {
	if _, err := os.Stat(*peer); err != nil {
		t.Skipf("no other driver: %v", err)
	}
	r := newRig(t)
	r.each(t, max(*seeds/3, 1), func(_ uint64, k *kernelgen.Kernel) []engine {
		if !k.Portable() {
			return nil
		}
		return []engine{r.driver(*peer)}
	})
}

// variants returns each width on each instruction set up to best, or
// a share of them that changes with the seed. Specialisations take turns.
func variants(seed uint64, k *kernelgen.Kernel, best x86.ISA) (specs []x86.Spec) {
	const share = 5 // has no factor in common with the 8 widths
	turn := seed
	for isa := x86.SSE2; isa <= best; isa++ {
		for width := 0; width <= simt.MaxWidth; width = max(2*width, 1) {
			turn++
			spec := x86.Spec{ISA: isa, Width: width, Small: k.Offset == [3]uint64{} && turn%4 != 0, Streaming: turn%7 == 0}
			spec.Counted = width == 0 && seed%4 == 0
			if turn%3 != 0 && !k.Uneven() {
				spec.LocalSize = [3]int{int(k.Local[0]), int(k.Local[1]), int(k.Local[2])}
			}
			isQuick := width <= 4*isa.Lanes() // LLVM is slow on gangs of many registers
			if *every || (isQuick && turn%share == 0) || (width == 0 && isa == best) {
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

// each compares some engines with the oracle on each of count kernels.
func (r *rig) each(t *testing.T, count uint64, engines func(seed uint64, k *kernelgen.Kernel) []engine) {
	t.Helper()
	for seed := *first; seed < *first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			k := r.generate(seed)
			s, want, err := r.expect(k)
			if err != nil {
				t.Fatalf("%v\n%s", err, k.Source())
			}
			for _, e := range engines(seed, k) {
				if err := check(e, s, want); err != nil {
					if exit, ok := errors.AsType[*exec.ExitError](err); ok && e.name == *peer && !exit.Exited() {
						t.Skipf("the other driver crashed, and so has no result to compare: %v", err)
					}
					if *reduce {
						err = r.shrink(k, e, err)
					}
					t.Fatalf("%s: %v\n%s", e.name, err, k.Source())
				}
			}
		})
	}
}

func (r *rig) expect(k *kernelgen.Kernel) (s subject, want []byte, err error) {
	if s, err = r.build(k); err == nil {
		want, err = oracle.safely(s)
	}
	return s, want, err
}

// shrink reduces k, and returns the failure of what is left.
func (r *rig) shrink(k *kernelgen.Kernel, e engine, failure error) error {
	k.Reduce(func() bool {
		s, want, err := r.expect(k)
		if err != nil {
			return false
		}
		if err = check(e, s, want); err != nil {
			failure = err
		}
		return err != nil
	})
	return failure
}

func check(e engine, s subject, want []byte) error {
	got, err := e.safely(s)
	if err != nil {
		return err
	}
	if len(got) != len(want) {
		return fmt.Errorf("%d bytes came back, not %d", len(got), len(want))
	}
	for _, arg := range s.Args {
		for at := 0; at < len(arg.Data); at += 8 {
			if end := min(at+8, len(arg.Data)); !slices.Equal(got[at:end], want[at:end]) {
				return fmt.Errorf("%s has % x at byte %d, and the interpreter has % x", arg.Name, got[at:end], at, want[at:end])
			}
		}
		got, want = got[len(arg.Data):], want[len(arg.Data):]
	}
	return nil
}
