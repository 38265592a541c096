package expr

import (
	"fmt"
	"strings"

	"vitro/internal/compiler/ir"
)

// Object is where a variable lives in a function that is being built.
type Object struct {
	Address *ir.Value // a pointer into any address space
	Type    *ir.SourceType
}

// Scope says what names mean at one place in a function that is being built.
type Scope struct {
	Variable func(name string) (Object, bool) // asked once for each name
	Types    *Types
}

// Condition emits code that tests whether e is not zero, or for a vector whether
// any element is not, and returns the boolean. The code may have blocks and
// OpBuiltins of its own, and stores nothing. After an error none has been emitted.
func (e *Expr) Condition(b *ir.Builder, s Scope) (holds *ir.Value, err error) {
	defer catch(&err)
	c := newEmitter(b, s)
	c.readOnly = true
	root := c.parse(e)
	c.aside().holds(root)
	return c.holds(root), nil
}

// operand is an object in memory, or else a value.
type operand struct {
	typ     *ir.SourceType
	value   *ir.Value
	address *ir.Value
	lanes   []int // if not nil, the elements that a swizzle picks from the vector at address
}

type emitter struct {
	*ir.Builder
	scope    Scope
	objects  map[string]Object // a zero Object for a name that is no variable
	readOnly bool
	isAside  bool
	expanded int // how many tokens macros have given
}

func newEmitter(b *ir.Builder, s Scope) *emitter {
	return &emitter{Builder: b, scope: s, objects: map[string]Object{}}
}

// aside returns an emitter whose code is thrown away.
func (c *emitter) aside() *emitter {
	other := *c
	other.Builder, other.isAside = ir.AtEnd(new(ir.Func).NewBlock()), true
	return &other
}

func (c *emitter) parse(e *Expr) *node {
	return parse(c.expand(e.tokens, nil), func(name string) bool { return c.scope.Types.Named(name) != nil && c.object(name).Address == nil })
}

func (c *emitter) object(name string) Object {
	o, known := c.objects[name]
	if !known {
		if found, ok := c.scope.Variable(name); ok {
			o = found
		}
		c.objects[name] = o
	}
	if c.isAside && o.Address != nil {
		o.Address = c.Func.Undef(o.Address.Type)
	}
	return o
}

func (c *emitter) holds(n *node) *ir.Value {
	lanes := c.truth(c.value(n))
	holds := c.Extract(lanes, 0)
	for i := 1; i < lanes.Type.Len(); i++ {
		holds = c.Op(ir.OpOr, holds, c.Extract(lanes, i))
	}
	return holds
}

func (c *emitter) compile(n *node) operand {
	switch n.kind {
	case nodeLiteral:
		return c.constant(n.literal)
	case nodeName:
		return c.name(n.text)
	case nodeUnary:
		return c.unary(n.text, c.compile(n.args[0]))
	case nodeBinary:
		return c.infix(n)
	case nodeAssign, nodePostfix:
		return c.assign(n)
	case nodeConditional:
		return c.conditional(n)
	case nodeMember:
		return c.member(c.compile(n.args[0]), n.text)
	case nodeIndex:
		return c.index(c.compile(n.args[0]), c.value(n.args[1]))
	case nodeCall:
		return c.call(n.text, c.values(n.args))
	case nodeCast:
		return c.cast(n.typ, c.values(n.args))
	default:
		return c.sizeof(n)
	}
}

func (c *emitter) value(n *node) operand { return c.load(c.compile(n)) }

func (c *emitter) values(nodes []*node) []operand {
	values := make([]operand, len(nodes))
	for i, n := range nodes {
		values[i] = c.value(n)
	}
	return values
}

func (c *emitter) constant(l literal) operand {
	return operand{typ: l.typ, value: c.Func.Const(machineType(l.typ), l.bits)}
}

func (c *emitter) name(name string) operand {
	if o := c.object(name); o.Address != nil {
		return operand{typ: o.Type, address: o.Address}
	}
	if this := c.object("this"); isPointer(this.Type) { // a member, or what a lambda has captured
		if _, ok := findField(under(this.Type).Elem, name, map[*ir.SourceType]bool{}); ok {
			return c.member(operand{typ: this.Type, address: this.Address}, name)
		}
	}
	l, ok := c.scope.Types.constant(name)
	if !ok {
		fail("there is no variable %q here", name)
	}
	return c.constant(l)
}

func (c *emitter) sizeof(n *node) operand {
	var t *ir.SourceType
	if len(n.args) == 0 {
		t = c.scope.Types.resolve(n.typ, ir.SpaceGeneric)
	} else {
		t = c.aside().compile(n.args[0]).typ
	}
	return c.constant(literal{ulongType, uint64(sizeOf(t))})
}

// load gives the value of x. That of an array is the address of its first element.
func (c *emitter) load(x operand) operand {
	t := machineType(x.typ)
	switch {
	case x.value != nil:
		return x
	case under(x.typ).Kind == ir.SourceArray:
		return operand{typ: pointerTo(under(x.typ).Elem, x.address.Type.Space), value: x.address}
	case t == ir.Void:
		fail("%s is not a number or a pointer", describe(x))
	case x.lanes == nil:
		return operand{typ: x.typ, value: c.Load(t, x.address, 1)}
	}
	elems := make([]*ir.Value, len(x.lanes))
	for i := range elems {
		elems[i] = c.Load(t.Elem(), c.laneAddress(x, i), 1)
	}
	return operand{typ: x.typ, value: c.Build(elems...)}
}

func (c *emitter) laneAddress(x operand, i int) *ir.Value {
	return c.Offset(x.address, int64(x.lanes[i])*numeric(x.typ).Size)
}

func describe(x operand) string { return fmt.Sprintf("a value of type %s", TypeName(x.typ)) }

func (c *emitter) assign(n *node) operand {
	if c.readOnly {
		fail(`a condition cannot assign; to compare, write "=="`)
	}
	to, from := c.compile(n.args[0]), c.compile(n.args[1])
	switch {
	case to.address == nil:
		fail("only an object in memory can be assigned to")
	case machineType(to.typ) == ir.Void:
		if n.text != "" || under(from.typ) != under(to.typ) || from.address == nil {
			fail("cannot assign %s to %s", describe(from), TypeName(to.typ))
		}
		c.Emit(ir.OpCopy, ir.Void, ir.Attrs{Align: 1}, to.address, from.address, c.Int(ir.I64, sizeOf(to.typ)))
		return to
	}
	var old operand
	if from = c.load(from); n.text != "" {
		old = c.load(to)
		from = c.binary(n.text, old, from)
	}
	from = c.convert(from, to.typ)
	if to.lanes == nil {
		c.Store(to.address, from.value, 1)
	}
	for i := range to.lanes {
		c.Store(c.laneAddress(to, i), c.Extract(from.value, i), 1)
	}
	if n.kind == nodePostfix {
		return old
	}
	return from
}

func (c *emitter) dereference(x operand) operand {
	if x = c.load(x); !isPointer(x.typ) || under(x.typ).Elem == nil {
		fail("cannot read through %s", describe(x))
	}
	return operand{typ: under(x.typ).Elem, address: x.value}
}

// member takes "." and "->" alike, as gdb does.
func (c *emitter) member(x operand, name string) operand {
	if isPointer(x.typ) || under(x.typ).Kind == ir.SourceArray {
		x = c.dereference(x)
	}
	if numeric(x.typ) != nil && lengthOf(x.typ) > 1 {
		return c.swizzle(x, swizzleLanes(name, x.typ))
	}
	f, ok := findField(x.typ, name, map[*ir.SourceType]bool{})
	if !ok {
		fail("%s has no member %q", TypeName(x.typ), name)
	}
	return operand{typ: f.Type, address: c.Offset(x.address, f.Offset)}
}

// findField also looks inside members that have no name, as base classes have none.
func findField(t *ir.SourceType, name string, seen map[*ir.SourceType]bool) (ir.Field, bool) {
	if t = under(t); seen[t] || t.Kind != ir.SourceStruct && t.Kind != ir.SourceUnion {
		return ir.Field{}, false
	}
	seen[t] = true
	for _, f := range t.Fields {
		if f.Name == name {
			return f, true
		}
	}
	for _, f := range t.Fields {
		if f.Name != "" {
			continue
		}
		if inner, ok := findField(f.Type, name, seen); ok {
			inner.Offset += f.Offset
			return inner, true
		}
	}
	return ir.Field{}, false
}

func swizzleLanes(name string, t *ir.SourceType) (lanes []int) {
	length := lengthOf(t)
	half := (length + 1) / 2
	if run, ok := map[string][2]int{"lo": {0, 1}, "hi": {half, 1}, "even": {0, 2}, "odd": {1, 2}}[name]; ok {
		for i := range half {
			lanes = append(lanes, min(run[0]+i*run[1], length-1)) // the fourth of three is undefined
		}
		return lanes
	}
	letters, alphabet := name, "xyzw"
	switch {
	case name[0]|0x20 == 's':
		letters, alphabet = strings.ToLower(name[1:]), "0123456789abcdef"
	case strings.ContainsAny(name, "rgba"):
		alphabet = "rgba"
	}
	for _, letter := range letters {
		if lane := strings.IndexRune(alphabet[:min(length, len(alphabet))], letter); lane >= 0 {
			lanes = append(lanes, lane)
		}
	}
	if n := len(lanes); n != len(letters) || n != 1 && !isVectorLength(int64(n)) {
		fail("%s has no component %q", TypeName(t), name)
	}
	return lanes
}

func (c *emitter) swizzle(x operand, lanes []int) operand {
	picked := operand{typ: vectorOf(numeric(x.typ), len(lanes)), address: x.address, lanes: lanes}
	if x.address == nil {
		elems := make([]*ir.Value, len(lanes))
		for i, lane := range lanes {
			elems[i] = c.Extract(x.value, lane)
		}
		return operand{typ: picked.typ, value: c.Build(elems...)}
	}
	for i, lane := range lanes {
		if x.lanes != nil {
			lanes[i] = x.lanes[lane]
		}
	}
	if len(lanes) == 1 {
		return operand{typ: picked.typ, address: c.laneAddress(picked, 0)}
	}
	return picked
}

func (c *emitter) index(x, i operand) operand {
	if !isInteger(i.typ) || lengthOf(i.typ) > 1 {
		fail("%s is no index", describe(i))
	}
	if numeric(x.typ) == nil || lengthOf(x.typ) == 1 {
		if x = c.load(x); !isPointer(x.typ) {
			fail("cannot index %s", describe(x))
		}
		return c.dereference(c.binary("+", x, i))
	}
	if lane, ok := i.value.ConstBits(); ok {
		if lane >= uint64(lengthOf(x.typ)) {
			fail("%s has no component %d", TypeName(x.typ), lane)
		}
		return c.swizzle(x, []int{int(lane)})
	}
	elem := numeric(x.typ)
	return operand{typ: elem, value: c.Emit(ir.OpExtract, machineType(elem), ir.Attrs{}, c.load(x).value, c.convert(i, intType).value)}
}

// repeat is gdb's "@": the array that starts with first. Its length is part of its type, so it must be known by now.
func (c *emitter) repeat(first, count operand) operand {
	n, known := count.value.ConstInt()
	switch size := sizeOf(first.typ); {
	case first.address == nil || first.lanes != nil:
		fail(`only an object in memory can stand before "@"`)
	case !known || !isInteger(count.typ) || n < 1 || n > ir.MaxObjectSize/max(size, 1):
		fail(`a positive whole number must follow "@"`)
	}
	t := &ir.SourceType{Kind: ir.SourceArray, Elem: first.typ, Count: n, Size: n * sizeOf(first.typ)}
	return operand{typ: t, address: first.address}
}
