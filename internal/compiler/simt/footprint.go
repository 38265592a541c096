package simt

import (
	"encoding/binary"
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// A request's sectors and bank conflicts depend on the pattern of its addresses
// and on where in a sector, or a word, the first one falls. For a pattern that
// is known now, the answers go in a table. Any other request takes a call.

// footprints holds what the requests of one kernel share.
type footprints struct {
	tables   map[string]*ir.Global
	routines map[routineKind]*ir.Func
}

type routineKind struct {
	count      ir.Count
	blockUnits int64 // in each lane's aligned block; 0 for any request
}

// maxPatternBytes is the largest access for which a table is made.
const maxPatternBytes = 128

func unitBytes(count ir.Count) int64 {
	if count == ir.CountSectors {
		return ir.SectorBytes
	}
	return ir.BankBytes
}

// footprint returns the sectors or conflicts of the lanes in m, as an i32.
func (w *widener) footprint(v *ir.Value, m mask) *ir.Value {
	general := func() []*ir.Value { return []*ir.Value{w.anyFootprint(v, m)} }
	p, ok := w.patternOf(v)
	if !ok {
		return general()[0]
	}
	holds := w.followsPattern(v, p)
	if !m.isFull() && (!v.Arg(1).IsAllOnes() || !p.ignoresMask) {
		holds = w.and(holds, w.allLanes(m))
	}
	return w.b.If(holds, ir.FlagLikely, func() []*ir.Value {
		total := w.b.Int(ir.I32, 0)
		for row := range p.pieces {
			total = w.b.Op(ir.OpAdd, total, w.lookUp(p.answers, w.addressOf(v, row*w.gang.Columns)))
		}
		return []*ir.Value{total}
	}, general)[0]
}

// pattern is a guess at the addresses of a request.
type pattern struct {
	columnStep, rowStep int64

	// pieces is 1, or if the distance between rows is not known their number. The
	// answers are then those of one row, and hold if rows are rowStep or more apart.
	pieces      int
	answers     []uint32 // by the offset of the first address in its unit
	ignoresMask bool
}

func (w *widener) patternOf(v *ir.Value) (p pattern, ok bool) {
	ptr, count := v.Arg(2), v.Count()
	s := w.shape(ptr)
	size, ok := v.Arg(3).ConstInt()
	if !ok || size < 1 || size > maxPatternBytes || !s.isAffine() {
		return p, false
	}
	if p.columnStep, ok = w.step(ptr, axisX, maxStepDepth); !ok {
		p.columnStep = s.stride * int64(w.gang.Lanes)
	}
	rows := w.gang.Rows
	p.pieces = 1
	if p.rowStep, ok = w.step(ptr, axisY, maxStepDepth); !ok {
		if count != ir.CountSectors {
			return p, false
		}
		p.pieces, rows = rows, 1
		p.rowStep = max(p.columnStep, -p.columnStep)*int64(w.gang.Columns-1) + max(w.span(s), -w.span(s)) + size + ir.SectorBytes
	}

	unit := unitBytes(count)
	align := min(max(int64(v.Align), 1), unit)
	request := make([]eval.Span, rows*w.gang.Tile()[0])
	for offset := range unit {
		for i := range request {
			place, lane := w.gang.place(i/w.gang.Lanes), int64(i%w.gang.Lanes)
			address := 1<<62 + offset/align*align + int64(place[0])*p.columnStep + int64(place[1])*p.rowStep + lane*s.stride
			request[i] = eval.Span{Address: uint64(address), Size: uint64(size)}
		}
		p.answers = append(p.answers, uint32(eval.Footprint(count, request)))
	}
	// Some of a warp's words cannot conflict if all of them together take one pass.
	onePass := count == ir.CountConflicts && slices.Max(p.answers) == 0 && size <= align
	p.ignoresMask = onePass || s.stride == 0 && s.across == 0
	return p, true
}

// addressOf returns where the first lane of a register accesses.
func (w *widener) addressOf(v *ir.Value, part int) *ir.Value {
	return w.b.Convert(ir.OpPtrToInt, w.piece(v.Arg(2), part).base, ir.I64)
}

// followsPattern tests the guess. Much of the test usually folds away.
func (w *widener) followsPattern(v *ir.Value, p pattern) *ir.Value {
	b, holds := w.b, w.b.Int(ir.Bool, 1)
	_, knownColumns := w.step(v.Arg(2), axisX, maxStepDepth)
	apart := func(part, before int, pred ir.Pred, bytes int64) *ir.Value {
		return b.Cmp(pred, b.Op(ir.OpSub, w.addressOf(v, part), w.addressOf(v, before)), b.Int(ir.I64, bytes))
	}
	for part := range w.gang.leaders(w.shape(v.Arg(2)).across) {
		holds = w.and(holds, w.piece(v.Arg(2), part).ok)
		switch place := w.gang.place(part); {
		case place[0] > 0 && !knownColumns:
			holds = w.and(holds, apart(part, part-1, ir.EQ, p.columnStep))
		case place[0] == 0 && place[1] > 0 && p.pieces > 1:
			holds = w.and(holds, apart(part, part-w.gang.Columns, ir.SGE, p.rowStep))
		}
	}
	return holds
}

func (w *widener) lookUp(answers []uint32, address *ir.Value) *ir.Value {
	b := w.b
	if slices.Min(answers) == slices.Max(answers) {
		return b.Int(ir.I32, int64(answers[0]))
	}
	var data []byte
	for _, answer := range answers {
		data = binary.LittleEndian.AppendUint32(data, answer)
	}
	table := w.footprints.tables[string(data)]
	if table == nil {
		name := fmt.Sprint("vitro.footprints.", len(w.footprints.tables))
		table = &ir.Global{Name: name, Space: ir.SpaceConstant, Size: int64(len(data)), Align: 4, Init: data, ReadOnly: true, Internal: true}
		w.footprints.tables[string(data)] = table
	}
	return b.Load(ir.I32, b.Index(b.Func.Address(table), b.Op(ir.OpAnd, address, b.Int(ir.I64, int64(len(answers)-1))), 4), 4)
}

// anyFootprint handles any addresses and sizes.
func (w *widener) anyFootprint(v *ir.Value, m mask) *ir.Value {
	b, kind, unit := w.b, routineKind{count: v.Count()}, unitBytes(v.Count())
	// units returns which run of so many bytes each lane's first byte is in, or its last.
	units := func(bytes int64, last bool) *ir.Value {
		parts := make([]*ir.Value, len(m))
		for part := range m {
			address := b.Convert(ir.OpPtrToInt, w.vector(v.Arg(2), part), w.wide(ir.I64))
			if last {
				address = b.Op(ir.OpAdd, b.Op(ir.OpAdd, address, w.vector(v.Arg(3), part)), b.Int(address.Type, -1))
			}
			parts[part] = b.Convert(ir.OpTrunc, b.Op(ir.OpUDiv, address, b.Int(address.Type, bytes)), w.wide(ir.I32))
		}
		return w.concat(parts)
	}
	var args []*ir.Value
	build := footprintRoutine
	size, fixed := v.Arg(3).ConstInt()
	if fixed && size > 0 && size <= min(int64(v.Align), ir.Banks*ir.BankBytes) && (size <= unit || size&(size-1) == 0) {
		kind.blockUnits, build = max(size/unit, 1), alignedRoutine
		args = []*ir.Value{units(kind.blockUnits*unit, false)}
	} else {
		args = []*ir.Value{units(unit, false), units(unit, true)}
	}
	if w.footprints.routines[kind] == nil {
		w.footprints.routines[kind] = build(kind)
	}
	return b.Call(w.footprints.routines[kind], append(args, b.Convert(ir.OpTrunc, w.packBits(m), ir.I32))...)
}
