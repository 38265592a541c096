package ir

// Op is what a value computes. Arithmetic, comparisons and conversions work on
// each element of a vector. A comment gives the arguments, then the attributes.
type Op uint8

// The operations.
const (
	OpInvalid Op = iota

	// Values that are in no block.

	OpConst  // read with Value.Bits
	OpUndef  // any bit pattern
	OpGlobal // the address of Global
	OpParam  // with FlagByValue, points to a private copy of Imm bytes, aligned to Align

	// Integers. These wrap, unless a flag promises that they do not.

	OpAdd
	OpSub
	OpMul
	OpSDiv
	OpUDiv
	OpSRem
	OpURem
	OpAnd
	OpOr
	OpXor
	OpShl
	OpLShr
	OpAShr
	OpSMin
	OpSMax
	OpUMin
	OpUMax
	OpRotate   // x, n: rotates left by n modulo the width
	OpPopCount // x
	OpClz      // x: the width for zero
	OpCtz      // x: the width for zero

	// Floating point, rounded to nearest even, with subnormal numbers.

	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFMin     // x, y: the other operand if one is a NaN
	OpFMax     // x, y: likewise
	OpCopySign // magnitude, sign
	OpFMA      // x, y, z: rounded once
	OpMulAdd   // x, y, z: fused or not, whichever is faster
	OpFNeg
	OpFAbs
	OpSqrt
	OpFloor
	OpCeil
	OpRoundZero
	OpRoundEven

	OpICmp   // x, y, which may be pointers; Imm is a Pred
	OpFCmp   // x, y; Imm is a Pred
	OpSelect // condition (a scalar, or one for each element), if true, if false

	// Conversions.

	OpTrunc // with FlagNoSignedWrap, keeps the signed value
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToSI // toward zero
	OpFPToUI // toward zero
	OpSIToFP
	OpUIToFP
	OpBitcast // between types of equal width that are not pointers; element 0 is lowest
	OpPtrToInt
	OpIntToPtr
	OpSpaceCast // to or from the generic address space

	// Vectors.

	OpBuild   // one scalar for each element
	OpSplat   // scalar
	OpExtract // vector, index
	OpInsert  // vector, scalar, index
	OpShuffle // x, y; Elems picks from x's elements then y's, and has the result's length

	// Memory.

	OpAlloca  // Imm bytes of private memory, aligned to Align; only in the entry block
	OpIndex   // pointer, index: pointer + sign-extended index * Imm; either may be a vector; Length, if not 0, is that of the source's inner array
	OpLoad    // pointer; Align
	OpStore   // pointer, value; Align
	OpCopy    // to, from, i64 bytes; Align holds for both; the ranges may overlap
	OpFill    // to, i8 value, i64 bytes; Align
	OpAtomic  // pointer, then the operands of the AtomicOp in Imm; Order, Scope; gives the old value
	OpFence   // Order, Scope; Imm is a set of Fence bits
	OpBarrier // waits for the Scope, a work-group or sub-group; Imm is a set of Fence bits

	// Work-items. Sub-group operations see the active lanes only, and take scalars.

	OpQuery       // Imm is a Query; Dim is its dimension, 0 to 2
	OpInSpace     // generic pointer: whether it points into the Space in Imm
	OpLaneBallot  // boolean: an i32 with a bit set for each lane that passed true
	OpLaneShuffle // value, i32 lane: the value in that lane
	OpLaneReduce  // value; Imm is the Op that combines two
	OpLaneScan    // value; Imm likewise; inclusive unless FlagExclusive
	OpCount       // literal i32 slot, boolean, then the operands of the Count in Imm; Align

	// Calls.

	OpCall      // the arguments of Callee
	OpBuiltin   // the arguments of the library function Sym; see package builtins
	OpIntrinsic // the arguments of the LLVM intrinsic Sym; made only for one target

	OpDeclare // pointer: the source variable Var lives there
	OpPhi     // one value for each predecessor, in the order of Block.Preds

	// Terminators. Targets are in Block.Succs.

	OpJump
	OpBranch // condition: to the first successor if true; the two differ
	OpReturn // the result, if the function has one
	OpUnreachable

	// NumOps is one more than the last operation.
	NumOps
)

type opTraits uint8

const (
	commutes opTraits = 1 << iota
	elementwise
	reads
	writes
	convergent
	terminates
)

var opTable = [NumOps]struct {
	name   string
	traits opTraits
}{
	OpInvalid: {"invalid", 0},
	OpConst:   {"const", 0},
	OpUndef:   {"undef", 0},
	OpGlobal:  {"global", 0},
	OpParam:   {"param", 0},

	OpAdd:      {"add", elementwise | commutes},
	OpSub:      {"sub", elementwise},
	OpMul:      {"mul", elementwise | commutes},
	OpSDiv:     {"sdiv", elementwise},
	OpUDiv:     {"udiv", elementwise},
	OpSRem:     {"srem", elementwise},
	OpURem:     {"urem", elementwise},
	OpAnd:      {"and", elementwise | commutes},
	OpOr:       {"or", elementwise | commutes},
	OpXor:      {"xor", elementwise | commutes},
	OpShl:      {"shl", elementwise},
	OpLShr:     {"lshr", elementwise},
	OpAShr:     {"ashr", elementwise},
	OpSMin:     {"smin", elementwise | commutes},
	OpSMax:     {"smax", elementwise | commutes},
	OpUMin:     {"umin", elementwise | commutes},
	OpUMax:     {"umax", elementwise | commutes},
	OpRotate:   {"rotate", elementwise},
	OpPopCount: {"popcount", elementwise},
	OpClz:      {"clz", elementwise},
	OpCtz:      {"ctz", elementwise},

	OpFAdd:      {"fadd", elementwise | commutes},
	OpFSub:      {"fsub", elementwise},
	OpFMul:      {"fmul", elementwise | commutes},
	OpFDiv:      {"fdiv", elementwise},
	OpFMin:      {"fmin", elementwise | commutes},
	OpFMax:      {"fmax", elementwise | commutes},
	OpCopySign:  {"copysign", elementwise},
	OpFMA:       {"fma", elementwise},
	OpMulAdd:    {"muladd", elementwise},
	OpFNeg:      {"fneg", elementwise},
	OpFAbs:      {"fabs", elementwise},
	OpSqrt:      {"sqrt", elementwise},
	OpFloor:     {"floor", elementwise},
	OpCeil:      {"ceil", elementwise},
	OpRoundZero: {"roundzero", elementwise},
	OpRoundEven: {"roundeven", elementwise},

	OpICmp:   {"icmp", elementwise},
	OpFCmp:   {"fcmp", elementwise},
	OpSelect: {"select", elementwise},

	OpTrunc:     {"trunc", elementwise},
	OpZExt:      {"zext", elementwise},
	OpSExt:      {"sext", elementwise},
	OpFPTrunc:   {"fptrunc", elementwise},
	OpFPExt:     {"fpext", elementwise},
	OpFPToSI:    {"fptosi", elementwise},
	OpFPToUI:    {"fptoui", elementwise},
	OpSIToFP:    {"sitofp", elementwise},
	OpUIToFP:    {"uitofp", elementwise},
	OpBitcast:   {"bitcast", 0},
	OpPtrToInt:  {"ptrtoint", elementwise},
	OpIntToPtr:  {"inttoptr", elementwise},
	OpSpaceCast: {"spacecast", elementwise},

	OpBuild:   {"build", 0},
	OpSplat:   {"splat", 0},
	OpExtract: {"extract", 0},
	OpInsert:  {"insert", 0},
	OpShuffle: {"shuffle", 0},

	OpAlloca:  {"alloca", 0},
	OpIndex:   {"index", elementwise},
	OpLoad:    {"load", reads},
	OpStore:   {"store", writes},
	OpCopy:    {"copy", reads | writes},
	OpFill:    {"fill", writes},
	OpAtomic:  {"atomic", reads | writes},
	OpFence:   {"fence", reads | writes},
	OpBarrier: {"barrier", reads | writes | convergent},

	OpQuery:       {"query", 0},
	OpInSpace:     {"inspace", 0},
	OpLaneBallot:  {"laneballot", convergent},
	OpLaneShuffle: {"laneshuffle", convergent},
	OpLaneReduce:  {"lanereduce", convergent},
	OpLaneScan:    {"lanescan", convergent},
	OpCount:       {"count", convergent},

	OpCall:      {"call", reads | writes | convergent},
	OpBuiltin:   {"builtin", reads | writes | convergent},
	OpIntrinsic: {"intrinsic", reads | writes | convergent},

	OpDeclare: {"declare", 0},
	OpPhi:     {"phi", 0},

	OpJump:        {"jump", terminates},
	OpBranch:      {"branch", terminates},
	OpReturn:      {"return", terminates},
	OpUnreachable: {"unreachable", terminates},
}

func (op Op) String() string { return opTable[op].name }

// IsCommutative reports whether the two arguments may be swapped.
func (op Op) IsCommutative() bool { return opTable[op].traits&commutes != 0 }

// IsElementwise reports whether each element of the result depends only on the
// same element of each vector argument.
func (op Op) IsElementwise() bool { return opTable[op].traits&elementwise != 0 }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return opTable[op].traits&terminates != 0 }

// IsIntDivide reports whether op is an integer division or remainder.
func (op Op) IsIntDivide() bool { return op >= OpSDiv && op <= OpURem }

// IsConversion reports whether op changes the type of its one argument.
func (op Op) IsConversion() bool { return op >= OpTrunc && op <= OpSpaceCast }

// IsLaneOp reports whether op exchanges values within a sub-group.
func (op Op) IsLaneOp() bool { return op >= OpLaneBallot && op <= OpLaneScan }
