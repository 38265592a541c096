package cpu

import (
	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
)

const (
	// pieceBytes is the unit in which threads share a transfer.
	pieceBytes = 64 << 10

	// bytesPerThread is the least of a transfer that is worth another thread.
	bytesPerThread = 256 << 10

	// blockBytes is about how much of a fill is built up before it is copied on, from the first-level cache.
	blockBytes = 16 << 10
)

// copying is the task of a copy. Its pieces are runs of the block's bytes, row after row.
type copying struct{ device.Copy }

// filling is the task of a fill.
type filling struct{ device.Fill }

func (s *stream) Copy(c *device.Copy) error {
	s.copying.Copy = *c
	threads := s.threadsFor(c.Extent.Bytes())
	if size := uintptr(c.Extent[0]); c.Extent.Bytes() == c.Extent[0] && (c.Dst.Addr-c.Src.Addr < size || c.Src.Addr-c.Dst.Addr < size) {
		if c.Dst.Addr == c.Src.Addr {
			return nil
		}
		threads = 1 // the bytes overlap, which one whole move handles
	}
	return s.share(&s.copying, 0, piecesOf(c.Extent.Bytes()), threads)
}

func (s *stream) Fill(f *device.Fill) error {
	s.filling.Fill = *f
	return s.share(&s.filling, 0, piecesOf(f.Size), s.threadsFor(f.Size))
}

func (s *stream) threadsFor(size int64) int {
	return int(min(max(size/bytesPerThread, 1), int64(s.device.info.ComputeUnits)))
}

func piecesOf(size int64) uint64 { return ceilDiv(uint64(size), pieceBytes) }

// claimBytes returns the next run of a transfer's bytes, which is empty at the end.
func claimBytes(s *seat, size int64) (from, to int64) {
	first, count := s.claim()
	return int64(first) * pieceBytes, min(int64(first+count)*pieceBytes, size)
}

func (c *copying) perform(s *seat) error {
	width, height := c.Extent[0], c.Extent[1]
	for from, to := claimBytes(s, c.Extent.Bytes()); from < to; from, to = claimBytes(s, c.Extent.Bytes()) {
		for from < to {
			x, y, z := from%width, from/width%height, from/width/height
			n := min(width-x, to-from)
			copy(pages.At(c.Dst.Row(y, z)+uintptr(x), n), pages.At(c.Src.Row(y, z)+uintptr(x), n))
			from += n
		}
	}
	return nil
}

func (f *filling) perform(s *seat) error {
	for from, to := claimBytes(s, f.Size); from < to; from, to = claimBytes(s, f.Size) {
		repeat(pages.At(f.Addr+uintptr(from), to-from), f.Pattern, int(from%int64(len(f.Pattern))))
	}
	return nil
}

// repeat fills dst with a pattern, starting at the byte phase of it.
func repeat(dst, pattern []byte, phase int) {
	block := copy(dst, pattern[phase:])
	block += copy(dst[block:], pattern[:phase])
	for done := block; done < len(dst); {
		done += copy(dst[done:], dst[:block])
		if block < blockBytes {
			block = done
		}
	}
}
