package check_test

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/kernelgen"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/device/cpu/pages"
)

var (
	seeds     = flag.Uint64("seeds", 1, "how many random kernels to check")
	firstSeed = flag.Uint64("first", 2, "the first of them")
)

func TestRandomKernelsGiveNoFindingAndTheSameResults(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			k := kernelgen.Generate(seed)
			c := cputest.NewContext(t, shared(cputest.Target{}))
			program := must(c.Runtime.Build(c.Devices[0], compiler.Source{Text: k.Source()}, k.Options))(t)
			checked := start(t, program, setup{})
			got := checked.runRandom(k)
			want := start(t, program, setup{kernels: "^$", target: cputest.Target{Width: 1}}).runRandom(k)
			checked.expect(nil)
			for i, arg := range k.Args {
				if !bytes.Equal(got[i], want[i]) {
					t.Errorf("%s differs from a plain run's", arg.Name)
				}
			}
			if t.Failed() {
				t.Log(k.Source())
			}
		})
	}
}

// runRandom returns the buffers after a launch.
func (s *session) runRandom(random *kernelgen.Kernel) [][]byte {
	k := must(s.module.Kernel(kernelgen.Name))(s.T)
	defer k.Release()
	buffers := make([]*core.Memory, len(random.Args))
	for i, arg := range random.Args {
		switch {
		case arg.Kind == kernelgen.Value:
			s.ok(k.SetValue(i, arg.Data))
		case arg.Kind == kernelgen.Local:
			s.ok(k.SetLocal(i, int64(len(arg.Data))))
		case arg.Data != nil:
			buffers[i] = s.holding(arg.Data)
			fallthrough
		default:
			s.ok(k.SetMemory(i, buffers[i]))
		}
	}
	s.do(k.Launch(device.Range{Dims: random.Dims, Offset: random.Offset, Global: random.Global, Local: random.Local}))
	results := make([][]byte, len(buffers))
	for i, m := range buffers {
		if m != nil {
			results[i] = slices.Clone(pages.At(m.Addr, m.Size))
		}
	}
	return results
}
