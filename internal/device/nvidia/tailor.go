package nvidia

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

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

// tailor makes variants of a kernel for the integer arguments that have had one value in
// all its launches, once there have been two. The code of each is compiled by a goroutine
// of its own, which then ends. Until it is loaded, the general variant runs.
type tailor struct {
	mu       sync.Mutex
	seen     bool
	numbers  [ptx.MaxNumbers]ptx.Number
	variants map[ptx.Spec]*atomic.Pointer[variant]
}

// tailored returns the variant for a spec and the numbers among some arguments, or nil if there is none yet.
func (k *kernel) tailored(spec ptx.Spec, args []byte) *variant {
	t := &k.tailor
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, arg := range k.traits.Numbers {
		var word [8]byte
		copy(word[:k.slots[arg].Size], args[k.slots[arg].Offset:])
		if n := (ptx.Number{Known: true, Bits: binary.LittleEndian.Uint64(word[:])}); !t.seen {
			t.numbers[i] = n
		} else if n != t.numbers[i] {
			t.numbers[i] = ptx.Number{}
		}
	}
	if !t.seen || t.numbers == spec.Numbers {
		t.seen = true
		return nil
	}
	spec.Numbers = t.numbers
	if made := t.variants[spec]; made != nil {
		return made.Load()
	}
	if len(t.variants) < maxTailored {
		made := new(atomic.Pointer[variant])
		t.variants[spec] = made
		go k.sew(spec, made)
	}
	return nil
}

// sew compiles a variant, and leaves it for the device to load. If anything fails, the general one runs on.
func (k *kernel) sew(spec ptx.Spec, made *atomic.Pointer[variant]) {
	defer func() { _ = recover() }()
	d := k.module.device
	code, err := ptx.Build(d.compiler, k.program, k.name, spec)
	if err != nil {
		return
	}
	load := func() {
		if v, err := k.load(code); err == nil {
			made.Store(v)
		}
	}
	select {
	case d.loads <- load:
	default:
	}
}

// loadTailored is for the end of a wait, where it adds to no launch's time. A goroutine must not
// do it behind the program's back: the driver's compiler crashes if the process exits meanwhile.
func (d *Device) loadTailored() {
	select {
	case load := <-d.loads:
		load()
	default:
	}
}
