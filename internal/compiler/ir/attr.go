package ir

// Attrs is all that an instruction holds beside its operation, type and
// arguments. Each Op documents the fields that it uses; the rest are zero.
type Attrs struct {
	Imm    int64
	Flags  Flags
	Align  uint32
	Dim    uint8
	Order  Order
	Scope  MemScope
	Length uint32
	Sym    string
	Elems  []uint64 // never changed in place, so copies may share it
	Callee *Func
	Global *Global
	Var    *Variable
}

// Flags are promises about an instruction, or variations of it.
type Flags uint16

// The flags. A broken promise about wrapping leaves the result unspecified.
const (
	FlagNoSignedWrap   Flags = 1 << iota // add, sub, mul, shl, trunc
	FlagNoUnsignedWrap                   // add, sub, mul, shl
	FlagVolatile                         // load, store, copy, fill
	FlagFast                             // floating point: the program asked for relaxed math
	FlagContract                         // fadd, fsub, fmul: may be fused with a neighbour
	FlagPure                             // builtin, intrinsic: depends on its arguments alone
	FlagReadOnly                         // builtin, intrinsic: may also read memory
	FlagByValue                          // param
	FlagRestrict                         // param: no other pointer reaches what this one writes or reads
	FlagExclusive                        // lanescan
	FlagLikely                           // branch: nearly always true
	FlagUnlikely                         // branch: nearly always false
	FlagStreaming                        // store: need not stay in the cache
)

// Has reports whether any flag of g is set.
func (f Flags) Has(g Flags) bool { return f&g != 0 }

// Pred is the relation that a comparison tests.
type Pred uint8

// The relations. An ordered one is false if an operand is a NaN, and an
// unordered one (FU…) is true.
const (
	EQ Pred = iota
	NE
	SLT
	SLE
	SGT
	SGE
	ULT
	ULE
	UGT
	UGE
	FOEQ
	FONE
	FOLT
	FOLE
	FOGT
	FOGE
	FORD
	FUEQ
	FUNE
	FULT
	FULE
	FUGT
	FUGE
	FUNO
)

var predTable = [...]struct {
	name             string
	inverse, swapped Pred
}{
	EQ: {"eq", NE, EQ}, NE: {"ne", EQ, NE},
	SLT: {"slt", SGE, SGT}, SLE: {"sle", SGT, SGE}, SGT: {"sgt", SLE, SLT}, SGE: {"sge", SLT, SLE},
	ULT: {"ult", UGE, UGT}, ULE: {"ule", UGT, UGE}, UGT: {"ugt", ULE, ULT}, UGE: {"uge", ULT, ULE},
	FOEQ: {"oeq", FUNE, FOEQ}, FONE: {"one", FUEQ, FONE},
	FOLT: {"olt", FUGE, FOGT}, FOLE: {"ole", FUGT, FOGE}, FOGT: {"ogt", FULE, FOLT}, FOGE: {"oge", FULT, FOLE},
	FUEQ: {"ueq", FONE, FUEQ}, FUNE: {"une", FOEQ, FUNE},
	FULT: {"ult", FOGE, FUGT}, FULE: {"ule", FOGT, FUGE}, FUGT: {"ugt", FOLE, FULT}, FUGE: {"uge", FOLT, FULE},
	FORD: {"ord", FUNO, FORD}, FUNO: {"uno", FORD, FUNO},
}

// String returns LLVM's name for the relation.
func (p Pred) String() string { return predTable[p].name }

// Inverse returns the relation that holds exactly when p does not.
func (p Pred) Inverse() Pred { return predTable[p].inverse }

// Swapped returns the relation that p is with its operands exchanged.
func (p Pred) Swapped() Pred { return predTable[p].swapped }

// IsFloat reports whether p compares floating-point numbers.
func (p Pred) IsFloat() bool { return p >= FOEQ }

// IsSigned reports whether p orders signed integers.
func (p Pred) IsSigned() bool { return p >= SLT && p <= SGE }

// AtomicOp is what an OpAtomic does to the word that it addresses.
type AtomicOp uint8

// The atomic operations. All take one operand, except as noted.
const (
	AtomicLoad  AtomicOp = iota // no operand
	AtomicStore                 // no result
	AtomicExchange
	AtomicCompareExchange // expected, desired; integers only
	AtomicAdd
	AtomicSub
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicSMin
	AtomicSMax
	AtomicUMin
	AtomicUMax
	AtomicFAdd
	AtomicFMin
	AtomicFMax
)

var atomicTable = [...]struct {
	name    string
	combine Op
}{
	{"load", OpInvalid}, {"store", OpInvalid}, {"xchg", OpInvalid}, {"cmpxchg", OpInvalid},
	{"add", OpAdd}, {"sub", OpSub}, {"and", OpAnd}, {"or", OpOr}, {"xor", OpXor},
	{"smin", OpSMin}, {"smax", OpSMax}, {"umin", OpUMin}, {"umax", OpUMax},
	{"fadd", OpFAdd}, {"fmin", OpFMin}, {"fmax", OpFMax},
}

func (a AtomicOp) String() string { return atomicTable[a].name }

// Combine returns the operation that makes the new word from the old one and
// the operand, or OpInvalid for loads, stores and exchanges.
func (a AtomicOp) Combine() Op { return atomicTable[a].combine }

// Allowed returns the nearest order to o that a can have. A load cannot release,
// nor a store acquire, and LLVM refuses one that would.
func (a AtomicOp) Allowed(o Order) Order {
	switch {
	case a == AtomicLoad && (o == Release || o == AcquireRelease):
		return Acquire
	case a == AtomicStore && (o == Acquire || o == AcquireRelease):
		return Release
	}
	return o
}

// Order is a C11 memory order.
type Order uint8

// The memory orders.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcquireRelease
	Sequential
)

var orderNames = [...]string{"relaxed", "acquire", "release", "acq_rel", "seq_cst"}

func (o Order) String() string { return nameOf(orderNames[:], int(o)) }

// MemScope is the set of work-items that an atomic, fence or barrier concerns.
type MemScope uint8

// The scopes, from the narrowest.
const (
	ScopeWorkItem MemScope = iota
	ScopeSubgroup
	ScopeGroup
	ScopeDevice
	ScopeSystem
)

var scopeNames = [...]string{"item", "subgroup", "group", "device", "system"}

func (s MemScope) String() string { return nameOf(scopeNames[:], int(s)) }

// The memory that a fence or barrier orders, as OpenCL C numbers it.
const (
	FenceLocal  = 1
	FenceGlobal = 2
	FenceImage  = 4
)

// Query is a fact about the launch, or about a work-item's place in it.
type Query uint8

// The queries. A sub-group is a run of work-items that are consecutive in
// their group's linear order.
const (
	QueryGlobalID Query = iota
	QueryLocalID
	QueryGroupID
	QueryGlobalSize
	QueryLocalSize // smaller than the enqueued size in the last group of an uneven range
	QueryEnqueuedLocalSize
	QueryNumGroups
	QueryGlobalOffset

	// These have no dimension.

	QueryWorkDim
	QueryMaxSubgroupSize
	QueryPrintfBuffer

	// These exist only inside the vectorizer.

	QueryLane // a work-item's index within its register
	QueryPart // a register's index within its gang
	QueryGang // a gang's index within its work-group
)

var queryNames = [...]string{
	"global_id", "local_id", "group_id", "global_size", "local_size", "enqueued_local_size",
	"num_groups", "global_offset", "work_dim", "max_subgroup_size", "printf_buffer",
	"lane", "part", "gang",
}

func (q Query) String() string { return nameOf(queryNames[:], int(q)) }

// HasDim reports whether q asks about one dimension.
func (q Query) HasDim() bool { return q <= QueryGlobalOffset || q >= QueryPart }

// Type returns the type of the answer.
func (q Query) Type() Type {
	if q == QueryPrintfBuffer {
		return Ptr(SpaceGlobal)
	}
	return I64
}
