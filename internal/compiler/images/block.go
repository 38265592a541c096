package images

import (
	"math/bits"
	"slices"

	"vitro/internal/compiler/ir"
)

// block is one work-item's share of a block read or write of cl_intel_subgroups: an integer in
// each of some rows, next to those of the other lanes. It is moved by ordinary accesses, to a
// view of the image whose pixels are unsigned integers, here called units. A unit is a pixel where
// it can be, so a read beyond the image repeats the pixel at the edge.
type block struct {
	emitter
	data         ir.Type
	unitBits     int64
	units        int64     // in one element of the data
	column, row  *ir.Value // of the work-item's first unit
	skippedBytes *ir.Value // of that unit, if the block starts within it
}

// unitTypes holds a type for each size of unit in bytes.
var unitTypes = [...]ChannelType{1: Uint8, 2: Uint16, 4: Uint32}

// block places a lane's data in the block that starts at a byte of a row.
func (m *image) block(b *ir.Builder, start, lane *ir.Value, data ir.Type) *block {
	pixelBytes, elementBytes := m.Format.PixelBytes(), int64(data.Elem().Size())
	unitBytes := min(pixelBytes, elementBytes, wordBits/8)
	view := &Access{image: *m}
	k := &block{emitter: emitter{Builder: b, Access: view}, data: data, unitBits: 8 * unitBytes, units: elementBytes / unitBytes}

	// The sampler tells the checker that any coordinates have a meaning, for a write too.
	view.Format, view.Sampler, view.size = Format{R, unitTypes[unitBytes]}, AddressEdge, slices.Clone(m.size)
	view.size[0] = k.exact(ir.OpMul, m.size[0], b.Int(ir.I32, pixelBytes/unitBytes))

	const far = 1 << 30 // outside any image, yet safe to add to
	bounded := func(axis int) *ir.Value {
		return k.opInt(ir.OpSMax, k.opInt(ir.OpSMin, k.element(start, axis), far), -far)
	}
	x := bounded(0)
	first := k.opInt(ir.OpAShr, x, int64(bits.TrailingZeros64(uint64(unitBytes))))
	k.column = k.exact(ir.OpAdd, first, k.exact(ir.OpMul, lane, b.Int(ir.I32, k.units)))
	k.row, k.skippedBytes = bounded(1), k.opInt(ir.OpAnd, x, unitBytes-1)
	return k
}

// unit returns the access to one of the work-item's units.
func (k *block) unit(column int64, row int) *Access {
	a := *k.Access
	a.coord = k.Build(k.exact(ir.OpAdd, k.column, k.Int(ir.I32, column)), k.exact(ir.OpAdd, k.row, k.Int(ir.I32, int64(row))))
	return &a
}

func (k *block) readUnit(column int64, row int) *ir.Value {
	return k.Resize(ir.OpZExt, k.unit(column, row).emit(k.Builder, ir.I32)[0], k.data.Elem())
}

func (k *block) read() *ir.Value {
	rows := make([]*ir.Value, k.data.Len())
	for row := range rows {
		rows[row] = k.readUnit(0, row)
		for i := int64(1); i < k.units; i++ {
			rows[row] = k.Op(ir.OpOr, rows[row], k.opInt(ir.OpShl, k.readUnit(i, row), i*k.unitBits))
		}
	}
	if k.unitBits > 8 {
		unaligned := k.Cmp(ir.NE, k.skippedBytes, k.Int(ir.I32, 0))
		rows = k.If(unaligned, ir.FlagUnlikely, func() []*ir.Value { return k.realign(rows) }, func() []*ir.Value { return rows })
	}
	return k.Build(rows...)
}

// realign drops the skipped bytes from each row, and takes as many from the unit that follows it.
func (k *block) realign(rows []*ir.Value) []*ir.Value {
	t := k.data.Elem()
	dropped := k.Resize(ir.OpZExt, k.opInt(ir.OpMul, k.skippedBytes, 8), t)
	kept := k.Op(ir.OpSub, k.Int(t, int64(t.Bits)), dropped)
	aligned := make([]*ir.Value, len(rows))
	for row, x := range rows {
		aligned[row] = k.Op(ir.OpOr, k.Op(ir.OpLShr, x, dropped), k.Op(ir.OpShl, k.readUnit(k.units, row), kept))
	}
	return aligned
}

// write skips no bytes, since the extension requires a write to be aligned.
func (k *block) write(data *ir.Value) {
	for row := range k.data.Len() {
		for i := range k.units {
			a, shifted := k.unit(i, row), k.opInt(ir.OpLShr, k.Extract(data, row), i*k.unitBits)
			a.colour = k.Convert(ir.OpZExt, k.Resize(ir.OpZExt, shifted, ir.Int(int(k.unitBits))), ir.I32)
			a.emit(k.Builder, ir.Void)
		}
	}
}
