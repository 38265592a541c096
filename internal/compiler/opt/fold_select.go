package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// compareInts simplifies a comparison of integers or pointers.
func (fo *folder) compareInts(p ir.Pred, x, y *ir.Value) *ir.Value {
	if holds, known := decideComparison(p, x, y); known {
		return boolean(fo.Func, x.Type.With(ir.Bool), holds)
	}
	if isExtension(x) {
		if narrow := fo.unextended(y, x.Op, x.Arg(0).Type); narrow != nil {
			if x.Op == ir.OpZExt && p.IsSigned() {
				p += ir.ULT - ir.SLT
			}
			return fo.Cmp(p, x.Arg(0), narrow)
		}
	}
	if p != ir.EQ && p != ir.NE || !usedOnce(x) {
		return nil
	}
	if (x.Op == ir.OpSub || x.Op == ir.OpXor) && y.IsZero() {
		return fo.Cmp(p, x.Arg(0), x.Arg(1))
	}
	if a, c, ok := withConstant(x, ir.OpAdd); ok && y.Op == ir.OpConst {
		return fo.Cmp(p, a, fo.Op(ir.OpSub, y, fo.Func.Const(y.Type, c)))
	}
	return nil
}

// boolean returns the literal true or false of type t.
func boolean(f *ir.Func, t ir.Type, holds bool) *ir.Value {
	if holds {
		return f.Const(t, 1)
	}
	return f.Const(t, 0)
}

// decideComparison gives the result of a comparison that has only one.
func decideComparison(p ir.Pred, x, y *ir.Value) (holds, known bool) {
	if x == y {
		return compareNumbers(p, 0, 0), true
	}
	if x.Type.IsPtr() {
		baseX, offsetX := splitOffset(x)
		baseY, offsetY := splitOffset(y)
		if y.IsZero() && baseX.Op == ir.OpAlloca && (p == ir.EQ || p == ir.NE) {
			return p == ir.NE, true
		}
		return compareNumbers(p, offsetX, offsetY), baseX == baseY && !isLiteral(baseX)
	}
	n, ok := y.ConstInt()
	if !ok {
		return false, false
	}
	largest := possibleBits(x)
	switch {
	case p == ir.EQ || p == ir.NE:
		return p == ir.NE, y.Bits(0)&^largest != 0
	case p.IsSigned() && largest&signBit(x.Type) != 0:
		return false, false
	case !p.IsSigned():
		// Moving both sides down by 2^63 orders them as signed numbers.
		const bias = 1 << 63
		low, high, n := int64(-bias), int64(largest-bias), int64(y.Bits(0)-bias)
		return compareNumbers(p, low, n), compareNumbers(p, low, n) == compareNumbers(p, high, n)
	}
	return compareNumbers(p, 0, n), compareNumbers(p, 0, n) == compareNumbers(p, int64(largest), n)
}

// compareNumbers applies an integer relation, signed or not, to exact numbers.
func compareNumbers(p ir.Pred, x, y int64) bool {
	switch p {
	case ir.EQ:
		return x == y
	case ir.SLT, ir.ULT:
		return x < y
	case ir.SGT, ir.UGT:
		return x > y
	}
	return !compareNumbers(p.Inverse(), x, y)
}

// unextended returns the value of type t that ext turns into v, if one is at hand.
func (fo *folder) unextended(v *ir.Value, ext ir.Op, t ir.Type) *ir.Value {
	if v.Op == ext && v.Arg(0).Type == t {
		return v.Arg(0)
	}
	bits, ok := v.ConstBits()
	if ok && (ext == ir.OpZExt && bits <= t.Mask() || ext == ir.OpSExt && t.Signed(bits) == v.Type.Signed(bits)) {
		return fo.Func.Const(t, bits)
	}
	return nil
}

// choice simplifies a select.
func (fo *folder) choice(cond, x, y *ir.Value) *ir.Value {
	switch {
	case cond.IsAllOnes() || x == y || y.Op == ir.OpUndef:
		return x
	case cond.IsZero() || cond.Op == ir.OpUndef || x.Op == ir.OpUndef:
		return y
	case isNot(cond):
		return fo.Select(cond.Arg(0), y, x)
	case x.Op == ir.OpSelect && x.Arg(0) == cond:
		return fo.Select(cond, x.Arg(1), y)
	case y.Op == ir.OpSelect && y.Arg(0) == cond:
		return fo.Select(cond, x, y.Arg(2))
	case cond.Op == ir.OpSplat:
		return fo.Select(cond.Arg(0), x, y)
	case cond.Type.Lanes != x.Type.Lanes:
		return nil
	case x.Op == ir.OpSelect && x.Arg(2) == y && x.Arg(0).Type == cond.Type && usedOnce(x):
		return fo.Select(fo.Op(ir.OpAnd, cond, x.Arg(0)), x.Arg(1), y)
	case x.Type.IsBool():
		return fo.chooseBooleans(cond, x, y)
	case x.Type.IsInt():
		return fo.chooseInts(cond, x, y)
	case x.Type.IsFloat():
		return fo.chooseFloats(cond, x, y)
	}
	return nil
}

func (fo *folder) chooseBooleans(cond, x, y *ir.Value) *ir.Value {
	switch {
	case y.IsZero() || y == cond:
		return fo.Op(ir.OpAnd, cond, x)
	case x.IsAllOnes() || x == cond:
		return fo.Op(ir.OpOr, cond, y)
	case x.IsZero():
		return fo.Op(ir.OpAnd, fo.Not(cond), y)
	case y.IsAllOnes():
		return fo.Op(ir.OpOr, fo.Not(cond), x)
	}
	return nil
}

func (fo *folder) chooseInts(cond, x, y *ir.Value) *ir.Value {
	if cond.Op == ir.OpICmp {
		if w := fo.extremum(cond.Pred(), cond.Arg(0), cond.Arg(1), x, y); w != nil {
			return w
		}
		if w := fo.extremum(cond.Pred().Inverse(), cond.Arg(0), cond.Arg(1), y, x); w != nil {
			return w
		}
	}
	for _, ext := range []ir.Op{ir.OpZExt, ir.OpSExt} {
		narrow := cond.Type
		if x.Op == ext && y.Op == ext && usedOnce(x) && usedOnce(y) {
			narrow = x.Arg(0).Type
		}
		if a, b := fo.unextended(x, ext, narrow), fo.unextended(y, ext, narrow); a != nil && b != nil {
			return fo.Convert(ext, fo.Select(cond, a, b), x.Type)
		}
	}
	return nil
}

// extremum matches "a p b ? x : y" as a minimum, a maximum or an absolute value.
func (fo *folder) extremum(p ir.Pred, a, b, x, y *ir.Value) *ir.Value {
	if a == y && b.IsZero() && isNegation(x) && x.Arg(1) == a && (p == ir.SLT || p == ir.SLE) {
		return fo.Op(ir.OpSMax, x, y)
	}
	if a != x || b != y {
		return nil
	}
	switch p {
	case ir.EQ:
		return y
	case ir.SLT, ir.SLE:
		return fo.Op(ir.OpSMin, x, y)
	case ir.SGT, ir.SGE:
		return fo.Op(ir.OpSMax, x, y)
	case ir.ULT, ir.ULE:
		return fo.Op(ir.OpUMin, x, y)
	case ir.UGT, ir.UGE:
		return fo.Op(ir.OpUMax, x, y)
	}
	return x
}

// maxWeb bounds the phis and selects that are examined together.
const maxWeb = 24

// phi simplifies a phi that, with those that feed it, merges only one value or
// only truth values.
func (fo *folder) phi(v *ir.Value) *ir.Value {
	if w := fo.onlyValue(v, []*ir.Value{v}); w != nil {
		return w
	}
	if web := webOf(v, ir.OpPhi); web != nil {
		if w := fo.onlyValue(v, web); w != nil {
			return w
		}
	}
	if v.Type.IsInt() && !v.Type.IsBool() && !isVector(v) {
		return fo.booleanWeb(webOf(v, ir.OpSelect))
	}
	return nil
}

// merged returns the arguments of a phi or select that can be its result.
func merged(v *ir.Value) []*ir.Value {
	if v.Op == ir.OpSelect {
		return v.Args()[1:]
	}
	return v.Args()
}

// webOf returns v and the phis, and instructions of one more kind, from which
// its value can come; or nil if they are too many.
func webOf(v *ir.Value, also ir.Op) []*ir.Value {
	web := []*ir.Value{v}
	for i := 0; i < len(web); i++ {
		for _, arg := range merged(web[i]) {
			if (arg.Op == ir.OpPhi || arg.Op == also) && !slices.Contains(web, arg) {
				if web = append(web, arg); len(web) > maxWeb {
					return nil
				}
			}
		}
	}
	return web
}

// onlyValue returns the one defined value that enters a web of phis, if it can
// stand for v.
func (fo *folder) onlyValue(v *ir.Value, web []*ir.Value) *ir.Value {
	var only *ir.Value
	undefined := false
	for _, phi := range web {
		for _, arg := range phi.Args() {
			switch {
			case arg.Op == ir.OpUndef:
				undefined = true
			case arg == only || slices.Contains(web, arg):
			case only != nil:
				return nil
			default:
				only = arg
			}
		}
	}
	if only == nil {
		return fo.Func.Undef(v.Type)
	}
	if undefined && only.Block != nil {
		if fo.dom == nil {
			fo.dom = ir.Dominators(fo.Func)
		}
		if only.Block == v.Block || !fo.dom.Dominates(only.Block, v.Block) {
			return nil
		}
	}
	return only
}

// booleanWeb makes booleans of a web that carries only 0 and 1, as a variable
// of type bool does, and returns the replacement of its first member.
func (fo *folder) booleanWeb(web []*ir.Value) *ir.Value {
	narrow := func(arg *ir.Value) *ir.Value {
		if arg.Op == ir.OpUndef {
			return fo.Func.Undef(ir.Bool)
		}
		return fo.unextended(arg, ir.OpZExt, ir.Bool)
	}
	for _, v := range web {
		if slices.ContainsFunc(merged(v), func(arg *ir.Value) bool { return narrow(arg) == nil && !slices.Contains(web, arg) }) {
			return nil
		}
	}
	twins := make([]*ir.Value, len(web))
	for i, v := range web {
		twins[i] = ir.Before(v).Emit(v.Op, ir.Bool, ir.Attrs{}, v.Args()...)
		twins[i].Name = v.Name
	}
	for _, twin := range twins {
		for k := len(twin.Args()) - len(merged(twin)); k < len(twin.Args()); k++ {
			if i := slices.Index(web, twin.Arg(k)); i >= 0 {
				twin.SetArg(k, twins[i])
			} else {
				twin.SetArg(k, narrow(twin.Arg(k)))
			}
		}
	}
	var first *ir.Value
	for i, v := range slices.Backward(web) {
		first = after(fo.Func, twins[i]).Convert(ir.OpZExt, twins[i], v.Type)
		if fo.push(first); i > 0 {
			for _, use := range v.Uses() {
				fo.push(use.User)
			}
			v.Replace(first)
		}
		fo.push(twins[i])
	}
	return first
}
