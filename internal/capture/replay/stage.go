package replay

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"vitro/internal/capture"
	"vitro/internal/core"
	"vitro/internal/device"
)

// A stage is the memory and the arguments of one launch.
type stage struct {
	*Player
	launch *capture.Launch
	kernel *core.Kernel

	places []core.Place // of the regions
	parts  map[capture.Buffer]*core.Memory
	owned  []*core.Memory
}

func (s *stage) release() {
	for _, m := range s.owned {
		m.Release()
	}
}

// set puts everything as it was before the captured launch.
func (s *stage) set() error {
	if have, want := len(s.launch.Arguments), len(s.kernel.Params); have != want {
		return fmt.Errorf("it has %d arguments, and the kernel takes %d", have, want)
	}
	for i := range s.launch.Regions {
		place, err := s.place(&s.launch.Regions[i])
		if err != nil {
			return err
		}
		s.places = append(s.places, place)
	}
	for region := range s.launch.Regions {
		if err := s.fill(region); err != nil {
			return err
		}
	}
	for i := range s.launch.Arguments {
		if err := s.setArgument(i, &s.launch.Arguments[i]); err != nil {
			return err
		}
	}
	return nil
}

// place finds or allocates a region, aligned as it was, up to a page.
func (s *stage) place(r *capture.Region) (core.Place, error) {
	if addr, size, ok := s.kernel.Module.Variable(r.Variable); ok {
		if size != r.Size {
			return core.Place{}, fmt.Errorf("the variable %q has %d bytes, and had %d", r.Variable, size, r.Size)
		}
		return s.kernel.Module.At(addr), nil
	}
	const page = 4096
	kind := device.DeviceMemory
	switch r.Kind {
	case capture.OnHost:
		kind = device.HostMemory
	case capture.Shared:
		kind = device.SharedMemory
	case capture.OnDevice:
	}
	skew := int64(r.Address % device.MinAlign)
	m, err := s.queue.Context.Alloc(s.queue.Device, kind, r.Size+skew, int64(min(r.Address&-r.Address, page)))
	if err == nil && skew != 0 {
		s.owned = append(s.owned, m)
		m, err = m.Part(skew, r.Size)
	}
	if err != nil {
		return core.Place{}, err
	}
	m.ReadOnly, s.owned, s.parts[r.Buffer] = r.ReadOnly, append(s.owned, m), m
	return m.At(0), nil
}

func (s *stage) fill(region int) error {
	before := &s.launch.Regions[region].Before
	for i := range before.Chunks {
		chunk, err := s.captured(before, i)
		if err == nil {
			err = s.transfer(chunk, func(host core.Place) (dst, src core.Place) { return s.chunkAt(region, i), host })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// captured returns a chunk, with its pointers leading into this stage. It lasts until the next call.
func (s *stage) captured(b *capture.Blob, i int) ([]byte, error) {
	if err := s.file.Chunk(&s.chunk, b, i); err != nil {
		return nil, err
	}
	return s.relocated(s.chunk.Bytes()), nil
}

// relocated changes data in place.
func (s *stage) relocated(data []byte) []byte {
	for word, region := range s.launch.Regions.Pointers(data) {
		binary.LittleEndian.PutUint64(word, uint64(s.moved(binary.LittleEndian.Uint64(word), region)))
	}
	return data
}

func (s *stage) moved(address uint64, region int) uintptr {
	return s.places[region].Addr + uintptr(address-s.launch.Regions[region].Address)
}

func (s *stage) chunkAt(region, chunk int) core.Place {
	place := s.places[region]
	place.Addr += uintptr(chunk) * capture.ChunkBytes
	return place
}

// transfer copies between data and the device, the way that ends says.
func (s *stage) transfer(data []byte, ends func(host core.Place) (dst, src core.Place)) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&data[0])
	dst, src := ends(core.Place{Addr: uintptr(unsafe.Pointer(&data[0]))})
	command, err := core.Copy(dst, src, int64(len(data)))
	if err != nil {
		return err
	}
	return s.run(command)
}

func (s *stage) setArgument(i int, a *capture.Argument) error {
	switch {
	case a.Value != nil:
		return s.kernel.SetValue(i, s.relocated(slices.Clone(a.Value)))
	case a.LocalBytes != 0:
		return s.kernel.SetLocal(i, a.LocalBytes)
	case a.Sampler != nil:
		return s.kernel.SetSampler(i, *a.Sampler)
	case a.Address == 0:
		return s.kernel.SetMemory(i, nil)
	case a.Buffer != nil && a.Buffer.Address == a.Address:
		m, err := s.memory(*a.Buffer)
		if err != nil {
			return err
		}
		if a.Image == nil {
			return s.kernel.SetMemory(i, m)
		}
		layout, _ := a.Image.Layout(m.Size)
		return s.kernel.SetImage(i, &core.Image{Layout: layout, Memory: m})
	}
	region := s.launch.Regions.Find(a.Address)
	if region < 0 {
		return fmt.Errorf("argument %d points into no region", i)
	}
	return s.kernel.SetPointer(i, s.moved(a.Address, region))
}

// memory returns one object for all the arguments that shared one.
func (s *stage) memory(b capture.Buffer) (*core.Memory, error) {
	if m := s.parts[b]; m != nil {
		return m, nil
	}
	region := s.launch.Regions.Find(b.Address)
	whole := s.places[region].Memory
	if whole == nil {
		return nil, fmt.Errorf("a buffer lies in the variable %q", s.launch.Regions[region].Variable)
	}
	m, err := whole.Part(int64(b.Address-s.launch.Regions[region].Address), b.Size)
	if err != nil {
		return nil, err
	}
	m.ReadOnly, s.owned, s.parts[b] = b.ReadOnly, append(s.owned, m), m
	return m, nil
}
