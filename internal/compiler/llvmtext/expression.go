package llvmtext

import (
	"math"

	"vitro/internal/compiler/ir"
)

// opNamed returns the arithmetic or conversion for which LLVM and the IR have
// the same name, or OpInvalid.
func opNamed(word string) ir.Op { return sharedOps[word] }

var sharedOps = func() map[string]ir.Op {
	ops := map[string]ir.Op{"addrspacecast": ir.OpSpaceCast}
	for op := range ir.NumOps {
		if isBinaryInstruction(op) || op.IsConversion() && op != ir.OpSpaceCast {
			ops[op.String()] = op
		}
	}
	return ops
}()

func isBinaryInstruction(op ir.Op) bool {
	return op >= ir.OpAdd && op <= ir.OpAShr || op >= ir.OpFAdd && op <= ir.OpFDiv
}

// isExpression reports whether word can begin a constant expression.
func isExpression(word string) bool {
	switch word {
	case "getelementptr", "icmp", "fcmp", "select", "extractelement", "insertelement", "shufflevector":
		return true
	}
	return opNamed(word) != ir.OpInvalid
}

// expression reads what follows the opcode of a pure instruction or, in
// parentheses and with a type for every operand, of a constant expression.
func (r *reader) expression(word string, constant bool) *ir.Value {
	flags := r.flags()
	var relation string
	if word == "icmp" || word == "fcmp" {
		relation = r.next()
	}
	if constant {
		r.expect("(")
	}
	var v *ir.Value
	switch op := opNamed(word); {
	case op.IsConversion():
		x := r.operand()
		r.expect("to")
		v = r.convert(op, flags, x, r.valueType())
	case op != ir.OpInvalid || relation != "" || word == "frem":
		x := r.operand()
		if r.expect(","); constant {
			r.typ()
		}
		v = r.binary(word, relation, flags, x, r.value(x.typ))
	default:
		v = r.otherExpression(word, flags)
	}
	if constant {
		r.expect(")")
	}
	return v
}

func (r *reader) otherExpression(word string, flags ir.Flags) *ir.Value {
	switch word {
	case "getelementptr":
		return r.elementPointer()
	case "freeze":
		return r.operand().Value
	case "fneg":
		return r.flagged(ir.OpFNeg, flags, r.operand().Value)
	case "select":
		return r.Select(r.operand().Value, r.nextOperand().Value, r.nextOperand().Value)
	case "extractelement":
		x, index := r.operand().Value, r.laneIndex()
		if !x.Type.IsVector() {
			return x
		}
		return r.Emit(ir.OpExtract, x.Type.Elem(), ir.Attrs{}, x, index)
	case "insertelement":
		x, elem, index := r.operand().Value, r.nextOperand().Value, r.laneIndex()
		if !x.Type.IsVector() {
			return elem
		}
		return r.Op(ir.OpInsert, x, elem, index)
	case "shufflevector":
		return r.shuffle()
	}
	r.unsupported("the LLVM instruction '" + word + "'")
	return nil
}

func (r *reader) flagged(op ir.Op, flags ir.Flags, args ...*ir.Value) *ir.Value {
	return r.Emit(op, args[0].Type, ir.Attrs{Flags: flagsFor(op, flags)}, args...)
}

func (r *reader) binary(word, relation string, flags ir.Flags, x operand, y *ir.Value) *ir.Value {
	switch {
	case relation == "true" || relation == "false":
		return r.Func.Const(x.Type.With(ir.Bool), uint64(boolToInt(relation == "true")))
	case relation != "" && x.typ.wide:
		return r.wideCompare(r.relation(relation, false), r.halves(x.Value), r.halves(y))
	case relation != "":
		v := r.Cmp(r.relation(relation, word == "fcmp"), x.Value, y)
		v.Flags = flagsFor(v.Op, flags)
		return v
	case word == "frem":
		return r.builtin("fmod", x.Type, flags, x.Value, y)
	case x.typ.wide:
		return r.join(r.wideBinary(opNamed(word), r.halves(x.Value), r.halves(y)))
	}
	return r.flagged(opNamed(word), flags, x.Value, y)
}

func boolToInt(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (r *reader) relation(name string, float bool) ir.Pred {
	for p := ir.EQ; p <= ir.FUNO; p++ {
		if p.IsFloat() == float && p.String() == name {
			return p
		}
	}
	r.malformed("a relation")
	return 0
}

func (r *reader) convert(op ir.Op, flags ir.Flags, x operand, to llType) *ir.Value {
	switch {
	case x.Type.IsPtr() && to.IsPtr():
		return r.castSpace(x.Value, to.Type)
	case op != ir.OpBitcast && x.typ.wide:
		return r.fromWide(op, r.halves(x.Value), to.Type)
	case op != ir.OpBitcast && to.wide:
		return r.join(r.toWide(op, x.Value))
	case op == ir.OpPtrToInt:
		return r.Resize(ir.OpZExt, r.Convert(op, x.Value, to.With(ir.I64)), to.Type)
	case op == ir.OpIntToPtr:
		return r.Convert(op, r.Resize(ir.OpZExt, x.Value, to.With(ir.I64)), to.Type)
	case x.Type == to.Type:
		return x.Value
	}
	return r.Emit(op, to.Type, ir.Attrs{Flags: flagsFor(op, flags)}, x.Value)
}

// castSpace keeps null a constant, as it is zero in every address space.
func (r *reader) castSpace(ptr *ir.Value, to ir.Type) *ir.Value {
	switch {
	case ptr.IsZero() && to.IsPtr():
		return r.Int(to, 0)
	case ptr.Type != to && ptr.Type.Space != ir.SpaceGeneric:
		ptr = r.Convert(ir.OpSpaceCast, ptr, to.With(ir.Ptr(ir.SpaceGeneric)))
	}
	return r.Convert(ir.OpSpaceCast, ptr, to)
}

// laneIndex reads a comma and the index of an element, as an i32.
func (r *reader) laneIndex() *ir.Value {
	index := r.nextOperand().Value
	if bits, ok := index.ConstBits(); ok {
		return r.Func.Const(ir.I32, bits)
	}
	return r.Resize(ir.OpZExt, index, ir.I32)
}

func (r *reader) shuffle() *ir.Value {
	x, y := r.operand().Value, r.nextOperand().Value
	picks := r.picks(x, y)
	if len(picks) > 1 && x.Type.IsVector() {
		return r.Shuffle(x, y, picks)
	}
	elems := make([]*ir.Value, len(picks))
	for i, pick := range picks {
		elems[i] = r.Extract([]*ir.Value{x, y}[int(pick)/x.Type.Len()], int(pick)%x.Type.Len())
	}
	return r.Build(elems...)
}

// picks reads the mask of a shuffle. An element that it leaves undefined comes
// from y if that is undefined too, so that nothing seems to use more of x.
func (r *reader) picks(x, y *ir.Value) []uint64 {
	r.expect(",")
	t, n := r.valueType(), int64(x.Type.Len())
	picks := make([]uint64, 0, t.Len())
	if r.accept("<") {
		r.list(">", func() {
			if r.typ(); r.accept("undef") || r.accept("poison") {
				picks = append(picks, uint64(n*boolToInt(y.Op == ir.OpUndef)))
			} else {
				picks = append(picks, uint64(r.number(2*n-1)))
			}
		})
	} else if mask := r.value(t); mask.Bits(0) < uint64(2*n) {
		for range t.Len() {
			picks = append(picks, mask.Bits(0))
		}
	}
	if len(picks) != t.Len() {
		r.malformed("a mask of the declared length")
	}
	return picks
}

// isInner reports whether the aggregate at ptr is an array, and may be only a part of its
// object. An array of one element is left out: at a struct's end, it stands for any number.
func (a *aggregate) isInner(ptr *ir.Value) bool {
	whole := ptr.Op == ir.OpAlloca && ptr.Imm == a.bytes || ptr.Op == ir.OpGlobal && ptr.Global.Size == a.bytes
	return a.elem != nil && a.count > 1 && a.count <= math.MaxUint32 && !whole
}

// elementPointer gives one OpIndex for each index that is variable or beyond
// an inner array, then one for all the others.
func (r *reader) elementPointer() *ir.Value {
	pointee := r.typ()
	t := llType{aggregate: &aggregate{elem: &pointee}}
	ptr := r.nextOperand().Value
	var offset int64
	for r.tok == "," {
		if t.aggregate == nil {
			t.aggregate = &aggregate{elem: &llType{Type: t.Elem()}}
		}
		index := r.nextOperand()
		if index.typ.wide {
			index.Value = r.Extract(index.Value, 0)
		}
		n, isConst := index.ConstInt()
		switch {
		case t.elem == nil && (!isConst || n < 0 || n >= t.count):
			r.malformed("the index of a field")
		case !isConst || t.isInner(ptr) && ptr.Op != ir.OpGlobal && (n < 0 || n >= t.count):
			inner := t.isInner(ptr)
			if ptr, n = r.Index(ptr, index.Value, t.elem.stride()), 0; inner {
				ptr.Length = uint32(t.count)
			}
		}
		member, at := t.member(n)
		t, offset = member, offset+at
	}
	return r.Offset(ptr, offset)
}
