package interp_test

import (
	"errors"
	"slices"
	"testing"

	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/ir/irtest"
)

// launch runs a kernel whose last value, %r, each work-item stores at its place
// in the range.
func launch(t *testing.T, r interp.Range, others, body string, want ...int32) {
	t.Helper()
	m := irtest.Parse(t, others+`
kernel @k(%out: ptr.global, %tile: ptr.local) {
entry:
  %gid = query global_id 0
  %lid = query local_id 0
  %l: i32 = trunc %lid
`+body+`
  %offset = query global_offset 0
  %place = sub %gid, %offset
  %slot = index %out, %place * 4
  store %slot, %r
  return
}`)
	out := make([]byte, 4*len(want))
	if err := interp.New().Run(m.Func("k"), r, interp.Arg{Data: out}, interp.Arg{LocalBytes: 64}); err != nil {
		t.Fatal(err)
	}
	if got := interp.Values[int32](out); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func line(global, local uint64) interp.Range {
	return interp.Range{Global: [3]uint64{global}, Local: [3]uint64{local}, Offset: [3]uint64{100}, SubgroupSize: 4}
}

func TestBarrierInUnevenGroups(t *testing.T) {
	launch(t, line(7, 5), "func @wait() {\nbarrier scope=group\nreturn\n}", `
  %mine = index %tile, %lid * 4
  %g: i32 = trunc %gid
  store %mine, %g
  call @wait()
  %size = query local_size 0
  %mirror = sub %size, %lid
  %other = sub %mirror, 1
  %theirs = index %tile, %other * 4
  %r: i32 = load %theirs`, 104, 103, 102, 101, 100, 106, 105)
}

func TestAtomicsAndRelocations(t *testing.T) {
	launch(t, line(3, 2), `
global @counters global size=8 align=4 hex=0000000005
global @pointer constant size=8 align=8 reloc=(target=@counters addend=4)`, `
  %p: ptr.global = load @pointer
  %r = atomic add %p, i32 10`, 5, 15, 25)
}

func TestByValueAndGenericPointers(t *testing.T) {
	launch(t, line(2, 2), `
func @spoil(%s: ptr.private byval size=4 align=4): i32 {
  %old: i32 = load %s
  store %s, i32 99
  return %old
}`, `
  %a = alloca size=4 align=4
  store %a, i32 7
  %first = call @spoil(%a)
  %second = call @spoil(%a)
  %x: ptr.generic = spacecast %a
  %y: ptr.generic = spacecast %tile
  %zero = icmp eq %l, 0
  %p = select %zero, %x, %y
  %local = inspace local %p
  %r = select %local, %second, -1`, -1, 7)
}

// Lane l runs l+1 iterations, and odd lanes skip the first one's reduction. They
// must not meet lanes of another iteration, and all must meet after the loop.
func TestLanesMeetByIteration(t *testing.T) {
	launch(t, line(6, 6), "", `
  %odd = and %l, 1
  jump loop
loop:
  %i: i32 = phi [entry: 0, latch: %next]
  %acc: i32 = phi [entry: 0, latch: %acc.2]
  %skip = icmp ult %i, %odd
  branch %skip, latch, count
count:
  %lanes = lanereduce add i32 1
  %shifted = mul %acc, 10
  %acc.1 = add %shifted, %lanes
  jump latch
latch:
  %acc.2 = phi [loop: %acc, count: %acc.1]
  %next = add %i, 1
  %lane = and %l, 3
  %more = icmp ule %next, %lane
  branch %more, loop, done
done:
  %before = lanescan add i32 10000 exclusive
  %r = add %before, %acc.2`, 2, 10003, 20232, 30321, 1, 10001)
}

func TestBallotAndShuffle(t *testing.T) {
	launch(t, line(6, 6), "", `
  %big = icmp ugt %l, 1
  %mask = laneballot %big
  %second = laneshuffle %l, 1
  %hundreds = mul %second, 100
  %r = add %hundreds, %mask`, 112, 112, 112, 112, 503, 503)
}

func TestErrors(t *testing.T) {
	for body, want := range map[string]error{
		"%q = index %p, 13\nstore %q, i32 0 align=1": interp.ErrFault,
		"%q = index %p, -1\nstore %q, i8 0":          interp.ErrFault,
		"%q = index %p, 2\nstore %q, i32 0":          interp.ErrFault,
		"store ptr.global null, i8 0":                interp.ErrFault,
		"store @c, i8 0":                             interp.ErrFault,
		"%a = alloca size=4\ncopy %a, %p, 5":         interp.ErrFault,
		"jump a\na:\njump a\nb:":                     interp.ErrSteps,
		"call @k(%p)":                                interp.ErrSteps,
		"%x = udiv %id, %id":                         interp.ErrUndefined,
		"%x = sub %id, 1 nuw":                        interp.ErrUndefined,
		"builtin printf()":                           interp.ErrUnsupported,
		"%g: ptr.generic = spacecast %p\n%l: ptr.local = spacecast %g\nstore %l, i8 0":                  interp.ErrFault,
		"%c: i1 = trunc %id\nbranch %c, a, b\na:\nbarrier scope=group\nreturn\nb:\nbarrier scope=group": interp.ErrUndefined,
	} {
		m := irtest.Parse(t, "global @c constant size=1\nkernel @k(%p: ptr.global) {\n%id = query local_id 0\n"+body+"\nreturn\n}")
		machine := interp.New()
		machine.Strict, machine.MaxSteps = true, 10000
		if err := machine.Run(m.Func("k"), line(2, 2), interp.Arg{Data: make([]byte, 16)}); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", body, err, want)
		}
	}
}

const fibonacci = `
func @fib(%n: i32): i32 {
entry:
  jump loop
loop:
  %a: i32 = phi [entry: 0, loop: %b]
  %b: i32 = phi [entry: 1, loop: %sum]
  %i: i32 = phi [entry: 0, loop: %next]
  %sum = add %a, %b
  %next = add %i, 1
  %more = icmp ult %i, %n
  branch %more, loop, done
done:
  return %a
}`

func TestCallAllocatesNothing(t *testing.T) {
	f, machine := irtest.Parse(t, fibonacci).Funcs[0], interp.New()
	allocations := testing.AllocsPerRun(10, func() {
		if got, err := machine.Call(f, 20); err != nil || got[0] != 6765 {
			t.Fatalf("got %v, %v", got, err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations for each call", allocations)
	}
}
