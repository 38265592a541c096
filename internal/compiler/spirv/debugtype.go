package spirv

import "vitro/internal/compiler/ir"

// sourceType drops qualifiers, and returns nil for void or an unknown type.
func (r *reader) sourceType(target id) *ir.SourceType {
	return memo(r, r.sourceTypes, target, func(n node) *ir.SourceType {
		if n.number == debugTypeQualifier || n.number == debugTypeTemplate {
			return r.sourceType(n.operand(0))
		}
		t := &ir.SourceType{}
		r.sourceTypes[target] = t // first, for a struct that points to itself
		switch n.number {
		case debugTypeBasic:
			t.Kind, t.Name, t.Size = basicKind(r.field(n, 2)), r.texts[n.operand(0)], r.bytes(n.operand(1))
		case debugTypePointer:
			t.Kind, t.Size = ir.SourcePointer, 8
			t.Space, _ = spaceOf(r.field(n, 1))
			t.Elem = r.sourceType(n.operand(0))
		case debugTypedef:
			t.Kind, t.Name, t.Elem = ir.SourceAlias, r.texts[n.operand(0)], r.sourceType(n.operand(1))
			t.Size = sizeOf(t.Elem)
		case debugTypeVector:
			t.Kind, t.Count, t.Elem = ir.SourceVector, int64(r.field(n, 1)), r.sourceType(n.operand(0))
			t.Size = sizeOf(t.Elem) * (t.Count + t.Count&1)
		case debugTypeArray:
			r.arraySourceType(t, n)
		case debugTypeEnum:
			r.enumSourceType(t, n)
		case debugTypeComposite:
			r.structSourceType(t, n)
		default:
			return nil
		}
		return t
	})
}

// bytes converts a constant count of bits.
func (r *reader) bytes(bits id) int64 { return max(r.quantity(bits)/8, 0) }

func sizeOf(t *ir.SourceType) int64 {
	if t == nil {
		return 0
	}
	return t.Size
}

func basicKind(encoding uint32) ir.SourceKind {
	kinds := [...]ir.SourceKind{2: ir.SourceBool, ir.SourceFloat, ir.SourceSigned, ir.SourceSigned, ir.SourceUnsigned, ir.SourceUnsigned}
	if encoding < uint32(len(kinds)) {
		return kinds[encoding]
	}
	return ir.SourceOpaque
}

// arraySourceType makes an array of arrays of one node with several counts.
// Some translators follow the counts with lower bounds, which are zero.
func (r *reader) arraySourceType(t *ir.SourceType, n node) {
	inner := r.sourceType(n.operand(0))
	*t = ir.SourceType{Kind: ir.SourceArray, Elem: inner}
	for i := len(n.operands) - 1; i > 0; i-- {
		count := r.quantity(n.operands[i])
		if subrange := r.node(n.operands[i]); subrange.number == debugTypeSubrange || subrange.number == debugTypeSubrangeLater {
			count = r.quantity(subrange.operand(2))
		}
		if count > 0 && count <= ir.MaxObjectSize/max(sizeOf(inner), 1) {
			*t = ir.SourceType{Kind: ir.SourceArray, Count: count, Elem: inner, Size: count * sizeOf(inner)}
			row := *t
			inner = &row
		}
	}
}

func (r *reader) enumSourceType(t *ir.SourceType, n node) {
	const firstValue = 8
	t.Kind, t.Name, t.Size = ir.SourceEnum, r.texts[n.operand(0)], r.bytes(n.operand(6))
	for i := firstValue; i+1 < len(n.operands); i += 2 {
		t.Fields = append(t.Fields, ir.Field{Name: r.texts[n.operands[i+1]], Offset: r.quantity(n.operands[i])})
	}
}

func (r *reader) structSourceType(t *ir.SourceType, n node) {
	const union, firstMember = 2, 9
	t.Kind, t.Name, t.Size = ir.SourceStruct, r.texts[n.operand(0)], r.bytes(n.operand(7))
	if r.field(n, 1) == union {
		t.Kind = ir.SourceUnion
	}
	for i := firstMember; i < len(n.operands); i++ {
		if field, ok := r.sourceField(r.node(n.operands[i])); ok {
			t.Fields = append(t.Fields, field)
		}
	}
}

// sourceField reads what takes room in a struct. A base class is a member with no name. A bit-field
// gets an opaque type, since it cannot be read as the declared one.
func (r *reader) sourceField(m node) (field ir.Field, ok bool) {
	const static = 0x200
	own := 0
	if m.set == setDebug { // where the struct itself is among the operands
		own = 1
	}
	switch {
	case m.number == debugTypeInheritance:
		return ir.Field{Offset: r.bytes(m.operand(own + 1)), Type: r.sourceType(m.operand(own))}, true
	case m.number != debugTypeMember || r.field(m, own+7)&static != 0:
		return field, false
	}
	field = ir.Field{Name: r.texts[m.operand(0)], Offset: r.bytes(m.operand(own + 5)), Type: r.sourceType(m.operand(1))}
	if bits := r.quantity(m.operand(own + 6)); bits > 0 && bits < 8*sizeOf(field.Type) {
		field.Type = &ir.SourceType{Name: "bit-field"}
	}
	return field, true
}
