package llvmtext

import (
	"path"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// debugInfo holds the metadata, and what has been made of it, by names such as "!7".
type debugInfo struct {
	nodes       []node // by number
	files       map[string]string
	positions   map[string]*ir.Pos
	scopes      map[string]*ir.Scope
	variables   map[string]*ir.Variable
	sourceTypes map[string]*ir.SourceType
}

func newDebugInfo() debugInfo {
	return debugInfo{
		nil, map[string]string{}, map[string]*ir.Pos{},
		map[string]*ir.Scope{}, map[string]*ir.Variable{}, map[string]*ir.SourceType{},
	}
}

// node is the text of a specialised node: !DIKind(name: value, …).
type node string

// nodeNumber is -1 for anything but the name of a numbered node.
func nodeNumber(name string) int {
	if len(name) > 1 && name[0] == '!' {
		if n, err := strconv.Atoi(name[1:]); err == nil {
			return n
		}
	}
	return -1
}

// addNode relies on LLVM's writing the nodes in order.
func (d *debugInfo) addNode(name, text string) {
	if nodeNumber(name) == len(d.nodes) {
		d.nodes = append(d.nodes, node(text))
	}
}

// node is empty for "null", and for a name that has no definition.
func (d *debugInfo) node(name string) node {
	if n := nodeNumber(name); n >= 0 && n < len(d.nodes) {
		return d.nodes[n]
	}
	return ""
}

func (n node) kind() string {
	kind, _, _ := strings.Cut(string(n), "(")
	return kind
}

// field returns the first token of a field's value, or the empty string.
func (n node) field(name string) string {
	var s scanner
	for s.start(string(n)); s.tok != ""; {
		if s.next() == name && s.accept(":") {
			return s.tok
		}
	}
	return ""
}

func (n node) text(name string) string  { return unquote(n.field(name)) }
func (n node) number(name string) int64 { return integer(n.field(name)) }
func (n node) line() int32              { return int32(max(n.number("line"), 0)) }

// integer reads the last word of text, as in "i32 4". It is zero if there is none.
func integer(text string) int64 {
	text = text[strings.LastIndexByte(text, ' ')+1:]
	if text == "" {
		return 0
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return int64(n)
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// tuple returns the items of a node of the form !{…}.
func (r *reader) tuple(name string) (items []string) {
	text, ok := strings.CutPrefix(string(r.node(name)), "!{")
	if !ok {
		return nil
	}
	var s scanner
	for s.start(text); s.tok != "" && s.tok != "}"; s.accept(",") {
		item := s.next()
		for s.tok != "" && s.tok != "," && s.tok != "}" {
			item += " " + s.next()
		}
		items = append(items, item)
	}
	return items
}

// position returns nil for code that belongs to no line.
func (r *reader) position(name string) *ir.Pos {
	pos, ok := r.positions[name]
	if ok {
		return pos
	}
	n := r.node(name)
	if line, scope := n.line(), r.scope(n.field("scope")); line != 0 && scope != nil {
		pos = &ir.Pos{Line: line, Column: int32(max(n.number("column"), 0)), Scope: scope}
	}
	r.positions[name] = pos
	return pos
}

// scope returns nil for anything but a function or a block within one.
func (r *reader) scope(name string) *ir.Scope {
	scope, ok := r.scopes[name]
	if ok {
		return scope
	}
	r.nest()
	defer r.unnest()
	switch n := r.node(name); n.kind() {
	case "!DISubprogram":
		scope = &ir.Scope{Name: n.text("name"), File: r.file(n), Line: n.line()}
	case "!DILexicalBlock", "!DILexicalBlockFile":
		scope = &ir.Scope{File: r.file(n), Line: n.line(), Parent: r.scope(n.field("scope"))}
	}
	r.scopes[name] = scope
	return scope
}

func (r *reader) file(of node) string {
	name := of.field("file")
	file, ok := r.files[name]
	if !ok {
		n := r.node(name)
		if file = n.text("filename"); !path.IsAbs(file) {
			file = path.Join(n.text("directory"), file)
		}
		r.files[name] = file
	}
	return file
}

// variable returns nil for one that the source did not name.
func (r *reader) variable(name string) *ir.Variable {
	v, ok := r.variables[name]
	if n := r.node(name); !ok && n.field("name") != "" {
		v = &ir.Variable{
			Name: n.text("name"), Type: r.sourceType(n.field("type")),
			Scope: r.scope(n.field("scope")), Line: n.line(), Arg: int32(n.number("arg")),
		}
		r.variables[name] = v
	}
	return v
}

// sourceType drops qualifiers, and returns nil for void.
func (r *reader) sourceType(name string) *ir.SourceType {
	n := r.node(name)
	if t, ok := r.sourceTypes[name]; ok || n == "" {
		return t
	}
	r.nest()
	defer r.unnest()
	tag := n.field("tag")
	switch tag {
	case "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type", "DW_TAG_atomic_type":
		return r.sourceType(n.field("baseType"))
	}
	t := &ir.SourceType{Name: n.text("name"), Size: n.number("size") / 8}
	r.sourceTypes[name] = t // first, for a struct that points to itself
	switch tag {
	case "":
		t.Kind = basicKind(n.field("encoding"))
	case "DW_TAG_typedef":
		t.Kind, t.Size = ir.SourceAlias, r.sizeBehind(n)
		t.Elem = r.sourceType(n.field("baseType"))
	case "DW_TAG_pointer_type":
		t.Kind, t.Space = ir.SourcePointer, min(ir.Space(n.number("dwarfAddressSpace")), ir.SpaceGeneric)
		t.Elem = r.sourceType(n.field("baseType"))
	case "DW_TAG_array_type":
		r.arraySourceType(t, n)
	case "DW_TAG_structure_type":
		r.fields(t, n, ir.SourceStruct)
	case "DW_TAG_union_type":
		r.fields(t, n, ir.SourceUnion)
	case "DW_TAG_enumeration_type":
		r.fields(t, n, ir.SourceEnum)
	}
	return t
}

// sizeBehind finds the size of a typedef, which may name a type that is not complete yet.
func (r *reader) sizeBehind(n node) int64 {
	for range MaxNesting {
		if n.field("size") != "" || n.field("baseType") == "" {
			break
		}
		n = r.node(n.field("baseType"))
	}
	return n.number("size") / 8
}

func basicKind(encoding string) ir.SourceKind {
	switch encoding {
	case "DW_ATE_boolean":
		return ir.SourceBool
	case "DW_ATE_signed", "DW_ATE_signed_char":
		return ir.SourceSigned
	case "DW_ATE_unsigned", "DW_ATE_unsigned_char":
		return ir.SourceUnsigned
	case "DW_ATE_float":
		return ir.SourceFloat
	}
	return ir.SourceOpaque
}

// arraySourceType makes an array of arrays of one node with several ranges.
func (r *reader) arraySourceType(t *ir.SourceType, n node) {
	for i, subrange := range r.tuple(n.field("elements")) {
		if i > 0 {
			t.Elem = &ir.SourceType{Size: t.Size / max(t.Count, 1)}
			t = t.Elem
		}
		t.Kind, t.Count = ir.SourceArray, max(r.node(subrange).number("count"), 0)
	}
	if strings.Contains(string(n), "DIFlagVector") {
		t.Kind = ir.SourceVector
	}
	t.Elem = r.sourceType(n.field("baseType"))
}

func (r *reader) fields(t *ir.SourceType, n node, kind ir.SourceKind) {
	if n.field("elements") == "" {
		return // only declared
	}
	t.Kind = kind
	for _, name := range r.tuple(n.field("elements")) {
		switch member := r.node(name); {
		case member.kind() == "!DIEnumerator":
			t.Fields = append(t.Fields, ir.Field{Name: member.text("name"), Offset: member.number("value")})
		case member.field("tag") == "DW_TAG_member":
			field := ir.Field{Name: member.text("name"), Offset: member.number("offset") / 8}
			field.Type = r.sourceType(member.field("baseType"))
			t.Fields = append(t.Fields, field)
		}
	}
}
