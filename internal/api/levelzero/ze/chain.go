package ze

import "unsafe"

// Base is ze_base_desc_t, with which every struct that can be chained begins.
type Base struct {
	Stype uint32
	PNext *Base
}

// Chained returns the first struct of a type in the chain after b, or nil. Others are skipped.
func Chained[T any](b *Base, stype uint32) *T {
	const longest = 256 // a longer chain is a cycle
	for range longest {
		if b = b.PNext; b == nil {
			break
		}
		if b.Stype == stype {
			return (*T)(unsafe.Pointer(b))
		}
	}
	return nil
}
