package irtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
)

const (
	trials      = 48
	bufferBytes = 4096
	maxSteps    = 200_000
)

var ranges = [...]interp.Range{
	{Global: [3]uint64{8}, Local: [3]uint64{4}, SubgroupSize: 4},
	{Global: [3]uint64{7}, Local: [3]uint64{7}, Offset: [3]uint64{3}, SubgroupSize: 4},
	{Global: [3]uint64{6, 2}, Local: [3]uint64{3, 2}, SubgroupSize: 4},
}

// SameResults runs each function that both modules define, and that is not
// internal, on seeded inputs: small numbers, edge cases, and a buffer of 4096
// bytes for each pointer. A kernel runs over some small ranges. The results, the
// buffers and the writable globals must agree. An input counts only if the
// first version is well defined on it and ends soon; some input must count.
func SameResults(t testing.TB, before, after *ir.Module) {
	t.Helper()
	if err := compareModules(before, after); err != nil {
		t.Fatalf("%v\nbefore:\n%v\nafter:\n%v", err, before, after)
	}
}

func compareModules(before, after *ir.Module) error {
	err := fmt.Errorf("the modules have no visible function in common")
	for _, f := range before.Funcs {
		if f.IsDeclaration() || f.Internal || after.Func(f.Name) == nil {
			continue
		}
		if err = compareFunc(before, after, f.Name); err != nil {
			return fmt.Errorf("@%s: %w", f.Name, err)
		}
	}
	return err
}

func compareFunc(before, after *ir.Module, name string) error {
	var rejected error
	counted := 0
	for seed := range uint64(trials) {
		want, got := newTrial(seed), newTrial(seed)
		want.machine.Strict = true
		got.machine.MaxSteps *= 100
		if rejected = want.run(before, name); rejected != nil {
			continue
		}
		counted++
		if err := got.run(after, name); err != nil {
			return fmt.Errorf("with arguments %#x: %w", want.args, err)
		}
		if err := want.compare(got); err != nil {
			return fmt.Errorf("with arguments %#x: %w", want.args, err)
		}
	}
	if counted == 0 {
		return fmt.Errorf("no input suits the first version: %w", rejected)
	}
	return nil
}

// trial is one run of one version.
type trial struct {
	seed    uint64
	random  *rand.Rand
	machine *interp.Machine
	args    []uint64
	result  []uint64
	names   []string // of the keys in memory, in order
	memory  map[string][]byte
}

func newTrial(seed uint64) *trial {
	t := &trial{seed: seed, random: rand.New(rand.NewPCG(seed, 0)), machine: interp.New(), memory: map[string][]byte{}}
	t.machine.MaxSteps = maxSteps
	return t
}

func (t *trial) watch(name string, data []byte) {
	t.names, t.memory[name] = append(t.names, name), data
}

func (t *trial) run(m *ir.Module, name string) (err error) {
	for _, g := range m.Globals {
		if g.Space == ir.SpaceGlobal && !g.External {
			data, err := t.machine.Global(g)
			if err != nil {
				return err
			}
			t.watch("@"+g.Name, data)
		}
	}
	f := m.Func(name)
	args := t.makeArgs(f)
	if f.Kernel != nil {
		return t.machine.Run(f, ranges[t.seed%uint64(len(ranges))], args...)
	}
	t.result, err = t.machine.Call(f, t.args...)
	for i, bits := range t.result {
		if f.Result.IsFloat() && math.IsNaN(f.Result.FloatValue(bits)) {
			t.result[i] = f.Result.Mask() // which NaN is not specified
		}
	}
	return err
}

// makeArgs returns the arguments for a launch, and leaves those for a call in t.args.
func (t *trial) makeArgs(f *ir.Func) []interp.Arg {
	args := make([]interp.Arg, len(f.Params))
	for i, p := range f.Params {
		if !p.Type.IsPtr() {
			for range p.Type.Len() {
				bits := t.element(p.Type)
				t.args = append(t.args, bits)
				args[i].Data = append(args[i].Data, interp.Bytes(bits)[:p.Type.Elem().Size()]...)
			}
			continue
		}
		args[i] = interp.Arg{Data: t.buffer(), LocalBytes: bufferBytes}
		t.watch(fmt.Sprintf("the buffer of parameter %d", i), args[i].Data)
		space := p.Type.Space
		if space == ir.SpaceGeneric {
			space = ir.SpaceGlobal
		}
		t.args = append(t.args, slices.Repeat([]uint64{t.machine.Map(space, args[i].Data)}, p.Type.Len())...)
	}
	return args
}

// element is small in the first half of the trials, to suit counts and indexes.
func (t *trial) element(typ ir.Type) uint64 {
	small := uint64(t.random.IntN(10))
	if typ.IsFloat() {
		choices := []float64{float64(small), t.random.NormFloat64(), math.Copysign(0, -1), math.Inf(1), math.NaN(), -1e30}
		return typ.FloatBits(choices[t.choice(2, len(choices))])
	}
	choices := []uint64{small, -small, typ.Mask()>>1 + small - 4, t.random.Uint64()}
	return choices[t.choice(1, len(choices))] & typ.Mask()
}

func (t *trial) choice(tame, all int) int {
	if t.seed < trials/2 {
		return t.random.IntN(tame)
	}
	return t.random.IntN(all)
}

// buffer holds small integers or moderate floats.
func (t *trial) buffer() []byte {
	words := make([]uint32, bufferBytes/4)
	for i := range words {
		if words[i] = t.random.Uint32N(16); t.seed%2 == 1 {
			words[i] = math.Float32bits(float32(t.random.NormFloat64()))
		}
	}
	return interp.Bytes(words...)
}

func (t *trial) compare(got *trial) error {
	if !slices.Equal(t.result, got.result) {
		return fmt.Errorf("the result is %#x, and was %#x", got.result, t.result)
	}
	for _, name := range t.names {
		want, have := t.memory[name], got.memory[name]
		for i := range min(len(want), len(have)) {
			if want[i] != have[i] {
				return fmt.Errorf("byte %d of %s is %#x, and was %#x", i, name, have[i], want[i])
			}
		}
	}
	return nil
}
