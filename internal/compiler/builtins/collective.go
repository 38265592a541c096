package builtins

import "vitro/internal/compiler/ir"

// combiner is an operation that reductions and scans can apply.
type combiner struct {
	prefix, name string
	op           ir.Op
	logical      bool // on truth values
}

var combiners = [...]combiner{
	{"", "add", ir.OpAdd, false}, {"f_", "add", ir.OpFAdd, false},
	{"", "mul", ir.OpMul, false}, {"f_", "mul", ir.OpFMul, false},
	{"s_", "min", ir.OpSMin, false}, {"u_", "min", ir.OpUMin, false}, {"f_", "min", ir.OpFMin, false},
	{"s_", "max", ir.OpSMax, false}, {"u_", "max", ir.OpUMax, false}, {"f_", "max", ir.OpFMax, false},
	{"", "and", ir.OpAnd, false}, {"", "or", ir.OpOr, false}, {"", "xor", ir.OpXor, false},
	{"", "logical_and", ir.OpAnd, true}, {"", "logical_or", ir.OpOr, true}, {"", "logical_xor", ir.OpXor, true},
}

// span is which work-items contribute to one's result.
type span string

const (
	everyItem span = "reduce"
	inclusive span = "scan_inclusive"
	exclusive span = "scan_exclusive"
)

func addCollectives(t table) {
	for _, c := range combiners {
		for _, s := range []span{everyItem, inclusive, exclusive} {
			t.collective(stageNative, c, "sub_group_"+string(s), "T:T", func(e *emitter, x *ir.Value, _ []*ir.Value) *ir.Value {
				return e.acrossLanes(c.op, s, x)
			})
			t.collective(stageGroup, c, "work_group_"+string(s), "T:T", func(e *emitter, x *ir.Value, _ []*ir.Value) *ir.Value {
				return e.acrossGroup(c.op, s, x)
			})
		}
		t.collective(stageNative, c, "sub_group_clustered_reduce", "T:Ti", func(e *emitter, x *ir.Value, rest []*ir.Value) *ir.Value {
			return e.acrossCluster(c.op, x, rest[0])
		})
	}
	t["work_group_all"], t["work_group_any"] = t["work_group_reduce_logical_and"], t["work_group_reduce_logical_or"]
	t["work_group_broadcast"] = builtin{stageGroup, signature{numbers, "T:Tz T:Tzz T:Tzzz"}, groupBroadcast}
}

// collective adds a function that applies scalar to each element of its first argument.
func (t table) collective(when stage, c combiner, family, shape string, scalar func(e *emitter, x *ir.Value, rest []*ir.Value) *ir.Value) {
	types := ints
	if c.prefix == "f_" {
		types = floats
	}
	t[c.prefix+family+"_"+c.name] = builtin{when, signature{types, shape}, func(e *emitter, args []*ir.Value) *ir.Value {
		return e.eachElement(args[0], func(x *ir.Value) *ir.Value {
			if !c.logical {
				return scalar(e, x, args[1:])
			}
			truth := e.Convert(ir.OpZExt, e.cmpInt(ir.NE, x, 0), x.Type)
			return e.opInt(ir.OpAnd, scalar(e, truth, args[1:]), 1)
		})
	}}
}

func (e *emitter) identity(op ir.Op, t ir.Type) *ir.Value { return e.Func.Const(t, op.Identity(t)) }

func (e *emitter) acrossLanes(op ir.Op, s span, x *ir.Value) *ir.Value {
	attrs := ir.Attrs{Imm: int64(op)}
	if s == everyItem {
		return e.Emit(ir.OpLaneReduce, x.Type, attrs, x)
	}
	if s == exclusive {
		attrs.Flags = ir.FlagExclusive
	}
	return e.Emit(ir.OpLaneScan, x.Type, attrs, x)
}

// acrossCluster is a butterfly that needs no idle lane to pass values on. After
// each step all active lanes of a block hold its total, so any one can give it.
func (e *emitter) acrossCluster(op ir.Op, x, size *ir.Value) *ir.Value {
	steps, active := e.Op(ir.OpCtz, e.Op(ir.OpUMin, size, e.maxSubgroupSize())), e.activeLanes()
	return e.accumulate(steps, x, func(step, sofar *ir.Value) *ir.Value {
		width := e.Op(ir.OpShl, e.Int(ir.I32, 1), step)
		neighbour := e.and(e.xor(e.lane(), width), e.negate(width))
		givers := e.and(e.Op(ir.OpLShr, active, neighbour), e.firstLanes(width))
		given := e.fromLane(sofar, e.wrapLane(e.add(neighbour, e.Op(ir.OpCtz, givers))))
		return e.Select(e.cmpInt(ir.NE, givers, 0), e.Op(op, sofar, given), sofar)
	})
}

// The work-group collectives of a module share one array of cells in local
// memory. Each has two barriers. Cell 0 holds a result for all, and is written
// only between them; cell 1+n belongs to sub-group n at other times. So no
// collective disturbs the one before, and none needs a third barrier.
const (
	cellsName    = "vitro.collective"
	cellSize     = 8
	maxSubgroups = 4096 // the largest work-group, in sub-groups of one
)

func groupCells(m *ir.Module) *ir.Global {
	g := m.Global(cellsName)
	if g == nil {
		g = &ir.Global{Name: cellsName, Space: ir.SpaceLocal, Size: (1 + maxSubgroups) * cellSize, Align: cellSize, Internal: true}
		m.Globals = append(m.Globals, g)
	}
	return g
}

func (e *emitter) cellOf(subgroup *ir.Value) *ir.Value {
	return e.Index(e.Offset(e.cells, cellSize), subgroup, cellSize)
}

// byOneItem lets the work-item for which chosen holds compute a value between
// two barriers, and gives that value to all.
func (e *emitter) byOneItem(chosen *ir.Value, t ir.Type, compute func() *ir.Value) *ir.Value {
	e.barrier(ir.ScopeGroup, ir.FenceLocal)
	e.when(chosen, func() { e.Store(e.cells, compute(), t.Size()) })
	e.barrier(ir.ScopeGroup, ir.FenceLocal)
	return e.Load(t, e.cells, t.Size())
}

// acrossGroup combines within each sub-group. One work-item then combines their
// totals in order, leaving in each one's cell the total of those before it.
func (e *emitter) acrossGroup(op ir.Op, s span, x *ir.Value) *ir.Value {
	t, own := x.Type, e.cellOf(e.subgroupID())
	subtotal := e.acrossLanes(op, everyItem, x)
	e.when(e.cmpInt(ir.EQ, e.lane(), 0), func() { e.Store(own, subtotal, t.Size()) })
	total := e.byOneItem(e.cmpInt(ir.EQ, e.localLinearID(), 0), t, func() *ir.Value {
		return e.accumulate(e.numSubgroups(ir.QueryLocalSize), e.identity(op, t), func(i, sofar *ir.Value) *ir.Value {
			cell := e.cellOf(i)
			next := e.Op(op, sofar, e.Load(t, cell, t.Size()))
			if s != everyItem {
				e.Store(cell, sofar, t.Size())
			}
			return next
		})
	})
	if s == everyItem {
		return total
	}
	return e.Op(op, e.Load(t, own, t.Size()), e.acrossLanes(op, s, x))
}

func groupBroadcast(e *emitter, args []*ir.Value) *ir.Value {
	source := e.linear(ir.QueryLocalSize, func(dim int) *ir.Value {
		if 1+dim < len(args) {
			return args[1+dim]
		}
		return e.Int(ir.I64, 0)
	})
	chosen := e.Cmp(ir.EQ, e.localLinearID(), source)
	return e.eachElement(args[0], func(x *ir.Value) *ir.Value {
		return e.byOneItem(chosen, x.Type, func() *ir.Value { return x })
	})
}
