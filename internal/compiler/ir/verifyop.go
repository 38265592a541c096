package ir

import (
	"errors"
	"fmt"
	"slices"
)

// valid reports whether a value can have type t.
func (t Type) valid() bool {
	switch t.Elem() {
	case Bool, I8, I16, I32, I64, F16, F32, F64:
		return t.Lanes != 1
	}
	return t.Elem() == Ptr(t.Space) && t.Space <= SpaceGeneric && t.Lanes != 1
}

func (t Type) isScalarPtr() bool { return t.IsPtr() && !t.IsVector() }
func (t Type) isScalarInt() bool { return t.IsInt() && !t.IsVector() }

// fits reports whether op, which is arithmetic, works on type t.
func (op Op) fits(t Type) bool {
	if op < OpFAdd {
		return t.IsInt()
	}
	return t.IsFloat()
}

func require(holds bool, rule string) error {
	if holds {
		return nil
	}
	return errors.New(rule)
}

// VerifyTypes is the part of Verify that concerns one instruction alone: its
// attributes, and the types of its arguments and result.
func VerifyTypes(v *Value) error {
	if err := checkAttrs(v); err != nil {
		return err
	}
	return checkTypes(v)
}

func checkAttrs(v *Value) error {
	isLibrary := v.Op == OpBuiltin || v.Op == OpIntrinsic
	switch {
	case v.Type != Void && !v.Type.valid():
		return errors.New("the type is malformed")
	case v.Flags >= 1<<len(flagNames), v.Flags.Has(FlagByValue), v.Flags.Has(FlagPure|FlagReadOnly) && !isLibrary:
		return errors.New("a flag does not suit the operation")
	case v.Op.hasMode() && v.Op.modeName(v.Imm) == "":
		return fmt.Errorf("%d is not a mode of %v", v.Imm, v.Op)
	case (v.Align != 0 || usualAlign(v) != 0) && !validAlign(v.Align):
		return fmt.Errorf("%d is not an alignment", v.Align)
	case v.Dim > 2 || v.Order > Sequential || v.Scope > ScopeSystem:
		return errors.New("the dimension, order or scope is out of range")
	case (v.Callee != nil) != (v.Op == OpCall), (v.Sym != "") != isLibrary, v.Global != nil:
		return errors.New("a callee, symbol or global is missing, or does not suit the operation")
	case v.Pos != nil && (v.Pos.Scope == nil || (v.Pos.InlinedAt != nil && v.Pos.InlinedAt.Scope == nil)):
		return errors.New("the position has no scope")
	}
	return nil
}

// arity returns the number of arguments that v must have.
func arity(v *Value) int {
	switch v.Op {
	case OpPhi, OpBuiltin, OpIntrinsic:
		return len(v.args)
	case OpAlloca, OpFence, OpBarrier, OpQuery, OpJump, OpUnreachable:
		return 0
	case OpFMA, OpMulAdd, OpSelect, OpInsert, OpCopy, OpFill:
		return 3
	case OpICmp, OpFCmp, OpExtract, OpShuffle, OpIndex, OpStore, OpLaneShuffle:
		return 2
	case OpBuild:
		return v.Type.Len()
	case OpCount:
		return 2 + countTable[v.Count()].operands
	case OpCall:
		return len(v.Callee.Params)
	case OpReturn:
		return min(int(v.Block.Func.Result.Bits), 1)
	case OpAtomic:
		return atomicArity(v.Atomic())
	}
	if (v.Op >= OpAdd && v.Op <= OpRotate) || (v.Op >= OpFAdd && v.Op <= OpCopySign) {
		return 2
	}
	return 1
}

func atomicArity(a AtomicOp) int {
	switch a {
	case AtomicLoad:
		return 1
	case AtomicCompareExchange:
		return 3
	}
	return 2
}

func allHave(t Type, values []*Value) bool {
	return !slices.ContainsFunc(values, func(v *Value) bool { return v.Type != t })
}

// signature is an instruction's type and those of its first arguments.
type signature struct{ result, x, y, z Type }

func checkTypes(v *Value) error {
	if want := arity(v); len(v.args) != want {
		return fmt.Errorf("want %d arguments, have %d", want, len(v.args))
	}
	var types [3]Type
	for i, arg := range v.args[:min(len(v.args), len(types))] {
		types[i] = arg.Type
	}
	s := signature{v.Type, types[0], types[1], types[2]}
	switch {
	case v.Op.isArithmetic():
		return require(v.Op.fits(v.Type) && allHave(v.Type, v.args), "the arguments and the result must have one type that suits the operation")
	case v.Op.IsConversion():
		if !converts(v.Op, s.x, v.Type) {
			return fmt.Errorf("%v cannot turn %v into %v", v.Op, s.x, v.Type)
		}
		return nil
	case v.Op <= OpShuffle:
		return s.checkPure(v)
	case v.Op <= OpBarrier:
		return s.checkMemory(v)
	case v.Op <= OpCount:
		return s.checkWorkItem(v)
	}
	return s.checkControl(v)
}

func converts(op Op, from, to Type) bool {
	if op == OpBitcast {
		return !from.IsPtr() && !to.IsPtr() && int(from.Bits)*from.Len() == int(to.Bits)*to.Len()
	}
	kinds := func(x, y Kind) bool { return from.Kind == x && to.Kind == y && from.Lanes == to.Lanes }
	switch op {
	case OpTrunc:
		return kinds(KindInt, KindInt) && to.Bits < from.Bits
	case OpZExt, OpSExt:
		return kinds(KindInt, KindInt) && to.Bits > from.Bits
	case OpFPTrunc:
		return kinds(KindFloat, KindFloat) && to.Bits < from.Bits
	case OpFPExt:
		return kinds(KindFloat, KindFloat) && to.Bits > from.Bits
	case OpFPToSI, OpFPToUI:
		return kinds(KindFloat, KindInt)
	case OpSIToFP, OpUIToFP:
		return kinds(KindInt, KindFloat)
	case OpPtrToInt:
		return kinds(KindPtr, KindInt)
	case OpIntToPtr:
		return kinds(KindInt, KindPtr)
	}
	return kinds(KindPtr, KindPtr) && (from.Space == SpaceGeneric) != (to.Space == SpaceGeneric)
}

func (s signature) checkPure(v *Value) error {
	switch t := s.result; v.Op {
	case OpICmp, OpFCmp:
		return require(s.x == s.y && s.x.IsFloat() == (v.Op == OpFCmp) && t == s.x.With(Bool),
			"the arguments must have one type that suits the comparison, and the result a boolean for each element")
	case OpSelect:
		return require((s.x == Bool || s.x == t.With(Bool)) && s.y == t && s.z == t, "want a condition and two arguments of the result's type")
	case OpBuild, OpSplat:
		return require(t.IsVector() && allHave(t.Elem(), v.args), "the arguments must be elements of the result, a vector")
	case OpExtract:
		return require(s.x.IsVector() && s.y.isScalarInt() && t == s.x.Elem(), "want a vector, an index, and an element as the result")
	case OpInsert:
		return require(t.IsVector() && s.x == t && s.y == t.Elem() && s.z.isScalarInt(), "want a vector of the result's type, an element and an index")
	default:
		if s.x != s.y || !s.x.IsVector() || !t.IsVector() || t.Elem() != s.x.Elem() {
			return errors.New("want two vectors of one type, and a vector of their elements as the result")
		}
		return require(len(v.Elems) == t.Len() && slices.Max(v.Elems) < uint64(2*s.x.Len()), "want one pick, in range, for each element of the result")
	}
}

func (s signature) checkMemory(v *Value) error {
	switch t := s.result; v.Op {
	case OpAlloca:
		return require(t == Ptr(SpacePrivate) && validSize(v.Imm) && v.Block == v.Block.Func.Entry(),
			"want a private pointer and a size in range, in the entry block")
	case OpIndex:
		lanesAgree := s.x.Lanes == s.y.Lanes || !s.x.IsVector() || !s.y.IsVector()
		return require(s.x.IsPtr() && s.y.IsInt() && lanesAgree && t == s.x.Vector(max(s.x.Len(), s.y.Len())),
			"want a pointer, an integer, and a pointer into the same space as the result")
	case OpLoad:
		return require(s.x.isScalarPtr() && t != Void && !t.IsBool(), "want one pointer, and a result that is not boolean")
	case OpStore:
		return require(s.x.isScalarPtr() && t == Void && !s.y.IsBool(), "want one pointer, a value that is not boolean, and no result")
	case OpCopy:
		return require(s.x.isScalarPtr() && s.y.isScalarPtr() && s.z == I64 && t == Void, "want two pointers, an i64 and no result")
	case OpFill:
		return require(s.x.isScalarPtr() && s.y == I8 && s.z == I64 && t == Void, "want a pointer, an i8, an i64 and no result")
	case OpAtomic:
		return s.checkAtomic(v)
	default:
		if v.Op == OpBarrier && v.Scope != ScopeGroup && v.Scope != ScopeSubgroup {
			return errors.New("the scope must be group or subgroup")
		}
		return require(t == Void && v.Imm&^(FenceLocal|FenceGlobal|FenceImage) == 0, "want a set of fence bits, and no result")
	}
}

func (s signature) checkAtomic(v *Value) error {
	word, op := s.result, v.Atomic()
	if op == AtomicStore {
		word = s.y
	}
	switch {
	case !s.x.isScalarPtr() || (op == AtomicStore) != (s.result == Void):
		return errors.New("want one pointer, and a result unless it is a store")
	case word.IsVector() || word.IsBool() || !allHave(word, v.args[1:]):
		return errors.New("the operands and the result must have one scalar type that is not boolean")
	case op == AtomicCompareExchange:
		return require(word.IsInt(), "want integers")
	}
	return require(op.Combine() == OpInvalid || op.Combine().fits(word), "the type does not suit the operation")
}

func (s signature) checkWorkItem(v *Value) error {
	switch t := s.result; v.Op {
	case OpQuery:
		return require(t == v.Query().Type() && (v.Dim == 0 || v.Query().HasDim()), "the type or the dimension does not suit the query")
	case OpInSpace:
		return require(s.x.Elem() == Ptr(SpaceGeneric) && t == s.x.With(Bool), "want a generic pointer, and a boolean as the result")
	case OpCount:
		slot, literal := v.args[0].ConstInt()
		operandsFit := len(v.args) == 2 || v.args[len(v.args)-1].Type == I64 && (len(v.args) == 3 || v.args[2].Type.isScalarPtr())
		return require(literal && slot >= 0 && s.x == I32 && s.y == Bool && operandsFit && t == Void, "want a slot, a boolean, the count's operands and no result")
	case OpLaneBallot:
		return require(s.x == Bool && t == I32, "want a boolean, and an i32 as the result")
	case OpLaneShuffle:
		return require(s.x == t && !t.IsVector() && s.y == I32, "want a scalar of the result's type, and an i32")
	default:
		return require(s.x == t && !t.IsVector() && Op(v.Imm).IsCommutative() && Op(v.Imm).fits(t),
			"want a scalar of the result's type, and a commutative operation that suits it")
	}
}

func (s signature) checkControl(v *Value) error {
	switch t := s.result; v.Op {
	case OpBuiltin, OpIntrinsic:
		return nil
	case OpCall:
		same := slices.EqualFunc(v.args, v.Callee.Params, func(arg, param *Value) bool { return arg.Type == param.Type })
		return require(same && t == v.Callee.Result, "the types differ from the callee's")
	case OpDeclare:
		return require(s.x.IsPtr() && v.Var != nil && t == Void, "want a pointer, a variable and no result")
	case OpPhi:
		if v.Block == v.Block.Func.Entry() {
			return errors.New("the entry block cannot have a phi")
		}
		return require(t != Void && allHave(t, v.args), "the arguments must have the result's type")
	case OpBranch:
		return require(s.x == Bool && t == Void, "want a boolean, and no result")
	case OpReturn:
		return require(s.x == v.Block.Func.Result && t == Void, "the argument must have the type of the function's result")
	default:
		return require(t == Void, "a terminator has no result")
	}
}
