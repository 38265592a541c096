package interp

import (
	"encoding/binary"
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

const (
	// An address is the number of an object, followed by this many bits. Objects
	// are so far apart that no 32-bit index leads from one into another.
	offsetBits = 40

	maxObjectBytes = 1 << 30

	// bufferAlign is the alignment of the largest type.
	bufferAlign = 128

	// garbage fills new private and local memory, which thus reads as undef does.
	garbage = byte(eval.Unspecified & 0xff)
)

// object is one allocation. It starts at an odd multiple of its alignment, so
// an access that claims more is caught.
type object struct {
	data     []byte
	start    uint64
	space    ir.Space
	readOnly bool
	live     bool
}

type memory struct {
	objects []object // the first is never live, so that null faults
	free    []uint64 // numbers of dead objects whose data is ours to reuse
	globals map[*ir.Global]uint64
}

func newMemory() memory {
	return memory{objects: make([]object, 1), globals: map[*ir.Global]uint64{}}
}

// Map makes data itself part of an address space, and returns its address.
func (m *memory) Map(space ir.Space, data []byte) uint64 {
	start := uint64(len(m.objects))<<offsetBits + bufferAlign
	m.objects = append(m.objects, object{data: data, start: start, space: space, live: true})
	return start
}

func (m *memory) unmap(address uint64) {
	*m.objectAt(address) = object{}
	m.release(address)
}

func (m *memory) allocate(space ir.Space, size int64, align uint32) (uint64, error) {
	if size < 0 || size > maxObjectBytes {
		return 0, fmt.Errorf("%w: an object of %d bytes", ErrUnsupported, size)
	}
	number := uint64(len(m.objects))
	if last := len(m.free) - 1; last >= 0 {
		number, m.free = m.free[last], m.free[:last]
	} else {
		m.objects = append(m.objects, object{})
	}
	o := &m.objects[number]
	*o = object{data: slices.Grow(o.data[:0], int(size))[:size], start: number<<offsetBits + uint64(align), space: space, live: true}
	fill(o.data, garbage)
	return o.start, nil
}

func (m *memory) release(address uint64) {
	m.objectAt(address).live = false
	m.free = append(m.free, address>>offsetBits)
}

func (m *memory) objectAt(address uint64) *object {
	if n := address >> offsetBits; n < uint64(len(m.objects)) {
		return &m.objects[n]
	}
	return &m.objects[0]
}

func fill(data []byte, b byte) {
	for i := range data {
		data[i] = b
	}
}

// Global returns the memory of a program-scope variable.
func (m *memory) Global(g *ir.Global) ([]byte, error) {
	address, err := m.addressOf(g)
	return m.objectAt(address).data, err
}

func (m *memory) addressOf(g *ir.Global) (uint64, error) {
	if address, ok := m.globals[g]; ok {
		return address, nil
	}
	if g.External {
		return 0, fmt.Errorf("%w: @%s is not defined", ErrUnsupported, g.Name)
	}
	address, err := m.allocate(g.Space, g.Size, g.Align)
	if err != nil {
		return 0, err
	}
	m.globals[g] = address
	m.objectAt(address).readOnly = g.ReadOnly
	data := m.objectAt(address).data
	if g.Space != ir.SpaceLocal {
		clear(data)
		copy(data, g.Init)
	}
	for _, r := range g.Relocs {
		target, err := m.addressOf(r.Target)
		if err != nil {
			return 0, err
		}
		binary.LittleEndian.PutUint64(data[r.Offset:], target+uint64(r.Addend))
	}
	return address, nil
}

// forgetLocal spoils local memory, of which each work-group has its own.
func (m *memory) forgetLocal() {
	for _, o := range m.objects {
		if o.live && o.space == ir.SpaceLocal {
			fill(o.data, garbage)
		}
	}
}

// access is a use of memory, less its address.
type access struct {
	space ir.Space // that the pointer claims
	size  uint64
	align uint32
	write bool
}

func (m *memory) bytes(address uint64, a access) ([]byte, error) {
	o := m.objectAt(address)
	offset, size := address-o.start, uint64(len(o.data))
	switch {
	case !o.live:
		return nil, fmt.Errorf("%w: nothing is at %#x", ErrFault, address)
	case offset > size || a.size > size-offset:
		return nil, fmt.Errorf("%w: %d bytes at offset %d of a %v object of %d", ErrFault, a.size, int64(offset), o.space, size)
	case address&uint64(a.align-1) != 0:
		return nil, fmt.Errorf("%w: offset %d of a %v object is not aligned to %d", ErrFault, offset, o.space, a.align)
	case a.space != o.space && a.space != ir.SpaceGeneric:
		return nil, fmt.Errorf("%w: a %v pointer into %v memory", ErrFault, a.space, o.space)
	case a.write && (o.readOnly || o.space == ir.SpaceConstant):
		return nil, fmt.Errorf("%w: a write to read-only memory", ErrFault)
	}
	return o.data[offset : offset+a.size], nil
}

// decode reads elems, which are equally wide, from the whole of data.
func decode(elems []uint64, data []byte) {
	width := len(data) / len(elems)
	for i := range elems {
		var word [8]byte
		copy(word[:width], data[i*width:])
		elems[i] = binary.LittleEndian.Uint64(word[:])
	}
}

// encode is the inverse of decode.
func encode(data []byte, elems []uint64) {
	width := len(data) / len(elems)
	for i, bits := range elems {
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], bits)
		copy(data[i*width:], word[:width])
	}
}
