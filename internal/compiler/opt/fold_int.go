package opt

import (
	"math/bits"
	"slices"

	"vitro/internal/compiler/ir"
)

// integer simplifies a binary operation on integers.
func (fo *folder) integer(v *ir.Value) *ir.Value {
	x, y := v.Arg(0), v.Arg(1)
	if w := fo.identity(v, x, y); w != nil {
		return w
	}
	if w := fo.joinConstants(v, x, y); w != nil {
		return w
	}
	switch v.Op {
	case ir.OpAdd:
		return eitherOrder(x, y, func(x, y *ir.Value) *ir.Value { return fo.sum(v, x, y) })
	case ir.OpSub:
		return fo.difference(v, x, y)
	case ir.OpMul:
		if y.IsAllOnes() {
			return fo.flagged(ir.OpSub, v.Flags&ir.FlagNoSignedWrap, fo.Int(v.Type, 0), x)
		}
	case ir.OpSDiv, ir.OpUDiv, ir.OpSRem, ir.OpURem:
		return fo.division(v.Op, x, y)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return fo.logic(v, x, y)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return fo.shift(v, x, y)
	}
	return nil
}

// identity handles an operand that changes nothing or decides all, and equal operands.
func (fo *folder) identity(v, x, y *ir.Value) *ir.Value {
	n, known := y.ConstBits()
	zero, one, ones := known && n == 0, known && n == 1, y.IsAllOnes()
	var givesX, givesY, givesZero bool
	switch v.Op {
	case ir.OpAdd, ir.OpRotate:
		givesX = zero
	case ir.OpSub, ir.OpXor:
		givesX, givesZero = zero, x == y
	case ir.OpMul:
		givesX, givesZero = one, zero
	case ir.OpSDiv, ir.OpUDiv:
		givesX = one
	case ir.OpSRem, ir.OpURem:
		givesZero = one
	case ir.OpAnd, ir.OpUMin:
		givesX, givesZero = ones || x == y, zero
	case ir.OpOr, ir.OpUMax:
		givesX, givesY = zero || x == y, ones
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		givesX = zero || x.IsZero()
	case ir.OpSMin, ir.OpSMax:
		givesX = x == y || v.Op == ir.OpSMax && zero && isNonNegative(x)
	}
	switch {
	case givesX:
		return x
	case givesY:
		return y
	case givesZero:
		return fo.Int(v.Type, 0)
	}
	return nil
}

// joinConstants rewrites (a op c) op d as a op (c op d).
func (fo *folder) joinConstants(v, x, d *ir.Value) *ir.Value {
	if d.Op != ir.OpConst {
		return nil
	}
	if v.Op == ir.OpAdd && x.Op == ir.OpSub && x.Arg(0).Op == ir.OpConst {
		c := x.Arg(0)
		return fo.flagged(ir.OpSub, keptFlags(v, x, c, d)&ir.FlagNoSignedWrap, evaluate(fo.Func, v, []*ir.Value{c, d}), x.Arg(1))
	}
	if !v.Op.IsCommutative() || x.Op != v.Op || x.Arg(1).Op != ir.OpConst {
		return nil
	}
	c := x.Arg(1)
	return fo.flagged(v.Op, keptFlags(v, x, c, d), x.Arg(0), evaluate(fo.Func, v, []*ir.Value{c, d}))
}

// keptFlags returns the promises of outer and inner that survive when their
// constants are combined first.
func keptFlags(outer, inner, c, d *ir.Value) ir.Flags {
	flags := outer.Flags & inner.Flags & noWrap
	m, okM := c.ConstInt()
	n, okN := d.ConstInt()
	const small = 1 << 31 // below this, int64 holds the exact result
	exact := m + n
	if outer.Op == ir.OpMul {
		exact = m * n
	}
	if !okM || !okN || max(m, n) >= small || min(m, n) <= -small || c.Type.Signed(uint64(exact)) != exact {
		flags &^= ir.FlagNoSignedWrap
	}
	return flags
}

func (fo *folder) sum(v, x, y *ir.Value) *ir.Value {
	switch {
	case x.Op == ir.OpSub && x.Arg(1) == y:
		return x.Arg(0)
	case isNegation(y) && !isLiteral(x):
		return fo.flagged(ir.OpSub, v.Flags&y.Flags&ir.FlagNoSignedWrap, x, y.Arg(1))
	}
	return fo.rotation(x, y, false)
}

func (fo *folder) difference(v, x, y *ir.Value) *ir.Value {
	if n, ok := y.ConstBits(); ok {
		flags := v.Flags & ir.FlagNoSignedWrap
		if n == signBit(v.Type) {
			flags = 0
		}
		return fo.flagged(ir.OpAdd, flags, x, fo.Func.Const(v.Type, -n))
	}
	switch {
	case x.Op == ir.OpAdd && otherArg(x, y) != nil:
		return otherArg(x, y)
	case y.Op == ir.OpAdd && otherArg(y, x) != nil:
		return fo.Op(ir.OpSub, fo.Int(v.Type, 0), otherArg(y, x))
	case y.Op == ir.OpSub && y.Arg(0) == x:
		return y.Arg(1)
	case isNegation(y):
		return fo.flagged(ir.OpAdd, v.Flags&y.Flags&ir.FlagNoSignedWrap, x, y.Arg(1))
	}
	return nil
}

func (fo *folder) division(op ir.Op, x, y *ir.Value) *ir.Value {
	n, ok := y.ConstBits()
	signed := op == ir.OpSDiv || op == ir.OpSRem
	if !ok || n == 0 || signed && (n&signBit(y.Type) != 0 || !isNonNegative(x)) {
		return nil
	}
	remainder, small := op == ir.OpSRem || op == ir.OpURem, possibleBits(x) < n
	switch {
	case small && remainder:
		return x
	case small:
		return fo.Int(x.Type, 0)
	case n&(n-1) != 0:
		return nil
	case remainder:
		return fo.Op(ir.OpAnd, x, fo.Func.Const(x.Type, n-1))
	}
	return fo.Op(ir.OpLShr, x, fo.Int(x.Type, int64(bits.TrailingZeros64(n))))
}

func (fo *folder) logic(v, x, y *ir.Value) *ir.Value {
	if mask, ok := y.ConstBits(); ok {
		return fo.logicWithConstant(v, x, mask)
	}
	if x.Op == y.Op && isExtension(x) && x.Arg(0).Type.IsBool() && y.Arg(0).Type.IsBool() {
		return fo.Convert(x.Op, fo.Op(v.Op, x.Arg(0), y.Arg(0)), v.Type)
	}
	return eitherOrder(x, y, func(x, y *ir.Value) *ir.Value {
		switch {
		case areOpposite(x, y) && v.Op == ir.OpAnd:
			return fo.Int(v.Type, 0)
		case areOpposite(x, y):
			return fo.Int(v.Type, -1)
		case v.Op == ir.OpXor && x.Op == ir.OpXor && otherArg(x, y) != nil:
			return otherArg(x, y)
		case v.Op != ir.OpXor && (x.Op == ir.OpAnd || x.Op == ir.OpOr) && otherArg(x, y) != nil:
			if x.Op == v.Op {
				return x
			}
			return y
		case v.Op == ir.OpAnd && x.Op == ir.OpSExt && x.Arg(0).Type.IsBool():
			return fo.Select(x.Arg(0), y, fo.Int(v.Type, 0))
		case v.Op == ir.OpAnd:
			return nil
		}
		if w := fo.blend(x, y); w != nil {
			return w
		}
		return fo.rotation(x, y, v.Op == ir.OpOr)
	})
}

func (fo *folder) logicWithConstant(v, x *ir.Value, mask uint64) *ir.Value {
	if isNot(v) && (x.Op == ir.OpICmp || x.Op == ir.OpFCmp) && usedOnce(x) {
		return fo.Emit(x.Op, x.Type, ir.Attrs{Imm: int64(x.Pred().Inverse()), Flags: x.Flags}, x.Args()...)
	}
	switch possible := possibleBits(x); {
	case v.Op == ir.OpOr && possible&mask == 0:
		// As a sum it has a stride, and joins other offsets.
		return fo.flagged(ir.OpAdd, noWrap, x, v.Arg(1))
	case v.Op != ir.OpAnd:
		return nil
	case possible&^mask == 0:
		return x
	case possible&mask == 0:
		return fo.Int(v.Type, 0)
	}
	if w := sameInBits(x, mask); w != nil {
		return fo.Op(ir.OpAnd, w, v.Arg(1))
	}
	return nil
}

// areOpposite reports whether x is y with every bit inverted.
func areOpposite(x, y *ir.Value) bool {
	if x.Op == y.Op && (x.Op == ir.OpICmp || x.Op == ir.OpFCmp) {
		return x.Pred() == y.Pred().Inverse() && x.Arg(0) == y.Arg(0) && x.Arg(1) == y.Arg(1)
	}
	return isNot(x) && x.Arg(0) == y
}

// blend unites two selects of which exactly one gives zero.
func (fo *folder) blend(x, y *ir.Value) *ir.Value {
	if x.Op != ir.OpSelect || y.Op != ir.OpSelect || !x.Arg(2).IsZero() {
		return nil
	}
	switch cond := x.Arg(0); {
	case cond == y.Arg(0) && y.Arg(1).IsZero():
		return fo.Select(cond, x.Arg(1), y.Arg(2))
	case areOpposite(cond, y.Arg(0)) && y.Arg(2).IsZero():
		return fo.Select(cond, x.Arg(1), y.Arg(1))
	}
	return nil
}

// rotation matches the two halves of a rotation. A variable count may be zero,
// which is right only if an or combines them.
func (fo *folder) rotation(left, right *ir.Value, variable bool) *ir.Value {
	if left.Op != ir.OpShl || right.Op != ir.OpLShr || left.Arg(0) != right.Arg(0) {
		return nil
	}
	width := uint64(left.Type.Bits)
	m, okM := left.Arg(1).ConstBits()
	n, okN := right.Arg(1).ConstBits()
	if okM && okN && m < width && n < width && m+n == width {
		return fo.Op(ir.OpRotate, left.Arg(0), left.Arg(1))
	}
	up, maskUp, okUp := withConstant(left.Arg(1), ir.OpAnd)
	down, maskDown, okDown := withConstant(right.Arg(1), ir.OpAnd)
	complements := func(a, b *ir.Value) bool {
		if a.Op != ir.OpSub || a.Arg(1) != b {
			return false
		}
		total, ok := a.Arg(0).ConstBits()
		return ok && total%width == 0
	}
	if variable && okUp && okDown && maskUp == width-1 && maskDown == width-1 && (complements(up, down) || complements(down, up)) {
		return fo.Op(ir.OpRotate, left.Arg(0), up)
	}
	return nil
}

func (fo *folder) shift(v, x, count *ir.Value) *ir.Value {
	n, ok := count.ConstBits()
	t := v.Type
	switch {
	case !ok || n >= uint64(t.Bits):
		return nil
	case possibleBits(v) == 0:
		return fo.Int(t, 0)
	case v.Op == ir.OpAShr && isNonNegative(x):
		return fo.Op(ir.OpLShr, x, count)
	}
	if inner, m, ok := withConstant(x, v.Op); ok && m < uint64(t.Bits) && m+n < uint64(t.Bits) {
		return fo.flagged(v.Op, v.Flags&x.Flags, inner, fo.Func.Const(t, m+n))
	}
	if v.Op == ir.OpShl {
		return nil
	}
	if x.Op == ir.OpShl && x.Arg(1) == count {
		return fo.shiftBack(v.Op, x, n)
	}
	if w := sameInBits(x, t.Mask()>>n<<n); w != nil && !mayRotate(x) {
		return fo.Op(v.Op, w, count)
	}
	return nil
}

// mayRotate reports whether x could be in a rotation that is not yet matched.
func mayRotate(x *ir.Value) bool {
	const few = 16
	return len(x.Uses()) > few || slices.ContainsFunc(x.Uses(), func(use ir.Use) bool { return use.User.Op == ir.OpShl })
}

// shiftBack simplifies a shift right by as much as left, n bits, shifted left.
func (fo *folder) shiftBack(op ir.Op, left *ir.Value, n uint64) *ir.Value {
	x, t := left.Arg(0), left.Type
	switch kept := int(t.Bits) - int(n); {
	case op == ir.OpLShr:
		return fo.Op(ir.OpAnd, x, fo.Func.Const(t, t.Mask()>>n))
	case left.Flags.Has(ir.FlagNoSignedWrap):
		return x
	case kept == 32:
		return fo.Convert(ir.OpSExt, fo.Convert(ir.OpTrunc, x, t.With(ir.I32)), t)
	}
	return nil
}
