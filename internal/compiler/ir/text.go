package ir

// This file holds what the printer and the parser must agree on: the words, and
// what may be left out. docs/ir.md describes the text form.

import "strings"

// TextVersion is the version of the text form that String writes. Parse reads
// it and every earlier one.
const TextVersion = 1

const textMagic = "vitro-ir"

var (
	flagNames = [...]string{
		"nsw", "nuw", "volatile", "fast", "contract", "pure", "readonly", "byval",
		"restrict", "exclusive", "likely", "unlikely", "streaming",
	}
	sourceKindNames = [...]string{
		"opaque", "bool", "signed", "unsigned", "float", "pointer", "vector", "array",
		"struct", "union", "enum", "alias",
	}
)

// isArithmetic reports whether the arguments and the result of op have one type.
func (op Op) isArithmetic() bool { return op >= OpAdd && op <= OpRoundEven }

// modeRange returns the values of Imm that op spells as a word after its name.
// The range is empty for other operations.
func (op Op) modeRange() (first, end int64) {
	switch op {
	case OpICmp:
		return int64(EQ), int64(FOEQ)
	case OpFCmp:
		return int64(FOEQ), int64(len(predTable))
	case OpAtomic:
		return 0, int64(len(atomicTable))
	case OpQuery:
		return 0, int64(len(queryNames))
	case OpCount:
		return 0, int64(len(countTable))
	case OpInSpace:
		return 0, int64(len(spaceNames))
	case OpLaneReduce, OpLaneScan:
		return int64(OpAdd), int64(OpFMax) + 1
	}
	return 0, 0
}

func (op Op) hasMode() bool {
	first, end := op.modeRange()
	return first != end
}

// modeName returns the word for imm, or "" if imm is not in op's modeRange.
func (op Op) modeName(imm int64) string {
	switch first, end := op.modeRange(); {
	case imm < first || imm >= end:
		return ""
	case op == OpICmp || op == OpFCmp:
		return Pred(imm).String()
	case op == OpAtomic:
		return AtomicOp(imm).String()
	case op == OpQuery:
		return Query(imm).String()
	case op == OpCount:
		return Count(imm).String()
	case op == OpInSpace:
		return Space(imm).String()
	}
	return Op(imm).String()
}

// literalType returns the type of argument i of v if it is a literal written
// without one, or Void if it needs one. Known holds the types of the arguments
// that are not such literals, and Void for the others.
func literalType(v *Value, i int, known []Type) Type {
	pick := func(types ...Type) Type { return typeAt(types, i) }
	switch v.Op {
	case OpICmp, OpFCmp, OpShuffle:
		return typeAt(known, 1-i)
	case OpSelect:
		return pick(Bool, v.Type, v.Type)
	case OpBranch, OpLaneBallot:
		return Bool
	case OpBuild, OpSplat:
		return v.Type.Elem()
	case OpExtract:
		return pick(Void, I32)
	case OpInsert:
		return pick(v.Type, v.Type.Elem(), I32)
	case OpIndex:
		return pick(Void, I64)
	case OpCopy:
		return pick(Void, Void, I64)
	case OpFill:
		return pick(Void, I8, I64)
	case OpAtomic:
		return pick(Void, v.Type, v.Type)
	case OpPhi, OpLaneReduce, OpLaneScan:
		return v.Type
	case OpCount:
		return pick(I32, Bool, I64, I64)
	case OpLaneShuffle:
		return pick(v.Type, I32)
	case OpReturn:
		return v.Block.Func.Result
	case OpCall:
		if v.Callee != nil && i < len(v.Callee.Params) {
			return v.Callee.Params[i].Type
		}
	}
	if v.Op.isArithmetic() {
		return v.Type
	}
	return Void
}

func typeAt(types []Type, i int) Type {
	if i < 0 || i >= len(types) {
		return Void
	}
	return types[i]
}

// usualAlign returns the alignment that v has if none is written, which is zero
// if v needs none.
func usualAlign(v *Value) uint32 {
	switch {
	case v.Op == OpLoad:
		return uint32(v.Type.Elem().Size())
	case v.Op == OpStore && len(v.args) == 2:
		return uint32(v.args[1].Type.Elem().Size())
	case v.Op == OpAlloca || v.Op == OpCopy || v.Op == OpFill || v.Flags.Has(FlagByValue):
		return 1
	}
	return 0
}

// splitName returns the source name within a value's name: x for x and x.3,
// and nothing for 3.
func splitName(name string) string {
	stem := strings.TrimRight(name, "0123456789")
	if stem == "" || (stem != name && stem[len(stem)-1] == '.') {
		return strings.TrimSuffix(stem, ".")
	}
	return name
}
