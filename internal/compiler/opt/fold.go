package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// folder applies rules from a worklist. A rule returns nil if it does not
// apply, the instruction itself if it changed that in place, and otherwise the
// replacement, which it may build before the instruction.
type folder struct {
	*ir.Builder
	limit  license
	dom    *ir.DomTree // made on demand
	work   []*ir.Value
	queued []bool // by ID
}

// fold computes what is constant and rewrites each instruction into its
// simplest, canonical form, until no rule applies:
//
//   - a constant operand is on the right, and is added rather than subtracted;
//   - an address ends in its constant offset, as an index by an i64 with scale 1;
//   - no branch or select tests a negation, and truth values are booleans.
//
// Floating-point results change only where FlagContract or FlagFast allows it.
func fold(f *ir.Func, limit license) (changed bool) {
	changed = f.Prune()
	fo := &folder{Builder: ir.AtEnd(f.Entry()), limit: limit}
	for _, b := range slices.Backward(f.Blocks) {
		for v := b.Last(); v != nil; v = v.Prev() {
			fo.push(v)
		}
	}
	for len(fo.work) > 0 {
		v := pop(&fo.work)
		fo.queued[v.ID] = false
		changed = v.Block != nil && fo.visit(v) || changed
	}
	return changed
}

func (fo *folder) push(v *ir.Value) {
	if v.ID >= len(fo.queued) {
		fo.queued = append(fo.queued, make([]bool, fo.Func.NumValues()-len(fo.queued))...)
	}
	if v.Block != nil && !fo.queued[v.ID] {
		fo.queued[v.ID] = true
		fo.work = append(fo.work, v)
	}
}

// pushNew queues v and whatever it uses that is no older than firstID, so that
// arguments are visited before their users.
func (fo *folder) pushNew(v *ir.Value, firstID int) {
	next := len(fo.work)
	for fo.push(v); next < len(fo.work); next++ {
		for _, arg := range fo.work[next].Args() {
			if arg.ID >= firstID {
				fo.push(arg)
			}
		}
	}
}

func (fo *folder) visit(v *ir.Value) (changed bool) {
	if len(v.Uses()) == 0 && (v.IsPure() || v.Op == ir.OpPhi) || fo.isIdleWrite(v) {
		fo.remove(v)
		return true
	}
	*fo.Builder = *ir.Before(v)
	firstID := fo.Func.NumValues()
	w := fo.simplify(v)
	if w == nil {
		return false
	}
	if w != v {
		fo.replace(v, w)
	}
	if w == v || w.ID >= firstID {
		fo.pushNew(w, firstID)
	}
	return true
}

func (fo *folder) replace(v, w *ir.Value) {
	for _, use := range v.Uses() {
		fo.push(use.User)
	}
	if w.Name == "" && w.Block != nil {
		w.Name = v.Name
	}
	v.ReplaceUses(w)
	fo.remove(v)
}

// remove deletes v and, at once, what only v used, so that rules can trust the
// number of an instruction's uses.
func (fo *folder) remove(v *ir.Value) {
	for dead := []*ir.Value{v}; len(dead) > 0; {
		v := pop(&dead)
		args := v.Args()
		v.Remove()
		for _, arg := range args {
			if arg.Block != nil && len(arg.Uses()) == 0 && (arg.IsPure() || arg.Op == ir.OpPhi) {
				dead = append(dead, arg)
			}
		}
	}
}

func (fo *folder) simplify(v *ir.Value) *ir.Value {
	if w := fo.constant(v); w != nil {
		return w
	}
	if putConstantRight(v) {
		return v
	}
	if w := fo.throughChoice(v); w != nil {
		return w
	}
	switch op := v.Op; {
	case op >= ir.OpAdd && op <= ir.OpRotate:
		return fo.integer(v)
	case op >= ir.OpFAdd && op <= ir.OpFAbs:
		return fo.float(v)
	case op.IsConversion():
		return fo.conversion(v, v.Arg(0))
	case op >= ir.OpBuild && op <= ir.OpShuffle:
		return fo.vector(v)
	case op == ir.OpICmp:
		return fo.compareInts(v.Pred(), v.Arg(0), v.Arg(1))
	case op == ir.OpFCmp:
		return fo.compareFloats(v)
	case op == ir.OpSelect:
		return fo.choice(v.Arg(0), v.Arg(1), v.Arg(2))
	case op == ir.OpIndex:
		return fo.index(v.Arg(0), v.Arg(1), v.Imm)
	case op == ir.OpLoad:
		return fo.load(v)
	case op == ir.OpStore:
		return fo.storeElement(v, v.Arg(0), v.Arg(1))
	case op == ir.OpPhi:
		return fo.phi(v)
	case op == ir.OpBranch:
		return fo.branch(v)
	}
	return nil
}

func putConstantRight(v *ir.Value) (changed bool) {
	compares := v.Op == ir.OpICmp || v.Op == ir.OpFCmp
	if !compares && !v.Op.IsCommutative() && v.Op != ir.OpFMA && v.Op != ir.OpMulAdd {
		return false
	}
	x, y := v.Arg(0), v.Arg(1)
	if !isLiteral(x) || isLiteral(y) {
		return false
	}
	v.SetArg(0, y)
	v.SetArg(1, x)
	if compares {
		v.Imm = int64(v.Pred().Swapped())
	}
	return true
}

func (fo *folder) branch(v *ir.Value) *ir.Value {
	cond := v.Arg(0)
	if !isNot(cond) {
		return nil
	}
	v.SetArg(0, cond.Arg(0))
	v.Block.SwapSuccs()
	fo.push(cond)
	return v
}

// flagged emits an operation that has the type of its first argument.
func (fo *folder) flagged(op ir.Op, flags ir.Flags, args ...*ir.Value) *ir.Value {
	return fo.Emit(op, args[0].Type, ir.Attrs{Flags: flags}, args...)
}

func isLiteral(v *ir.Value) bool { return v.Op == ir.OpConst || v.Op == ir.OpUndef }

func usedOnce(v *ir.Value) bool { return len(v.Uses()) == 1 }

func isNot(v *ir.Value) bool { return v.Op == ir.OpXor && v.Arg(1).IsAllOnes() }

func isNegation(v *ir.Value) bool { return v.Op == ir.OpSub && v.Arg(0).IsZero() }

func isExtension(v *ir.Value) bool { return v.Op == ir.OpZExt || v.Op == ir.OpSExt }

// withConstant matches op applied to some x and a literal whose elements are equal.
func withConstant(v *ir.Value, op ir.Op) (x *ir.Value, bits uint64, ok bool) {
	if v.Op != op {
		return nil, 0, false
	}
	bits, ok = v.Arg(1).ConstBits()
	return v.Arg(0), bits, ok
}

// otherArg returns the argument of a binary instruction that is not x, or nil
// if neither is x.
func otherArg(v, x *ir.Value) *ir.Value {
	switch x {
	case v.Arg(0):
		return v.Arg(1)
	case v.Arg(1):
		return v.Arg(0)
	}
	return nil
}

// eitherOrder tries a rule on two operands, and then on them exchanged.
func eitherOrder(x, y *ir.Value, rule func(x, y *ir.Value) *ir.Value) *ir.Value {
	if w := rule(x, y); w != nil {
		return w
	}
	return rule(y, x)
}
