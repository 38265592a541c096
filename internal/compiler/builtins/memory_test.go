package builtins_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// onWord checks code that works on WORD, which starts as a. The result holds
// what the code gave r.x, which must be a again, and then the word.
func onWord(t ctype, qualifier, code string, after func(a, b, c uint64) expected) check {
	word := fmt.Sprintf("(volatile global %s%v *)&RESULT + 1", qualifier, t)
	return check{
		name: code, result: t.of(2), args: []ctype{t, t, t},
		code: "RESULT.y = a; " + strings.ReplaceAll(code, "WORD", word) + "; r.y = RESULT.y;",
		want: func(x [][]uint64) []expected { return []expected{{bits: x[0][0]}, after(x[0][0], x[1][0], x[2][0])} },
	}
}

func atomicChecks() (checks []check) {
	for _, t := range []ctype{cint, cuint, long, ulong, float, double} {
		checks = append(checks, c11Checks(t)...)
		if t.IsInt() {
			checks = append(checks, legacyChecks(t)...)
		}
	}
	return append(checks, onWord(float, "", "r.x = atomic_xchg(WORD, b)", second),
		onWord(cint, "atomic_", "atomic_flag_clear(WORD); r.x = a + atomic_flag_test_and_set(WORD); r.x += !atomic_flag_test_and_set(WORD)",
			func(_, _, _ uint64) expected { return expected{bits: 1} }))
}

func second(_, b, _ uint64) expected { return expected{bits: b} }

// exchangedIfEven is the word after comparing it with a value that differs when c is odd.
func exchangedIfEven(a, b, c uint64) expected { return expected{bits: []uint64{b, a}[c&1]} }

func updated(op string, t ctype) func(a, b, _ uint64) expected {
	return func(a, b, _ uint64) expected {
		switch {
		case op != "sub":
			return combine(op, t, []uint64{a, b})
		case t.IsFloat():
			return t.within(0, t.FloatValue(a)-t.FloatValue(b))
		}
		return expected{bits: a - b}
	}
}

var updates = []string{"add", "sub", "min", "max", "and", "or", "xor"}

func c11Checks(t ctype) []check {
	word := intType(t.Bits, false)
	checks := []check{
		onWord(t, "atomic_", "r.x = atomic_exchange(WORD, b)", second),
		onWord(t, "atomic_", "r.x = atomic_load_explicit(WORD, memory_order_acquire); atomic_store(WORD, b)", second),
		onWord(t, "atomic_", "r.x = a; atomic_init(WORD, b)", second),
		onWord(t, "atomic_", fmt.Sprintf(`%v odd = as_%[1]v(c) & 1; %v e = as_%[2]v(as_%[1]v(a) ^ odd);
			r.x = atomic_compare_exchange_strong(WORD, &e, b) == !odd ? e : c`, word, t), exchangedIfEven),
	}
	for _, op := range updates[:4+3*bit(t.IsInt())] {
		c := onWord(t, "atomic_", "r.x = atomic_fetch_"+op+"_explicit(WORD, b, memory_order_acq_rel, memory_scope_device)", updated(op, t))
		if t.IsFloat() {
			c = c.on(between(-9, 9), between(-9, 9))
		}
		checks = append(checks, c)
	}
	return checks
}

func legacyChecks(t ctype) []check {
	call := "r.x = " + map[uint8]string{32: "atomic_", 64: "atom_"}[t.Bits]
	checks := []check{
		onWord(t, "", call+"inc(WORD)", func(a, _, _ uint64) expected { return expected{bits: a + 1} }),
		onWord(t, "", call+"dec(WORD)", func(a, _, _ uint64) expected { return expected{bits: a - 1} }),
		onWord(t, "", call+"xchg(WORD, b)", second),
		onWord(t, "", call+"cmpxchg(WORD, a ^ (c & 1), b)", exchangedIfEven),
	}
	for _, op := range updates {
		checks = append(checks, onWord(t, "", call+op+"(WORD, b)", updated(op, t)))
	}
	return checks
}

// copyBatch gathers every second element into local memory, and copies that to every third place.
type copyBatch struct {
	memory   memory
	from, to []array
	source   strings.Builder
}

const copied = 50 // more than one for each work-item, and no multiple

func newCopyBatch() *copyBatch {
	b := &copyBatch{}
	for n, t := range []ctype{uchar, short.of(3), float, cint.of(4), double.of(16)} {
		from, to := b.memory.allocate(t, 2*copied), b.memory.allocate(t, 4*copied)
		from.fill(b.memory, 2*copied, ctype.sample, seeded())
		fmt.Fprintf(&b.source, `local %v tile%d[%d];
			{ int i = 0; global %[1]v *from = &%[4]s, *to = &%[5]s; prefetch(from, 2);
			event_t e = async_work_group_strided_copy(tile%[2]d, from, %[3]d, 2, 0); wait_group_events(1, &e);
			e = async_work_group_strided_copy(to, tile%[2]d, %[3]d, 3, 0);
			e = async_work_group_copy(to + 3 * %[3]d, tile%[2]d, %[3]d, e); wait_group_events(1, &e); }
			`, t, n, copied, from.element(), to.element())
		b.from, b.to = append(b.from, from), append(b.to, to)
	}
	return b
}

func (b *copyBatch) verify(t *testing.T) {
	t.Helper()
	for n, from := range b.from {
		for i := range 4 * copied {
			want := make([]uint64, from.Len())
			if i >= 3*copied {
				want = from.read(b.memory, 2*(i-3*copied))
			} else if i%3 == 0 {
				want = from.read(b.memory, 2*i/3)
			}
			if got := b.to[n].read(b.memory, i); !slices.Equal(got, want) {
				t.Fatalf("element %d of a copy of %v = %#x, want %#x", i, from.ctype, got, want)
			}
		}
	}
}

var oneGroup = launch{global: groupLaunch.local, local: groupLaunch.local}

func TestAsyncCopies(t *testing.T) {
	b := newCopyBatch()
	interpret(t, build(t, b.source.String()), oneGroup, b.memory)
	b.verify(t)
}

func TestGenericPointers(t *testing.T) {
	var m memory
	out := m.allocate(cint.of(4), 3)
	interpret(t, build(t, fmt.Sprintf(`local int shared; int own;
		int i = get_global_id(0), *p = i == 0 ? (int *)(global int *)memory : i == 1 ? (int *)&shared : (int *)&own;
		%s = (int4)(to_global(p) == p, to_local(p) == p, to_private(p) == p, get_fence(p));`, out.element())),
		launch{global: [3]int{3, 1, 1}, local: [3]int{3, 1, 1}}, m)
	for i, want := range [][]uint64{{1, 0, 0, 2}, {0, 1, 0, 1}, {0, 0, 1, 2}} {
		if got := out.read(m, i); !slices.Equal(got, want) {
			t.Errorf("pointer %d: to_global, to_local, to_private and get_fence give %d, want %d", i, got, want)
		}
	}
}

func TestBlockAccesses(t *testing.T) {
	const width = 4
	var m memory
	from, read, to := m.allocate(cuint, 2*width), m.allocate(cuint.of(2), width), m.allocate(cuint, 2*width)
	from.fill(m, 2*width, ctype.sample, seeded())
	interpret(t, build(t, fmt.Sprintf(`int i = 0; uint2 x = intel_sub_group_block_read2(&%s); intel_sub_group_block_write2(&%s, x.yx);
		i = get_global_id(0); %s = x;`, from.element(), to.element(), read.element())),
		launch{global: [3]int{width, 1, 1}, local: [3]int{width, 1, 1}, subgroup: width}, m)
	for i := range width {
		want := slices.Concat(from.read(m, i), from.read(m, width+i))
		if got, swapped := read.read(m, i), slices.Concat(to.read(m, width+i), to.read(m, i)); !slices.Equal(got, want) || !slices.Equal(swapped, want) {
			t.Errorf("lane %d reads %#x and writes %#x, want %#x", i, got, swapped, want)
		}
	}
}
