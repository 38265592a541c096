package expr

import "vitro/internal/compiler/ir"

// byKind holds one thing for signed integers, unsigned integers and floats.
type byKind[T ir.Op | ir.Pred] [3]T

func (k byKind[T]) of(t *ir.SourceType) T {
	switch numeric(t).Kind {
	case ir.SourceSigned:
		return k[0]
	case ir.SourceFloat:
		return k[2]
	default:
		return k[1]
	}
}

func arithmeticOps(op string) byKind[ir.Op] {
	return map[string]byKind[ir.Op]{
		"+": {ir.OpAdd, ir.OpAdd, ir.OpFAdd}, "-": {ir.OpSub, ir.OpSub, ir.OpFSub}, "*": {ir.OpMul, ir.OpMul, ir.OpFMul},
		"/": {ir.OpSDiv, ir.OpUDiv, ir.OpFDiv}, "%": {ir.OpSRem, ir.OpURem},
		"&": {ir.OpAnd, ir.OpAnd}, "|": {ir.OpOr, ir.OpOr}, "^": {ir.OpXor, ir.OpXor},
		"<<": {ir.OpShl, ir.OpShl}, ">>": {ir.OpAShr, ir.OpLShr},
	}[op]
}

func relations(op string) (preds byKind[ir.Pred], ok bool) {
	preds, ok = map[string]byKind[ir.Pred]{
		"==": {ir.EQ, ir.EQ, ir.FOEQ}, "!=": {ir.NE, ir.NE, ir.FUNE},
		"<": {ir.SLT, ir.ULT, ir.FOLT}, "<=": {ir.SLE, ir.ULE, ir.FOLE},
		">": {ir.SGT, ir.UGT, ir.FOGT}, ">=": {ir.SGE, ir.UGE, ir.FOGE},
	}[op]
	return preds, ok
}

func (c *emitter) unary(op string, x operand) operand {
	switch op {
	case "*":
		return c.dereference(x)
	case "&":
		if x.address == nil || x.lanes != nil {
			fail("only an object in memory has an address")
		}
		return operand{typ: pointerTo(x.typ, x.address.Type.Space), value: x.address}
	case "!":
		return c.boolean(c.Not(c.truth(c.load(x))), x.typ)
	}
	if x = c.load(x); numeric(x.typ) == nil || op == "~" && !isInteger(x.typ) {
		fail("%q does not apply to %s", op, describe(x))
	}
	switch x = c.convert(x, promoted(x.typ)); {
	case op == "~":
		x.value = c.Not(x.value)
	case op == "-" && isInteger(x.typ):
		x.value = c.Op(ir.OpSub, c.Int(x.value.Type, 0), x.value)
	case op == "-":
		x.value = c.Op(ir.OpFNeg, x.value)
	}
	return x
}

// truth tests each element of a value against zero.
func (c *emitter) truth(x operand) *ir.Value {
	if x.value.Type.IsFloat() {
		return c.Cmp(ir.FUNE, x.value, c.Int(x.value.Type, 0))
	}
	return c.Cmp(ir.NE, x.value, c.Int(x.value.Type, 0))
}

// boolean gives the outcome of a test of values of type t: an int that is 1, or a vector that holds -1.
func (c *emitter) boolean(outcome *ir.Value, t *ir.SourceType) operand {
	if !outcome.Type.IsVector() {
		return operand{typ: intType, value: c.Convert(ir.OpZExt, outcome, ir.I32)}
	}
	t = vectorOf(scalarOf(ir.SourceSigned, numeric(t).Size), lengthOf(t))
	return operand{typ: t, value: c.Convert(ir.OpSExt, outcome, machineType(t))}
}

func (c *emitter) infix(n *node) operand {
	switch n.text {
	case "&&", "||":
		return c.logical(n)
	case "@":
		return c.repeat(c.compile(n.args[0]), c.value(n.args[1]))
	}
	return c.binary(n.text, c.value(n.args[0]), c.value(n.args[1]))
}

// logical skips its second operand when a scalar first one decides.
func (c *emitter) logical(n *node) operand {
	x := c.value(n.args[0])
	op := arithmeticOps(n.text[1:])[0]
	if lengthOf(x.typ) > 1 {
		t := x.typ
		return c.boolean(c.Op(op, c.truth(x), c.truth(c.convert(c.value(n.args[1]), t))), t)
	}
	first := c.truth(x)
	decided := func() []*ir.Value { return []*ir.Value{first} }
	second := func() []*ir.Value {
		y := c.value(n.args[1])
		if lengthOf(y.typ) > 1 {
			fail("%q cannot join a scalar and a vector; use any() or all()", n.text)
		}
		return []*ir.Value{c.truth(y)}
	}
	if op == ir.OpAnd {
		return c.boolean(c.If(first, 0, second, decided)[0], intType)
	}
	return c.boolean(c.If(first, 0, decided, second)[0], intType)
}

// conditional evaluates one arm for a scalar condition, and selects by the top bits of a vector.
func (c *emitter) conditional(n *node) operand {
	cond := c.value(n.args[0])
	if lengthOf(cond.typ) > 1 {
		x, y := c.value(n.args[1]), c.value(n.args[2])
		t := vectorOf(numeric(common("?:", x, y)), lengthOf(cond.typ))
		if !isInteger(cond.typ) {
			fail("%s cannot choose", describe(cond))
		}
		chosen := c.Cmp(ir.SLT, cond.value, c.Int(cond.value.Type, 0))
		return operand{typ: t, value: c.Select(chosen, c.convert(x, t).value, c.convert(y, t).value)}
	}
	// Each arm's conversion depends on the other's type, so it is added once both are compiled.
	var arms [2]operand
	var ends [2]*ir.Block
	arm := func(i int) func() []*ir.Value {
		return func() []*ir.Value {
			arms[i] = c.value(n.args[1+i])
			ends[i] = c.Block()
			return nil
		}
	}
	c.If(c.truth(cond), 0, arm(0), arm(1))
	t := conditionalType(arms[0], arms[1])
	phi := c.Block().NewPhi(machineType(t))
	for i, end := range ends {
		atEnd := *c
		atEnd.Builder = ir.Before(end.Terminator())
		phi.SetIncoming(end, atEnd.convert(arms[i], t).value)
	}
	return operand{typ: t, value: phi}
}

func conditionalType(x, y operand) *ir.SourceType {
	switch {
	case isPointer(x.typ) && under(x.typ).Elem != nil, x.typ == y.typ:
		return x.typ
	case isPointer(y.typ):
		return y.typ
	}
	return common("?:", x, y)
}

func (c *emitter) binary(op string, x, y operand) operand {
	if isPointer(x.typ) || isPointer(y.typ) {
		return c.onPointers(op, x, y)
	}
	t := common(op, x, y)
	if preds, ok := relations(op); ok {
		return c.boolean(c.Cmp(preds.of(t), c.convert(x, t).value, c.convert(y, t).value), t)
	}
	machineOp, shifts := arithmeticOps(op).of(t), op == "<<" || op == ">>"
	if machineOp == ir.OpInvalid {
		fail("%q does not apply to %s", op, TypeName(t))
	}
	if shifts && lengthOf(x.typ) == lengthOf(t) {
		t = promoted(x.typ)
		machineOp = arithmeticOps(op).of(t)
	}
	left, right := c.convert(x, t).value, c.convert(y, t).value
	if shifts { // OpenCL C takes the distance modulo the width
		right = c.Op(ir.OpAnd, right, c.Int(right.Type, int64(right.Type.Bits)-1))
	}
	return operand{typ: t, value: c.Op(machineOp, left, right)}
}

func (c *emitter) onPointers(op string, x, y operand) operand {
	if op == "+" && isPointer(y.typ) {
		x, y = y, x
	}
	_, compares := relations(op)
	step := max(sizeOf(under(x.typ).Elem), 1)
	switch {
	case compares:
		return c.binary(op, c.convert(x, ulongType), c.convert(y, ulongType))
	case op == "-" && isPointer(x.typ) && isPointer(y.typ):
		bytes := c.binary(op, c.convert(x, longType), c.convert(y, longType))
		return c.binary("/", bytes, c.constant(literal{longType, uint64(step)}))
	case op != "+" && op != "-" || !isInteger(y.typ) || !isPointer(x.typ):
		fail("%q does not apply to %s and %s", op, TypeName(x.typ), TypeName(y.typ))
	}
	if y = c.convert(y, longType); op == "-" {
		y = c.unary("-", y)
	}
	return operand{typ: x.typ, value: c.Index(x.value, y.value, step)}
}
