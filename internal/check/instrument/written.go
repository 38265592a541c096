package instrument

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
)

// Memory holds the complement of a value's shadow, so that the fresh pages of a buffer's say "never written".

func (a *access) canUnset() bool {
	return slices.ContainsFunc(a.roots, func(t *root) bool { return t.canUnset })
}

func (r *rewriter) writtenAt(b *ir.Builder, a *access, at *ir.Value) *ir.Value {
	return b.Index(r.field(a.pointer(), fieldWritten), at, 1)
}

func (r *rewriter) hasWritten(b *ir.Builder, a *access) *ir.Value {
	return nonZero(b, r.field(a.pointer(), fieldHasWritten))
}

// loadShadow returns the shadow of a t that lies some bytes into an access, or nil.
func (r *rewriter) loadShadow(b *ir.Builder, a *access, at *ir.Value, t ir.Type, align int64) *ir.Value {
	if !a.canUnset() {
		return nil
	}
	return either(b, r.hasWritten(b, a), 0,
		func() []*ir.Value {
			shadow := b.Not(b.Load(t, r.writtenAt(b, a, at), int(align)))
			if slices.ContainsFunc(a.roots, (*root).isBuffer) {
				origin := b.Convert(ir.OpTrunc, r.field(a.pointer(), fieldOrigin), t.Elem())
				shadow = b.Op(ir.OpAnd, shadow, b.Splat(origin, t.Len()))
			}
			return []*ir.Value{shadow}
		},
		func() []*ir.Value { return []*ir.Value{r.f.Const(t, 0)} })[0]
}

// putShadow keeps the shadow of some bytes of an access. In global memory they count as set, once they have been reported.
func (r *rewriter) putShadow(b *ir.Builder, a *access, at, shadow *ir.Value, align int64) {
	if a.canUnset() {
		when(b, r.hasWritten(b, a), 0, func() {
			kept := choose(b, r.isIn(b, a, ir.SpaceGlobal), b.Int(shadow.Type, 0), shadow)
			b.Store(r.writtenAt(b, a, at), b.Not(kept), int(align))
		})
	}
}

// requireSetIfGlobal reports a shadow that is not zero, if the access is to global memory.
func (r *rewriter) requireSetIfGlobal(b *ir.Builder, a *access, shadow *ir.Value) {
	if shadow != nil && !shadow.IsZero() {
		when(b, r.isIn(b, a, ir.SpaceGlobal), 0, func() { r.reportUnset(b, shadow, UnsetStore, a.site) })
	}
}

func (r *rewriter) storeShadow(b *ir.Builder, a *access, shadow *ir.Value) {
	needed := shadow
	if t := a.inst.Arg(1).Type; !r.fromC && t.IsInt() && !t.IsVector() && !shadow.IsZero() {
		needed = b.Convert(ir.OpTrunc, shadow, ir.I8) // an optimiser copies a small struct, with its padding, as one integer
	}
	r.requireSetIfGlobal(b, a, needed)
	r.putShadow(b, a, r.i64(0), shadow, a.align)
}

// updateShadow does an atomic write to the shadow, and returns that of its result.
func (r *rewriter) updateShadow(b *ir.Builder, a *access) *ir.Value {
	v, t := a.inst, shadowType(accessType(a.inst))
	var old *ir.Value
	if v.Type != ir.Void {
		old = r.loadShadow(b, a, r.i64(0), t, a.align)
	}
	next := r.combine(b, t, nil, v.Args()[1:]...)
	if v.Atomic() != ir.AtomicExchange {
		next = worst(b, next, old)
	}
	if next == nil {
		next = b.Int(t, 0)
	}
	r.requireSetIfGlobal(b, a, next)
	r.putShadow(b, a, r.i64(0), next, a.align)
	if old != nil && v.Atomic() != ir.AtomicExchange {
		return choose(b, r.isIn(b, a, ir.SpaceGlobal), b.Int(t, 0), old)
	}
	return old
}

func (r *rewriter) fillShadow(b *ir.Builder, a *access) {
	shadow := r.shadowOrZero(a.inst.Arg(1))
	r.requireSetIfGlobal(b, a, shadow)
	if a.canUnset() {
		when(b, r.hasWritten(b, a), 0, func() {
			kept := choose(b, r.isIn(b, a, ir.SpaceGlobal), b.Int(ir.I8, 0), shadow)
			b.Emit(ir.OpFill, ir.Void, ir.Attrs{Align: a.inst.Align}, r.writtenAt(b, a, r.i64(0)), b.Not(kept), a.bytes())
		})
	}
}

// copyShadow reports a copy to global memory if it has an unset byte that is not padding.
// Where the type does not say what is, all the bytes must be unset.
func (r *rewriter) copyShadow(b *ir.Builder, to, from *access) {
	if !to.canUnset() && !from.canUnset() {
		return
	}
	unit := to.unit(4)
	t := ir.Int(8 * int(unit))
	var needed *ir.Global
	if !r.isIn(b, to, ir.SpaceGlobal).IsZero() {
		needed = r.neededBytes(to, from)
	}
	start, gather := b.Int(t, 0), ir.OpUMax
	if needed == nil {
		start, gather = b.Int(t, -1), ir.OpUMin
	}
	found := eachStep(b, to.bytes(), unit, []*ir.Value{start}, func(at *ir.Value, sofar []*ir.Value) []*ir.Value {
		shadow := r.loadShadow(b, from, at, t, unit)
		if shadow == nil {
			shadow = b.Int(t, 0)
		}
		r.putShadow(b, to, at, shadow, unit)
		if needed != nil {
			mask := b.Load(t, b.Index(r.f.Address(needed), b.Op(ir.OpURem, at, r.i64(needed.Size)), 1), int(unit))
			shadow = b.Op(ir.OpAnd, shadow, mask)
		}
		return []*ir.Value{b.Op(gather, sofar[0], shadow)}
	})[0]
	if from.canUnset() {
		r.requireSetIfGlobal(b, to, choose(b, equals(b, to.bytes(), 0), b.Int(t, 0), found))
	}
}

// neededBytes returns a constant, which repeats, with 0xff for each byte of a copy that is not padding, or nil if that is unknown.
func (r *rewriter) neededBytes(to, from *access) *ir.Global {
	size, ok := to.bytes().ConstInt()
	if !ok {
		return nil
	}
	var mask []byte
	for _, t := range slices.Concat(to.roots, from.roots) {
		for _, candidate := range typesOfSize(pointee(t.source), size) {
			mask = intersect(mask, usedBytes(candidate))
		}
	}
	if mask == nil {
		return nil
	}
	return &ir.Global{
		Name: fmt.Sprint("vitro.check.used.", to.site), Space: ir.SpaceConstant, Size: size, Align: 4, Init: mask, ReadOnly: true, Internal: true,
	}
}
