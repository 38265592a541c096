package check

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapFrom is the size from which a block has pages of its own, which take memory only once they are touched.
const mapFrom = 64 << 10

// block is memory for a shadow, which starts as zeros. Its users are counted under memory.mu.
type block struct {
	bytes  []byte
	mapped bool
	users  int
}

// newBlock returns a block with one user.
func newBlock(size int64) (*block, error) {
	if size < mapFrom {
		words := make([]uint64, size/8+1)
		return &block{bytes: unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), size), users: 1}, nil
	}
	bytes, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	_ = unix.Madvise(bytes, unix.MADV_HUGEPAGE) // advice only
	return &block{bytes: bytes, mapped: true, users: 1}, nil
}

func (b *block) addr() uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b.bytes)))) }

func (b *block) size() int64 {
	if b == nil {
		return 0
	}
	return int64(len(b.bytes))
}

// drop takes away a user of the block, if there is one.
func (b *block) drop() {
	if b == nil {
		return
	}
	if b.users--; b.users == 0 && b.mapped {
		_ = unix.Munmap(b.bytes) // it fails only for what is not a mapping
	}
}

func fill(bytes []byte, value byte) {
	if len(bytes) == 0 {
		return
	}
	bytes[0] = value
	for done := 1; done < len(bytes); done *= 2 {
		copy(bytes[done:], bytes[:done])
	}
}

// prefixOf returns how many bytes at the start are all ones.
func prefixOf(bytes []byte) (n int) {
	for n+8 <= len(bytes) && *(*uint64)(unsafe.Pointer(&bytes[n])) == ^uint64(0) {
		n += 8
	}
	for n < len(bytes) && bytes[n] == written {
		n++
	}
	return n
}
