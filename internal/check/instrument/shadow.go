package instrument

import (
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
)

// A value's shadow is an integer of its size. Each byte is zero if the value's is set, and
// otherwise names the origin: the variable or buffer that was never written. A nil shadow is zero.

// UnknownOrigin is the origin of bytes from a buffer that the kernel cannot name, or from one object too many.
const UnknownOrigin = 0xff

type shadows struct {
	suspect    map[*ir.Value]bool // values that can be unset
	shadowOf   map[*ir.Value]*ir.Value
	openShadow []*ir.Value // phis whose shadows still lack their arguments
	origins    map[*Object]byte
}

func shadowType(t ir.Type) ir.Type {
	if t.IsBool() {
		return t.With(ir.I32) // as wide as most of what is compared
	}
	return t.With(ir.Int(int(t.Bits)))
}

func repeated(f *ir.Func, t ir.Type, value byte) *ir.Value {
	return f.Const(t, uint64(value)*0x0101010101010101)
}

func (r *rewriter) originOf(o *Object) byte {
	if r.origins[o] == 0 && len(r.Origins) < UnknownOrigin-1 {
		r.Origins = append(r.Origins, o)
		r.origins[o] = byte(len(r.Origins))
	}
	if r.origins[o] == 0 {
		return UnknownOrigin
	}
	return r.origins[o]
}

// findUnset finds the values that can be unset. The others need no shadow.
func (r *rewriter) findUnset(work []*ir.Value) {
	r.shadows = shadows{suspect: map[*ir.Value]bool{}, shadowOf: map[*ir.Value]*ir.Value{}, origins: map[*Object]byte{}}
	var found []*ir.Value
	mark := func(v *ir.Value) {
		if v.Type != ir.Void && !r.suspect[v] {
			r.suspect[v], found = true, append(found, v)
		}
	}
	for _, v := range work {
		if isMarker(v) || slices.ContainsFunc(r.accesses[v], (*access).canUnset) {
			mark(v)
		}
	}
	for i := 0; i < len(found); i++ {
		for _, use := range found[i].Uses() {
			if r.accesses[use.User] == nil {
				mark(use.User)
			}
		}
	}
}

func (r *rewriter) setShadow(v, shadow *ir.Value) {
	r.suspect[v], r.shadowOf[v] = shadow != nil, shadow
}

func (r *rewriter) shadow(v *ir.Value) *ir.Value {
	if !r.suspect[v] {
		return nil
	}
	if r.shadowOf[v] == nil {
		r.setShadow(v, r.deriveShadow(v))
	}
	return r.shadowOf[v]
}

func (r *rewriter) shadowOrZero(v *ir.Value) *ir.Value {
	if shadow := r.shadow(v); shadow != nil {
		return shadow
	}
	return r.f.Const(shadowType(v.Type), 0)
}

func (r *rewriter) finishShadows(work []*ir.Value) {
	for i := 0; i < len(r.openShadow); i++ {
		phi := r.openShadow[i]
		for edge, arg := range phi.Args() {
			r.shadowOf[phi].SetArg(edge, r.shadowOrZero(arg))
		}
	}
	for _, v := range work {
		if isMarker(v) {
			for _, use := range slices.Clone(v.Uses()) {
				if use.User.Op == ir.OpFill {
					use.User.Remove()
				}
			}
			v.Replace(r.f.Const(v.Type, 0))
		}
	}
}

// requireSet reports x if any of it is unset.
func (r *rewriter) requireSet(b *ir.Builder, x *ir.Value, kind HitKind, site func() int) {
	if shadow := r.shadow(x); shadow != nil {
		r.reportUnset(b, shadow, kind, site())
	}
}

func (r *rewriter) reportUnset(b *ir.Builder, shadow *ir.Value, kind HitKind, site int) {
	if shadow.IsZero() {
		return
	}
	shadow = collapse(b, shadow)
	when(b, nonZero(b, shadow), ir.FlagUnlikely, func() {
		r.call(b, "bad_value", r.i32(int(kind)), r.i32(site), r.group, r.local, b.Convert(ir.OpZExt, shadow, ir.I64))
	})
}

// deriveShadow is exact for whatever only moves bytes. Of any other result, all is unset if any operand is.
func (r *rewriter) deriveShadow(v *ir.Value) *ir.Value {
	b, t := ir.Before(v), shadowType(v.Type)
	switch v.Op {
	case ir.OpPhi:
		r.openShadow = append(r.openShadow, v)
		return v.Block.NewPhi(t)
	case ir.OpSelect:
		return r.combine(b, t, r.moved(b, v, 1, 3), v.Arg(0))
	case ir.OpBuild, ir.OpSplat, ir.OpShuffle:
		return r.moved(b, v, 0, len(v.Args()))
	case ir.OpExtract, ir.OpInsert, ir.OpLaneShuffle:
		last := len(v.Args()) - 1
		return r.combine(b, t, r.moved(b, v, 0, last), v.Arg(last))
	case ir.OpTrunc, ir.OpZExt, ir.OpBitcast:
		if !v.Type.IsBool() && !v.Arg(0).Type.IsBool() {
			return b.Convert(v.Op, r.shadowOrZero(v.Arg(0)), t)
		}
	case ir.OpAnd, ir.OpOr:
		return worst(b, r.unlessDecided(b, v, 0), r.unlessDecided(b, v, 1))
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if n, ok := v.Arg(1).ConstInt(); ok {
			return b.Op(min(v.Op, ir.OpLShr), r.shadowOrZero(v.Arg(0)), b.Int(t, n&^7))
		}
	case ir.OpMul:
		if all := r.combine(b, t, nil, v.Args()...); all != nil {
			return resize(b, resize(b, all, t.With(ir.I8)), t)
		}
	case ir.OpLaneReduce, ir.OpLaneScan:
		return b.Emit(v.Op, t, ir.Attrs{Imm: int64(ir.OpUMax), Flags: v.Flags & ir.FlagExclusive}, r.shadowOrZero(v.Arg(0)))
	case ir.OpBuiltin:
		return r.builtinShadow(b, v)
	}
	return r.combine(b, t, nil, v.Args()...)
}

func (r *rewriter) builtinShadow(b *ir.Builder, v *ir.Value) *ir.Value {
	t, last := shadowType(v.Type), len(v.Args())-1
	switch v.Sym {
	case markerName:
		index, _ := v.Arg(0).ConstInt()
		return repeated(r.f, t, r.originOf(r.variables[index]))
	case "select", "shuffle", "shuffle2":
		return r.combine(b, t, r.moved(b, v, 0, last), v.Arg(last))
	case "bitselect":
		mask := asInteger(b, v.Arg(last))
		first := b.Select(b.Cmp(ir.EQ, mask, b.Int(t, -1)), b.Int(t, 0), r.shadowOrZero(v.Arg(0)))
		return r.combine(b, t, worst(b, first, b.Select(nonZero(b, mask), r.shadowOrZero(v.Arg(1)), b.Int(t, 0))), v.Arg(last))
	case "cross":
		if all := r.combine(b, t, nil, v.Args()...); all != nil && t.Len() == 4 {
			return b.Insert(all, b.Int(t.Elem(), 0), 3)
		}
	}
	switch {
	case isCollective(v):
		return r.collectiveShadow(b, v)
	case !v.Flags.Has(ir.FlagPure | ir.FlagReadOnly):
		return nil
	}
	return r.combine(b, t, nil, v.Args()...)
}

// collectiveShadow passes shadows between work-items as v passes values.
func (r *rewriter) collectiveShadow(b *ir.Builder, v *ir.Value) *ir.Value {
	shadow := r.moved(b, v, 0, 1)
	if strings.Contains(v.Sym, "broadcast") {
		return shadow
	}
	shadow.Sym = "u_work_group_reduce_max"
	for _, span := range []string{"scan_inclusive", "scan_exclusive"} {
		if strings.Contains(v.Sym, span) {
			shadow.Sym = "u_work_group_" + span + "_max"
		}
	}
	return shadow
}

// moved does v again, on the shadows of its arguments from first up to end.
func (r *rewriter) moved(b *ir.Builder, v *ir.Value, first, end int) *ir.Value {
	args, attrs := slices.Clone(v.Args()), v.Attrs
	for i := first; i < end; i++ {
		args[i] = r.shadowOrZero(args[i])
	}
	attrs.Flags &= ir.FlagPure
	return b.Emit(v.Op, shadowType(v.Type), attrs, args...)
}

// unlessDecided returns the shadow of one operand of an and or an or, but for where the other decides the result.
func (r *rewriter) unlessDecided(b *ir.Builder, v *ir.Value, i int) *ir.Value {
	shadow, other := r.shadow(v.Arg(i)), v.Arg(1-i)
	if shadow == nil {
		return nil
	}
	t, decisive := shadow.Type, int64(0)
	if v.Op == ir.OpOr {
		if other.Op == ir.OpShl || other.Op == ir.OpLShr { // hashes are full of these, which are never all ones
			return shadow
		}
		decisive = -1
	}
	// A byte of which a bit-field takes only a part counts as set once that field is.
	makesRoom := v.Op == ir.OpAnd && onlyUser(v, ir.OpOr) != nil
	if makesRoom && other.Op == ir.OpXor && other.Arg(0).Op == ir.OpShl && other.Arg(1).IsAllOnes() && !v.Type.IsBool() {
		return b.Op(ir.OpAnd, shadow, zeroBytes(b, other.Arg(0)))
	}
	if bits, ok := other.ConstBits(); ok && !v.Type.IsBool() {
		var kept uint64
		for shift := 0; shift < int(t.Bits); shift += 8 {
			if part := byte(bits >> shift); part != byte(decisive) && (!makesRoom || part == 0xff) {
				kept |= 0xff << shift
			}
		}
		return b.Op(ir.OpAnd, shadow, r.f.Const(t, kept))
	}
	decides := b.Cmp(ir.EQ, other, b.Int(other.Type, decisive))
	if otherShadow := r.shadow(other); otherShadow != nil {
		decides = b.Op(ir.OpAnd, decides, b.Cmp(ir.EQ, otherShadow, b.Int(t, 0)))
	}
	return b.Select(decides, b.Int(t, 0), shadow)
}

// zeroBytes returns 0xff for each byte of x that is zero.
func zeroBytes(b *ir.Builder, x *ir.Value) *ir.Value {
	low := repeated(b.Func, x.Type, 0x7f)
	tops := b.Not(b.Op(ir.OpOr, b.Op(ir.OpOr, b.Op(ir.OpAdd, b.Op(ir.OpAnd, x, low), low), x), low))
	return b.Op(ir.OpMul, b.Op(ir.OpLShr, tops, b.Int(x.Type, 7)), b.Int(x.Type, 0xff))
}

// combine adds to a shadow of type t those of some operands.
func (r *rewriter) combine(b *ir.Builder, t ir.Type, sofar *ir.Value, operands ...*ir.Value) *ir.Value {
	for _, x := range operands {
		shadow := r.shadow(x)
		switch {
		case shadow == nil:
		case shadow.Type.Len() == t.Len():
			sofar = worst(b, sofar, resize(b, shadow, t))
		default:
			sofar = worst(b, sofar, b.Splat(resize(b, collapse(b, shadow), t.Elem()), t.Len()))
		}
	}
	return sofar
}

// worst picks one of two shadows, since their union would mix the bits of two origins.
func worst(b *ir.Builder, x, y *ir.Value) *ir.Value {
	switch {
	case x == nil || x == y:
		return y
	case y == nil:
		return x
	}
	return b.Op(ir.OpUMax, x, y)
}

// collapse returns a scalar that is zero only if all the elements of x are.
func collapse(b *ir.Builder, x *ir.Value) (all *ir.Value) {
	for i := range x.Type.Len() {
		all = worst(b, all, b.Extract(x, i))
	}
	return all
}

// resize changes the width of a shadow, and keeps it from being zero.
func resize(b *ir.Builder, x *ir.Value, to ir.Type) *ir.Value {
	for x.Type.Bits > to.Bits {
		half := x.Type.With(ir.Int(int(x.Type.Bits) / 2))
		x = worst(b, b.Convert(ir.OpTrunc, x, half), b.Convert(ir.OpTrunc, b.Op(ir.OpLShr, x, b.Int(x.Type, int64(half.Bits))), half))
	}
	bits := x.Type.Bits
	for x = b.Convert(ir.OpZExt, x, to); bits < to.Bits; bits *= 2 {
		x = b.Op(ir.OpOr, x, b.Op(ir.OpShl, x, b.Int(to, int64(bits))))
	}
	return x
}
