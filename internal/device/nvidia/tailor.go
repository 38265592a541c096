package nvidia

import (
	"sync"
	"sync/atomic"
	"time"

	"vitro/internal/compiler/ptx"
)

const (
	// minTailoredItems keeps small launches, which would gain nothing, from the cost of looking.
	minTailoredItems = 1 << 14

	// maxTailored bounds the variants that are made for a kernel's numbers.
	maxTailored = 4

	// maxWaitingLoads bounds those of all kernels that are compiled and not yet loaded.
	maxWaitingLoads = 64
)

// tailor makes variants of a kernel for the arguments that have had one value in all
// its launches. Until one is loaded, the general variant runs.
type tailor struct {
	mu       sync.Mutex
	seen     bool
	numbers  [ptx.MaxNumbers]ptx.Number
	fittings map[ptx.Spec]*fitting
}

// fitting is a tailored variant in the making. A goroutine of its own compiles it, and then ends. That must
// not load it behind the program's back too: the driver's compiler crashes if the process exits meanwhile.
type fitting struct {
	compiled chan struct{} // closed once load is set
	load     func()        // does nothing after the first time
	variant  atomic.Pointer[variant]
}

// fitting returns the one for a spec and the numbers among some arguments, which it starts
// if need be. It returns nil if no number has kept its value, or the kernel has too many.
func (k *kernel) fitting(spec ptx.Spec, args []byte) *fitting {
	t := &k.tailor
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, arg := range k.traits.Numbers {
		if n := (ptx.Number{Known: true, Bits: k.number(args, arg)}); !t.seen {
			t.numbers[i] = n
		} else if n != t.numbers[i] {
			t.numbers[i] = ptx.Number{}
		}
	}
	if t.seen = true; t.numbers == spec.Numbers {
		return nil
	}
	spec.Numbers = t.numbers
	if t.fittings[spec] == nil && len(t.fittings) < maxTailored {
		f := &fitting{compiled: make(chan struct{}), load: func() {}}
		t.fittings[spec] = f
		go k.sew(spec, f)
	}
	return t.fittings[spec]
}

// sew compiles a variant, and leaves it for the device to load. If anything fails, the general one runs on.
func (k *kernel) sew(spec ptx.Spec, f *fitting) {
	defer close(f.compiled)
	defer func() { _ = recover() }()
	d := k.module.device
	code, err := ptx.Build(d.compiler, k.program, k.name, spec)
	if err != nil {
		return
	}
	f.load = sync.OnceFunc(func() {
		if v, err := k.load(code); err == nil {
			f.variant.Store(v)
		}
	})
	select {
	case d.loads <- f.load:
	default:
	}
}

// await loads the variant if it is compiled within some time.
func (f *fitting) await(patience time.Duration) {
	select {
	case <-f.compiled:
		f.load()
	case <-time.After(patience):
	}
}

// loadTailored is for the end of a wait, where it adds to no launch's time.
func (d *Device) loadTailored() {
	select {
	case load := <-d.loads:
		load()
	default:
	}
}
