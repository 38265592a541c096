package cpu

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
)

func randomMemory(t *testing.T, d *Device, size int64) []byte {
	t.Helper()
	a, err := d.Alloc(device.DeviceMemory, size, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Free)
	memory := pages.At(a.Addr(), size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(memory)
	return memory
}

func newStream() *stream { return &stream{device: New(Config{Threads: 4}), out: io.Discard} }

func TestAllocationsAreAlignedAndStaggered(t *testing.T) {
	d, offsets := New(Config{}), map[uintptr]bool{}
	for _, align := range []int64{0, 8, 4096, 4 << 20} {
		for _, size := range []int64{1, 100 << 10, 3 << 20, 3 << 20} {
			a, err := d.Alloc(device.SharedMemory, size, align)
			if err != nil {
				t.Fatal(err)
			}
			if a.Addr()%uintptr(max(align, device.MinAlign)) != 0 {
				t.Errorf("%d bytes aligned to %d are at %#x", size, align, a.Addr())
			}
			if size > hugePage && align < pages.Size {
				offsets[a.Addr()%pages.Size] = true
			}
			clear(pages.At(a.Addr(), size))
			a.Free()
		}
	}
	if len(offsets) != 4 {
		t.Errorf("four large buffers start at only these offsets in a page: %v", offsets)
	}
	if _, err := d.Alloc(device.DeviceMemory, 1<<55, 0); !errors.Is(err, device.ErrOutOfMemory) {
		t.Errorf("an impossible allocation gives %v", err)
	}
}

func TestAllocationsDoNotOverlapWhenReused(t *testing.T) {
	d := New(Config{})
	for _, size := range []int64{1, 5000, 1 << 20} {
		held := make([]device.Allocation, 24) // of the largest size, more than a slab has, and than keep their pages
		for round := range 3 {
			for i := round % 2; i < len(held); i += 1 + round%2 {
				if held[i] != nil {
					held[i].Free()
					held[i] = nil
				}
			}
			for i := range held {
				if held[i] == nil {
					var err error
					if held[i], err = d.Alloc(device.DeviceMemory, size, 64<<(i%8)); err != nil {
						t.Fatal(err)
					}
					copy(pages.At(held[i].Addr(), size), bytes.Repeat([]byte{byte(i)}, int(size)))
				}
			}
			for i, a := range held {
				if n := bytes.Count(pages.At(a.Addr(), size), []byte{byte(i)}); n != int(size) {
					t.Fatalf("round %d: allocation %d has %d of its %d bytes left", round, i, n, size)
				}
			}
		}
	}
}

func TestOverrunFaultsBeforeItReachesOtherMemory(t *testing.T) {
	d, s := New(Config{}), newStream()
	for _, size := range []int64{400, 100 << 10, 3 << 20} {
		a, err := d.Alloc(device.DeviceMemory, size, 0)
		if err != nil {
			t.Fatal(err)
		}
		read := func(addr uintptr) error {
			return s.Copy(&device.Copy{Dst: device.Box{Addr: a.Addr()}, Src: device.Box{Addr: addr}, Extent: device.Extent{4, 1, 1}})
		}
		if err := read(a.Addr() - 4096); err != nil {
			t.Errorf("just before %d bytes: %v", size, err)
		}
		for distance := uintptr(16 << 20); distance < moat; distance *= 2 {
			for _, addr := range []uintptr{a.Addr() - distance, a.Addr() + distance} {
				if _, ok := errors.AsType[*device.Fault](read(addr)); !ok {
					t.Errorf("%#x is accessible, near the %d bytes at %#x", addr, size, a.Addr())
				}
			}
		}
		a.Free()
	}
}

func TestFill(t *testing.T) {
	s := newStream()
	for _, size := range []int{1, 5, 1000, 3<<20 + 1} {
		for _, length := range []int{1, 3, 128, 70000} {
			memory, pattern := randomMemory(t, s.device, int64(size+2)), randomMemory(t, s.device, int64(length))
			want := bytes.Clone(memory)
			copy(want[1:size+1], bytes.Repeat(pattern, size/length+1))
			if err := s.Fill(&device.Fill{Addr: pages.Addr(memory) + 1, Size: int64(size), Pattern: pattern}); err != nil || !bytes.Equal(memory, want) {
				t.Errorf("%d bytes with a pattern of %d are wrong (error %v)", size, length, err)
			}
		}
	}
}

func TestCopy(t *testing.T) {
	s := newStream()
	for _, e := range []device.Extent{{1, 1, 1}, {3<<20 + 5, 1, 1}, {7, 5, 3}, {1001, 300, 5}} {
		src := device.Box{RowPitch: e[0] + 3, SlicePitch: (e[0] + 3) * (e[1] + 1)}
		dst := device.Box{RowPitch: e[0], SlicePitch: e[0]*e[1] + 9}
		from, to := randomMemory(t, s.device, src.SlicePitch*e[2]), randomMemory(t, s.device, dst.SlicePitch*e[2])
		want := bytes.Clone(to)
		for z := range e[2] {
			for y := range e[1] {
				copy(want[dst.Row(y, z):], from[src.Row(y, z):][:e[0]])
			}
		}
		src.Addr, dst.Addr = pages.Addr(from), pages.Addr(to)
		if err := s.Copy(&device.Copy{Dst: dst, Src: src, Extent: e}); err != nil || !bytes.Equal(to, want) {
			t.Errorf("a block of %v is wrong (error %v)", e, err)
		}
	}
}

func TestOverlappingCopy(t *testing.T) {
	s := newStream()
	memory := randomMemory(t, s.device, 3<<20)
	want := bytes.Clone(memory)
	copy(want[100:], want)
	start := pages.Addr(memory)
	err := s.Copy(&device.Copy{Dst: device.Box{Addr: start + 100}, Src: device.Box{Addr: start}, Extent: device.Extent{3<<20 - 100, 1, 1}})
	if err != nil || !bytes.Equal(memory, want) {
		t.Errorf("the bytes are wrong (error %v)", err)
	}
}

func TestTransferPastMappedMemoryIsAFault(t *testing.T) {
	memory, err := pages.MapGuarded(1<<20, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	defer memory.Unmap()
	err = newStream().Fill(&device.Fill{Addr: pages.Addr(memory.Bytes), Size: 2 << 20, Pattern: []byte{1}})
	if _, ok := errors.AsType[*device.Fault](err); !ok {
		t.Errorf("got %v", err)
	}
}
