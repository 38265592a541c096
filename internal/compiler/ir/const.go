package ir

import (
	"encoding/binary"
	"math"
	"slices"
)

// constKey identifies a constant. Each function holds one Value for each, so
// equal constants are equal pointers.
type constKey struct {
	op     Op
	typ    Type
	bits   uint64
	elems  string
	global *Global
}

func (f *Func) intern(key constKey, attrs Attrs) *Value {
	v := f.consts[key]
	if v == nil {
		v = f.NewValue(key.op, key.typ, attrs)
		if f.consts == nil {
			f.consts = map[constKey]*Value{}
		}
		f.consts[key] = v
	}
	return v
}

// Const returns the constant that has the given bit pattern in every element.
func (f *Func) Const(t Type, bits uint64) *Value {
	bits &= t.Mask()
	return f.intern(constKey{op: OpConst, typ: t, bits: bits}, Attrs{Imm: int64(bits)})
}

// ConstVector returns the constant with the given bit pattern for each element.
func (f *Func) ConstVector(t Type, elems []uint64) *Value {
	elems = slices.Clone(elems)
	key, splat := make([]byte, 0, 8*len(elems)), true
	for i := range elems {
		elems[i] &= t.Mask()
		splat = splat && elems[i] == elems[0]
		key = binary.LittleEndian.AppendUint64(key, elems[i])
	}
	if splat {
		return f.Const(t, elems[0])
	}
	return f.intern(constKey{op: OpConst, typ: t, elems: string(key)}, Attrs{Elems: elems})
}

// Undef returns the value of type t whose bits do not matter.
func (f *Func) Undef(t Type) *Value {
	return f.intern(constKey{op: OpUndef, typ: t}, Attrs{})
}

// Address returns the address of g.
func (f *Func) Address(g *Global) *Value {
	return f.intern(constKey{op: OpGlobal, typ: Ptr(g.Space), global: g}, Attrs{Global: g})
}

// Import returns f's own copy of a constant of another function.
func (f *Func) Import(c *Value) *Value {
	switch {
	case c.Op == OpUndef:
		return f.Undef(c.Type)
	case c.Op == OpGlobal:
		return f.Address(c.Global)
	case c.Elems != nil:
		return f.ConstVector(c.Type, c.Elems)
	}
	return f.Const(c.Type, uint64(c.Imm))
}

// Bits returns the bit pattern of element i of an OpConst.
func (v *Value) Bits(i int) uint64 {
	if v.Elems != nil {
		return v.Elems[i]
	}
	return uint64(v.Imm)
}

// ConstBits returns the bit pattern of a literal whose elements are all equal.
func (v *Value) ConstBits() (bits uint64, ok bool) {
	return uint64(v.Imm), v.Op == OpConst && v.Elems == nil
}

// ConstInt is ConstBits, read as a signed number.
func (v *Value) ConstInt() (n int64, ok bool) {
	bits, ok := v.ConstBits()
	return v.Type.Signed(bits), ok
}

// IsZero reports whether v is a literal with no bit set.
func (v *Value) IsZero() bool {
	bits, ok := v.ConstBits()
	return ok && bits == 0
}

// IsAllOnes reports whether v is a literal with every bit set.
func (v *Value) IsAllOnes() bool {
	bits, ok := v.ConstBits()
	return ok && bits == v.Type.Mask()
}

// FloatBits returns the bit pattern of x, rounded to an element of type t.
func (t Type) FloatBits(x float64) uint64 {
	switch t.Bits {
	case 16:
		return halfBits(x)
	case 32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// FloatValue returns the number that bits encodes in an element of type t.
func (t Type) FloatValue(bits uint64) float64 {
	switch t.Bits {
	case 16:
		return halfValue(bits)
	case 32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Identity returns the bit pattern that a reduction or scan with op gives for
// no elements of type t.
func (op Op) Identity(t Type) uint64 {
	switch op {
	case OpMul:
		return 1
	case OpAnd, OpUMin:
		return t.Mask()
	case OpSMin:
		return t.Mask() >> 1
	case OpSMax:
		return t.Mask()>>1 + 1
	case OpFMul:
		return t.FloatBits(1)
	case OpFMin:
		return t.FloatBits(math.Inf(1))
	case OpFMax:
		return t.FloatBits(math.Inf(-1))
	}
	return 0
}

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
)

func halfBits(x float64) uint64 {
	sign := math.Float64bits(x) >> 48 & halfSign
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return sign | halfNaN
	case x >= 0x1p16:
		return sign | halfInfinity
	}
	// Subnormal numbers share the lowest exponent, and a significand that rounds
	// up to the next power of two carries into the exponent field.
	exp := max(math.Ilogb(x), -14)
	significand := uint64(math.RoundToEven(math.Ldexp(x, 10-exp)))
	return sign | (uint64(exp+14)<<10 + significand)
}

func halfValue(bits uint64) float64 {
	exp, fraction := int(bits>>10&31), float64(bits&1023)
	x := math.Ldexp(1024+fraction, exp-25)
	switch {
	case exp == 0:
		x = math.Ldexp(fraction, -24)
	case exp == 31 && fraction == 0:
		x = math.Inf(1)
	case exp == 31:
		x = math.NaN()
	}
	if bits&halfSign != 0 {
		return math.Copysign(x, -1)
	}
	return x
}
