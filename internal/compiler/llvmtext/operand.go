package llvmtext

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// operand is a value with its LLVM type.
type operand struct {
	*ir.Value
	typ llType
}

func startsValue(tok string) bool {
	switch tok {
	case "true", "false", "null", "undef", "poison", "zeroinitializer", "splat", "asm", "blockaddress":
		return true
	}
	return tok[0] == '%' || tok[0] == '@' || tok[0] == '-' || isDigit(tok[0]) || isExpression(tok)
}

// operand reads a type and a value.
func (r *reader) operand() operand {
	t := r.valueType()
	return operand{r.value(t), t}
}

// nextOperand reads a comma and an operand.
func (r *reader) nextOperand() operand {
	r.expect(",")
	return r.operand()
}

// value reads a value of a type that is no aggregate. A constant expression
// becomes instructions at the builder's place.
func (r *reader) value(t llType) *ir.Value {
	if t.Type == ir.Void {
		r.malformed("the type of a value")
	}
	v := r.anyValue(t)
	if v.Type != t.Type {
		r.malformed("a value of type " + t.String())
	}
	return v
}

func (r *reader) anyValue(t llType) *ir.Value {
	if r.sigil() == '%' {
		return r.local(r.next(), t.Type)
	}
	if bits, ok := r.literal(t); ok {
		return r.Func.Const(t.Type, bits)
	}
	r.nest()
	defer r.unnest()
	switch {
	case r.sigil() == '@':
		return r.address(r.next(), t.Type)
	case r.accept("undef") || r.accept("poison"):
		return r.Func.Undef(t.Type)
	case r.accept("zeroinitializer"):
		return r.Int(t.Type, 0)
	case r.accept("splat"):
		r.expect("(")
		elem := r.operand()
		r.expect(")")
		return r.Splat(elem.Value, t.Len())
	case r.accept("<"):
		return r.vectorConstant(t.Type)
	case r.tok == "blockaddress":
		r.unsupported("the address of a label")
	case t.wide && !isExpression(r.tok):
		return r.wideLiteral()
	}
	return r.expression(r.next(), true)
}

// literal reads a scalar's bit pattern, if that is what comes next.
func (r *reader) literal(t llType) (bits uint64, ok bool) {
	switch c := r.sigil(); {
	case t.IsVector() || t.Type == ir.Void:
		return 0, false
	case r.accept("null") || r.accept("false"):
		return 0, true
	case r.accept("true"):
		return 1, true
	case c != '-' && !isDigit(c):
		return 0, false
	}
	bits, err := parseLiteral(t.Type, r.tok)
	if err != nil {
		r.malformed("a number")
	}
	r.next()
	return bits, true
}

func parseLiteral(t ir.Type, text string) (uint64, error) {
	if !t.IsFloat() {
		n, err := strconv.ParseInt(text, 10, 64)
		return uint64(n), err
	}
	if digits, ok := strings.CutPrefix(text, "0xH"); ok {
		return strconv.ParseUint(digits, 16, 16)
	}
	digits, ok := strings.CutPrefix(text, "0x")
	if !ok {
		x, err := strconv.ParseFloat(text, 64)
		return t.FloatBits(x), err
	}
	// A float is written as a double. Converting a NaN would make it quiet.
	bits, err := strconv.ParseUint(digits, 16, 64)
	x := math.Float64frombits(bits)
	if t == ir.F32 && math.IsNaN(x) {
		return bits>>63<<31 | floatInfinity | bits>>extraFractionBits&floatFraction, err
	}
	return t.FloatBits(x), err
}

const (
	floatInfinity     = 0x7f800000
	floatFraction     = 1<<23 - 1
	doubleInfinity    = 0x7ff << 52
	extraFractionBits = 52 - 23 // that a double has beyond a float's
)

func (r *reader) wideLiteral() *ir.Value {
	const maxDigits = 40
	n, ok := new(big.Int).SetString(r.tok[:min(len(r.tok), maxDigits)], 10)
	if !ok {
		r.malformed("a number")
	}
	r.next()
	mask := new(big.Int).SetUint64(math.MaxUint64)
	low, high := new(big.Int).And(n, mask), n.And(n.Rsh(n, 64), mask)
	return r.Func.ConstVector(wideType, []uint64{low.Uint64(), high.Uint64()})
}

// vectorConstant takes an undefined element to be zero.
func (r *reader) vectorConstant(t ir.Type) *ir.Value {
	var elems []*ir.Value
	var bits []uint64
	r.list(">", func() {
		elem := r.operand().Value
		if elem.Op == ir.OpConst || elem.Op == ir.OpUndef {
			bits = append(bits, elem.Bits(0))
		}
		elems = append(elems, elem)
	})
	if len(elems) != t.Len() {
		r.malformed("a vector of the declared length")
	}
	if len(bits) < len(elems) {
		return r.Build(elems...)
	}
	return r.Func.ConstVector(t, bits)
}

func (r *reader) address(name string, t ir.Type) *ir.Value {
	v := r.globals[name]
	if v == nil {
		r.unsupported("function pointers or blocks")
	}
	if v.initializer.pos == nil {
		v.initializer.pos = r.pos
	}
	return r.castSpace(r.Func.Address(v.Global), t)
}

// members reads the elements of a constant array or struct, each by calling read.
func (r *reader) members(t llType, read func(member llType, offset int64)) {
	r.nest()
	defer r.unnest()
	packed, closing := r.accept("<"), "]"
	if !r.accept("[") {
		r.expect("{")
		closing = "}"
	}
	var i int64
	r.list(closing, func() {
		if r.typ(); i >= t.count {
			r.malformed("'" + closing + "'")
		}
		read(t.member(i))
		i++
	})
	if packed {
		r.expect(">")
	}
}
