package spirv

import (
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
)

func addConversions(t *translations) {
	const s, u, f = builtins.Signed, builtins.Unsigned, builtins.Float
	for name, c := range map[string]builtins.Conversion{
		"SConvert": {From: s, To: s}, "UConvert": {From: u, To: u}, "FConvert": {From: f, To: f},
		"ConvertFToS": {From: f, To: s}, "ConvertFToU": {From: f, To: u}, "ConvertSToF": {From: s, To: f}, "ConvertUToF": {From: u, To: f},
		"SatConvertSToU": {From: s, To: u, Saturate: true}, "SatConvertUToS": {From: u, To: s, Saturate: true},
	} {
		t.expressions[name] = func(r *reader, t *typ) *ir.Value { return r.convert(c, t) }
	}
	t.expressions["ConvertFToBF16INTEL"] = (*reader).toBFloat
	t.expressions["ConvertBF16ToFINTEL"] = func(r *reader, t *typ) *ir.Value {
		bits := r.integer(t.With(ir.I32))
		return r.Convert(ir.OpBitcast, r.Op(ir.OpShl, bits, r.Int(bits.Type, 16)), t.Type)
	}
	t.expressions["Bitcast"] = (*reader).bitcast
	t.expressions["ConvertPtrToU"] = func(r *reader, t *typ) *ir.Value { return r.Convert(ir.OpPtrToInt, r.operand(), t.Type) }
	t.expressions["ConvertUToPtr"] = func(r *reader, t *typ) *ir.Value { return r.Convert(ir.OpIntToPtr, r.operand(), t.Type) }
	for _, name := range []string{"PtrCastToGeneric", "GenericCastToPtr", "PtrCastToCrossWorkgroupINTEL", "CrossWorkgroupCastToPtrINTEL"} {
		t.expressions[name] = func(r *reader, t *typ) *ir.Value {
			from := r.pointer().Value
			cast := r.respace(from, t.Type)
			r.inherit(cast, from, false)
			return cast
		}
	}
	t.expressions["GenericCastToPtrExplicit"] = func(r *reader, t *typ) *ir.Value {
		return r.library("to_"+t.Space.String(), t.Type, r.operand())
	}
	t.expressions["GenericPtrMemSemantics"] = func(r *reader, _ *typ) *ir.Value {
		const fenceToSemantics = 8
		return r.Op(ir.OpShl, r.library("get_fence", ir.I32, r.operand()), r.Int(ir.I32, fenceToSemantics))
	}
}

func (r *reader) rounding(mode uint32) builtins.Rounding {
	modes := [...]builtins.Rounding{builtins.RoundEven, builtins.RoundZero, builtins.RoundUp, builtins.RoundDown}
	r.require(mode < uint32(len(modes)), "the rounding mode is unknown")
	return modes[mode]
}

func (r *reader) convert(c builtins.Conversion, t *typ) *ir.Value {
	if mode, ok := r.decoration(r.result, decorRounding); ok {
		c.Rounding = r.rounding(mode)
	}
	c.Saturate = c.Saturate || c.To != builtins.Float && r.has(r.result, decorSaturated)
	if c.Saturate && t.isOdd() {
		r.unsupported("saturation to an integer of this width")
	}
	if c.From == builtins.Signed {
		return r.library(c.Name(), t.Type, r.signed())
	}
	return r.library(c.Name(), t.Type, r.operand())
}

// toBFloat gives the upper half of a float, rounded to nearest even. A NaN stays one.
func (r *reader) toBFloat(t *typ) *ir.Value {
	const quietNaN = 0x7fc0
	x, word := r.operand(), t.With(ir.I32)
	upper := func(bits *ir.Value) *ir.Value { return r.Op(ir.OpLShr, bits, r.Int(word, 16)) }
	bits := r.Convert(ir.OpBitcast, x, word)
	bias := r.Op(ir.OpAdd, r.Op(ir.OpAnd, upper(bits), r.Int(word, 1)), r.Int(word, 0x7fff))
	return r.Convert(ir.OpTrunc, r.Select(r.Cmp(ir.FUNO, x, x), r.Int(word, quietNaN), upper(r.Op(ir.OpAdd, bits, bias))), t.Type)
}

// respace casts a pointer to any address space, by way of the generic one.
func (r *reader) respace(ptr *ir.Value, to ir.Type) *ir.Value {
	if ptr.Type == to {
		return ptr
	}
	return r.Convert(ir.OpSpaceCast, r.Convert(ir.OpSpaceCast, ptr, ir.Ptr(ir.SpaceGeneric)), to)
}

func (r *reader) bitcast(t *typ) *ir.Value {
	x := r.lookup(r.word())
	r.require(!t.aggregate && x.typ.width*x.typ.Len() == t.width*t.Len(), "the operand and the result differ in width")
	switch {
	case x.typ.Type == t.Type:
		return x.Value
	case x.typ.IsPtr() && t.IsPtr():
		return r.respace(x.Value, t.Type)
	case x.typ.IsPtr():
		x = value{r.Convert(ir.OpPtrToInt, x.Value, ir.I64), primitive(ir.I64)}
	case t.IsPtr():
		return r.Convert(ir.OpIntToPtr, r.Convert(ir.OpBitcast, x.Value, ir.I64), t.Type)
	}
	if x.typ.isOdd() || x.typ.IsBool() || t.isOdd() || t.IsBool() {
		return r.repack(x, t)
	}
	return r.Convert(ir.OpBitcast, x.Value, t.Type)
}

// repack is a bitcast by shifts, for elements that do not fill what holds them.
func (r *reader) repack(x value, t *typ) *ir.Value {
	if t.width*t.Len() > 64 {
		r.unsupported("a bitcast of more than 64 bits with elements of this width")
	}
	word := r.Int(ir.I64, 0)
	for i, element := range r.elements(x.Value) {
		bits := r.Convert(ir.OpZExt, r.Convert(ir.OpBitcast, element, ir.Int(int(x.Type.Bits))), ir.I64)
		word = r.Op(ir.OpOr, word, r.Op(ir.OpShl, bits, r.Int(ir.I64, int64(i*x.typ.width))))
	}
	elements := make([]*ir.Value, t.Len())
	for i := range elements {
		bits := r.Convert(ir.OpTrunc, r.Op(ir.OpLShr, word, r.Int(ir.I64, int64(i*t.width))), ir.Int(int(t.Bits)))
		elements[i] = r.Convert(ir.OpBitcast, bits, t.Elem())
	}
	return r.Build(elements...)
}
