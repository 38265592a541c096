package builtins

import "vitro/internal/compiler/ir"

func addMemory(t table) {
	t.native("vloadn", numbers, "T:zp", binary(func(e *emitter, index, ptr *ir.Value) *ir.Value {
		return e.loadVector(e.result, ptr, index, false)
	}))
	t.native("vstoren", numbers, "v:Tzp", ternary(func(e *emitter, x, index, ptr *ir.Value) *ir.Value {
		return e.storeVector(x, ptr, index, false)
	}))
	for suffix, aligned := range map[string]bool{"_halfn": false, "a_halfn": true} {
		t.native("vload"+suffix, floats, "T:zp", binary(func(e *emitter, index, ptr *ir.Value) *ir.Value {
			return e.Convert(ir.OpFPExt, e.loadVector(e.result.With(ir.F16), ptr, index, aligned), e.result)
		}))
		for _, r := range roundings {
			t.native("vstore"+suffix+string(r), floats, "v:Tzp", ternary(func(e *emitter, x, index, ptr *ir.Value) *ir.Value {
				halves := Conversion{From: Float, To: Float, Rounding: r}.emit(e, x, x.Type.With(ir.F16))
				return e.storeVector(halves, ptr, index, aligned)
			}))
		}
	}
	addAsyncCopies(t)
	addSpaceQueries(t)
}

// vectorAt gives the address of a vector in an array of them, and its alignment.
func (e *emitter) vectorAt(t ir.Type, ptr, index *ir.Value, aligned bool) (addr *ir.Value, align int) {
	if aligned {
		return e.Index(ptr, index, int64(storageSize(t))), storageSize(t)
	}
	return e.Index(ptr, index, int64(t.Size())), t.Elem().Size()
}

func (e *emitter) loadVector(t ir.Type, ptr, index *ir.Value, aligned bool) *ir.Value {
	addr, align := e.vectorAt(t, ptr, index, aligned)
	return e.Load(t, addr, align)
}

func (e *emitter) storeVector(x, ptr, index *ir.Value, aligned bool) *ir.Value {
	addr, align := e.vectorAt(x.Type, ptr, index, aligned)
	return e.Store(addr, x, align)
}

// addAsyncCopies adds copies that are done at once, each work-item taking a
// share, so waiting for them is a barrier and an event means nothing. Pointers
// have no element type: the bytes in an element follow OpenCL C's arguments.
func addAsyncCopies(t table) {
	t.native("async_work_group_copy", fixed, "*:ppz*z", func(e *emitter, args []*ir.Value) *ir.Value {
		e.groupCopy(args[0], args[1], args[2], e.Int(ir.I64, 1), args[4])
		return e.Func.Const(e.result, 0)
	})
	t.native("async_work_group_strided_copy", fixed, "*:ppzz*z", func(e *emitter, args []*ir.Value) *ir.Value {
		e.groupCopy(args[0], args[1], args[2], args[3], args[5])
		return e.Func.Const(e.result, 0)
	})
	t.native("wait_group_events", fixed, "v:ip", nullary(func(e *emitter) *ir.Value {
		e.barrier(ir.ScopeGroup, ir.FenceLocal|ir.FenceGlobal)
		return nil
	}))
	t.native("prefetch", fixed, "v:pz", nullary(func(*emitter) *ir.Value { return nil })) // only a hint
}

// CopiedElement names the sum, of a round's first element and the work-item's number, that picks
// its share of an asynchronous copy. A tool may put any permutation of the numbers in their place.
const CopiedElement = "async element"

// groupCopy copies count elements, which lie stride apart on the side that is
// not local. Its loop is the same for all work-items, and so stays scalar.
func (e *emitter) groupCopy(to, from, count, stride, elementSize *ir.Value) {
	items, id := e.volume(ir.QueryLocalSize), e.localLinearID()
	e.While([]*ir.Value{e.Int(ir.I64, 0)},
		func(first []*ir.Value) *ir.Value { return e.Cmp(ir.ULT, first[0], count) },
		func(first []*ir.Value) []*ir.Value {
			i := e.exact(ir.OpAdd, first[0], id)
			i.Name = CopiedElement
			e.when(e.Cmp(ir.ULT, i, count), func() {
				if to.Type.Space == ir.SpaceLocal {
					e.copyElement(to, i, from, e.mul(i, stride), elementSize)
				} else {
					e.copyElement(to, e.mul(i, stride), from, i, elementSize)
				}
			})
			return []*ir.Value{e.add(first[0], items)}
		})
}

func (e *emitter) copyElement(to, toIndex, from, fromIndex, size *ir.Value) {
	const largest = 128
	if n, ok := size.ConstInt(); ok && n > 0 && n <= largest && n&(n-1) == 0 {
		word := min(int(n), 4)
		t := ir.Int(8 * word).Vector(int(n) / word)
		if n == largest {
			t = ir.I64.Vector(16)
		}
		e.storeVector(e.loadVector(t, from, fromIndex, true), to, toIndex, true)
		return
	}
	to, from = e.Index(to, e.mul(toIndex, size), 1), e.Index(from, e.mul(fromIndex, size), 1)
	e.Emit(ir.OpCopy, ir.Void, ir.Attrs{Align: 1}, to, from, size)
}

func addSpaceQueries(t table) {
	for _, space := range []ir.Space{ir.SpaceGlobal, ir.SpaceLocal, ir.SpacePrivate} {
		t.native("to_"+space.String(), fixed, "p:g", unary(func(e *emitter, ptr *ir.Value) *ir.Value {
			return e.Select(e.inSpace(ptr, space), e.Convert(ir.OpSpaceCast, ptr, e.result), e.Int(e.result, 0))
		}))
	}
	t.native("get_fence", fixed, "i:g", unary(func(e *emitter, ptr *ir.Value) *ir.Value {
		return e.Select(e.inSpace(ptr, ir.SpaceLocal), e.Int(ir.I32, ir.FenceLocal), e.Int(ir.I32, ir.FenceGlobal))
	}))
}

func (e *emitter) inSpace(ptr *ir.Value, space ir.Space) *ir.Value {
	return e.Emit(ir.OpInSpace, ir.Bool, ir.Attrs{Imm: int64(space)}, ptr)
}
