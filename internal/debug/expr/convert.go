package expr

import (
	"strings"

	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
)

// promoted applies C's integer promotions to a numeric type. They leave vectors alone.
func promoted(t *ir.SourceType) *ir.SourceType {
	if n := numeric(t); lengthOf(t) > 1 || n.Kind == ir.SourceFloat || n.Size >= intType.Size {
		return vectorOf(n, lengthOf(t))
	}
	return intType
}

// common gives the type of C's usual arithmetic conversions. A scalar takes a vector's.
func common(op string, x, y operand) *ir.SourceType {
	if numeric(x.typ) == nil || numeric(y.typ) == nil {
		fail("%q does not apply to %s and %s", op, TypeName(x.typ), TypeName(y.typ))
	}
	a, b := promoted(x.typ), promoted(y.typ)
	if lengthOf(b) > lengthOf(a) || lengthOf(b) == lengthOf(a) && rank(b) > rank(a) {
		a, b = b, a
	}
	if lengthOf(b) > 1 && lengthOf(b) != lengthOf(a) || isInteger(a) && !isInteger(b) {
		fail("%q does not apply to %s and %s", op, TypeName(x.typ), TypeName(y.typ))
	}
	return a
}

func rank(t *ir.SourceType) int64 {
	n := numeric(t)
	return map[ir.SourceKind]int64{ir.SourceUnsigned: 1, ir.SourceFloat: 100}[n.Kind] + 2*n.Size
}

func numberOf(t *ir.SourceType) builtins.Number {
	switch numeric(t).Kind {
	case ir.SourceSigned:
		return builtins.Signed
	case ir.SourceFloat:
		return builtins.Float
	default:
		return builtins.Unsigned
	}
}

// convert gives a value the type to, as a cast does.
func (c *emitter) convert(x operand, to *ir.SourceType) operand {
	from, t := x.value.Type, machineType(to)
	result := operand{typ: to, value: x.value}
	switch {
	case t == ir.Void || from.IsVector() && from.Lanes != t.Lanes || t.IsPtr() && from.IsFloat() || from.IsPtr() && t.IsFloat():
		fail("cannot convert %s to %s", describe(x), TypeName(to))
	case t.IsVector() && !from.IsVector():
		result.value = c.Splat(c.convert(x, numeric(to)).value, t.Len())
	case numeric(to) == boolType:
		result.value = c.Convert(ir.OpZExt, c.truth(x), t)
	case from == t:
	case from.IsPtr():
		return c.convert(operand{typ: ulongType, value: c.Convert(ir.OpPtrToInt, x.value, ir.I64)}, to)
	case t.IsPtr():
		result.value = c.Convert(ir.OpIntToPtr, c.convert(x, ulongType).value, t)
	default:
		result.value = c.Convert(conversionOp(x.typ, to), x.value, t)
	}
	return result
}

// conversionOp is for numbers whose machine types differ.
func conversionOp(from, to *ir.SourceType) ir.Op {
	switch narrows := numeric(to).Size < numeric(from).Size; {
	case !isInteger(to) && narrows:
		return byKind[ir.Op]{ir.OpSIToFP, ir.OpUIToFP, ir.OpFPTrunc}.of(from)
	case !isInteger(to):
		return byKind[ir.Op]{ir.OpSIToFP, ir.OpUIToFP, ir.OpFPExt}.of(from)
	case !isInteger(from):
		return byKind[ir.Op]{ir.OpFPToSI, ir.OpFPToUI}.of(to)
	case narrows:
		return ir.OpTrunc
	}
	return byKind[ir.Op]{ir.OpSExt, ir.OpZExt}.of(from)
}

// cast makes a vector literal of several arguments. A pointer keeps its address space unless another is written.
func (c *emitter) cast(name typeName, args []operand) operand {
	space := ir.SpaceGeneric
	if isPointer(args[0].typ) {
		space = under(args[0].typ).Space
	}
	t := c.scope.Types.resolve(name, space)
	if len(args) == 1 {
		return c.convert(args[0], t)
	}
	var elems []*ir.Value
	for _, arg := range args {
		if numeric(t) == nil || numeric(arg.typ) == nil {
			fail("cannot put %s in %s", describe(arg), TypeName(t))
		}
		part := c.convert(arg, vectorOf(numeric(t), lengthOf(arg.typ))).value
		for i := range part.Type.Len() {
			elems = append(elems, c.Extract(part, i))
		}
	}
	if len(elems) != lengthOf(t) {
		fail("%s has %d components, not %d", TypeName(t), lengthOf(t), len(elems))
	}
	return operand{typ: t, value: c.Build(elems...)}
}

// reinterpret is as_TYPE.
func (c *emitter) reinterpret(x operand, to *ir.SourceType) operand {
	if numeric(x.typ) == nil || sizeOf(x.typ) != sizeOf(to) {
		fail("%s does not have the size of %s", describe(x), TypeName(to))
	}
	if lengthOf(x.typ) == 3 {
		x = c.swizzle(x, []int{0, 1, 2, 2})
	}
	if lengthOf(to) == 3 {
		return c.swizzle(c.reinterpret(x, vectorOf(numeric(to), 4)), []int{0, 1, 2})
	}
	return operand{typ: to, value: c.Convert(ir.OpBitcast, x.value, machineType(to))}
}

// call takes the first of the overloads that the arguments may be converted for.
func (c *emitter) call(name string, args []operand) operand {
	if target, ok := strings.CutPrefix(name, "as_"); ok && predefined(target) != nil && len(args) == 1 {
		return c.reinterpret(args[0], predefined(target))
	}
	for _, arg := range args {
		if numeric(arg.typ) == nil {
			fail("cannot pass %s: only built-in functions of numbers can be called", describe(arg))
		}
	}
	var err error
	for _, elem := range overloadTypes(name, args) {
		operands := make([]builtins.Operand, len(args))
		for i, arg := range args {
			if elem != nil {
				arg = c.convert(arg, vectorOf(elem, lengthOf(arg.typ)))
			}
			operands[i] = builtins.Operand{Value: arg.value, Number: numberOf(arg.typ)}
		}
		var result builtins.Operand
		if result, err = builtins.CallBySourceName(c.Builder, name, operands...); err == nil {
			return resultOf(result)
		}
	}
	panic(&Error{err.Error()})
}

// overloadTypes lists the element types to try for all arguments; nil leaves them as they are.
func overloadTypes(name string, args []operand) []*ir.SourceType {
	if len(args) == 0 || strings.HasPrefix(name, "get_") {
		return []*ir.SourceType{uintType}
	}
	widest, alike := args[0], true
	for _, arg := range args[1:] {
		alike = alike && numeric(arg.typ) == numeric(widest.typ)
		if lengthOf(arg.typ) > lengthOf(widest.typ) || lengthOf(arg.typ) == lengthOf(widest.typ) && rank(arg.typ) > rank(widest.typ) {
			widest = arg
		}
	}
	if alike || name == "select" || name == "upsample" {
		return []*ir.SourceType{nil, floatType}
	}
	return []*ir.SourceType{numeric(widest.typ), nil, floatType}
}

func resultOf(result builtins.Operand) operand {
	kind := map[builtins.Number]ir.SourceKind{
		builtins.Signed: ir.SourceSigned, builtins.Unsigned: ir.SourceUnsigned, builtins.Float: ir.SourceFloat,
	}[result.Number]
	return operand{typ: vectorOf(scalarOf(kind, int64(result.Type.Elem().Size())), result.Type.Len()), value: result.Value}
}
