package builtins

import (
	"math"

	"vitro/internal/compiler/ir"
)

// Rounding is a rounding mode, spelled as the suffix of a function's name.
type Rounding string

// The rounding modes. By default a conversion rounds toward zero if it makes an
// integer, and otherwise to the nearest number.
const (
	RoundDefault Rounding = ""
	RoundEven    Rounding = "_rte"
	RoundZero    Rounding = "_rtz"
	RoundUp      Rounding = "_rtp"
	RoundDown    Rounding = "_rtn"
)

var roundings = [...]Rounding{RoundDefault, RoundEven, RoundZero, RoundUp, RoundDown}

func (r Rounding) isDirected() bool { return r != RoundDefault && r != RoundEven }

// Conversion is a family of convert_ functions. The widths come from the types.
type Conversion struct {
	From, To Number
	Saturate bool // only to integers
	Rounding Rounding
}

// Name returns the name by which Call knows c, such as "convert.fs_sat_rte".
func (c Conversion) Name() string {
	name := "convert." + string(c.From) + string(c.To)
	if c.Saturate {
		name += "_sat"
	}
	return name + string(c.Rounding)
}

// exactName names the OpBuiltin of a conversion that no one operation does.
func (c Conversion) exactName() string { return c.Name() + ".exact" }

func addConversions(t table) {
	kinds := [...]Number{Signed, Unsigned, Float}
	for _, from := range kinds {
		for _, to := range kinds {
			for _, r := range roundings {
				t.conversion(Conversion{from, to, false, r})
				if to != Float {
					t.conversion(Conversion{from, to, true, r})
				}
			}
		}
	}
}

func (t table) conversion(c Conversion) {
	types, shape := ints, "T:J"
	if c.To == Float {
		types = floats
	}
	if c.From == Float {
		shape = "T:F"
	}
	t.native(c.Name(), types, shape, unary(func(e *emitter, x *ir.Value) *ir.Value { return c.emit(e, x, e.result) }))
	t.pure(c.exactName(), types, shape, unary(c.expand))
}

func (c Conversion) emit(e *emitter, x *ir.Value, to ir.Type) *ir.Value {
	if c.isCast(x.Type, to) {
		return c.cast(e, x, to)
	}
	return e.deferred(c.exactName(), to, x)
}

// significandBits returns the precision of a floating-point type.
func significandBits(t ir.Type) uint8 {
	switch t.Bits {
	case 16:
		return 11
	case 32:
		return 24
	}
	return 53
}

// isCast reports whether a cast in C gives the same result.
func (c Conversion) isCast(from, to ir.Type) bool {
	switch {
	case c.To != Float:
		return !c.Saturate && (c.From != Float || c.Rounding == RoundDefault || c.Rounding == RoundZero)
	case c.From != Float:
		return !c.Rounding.isDirected() || from.Bits <= significandBits(to)
	}
	// Processors have no instruction from double to half.
	return from.Bits <= to.Bits || !c.Rounding.isDirected() && from.Bits == 2*to.Bits
}

func (c Conversion) cast(e *emitter, x *ir.Value, to ir.Type) *ir.Value {
	op := ir.OpFPExt
	switch {
	case c.From != Float && c.To != Float:
		return e.Resize(signOf(c.From).extend, x, to)
	case c.From == Signed:
		op = ir.OpSIToFP
	case c.From == Unsigned:
		op = ir.OpUIToFP
	case c.To == Signed:
		op = ir.OpFPToSI
	case c.To == Unsigned:
		op = ir.OpFPToUI
	case to.Bits < x.Type.Bits:
		op = ir.OpFPTrunc
	}
	return e.Convert(op, x, to)
}

func (c Conversion) expand(e *emitter, x *ir.Value) *ir.Value {
	switch to := e.result; {
	case c.isCast(x.Type, to):
		return c.cast(e, x, to)
	case c.From == Float && c.To == Float:
		return c.Rounding.narrow(e, x, to)
	case c.From == Float:
		return c.floatToInt(e, e.single(x), to)
	case c.To != Float:
		return e.saturate(x, signOf(c.From), signOf(c.To), to)
	case to.Bits == 16: // rounding twice in one direction is the same as once
		return c.Rounding.narrow(e, c.intToFloat(e, x, to.With(ir.F32)), to)
	default:
		return c.intToFloat(e, x, to)
	}
}

// direct turns the nearest number into the one that r asks for, given whether
// it is above or below the exact value. Neighbours differ by 1 in their bits.
func (r Rounding) direct(e *emitter, nearest, above, below *ir.Value) *ir.Value {
	bits := e.bitsOf(nearest)
	upward := e.opInt(ir.OpOr, e.signFill(bits), 1)
	switch r {
	case RoundUp:
		bits = e.Select(below, e.add(bits, upward), bits)
	case RoundDown:
		bits = e.Select(above, e.sub(bits, upward), bits)
	case RoundZero:
		bits = e.sub(bits, e.Convert(ir.OpZExt, e.Select(e.isNegative(bits), below, above), bits.Type))
	default:
		return nearest
	}
	return e.Convert(ir.OpBitcast, bits, nearest.Type)
}

func (r Rounding) narrow(e *emitter, x *ir.Value, to ir.Type) *ir.Value {
	if x.Type.Bits == 4*to.Bits {
		x = roundToOdd(e, x, to.With(ir.F32))
	}
	nearest := e.Convert(ir.OpFPTrunc, x, to)
	back := e.Convert(ir.OpFPExt, nearest, x.Type)
	return r.direct(e, nearest, e.Cmp(ir.FOGT, back, x), e.Cmp(ir.FOLT, back, x))
}

// roundToOdd narrows x, and sets the last bit if that lost anything. Rounding
// the result to a much narrower type is then the same as rounding x.
func roundToOdd(e *emitter, x *ir.Value, to ir.Type) *ir.Value {
	truncated := RoundZero.narrow(e, x, to)
	inexact := e.Cmp(ir.FONE, e.Convert(ir.OpFPExt, truncated, x.Type), x)
	return e.Convert(ir.OpBitcast, e.or(e.bitsOf(truncated), e.Convert(ir.OpZExt, inexact, intsLike(to))), to)
}

func (c Conversion) intToFloat(e *emitter, x *ir.Value, to ir.Type) *ir.Value {
	s, nearest := signOf(c.From), c.cast(e, x, to)
	if x.Type.Bits <= significandBits(to) {
		return nearest
	}
	overflows := e.cmpFloat(ir.FOGE, nearest, s.bound(x.Type))
	back := Conversion{From: Float, To: c.From}.cast(e, nearest, x.Type)
	above := e.Select(overflows, overflows, e.Cmp(s.less, x, back))
	below := e.Select(overflows, e.Int(overflows.Type, 0), e.Cmp(s.less, back, x))
	return c.Rounding.direct(e, nearest, above, below)
}

// bound returns the power of two just above the greatest value of t.
func (s sign) bound(t ir.Type) float64 {
	if s == signed {
		return math.Ldexp(1, int(t.Bits)-1)
	}
	return math.Ldexp(1, int(t.Bits))
}

func (c Conversion) floatToInt(e *emitter, x *ir.Value, to ir.Type) *ir.Value {
	switch c.Rounding {
	case RoundEven:
		x = e.Op(ir.OpRoundEven, x)
	case RoundUp:
		x = e.Op(ir.OpCeil, x)
	case RoundDown:
		x = e.Op(ir.OpFloor, x)
	case RoundDefault, RoundZero: // as the cast does
	}
	if !c.Saturate {
		return c.cast(e, x, to)
	}
	s := signOf(c.To)
	least, greatest := s.limits(to)
	clamped := greater(e, e.Float(x.Type, float64(least)), x) // never a NaN
	var result *ir.Value
	if to.Bits <= significandBits(x.Type) {
		result = c.cast(e, lesser(e, e.Float(x.Type, float64(greatest)), clamped), to)
	} else {
		result = e.Select(e.cmpFloat(ir.FOLT, clamped, s.bound(to)), c.cast(e, clamped, to), e.Func.Const(to, greatest))
	}
	if s == signed {
		result = e.Select(e.Cmp(ir.FORD, x, x), result, e.Int(to, 0))
	}
	return result
}
