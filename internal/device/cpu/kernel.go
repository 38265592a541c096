package cpu

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
)

// maxSpecialized is how many local sizes of a kernel get code of their own. A
// program that tries more would spend its time compiling.
const maxSpecialized = 8

// kernel is an entry point and its variants.
type kernel struct {
	module     *module
	program    *compiler.Program // the module's, or one derived from it
	name       string
	info       *ir.Kernel
	traits     x86.Traits
	localSlots []int // where the argument block has the offsets of local arguments

	axis   int                     // that takes the place of x in its ranges
	turned func() (*kernel, error) // to traits.Axis

	mu          sync.Mutex
	variants    map[x86.Spec]*variant
	specialized int

	uncountable atomic.Pointer[error] // why a counted build failed, which spares the next launch from trying
}

// variant is machine code that is ready to run.
type variant struct {
	entry        uintptr
	scratchBytes int64 // that come before the local arguments
	printf       *printf.Table
	counters     *counters.Table
	countSlots   int
	contest      *contest // nil unless the variant has rivals

	itemPicoseconds atomic.Int64 // that a work-item took lately; zero until known
}

func newKernel(m *module, program *compiler.Program, name string, axis int) (*kernel, error) {
	start := time.Now()
	traits, err := x86.Inspect(m.device.compiler, program, name, axis)
	if errors.Is(err, simt.ErrTooLarge) {
		return nil, fmt.Errorf("%w: %w", device.ErrResources, err)
	} else if err != nil {
		return nil, err
	}
	m.compiled(name, time.Since(start))
	f := program.Module.Func(name)
	k := &kernel{module: m, program: program, name: name, info: f.Kernel, traits: traits, variants: map[x86.Spec]*variant{}}
	k.axis, k.turned = axis, sync.OnceValues(func() (*kernel, error) { return newKernel(m, program, name, traits.Axis) })
	slots, size := simt.ArgLayout(f)
	if size > maxArgBytes {
		return nil, fmt.Errorf("%w: the arguments of %s have %d bytes, and the limit is %d", device.ErrResources, name, size, maxArgBytes)
	}
	for i, p := range f.Params {
		if p.Type == ir.Ptr(ir.SpaceLocal) {
			k.localSlots = append(k.localSlots, slots[i].Offset)
		}
	}
	return k, nil
}

func (k *kernel) Limits() device.Limits {
	t := &k.traits
	return device.Limits{
		MaxGroupSize: simt.MaxGroupSize, GroupMultiple: t.Tile[0], SubgroupSize: t.SubgroupSize,
		LocalBytes: t.LocalBytes, PrivateBytes: t.PrivateBytes,
	}
}

// variant returns the code for a spec or, past the cap, for any local size.
func (k *kernel) variant(spec x86.Spec) (*variant, error) {
	v, took, err := k.findOrBuild(spec)
	if took > 0 {
		k.module.compiled(k.name, took)
	}
	return v, err
}

func (k *kernel) findOrBuild(spec x86.Spec) (v *variant, took time.Duration, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.variants[spec] == nil && k.specialized == maxSpecialized {
		spec.LocalSize = [3]int{}
	}
	if v := k.variants[spec]; v != nil {
		return v, 0, nil
	}
	start := time.Now()
	code, err := k.compileSomehow(spec)
	if err != nil {
		return nil, 0, err
	}
	if v, err = k.load(code); err != nil {
		return nil, 0, err
	}
	if code.Printf == nil { // a launch decodes its output with one table
		v.contest = k.newContest(spec, v, code.Report.Rivals)
	}
	k.variants[spec] = v
	if spec.LocalSize != [3]int{} {
		k.specialized++
	}
	return v, time.Since(start), nil
}

func (k *kernel) compile(spec x86.Spec) (*x86.Code, error) {
	return x86.Build(k.module.device.compiler, k.program, k.name, spec)
}

// compileSomehow keeps a program running, though slowly, when a compiler fails on its vector code.
func (k *kernel) compileSomehow(spec x86.Spec) (*x86.Code, error) {
	code, err := k.compile(spec)
	if err == nil || spec.Width != 0 || spec.Counted {
		return code, err
	}
	spec.Width = 1
	if code, _ = k.compile(spec); code == nil {
		return nil, err
	}
	fmt.Fprintf(os.Stderr, "vitro: %v\nvitro: kernel %s runs without vector code\n", err, k.name)
	return code, nil
}

func (k *kernel) load(code *x86.Code) (*variant, error) {
	image, err := k.module.load(code.Object)
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", k.name, err)
	}
	entry, ok := image.Symbols[code.Symbol]
	if !ok {
		return nil, fmt.Errorf("kernel %s: its machine code lacks %q", k.name, code.Symbol)
	}
	return &variant{
		entry: entry, scratchBytes: pages.RoundUp(code.ScratchBytes, simt.ScratchAlign),
		printf: code.Printf, counters: code.Counters, countSlots: code.CountSlots,
	}, nil
}
