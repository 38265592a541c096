package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/report/findings"
)

const memorySource = `
kernel void produce(global int *out) { out[get_global_id(0)] = 1; }
kernel void consume(global const int *in) { if (in[get_global_id(0)] == -1) ((global int *)0)[0] = 1; }
kernel void shift(global int *data) { data[get_global_id(0) ^ 1] += 1; }
kernel void search(global const int *in, global int *out) {
  long i = 0;
  while (in[i] != -1) i++;
  *out = i;
}
kernel void all_wrong(global int *in, global int *out) {
  int i = get_global_id(0), unset;
  in[i] = 7;
  out[i + 32] = 1;
  *(global int *)((global char *)out + 66 + 4 * (i % 2)) = 0x01010101 * (i + 1);
  out[0] = i;
  if (i == 1) out[1] = unset;
  if (i) barrier(CLK_LOCAL_MEM_FENCE);
}`

func (s *session) run(name string, items int, buffers ...*core.Memory) {
	s.Helper()
	k := must(s.module.Kernel(name))(s.T)
	defer k.Release()
	for i, m := range buffers {
		s.ok(k.SetMemory(i, m))
	}
	s.do(k.Launch(cputest.Range1D(items, 4)))
}

// unsetWords returns how many of a buffer's words count as never written.
func (s *session) unsetWords(m *core.Memory) (n uint64) {
	s.Helper()
	total := func() (n uint64) {
		for _, f := range s.found() {
			if n += f.Count; f.Kind != findings.Uninitialized {
				s.Errorf("unexpected %s: %s", f.Kind, f.Message)
			}
		}
		return n
	}
	before := total()
	s.run("consume", int(m.Size/4), m)
	return total() - before
}

func TestWhatIsWrittenFollowsTheHost(t *testing.T) {
	t.Parallel()
	s := start(t, build(t, memorySource), setup{})
	for _, size := range []int64{256, 1 << 20} {
		a, b, whole := s.alloc(int(size)), s.alloc(int(size)), s.ramp(int(size))
		steps := []struct {
			name    string
			do      func()
			m       *core.Memory
			written int64 // words
		}{
			{"nothing", func() {}, a, 0},
			{"a kernel", func() { s.run("produce", 8, a) }, a, 8},
			{"a fill", func() { s.do(core.Fill(a.At(32), []byte{1}, 18)) }, a, 12},
			{"a map", func() { must(a.Part(128, 64))(t).HostWrites(4, 8) }, a, 14},
			{"a copy of some of each", func() { s.do(core.Copy(b.At(0), a.At(16), 64)) }, b, 8},
			{"a copy of rows", func() {
				s.do(core.CopyRect(core.Rect{Place: b.At(128), RowPitch: 16, SlicePitch: 64}, core.Rect{Place: whole.At(0), RowPitch: 8, SlicePitch: 16}, device.Extent{8, 2, 2}))
			}, b, 16},
			{"a copy of everything", func() { s.do(core.Copy(b.At(0), whole.At(0), size)) }, b, size / 4},
			{"a copy over what was written", func() { s.do(core.Copy(b.At(0), a.At(192), 64)) }, b, size/4 - 16},
			{"a kernel over that", func() { s.run("produce", 16, b) }, b, size / 4},
		}
		for _, step := range steps {
			step.do()
			if got, want := s.unsetWords(step.m), uint64(size/4-step.written); got != want {
				t.Errorf("after %s, %d words of %d bytes are unset, want %d", step.name, got, size, want)
			}
		}
	}
	if n := s.unsetWords(must(s.context.Alloc(nil, device.SharedMemory, 64, 0))(t)); n != 0 {
		t.Errorf("%d words are unset in memory that the host can write", n)
	}
}

func TestLaunchThatIsLeftOutMayWriteAnything(t *testing.T) {
	t.Parallel()
	s := start(t, build(t, memorySource), setup{kernels: "consume"})
	m := s.alloc(64)
	s.run("produce", 16, m)
	if n := s.unsetWords(m); n != 0 {
		t.Errorf("%d words are unset", n)
	}
}

func TestKernelThatWouldTakeMinutesToBuildRunsUnchecked(t *testing.T) {
	t.Parallel()
	s := start(t, build(t, memorySource+`
#define TEN(x) x x x x x x x x x x
int walk(global const int *in, int at) { TEN(TEN(TEN(at = in[at];))) return at; }
kernel void long_walk(global int *in, global int *out) {
  int at = 0;
  TEN(at = walk(in, walk(in, walk(in, at)));)
  out[get_global_id(0)] = at;
}`), setup{})
	out := s.alloc(64)
	s.run("long_walk", 16, s.ramp(64), out)
	s.run("consume", 16, out)
	if found := s.found(); len(found) != 1 || found[0].Kind != findings.Unchecked || !strings.Contains(found[0].Message, "minutes") {
		t.Errorf("found %+v", found)
	}
}

func TestSkippedWriteLeavesNothingUnset(t *testing.T) {
	t.Parallel()
	s := start(t, build(t, memorySource), setup{})
	m := s.alloc(64)
	m.ReadOnly = true
	s.run("produce", 16, m)
	s.run("consume", 16, m)
	s.expect([]mark{{line: 2, kind: "read-only-write"}})
}

func TestLaunchesDoNotRaceWithEachOther(t *testing.T) {
	t.Parallel()
	s := start(t, build(t, memorySource), setup{})
	m := s.alloc(4096)
	for _, items := range []int{1024, 8, 512, 1024} {
		s.run("produce", items, m)
		s.run("shift", items, m)
	}
	s.expect(nil)
}

func TestSearchThatRunsOffItsArrayEnds(t *testing.T) {
	t.Parallel()
	s := start(t, build(t, memorySource), setup{})
	if err := s.try(s.prepare("search", "global=1 local=1 args=ro:64,zero:4")); err == nil {
		t.Error("the launch did not fail")
	}
	if found := s.found(); len(found) != 3 || found[0].Kind != findings.OutOfBounds || !strings.Contains(found[2].Message, "ended the launch") {
		t.Errorf("found %+v", found)
	}
}

func TestChecksAreSelectable(t *testing.T) {
	t.Parallel()
	program := build(t, memorySource)
	for checks, want := range map[string]string{
		"all":                     "barrier-divergence misaligned out-of-bounds read-only-write uninitialized",
		"no-barrier-divergence":   "data-race misaligned out-of-bounds read-only-write uninitialized",
		"out-of-bounds":           "out-of-bounds",
		"data-race,uninitialized": "data-race uninitialized",
	} {
		s := start(t, program, setup{checks: checks})
		in, out := s.ramp(16), s.ramp(128)
		in.ReadOnly = true
		s.run("all_wrong", 4, in, out)
		var kinds []string
		for _, f := range s.found() {
			kinds = append(kinds, string(f.Kind))
		}
		slices.Sort(kinds)
		if got := strings.Join(slices.Compact(kinds), " "); got != want {
			t.Errorf("%s found %s, want %s", checks, got, want)
		}
		// An access is skipped only for what is checked, or if it is outside its object.
		skips := strings.Contains(want, "misaligned")
		if first, misaligned := pages.At(in.Addr, 1)[0], pages.At(out.Addr+66, 1)[0]; (first == 0) != skips || (misaligned == 0) != skips {
			t.Errorf("%s left %d in read-only memory and %d at a misaligned address", checks, first, misaligned)
		}
	}
}

func TestFindingNamesBothWorkItems(t *testing.T) {
	t.Parallel()
	s := start(t, build(t, `kernel void k(global int *out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x == 4 && y == 1) out[3] = 1;
  if (x == 1 && y == 4) out[3] = 2;
}`), setup{})
	s.do(s.prepare("k", "global=5x5 local=3x2 args=zero:16"))
	found := s.found()
	if len(found) != 1 || found[0].Other == nil {
		t.Fatalf("found %+v", found)
	}
	f := found[0]
	sides := []string{fmt.Sprint(f.Line, f.WorkItem, f.Group), fmt.Sprint(f.Other.Line, f.Other.WorkItem, f.Other.Group)}
	slices.Sort(sides)
	if got, want := fmt.Sprint(sides, *f.Object, *f.Offset, f.Count), "[3 [4 1 0] [1 0 0] 4 [1 4 0] [0 2 0]] {out global 16} 12 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
