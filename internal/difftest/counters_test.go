package difftest

import (
	"fmt"
	"slices"
	"testing"

	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/kernelgen"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
)

// TestCountersAgree compares every slot, and the results, of counted code with the interpreter's.
func TestCountersAgree(t *testing.T) {
	r := newRig(t)
	for seed := *first; seed < *first+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			k := kernelgen.Generate(seed)
			for _, target := range countedTargets(seed) {
				err := r.compareCounts(t, k, target)
				if err != nil && *reduce {
					k.Reduce(func() bool {
						_, _, unsound := r.expect(k)
						return unsound == nil && r.compareCounts(t, k, target) != nil
					})
					err = r.compareCounts(t, k, target)
				}
				if err != nil {
					t.Fatalf("%+v: %v\n%s", target, err, k.Source())
				}
			}
		})
	}
}

// countedTargets returns each instruction set, specialised and not, or one of those that changes with the seed.
func countedTargets(seed uint64) (targets []cputest.Target) {
	for _, isa := range cputest.ISAs() {
		for _, generic := range []bool{false, true} {
			targets = append(targets, cputest.Target{ISA: isa, Generic: generic, Threads: 1 + (int(seed)+len(targets))%5})
		}
	}
	if *every {
		return targets
	}
	return targets[seed%uint64(len(targets)):][:1]
}

func (r *rig) compareCounts(t *testing.T, k *kernelgen.Kernel, target cputest.Target) error {
	t.Helper()
	s, err := r.build(k)
	if err != nil {
		return err
	}
	table, wantSlots, want, err := interpretCounted(s)
	if err != nil {
		return err
	}
	var counts *device.Counts
	err = check(engine{run: func(s subject) (output []byte, err error) {
		counts, output, err = runCounted(cputest.Load(t, target, s.program), k)
		return output, err
	}}, s, want)
	if err != nil {
		return err
	}
	got := counts.Slots()
	for _, term := range table.Terms {
		if slot := term.Slot; got[slot] != wantSlots[slot] {
			return fmt.Errorf("slot %d, for %v on line %d, has %d, and the interpreter has %d",
				slot, term.Counter, table.Lines[term.Line].Number, got[slot], wantSlots[slot])
		}
	}
	return nil
}

func interpretCounted(s subject) (table *counters.Table, slots []uint64, output []byte, err error) {
	f := ir.Slice(s.program.Module.Func(kernelgen.Name)).Funcs[0]
	if err := opt.Inline(f); err != nil {
		return nil, nil, nil, err
	}
	opt.Clean(f)
	if table, err = counters.Instrument(f); err != nil {
		return nil, nil, nil, err
	}
	if err := builtins.Expand(f, builtins.Target{FMA: true}); err != nil {
		return nil, nil, nil, err
	}
	slots = make([]uint64, table.Slots)
	output, err = interpret(interp.New(), f, s.Kernel, slots)
	return table, slots, output, err
}

func runCounted(p *cputest.Program, k *kernelgen.Kernel) (counts *device.Counts, output []byte, err error) {
	var args []cputest.Arg
	var contents [][]byte
	for _, arg := range k.Args {
		data := append(slices.Clone(arg.Data), make([]byte, -len(arg.Data)&(simt.ScratchAlign-1))...) // so that a buffer starts aligned
		contents = append(contents, data[:len(arg.Data)])
		switch arg.Kind {
		case kernelgen.Value:
			args = append(args, cputest.Bytes(arg.Data))
		case kernelgen.Buffer:
			args = append(args, cputest.Buffer(data))
		case kernelgen.Local:
			args = append(args, cputest.Local(len(arg.Data)))
		}
	}
	l := p.Count(kernelgen.Name, device.Range{Dims: k.Dims, Global: k.Global, Local: k.Local, Offset: k.Offset}, 2, args...)
	return l.Counts, slices.Concat(contents...), l.Uncounted
}
