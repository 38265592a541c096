package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// Memory holds a short vector for each work-item, and registers hold one
// element of many work-items. This file turns one into the other.

// isPacked reports whether a lane's small elements fit one integer, as uchar4 does.
func (a *access) isPacked() bool {
	size := a.t.Size()
	return a.t.IsVector() && a.t.Bits < 32 && size <= 8 && size&(size-1) == 0
}

// asPacked returns the access that moves that integer.
func (a *access) asPacked() *access {
	packed := *a
	packed.t = ir.Int(a.t.Size() * 8)
	return &packed
}

func (a *access) loadPacked() []*ir.Value {
	word, bits := a.asPacked().load()[0], int(a.t.Bits)
	elems := make([]*ir.Value, a.t.Len())
	for i := range elems {
		field := a.b.Op(ir.OpLShr, word, a.b.Int(word.Type, int64(i*bits)))
		elems[i] = a.b.Convert(ir.OpBitcast, a.b.Convert(ir.OpTrunc, field, a.wide(ir.Int(bits))), a.wide(a.t.Elem()))
	}
	return elems
}

func (a *access) storePacked(elems []*ir.Value) {
	packed, bits := a.asPacked(), int(a.t.Bits)
	var word *ir.Value
	for i, x := range elems {
		field := a.b.Convert(ir.OpZExt, a.b.Convert(ir.OpBitcast, x, a.wide(ir.Int(bits))), a.wide(packed.t))
		word = a.or(word, a.b.Op(ir.OpShl, field, a.b.Int(field.Type, int64(i*bits))))
	}
	packed.store([]*ir.Value{word})
}

// isQuads reports whether each lane moves whole groups of four 32-bit elements.
// Four lanes of those transpose within 128 bits, wherever they are in memory.
func (a *access) isQuads() bool {
	return a.t.Bits == 32 && a.t.Len()%4 == 0 && a.gang.Lanes%4 == 0
}

const quadBytes = 16

func (a *access) loadQuads() (elems []*ir.Value) {
	a.noteUnlessDense()
	pointers := a.lanePointers()
	for quad := range int64(a.t.Len() / 4) {
		var rows [4]*ir.Value
		for i := range rows {
			var quads []*ir.Value
			for lane := i; lane < len(pointers); lane += 4 {
				quads = append(quads, a.rawLoad(a.t.Vector(4), a.b.Offset(pointers[lane], quad*quadBytes)))
			}
			rows[i] = a.concat(quads)
		}
		elems = append(elems, a.transposeQuads(rows[:])...)
	}
	return elems
}

func (a *access) storeQuads(elems []*ir.Value) {
	a.noteUnlessDense()
	var rows []*ir.Value
	for quad := range slices.Chunk(elems, 4) {
		rows = append(rows, a.transposeQuads(quad)...)
	}
	for lane, ptr := range a.lanePointers() {
		for quad := range len(elems) / 4 {
			to, x := a.b.Offset(ptr, int64(quad)*quadBytes), a.slice(rows[quad*4+lane%4], lane/4*4, 4)
			if a.streams[a.v] != 0 && a.isFull() && a.v.Align >= streamBytes {
				a.b.Store(to, x, streamBytes).Flags = ir.FlagStreaming
			} else {
				a.rawStore(to, x)
			}
		}
	}
}

func (a *access) noteUnlessDense() {
	if a.base == nil || a.stride != int64(a.t.Size()) {
		a.noteScattered()
	}
}

// transposeQuads transposes each 4 by 4 square of four vectors.
func (w *widener) transposeQuads(rows []*ir.Value) []*ir.Value {
	n := rows[0].Type.Len()
	mix := func(x, y *ir.Value, pattern [4]int) *ir.Value {
		return w.b.Shuffle(x, y, picks(n, func(i int) int { return i/4*4 + pattern[i%4] }))
	}
	low, high := [4]int{0, n, 1, n + 1}, [4]int{2, n + 2, 3, n + 3}
	lowPairs, highPairs := [4]int{0, 1, n, n + 1}, [4]int{2, 3, n + 2, n + 3}
	a, b := mix(rows[0], rows[1], low), mix(rows[2], rows[3], low)
	c, d := mix(rows[0], rows[1], high), mix(rows[2], rows[3], high)
	return []*ir.Value{mix(a, b, lowPairs), mix(a, b, highPairs), mix(c, d, lowPairs), mix(c, d, highPairs)}
}

// concat joins a power of two of equal vectors, or of scalars.
func (w *widener) concat(list []*ir.Value) *ir.Value {
	if len(list) == 1 || !list[0].Type.IsVector() {
		return w.b.Build(list...)
	}
	low, high := w.concat(list[:len(list)/2]), w.concat(list[len(list)/2:])
	return w.b.Shuffle(low, high, picks(2*low.Type.Len(), func(i int) int { return i }))
}

// slice returns n elements of x.
func (w *widener) slice(x *ir.Value, from, n int) *ir.Value {
	if n == x.Type.Len() {
		return x
	}
	return w.b.Shuffle(x, x, picks(n, func(i int) int { return from + i }))
}

func (w *widener) reverse(x *ir.Value) *ir.Value {
	if x.IsAllOnes() {
		return x
	}
	n := x.Type.Len()
	return w.b.Shuffle(x, x, picks(n, func(i int) int { return n - 1 - i }))
}

// permute returns the vector whose element i is taken from the place in sources
// that at names.
func (w *widener) permute(sources []*ir.Value, at func(i int) (source, index int)) *ir.Value {
	result, n := sources[0], sources[0].Type.Len()
	for next := 1; next < len(sources); next++ {
		result = w.b.Shuffle(result, sources[next], picks(n, func(i int) int {
			switch source, index := at(i); {
			case source == next:
				return n + index
			case source == 0 && next == 1:
				return index
			}
			return i
		}))
	}
	return result
}
