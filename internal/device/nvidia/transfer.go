package nvidia

import (
	"bytes"
	"encoding/binary"
	"errors"

	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

func (s *stream) Copy(c *device.Copy) error {
	s.device.turn.RLock()
	defer s.device.turn.RUnlock()
	if err := s.begin(); err != nil {
		return err
	}
	return s.device.explain(s.copy(joined(*c)))
}

// joined makes one of rows that follow each other on both sides, and then has slices take the place of a lone row.
func joined(c device.Copy) *device.Copy {
	for range 2 {
		e := &c.Extent
		if e[1] > 1 && (c.Dst.RowPitch != e[0] || c.Src.RowPitch != e[0]) {
			break
		}
		*e, c.Dst.RowPitch, c.Src.RowPitch = device.Extent{e[0] * e[1], e[2], 1}, c.Dst.SlicePitch, c.Src.SlicePitch
	}
	return &c
}

func (s *stream) copy(c *device.Copy) error {
	to, from, size := c.Dst.Addr, c.Src.Addr, c.Extent[0]
	switch {
	case size != c.Extent.Bytes():
	case s.isStaged(to, from, size):
		return s.upload(to, from, size)
	case s.isStaged(from, to, size):
		return s.download(to, from, size)
	}
	err := s.awaitIfForeign(from)
	for z := int64(0); z < c.Extent[2] && err == nil; z++ {
		err = s.copySlice(c, z)
	}
	return err
}

// awaitIfForeign waits for the stream before the driver touches memory that is not
// its own. It may do so at once, when earlier work has yet to say that it is ready.
func (s *stream) awaitIfForeign(addr uintptr) error {
	if s.device.memory.find(addr) != nil {
		return nil
	}
	return s.cuda.Wait()
}

func (s *stream) copySlice(c *device.Copy, z int64) error {
	width, height := c.Extent[0], c.Extent[1]
	if height > 1 {
		err := s.cuda.CopyRows(c.Dst.Row(0, z), c.Dst.RowPitch, c.Src.Row(0, z), c.Src.RowPitch, width, height)
		if !errors.Is(err, cuda.ErrInvalidValue) {
			return err
		}
	}
	for y := range height {
		if err := s.cuda.Copy(c.Dst.Row(y, z), c.Src.Row(y, z), width); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) Fill(f *device.Fill) error {
	s.device.turn.RLock()
	defer s.device.turn.RUnlock()
	if err := s.begin(); err != nil {
		return err
	}
	pattern := period(f.Pattern)
	width := int64(len(pattern))
	if isWord := width <= 4 && width != 3; isWord && (int64(f.Addr)|f.Size)%width == 0 && s.device.memory.find(f.Addr) != nil {
		var word [4]byte
		copy(word[:], pattern)
		return s.device.explain(s.cuda.Set(f.Addr, binary.LittleEndian.Uint32(word[:]), len(pattern), f.Size/width))
	}
	// Any other pattern is written once, and what is there is doubled.
	const seedBytes = 32 << 10
	seed := bytes.Repeat(pattern, int(min(f.Size, seedBytes)/width+1))
	done := min(int64(len(seed)), f.Size)
	err := s.awaitIfForeign(f.Addr)
	if err == nil {
		err = s.cuda.Write(f.Addr, seed[:done])
	}
	for ; done < f.Size && err == nil; done *= 2 {
		err = s.cuda.Copy(f.Addr+uintptr(done), f.Addr, min(done, f.Size-done))
	}
	return s.device.explain(err)
}

// period returns a pattern's first half for as long as the second repeats it.
func period(pattern []byte) []byte {
	for half := len(pattern) / 2; bytes.Equal(pattern[:half], pattern[half:]); half /= 2 {
		pattern = pattern[:half]
	}
	return pattern
}
