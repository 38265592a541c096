package spirv

import (
	"cmp"
	"math"
	"slices"

	"vitro/internal/compiler/ir"
)

// Debug information never fails a build: translators disagree on its details,
// so whatever is missing or of the wrong kind counts as unknown.

// The debug instructions that the reader heeds, which every set numbers alike.
const (
	debugTypeBasic          = 2
	debugTypePointer        = 3
	debugTypeQualifier      = 4
	debugTypeArray          = 5
	debugTypeVector         = 6
	debugTypedef            = 7
	debugTypeEnum           = 9
	debugTypeComposite      = 10
	debugTypeMember         = 11
	debugTypeInheritance    = 12
	debugTypeTemplate       = 14
	debugGlobalVariable     = 18
	debugFunction           = 20
	debugLexicalBlock       = 21
	debugBlockDiscriminator = 22
	debugScope              = 23
	debugNoScope            = 24
	debugInlinedAt          = 25
	debugLocalVariable      = 26
	debugDeclare            = 28
	debugValue              = 29
	debugOperation          = 30
	debugExpression         = 31
	debugLine               = 103
	debugNoLine             = 104
	debugTypeSubrange       = 110
	debugTypeSubrangeLater  = 201 // as DPC++ 2025 numbers it
)

// node is a debug instruction, from after its number.
type node struct {
	set      instructionSet
	number   uint32
	operands []uint32
}

func (n node) operand(i int) uint32 {
	if i < len(n.operands) {
		return n.operands[i]
	}
	return 0
}

// debugInfo holds what has been made of the nodes.
type debugInfo struct {
	scopes         map[id]*ir.Scope
	fileScopes     map[fileScope]*ir.Scope
	callSites      map[id]*ir.Pos
	locals         map[id]*ir.Variable
	sourceTypes    map[id]*ir.SourceType
	globalVariable map[id]node // by OpVariable
}

// fileScope is the code of one file within a scope, or with no scope within a function.
type fileScope struct {
	file     string
	parent   *ir.Scope
	function *ir.Func
}

func newDebugInfo() debugInfo {
	return debugInfo{
		map[id]*ir.Scope{}, map[fileScope]*ir.Scope{}, map[id]*ir.Pos{},
		map[id]*ir.Variable{}, map[id]*ir.SourceType{}, map[id]node{},
	}
}

// location is where the instructions that follow came from.
type location struct {
	file         string
	line, column int32
	scope        *ir.Scope
	inlinedAt    *ir.Pos
}

func (r *reader) scanDebug(n node) {
	r.define(1)
	if n.number == debugGlobalVariable {
		r.globalVariable[n.operand(7)] = n
	}
}

func (r *reader) node(target id) node {
	if at, ok := r.definitions[target]; ok {
		if in := r.words.instruction(at); in.name == "ExtInst" || in.name == "ExtInstWithForwardRefsKHR" {
			return node{r.sets[in.operands[2]], in.operands[3], in.operands[4:]}
		}
	}
	return node{}
}

// quantity returns the value of a constant integer, or else zero.
func (r *reader) quantity(target id) int64 {
	at, ok := r.definitions[target]
	if !ok || r.words.instruction(at).name != "Constant" {
		return 0
	}
	c := cursor{rest: r.words.instruction(at).operands[2:]}
	return int64(c.optional()) | int64(c.optional())<<32
}

// field returns an operand that one set gives as a literal and another as a constant.
func (r *reader) field(n node, i int) uint32 {
	if n.set == setDebug {
		return n.operand(i)
	}
	return uint32(r.quantity(n.operand(i)))
}

func lineNumber(n uint32) int32 { return int32(min(n, math.MaxInt32)) }

func (r *reader) fileOf(source id) string { return r.texts[r.node(source).operand(0)] }

func (r *reader) debugInstruction(n node) {
	switch n.number {
	case debugScope:
		r.scope, r.inlinedAt = r.scopeOf(n.operand(0)), r.callSite(n.operand(1))
		r.locate()
	case debugNoScope: // so what follows has no place, though a translator leaves the last line in force
		r.scope, r.inlinedAt, r.pos, r.Pos = nil, nil, nil, nil
	case debugLine:
		r.setLine(r.fileOf(n.operand(0)), r.field(n, 1), r.field(n, 3))
	case debugNoLine:
		r.setLine("", 0, 0)
	case debugDeclare:
		r.declare(r.localVariable(n.operand(0)), r.values[n.operand(1)].Value, r.node(n.operand(2)))
	case debugValue:
		if variable := r.localVariable(n.operand(0)); variable != nil && variable.Type != nil {
			r.mirror(variable, n)
		}
	}
}

// mirror gives a variable that an optimiser has taken out of memory a copy there, for a debugger
// to show; any other build drops that again. While only a part of the value is known, or a way to
// compute it, the variable is declared at the null pointer.
func (r *reader) mirror(variable *ir.Variable, n node) {
	x := r.debugOperand(n.operand(1))
	home, size := r.Int(ir.Ptr(ir.SpacePrivate), 0), variable.Type.Size
	if x != nil && len(n.operands) == 3 && r.changesNothing(r.node(n.operand(2))) {
		r.Pos = nil // the copy is no code of any line
		if x.Type == ir.Bool {
			x = r.Convert(ir.OpZExt, x, ir.I8)
		}
		if have := int64(x.Type.Size()); have == size || x.Type.Len() == 3 && have/3*4 == size {
			home = r.Alloca(size, 1)
			r.Store(home, x, 1)
		}
		r.Pos = r.pos
	}
	// A variable's own line is not where its value changes, but the scope tells which inlined copy it is.
	declare := r.Emit(ir.OpDeclare, ir.Void, ir.Attrs{Var: variable}, home)
	if variable.Scope != nil {
		declare.Pos = &ir.Pos{Line: variable.Line, Scope: variable.Scope, InlinedAt: r.inlinedAt}
	}
}

// declare heeds only an address that is known throughout its function. A variable that lies
// behind a pointer, as a C++ class passed by value does, is taken to be that pointer.
func (r *reader) declare(variable *ir.Variable, home *ir.Value, expression node) {
	const dereference = 0
	if home != nil && home.Op == ir.OpSpaceCast {
		home = home.Arg(0)
	}
	if variable == nil || home == nil || !home.Type.IsPtr() || home.Op != ir.OpAlloca && home.Op != ir.OpParam {
		return
	}
	if last := r.node(expression.operand(max(len(expression.operands)-1, 0))); last.number == debugOperation && r.field(last, 0) == dereference {
		pointer := *variable
		pointer.Type = &ir.SourceType{Kind: ir.SourcePointer, Size: 8, Space: ir.SpaceGeneric, Elem: variable.Type}
		variable = &pointer
	}
	if v := r.Emit(ir.OpDeclare, ir.Void, ir.Attrs{Var: variable}, home); v.Pos == nil && r.scope != nil { // as for "this"
		v.Pos = &ir.Pos{Line: r.scope.Line, Scope: r.scope, InlinedAt: r.inlinedAt}
	}
}

// changesNothing reports whether an expression is empty, or only says which address space the variable is in.
func (r *reader) changesNothing(expression node) bool {
	const constant, swap, dereferenceInSpace = 8, 5, 6
	var steps []uint32
	for _, operation := range expression.operands {
		steps = append(steps, r.field(r.node(operation), 0))
	}
	return expression.number == debugExpression && (steps == nil || slices.Equal(steps, []uint32{constant, swap, dereferenceInSpace}))
}

// debugOperand returns a scalar or vector that is computed already or is a constant of up to 64 bits, or else nil.
func (r *reader) debugOperand(target id) *ir.Value {
	x, ok := r.values[target]
	if at, defined := r.definitions[target]; !ok && defined {
		in := r.words.instruction(at)
		if len(in.operands) <= 4 && slices.Contains([]string{"Constant", "ConstantTrue", "ConstantFalse", "ConstantNull"}, in.name) {
			x = r.lookup(target)
		}
	}
	if x.Value == nil || x.Op == ir.OpUndef || x.typ.aggregate {
		return nil
	}
	return x.Value
}

func (r *reader) setLine(file string, line, column uint32) {
	r.file, r.line, r.column = file, lineNumber(line), lineNumber(column)
	r.locate()
}

// locate gives the location to the instructions that follow, and the first to the function.
func (r *reader) locate() {
	r.pos = nil
	if r.line != 0 {
		r.pos = &ir.Pos{Line: r.line, Column: r.column, Scope: r.scopeInFile(), InlinedAt: r.inlinedAt}
	}
	if r.Pos = r.pos; r.pos != nil && r.Func.Scope == nil {
		r.Func.Scope = r.pos.Outermost()
	}
}

func (r *reader) scopeInFile() *ir.Scope {
	if r.scope != nil && (r.scope.File == r.file || r.file == "") {
		return r.scope
	}
	key := fileScope{r.file, r.scope, r.Func}
	if r.fileScopes[key] == nil {
		s := &ir.Scope{File: r.file, Line: r.line, Parent: r.scope}
		if r.scope == nil {
			s.Name = r.fn.sourceName
		}
		r.fileScopes[key] = s
	}
	return r.fileScopes[key]
}

// memo makes something of a node once. A cycle or too deep a nest gives nil.
func memo[T any](r *reader, made map[id]*T, target id, build func(n node) *T) *T {
	if v, ok := made[target]; ok || r.depth >= maxDepth {
		return v
	}
	made[target] = nil
	r.depth++
	made[target] = build(r.node(target))
	r.depth--
	return made[target]
}

func (r *reader) scopeOf(target id) *ir.Scope {
	return memo(r, r.scopes, target, func(n node) *ir.Scope {
		switch n.number {
		case debugFunction:
			return &ir.Scope{Name: r.texts[n.operand(0)], File: r.fileOf(n.operand(2)), Line: lineNumber(r.field(n, 3))}
		case debugLexicalBlock:
			if parent := r.scopeOf(n.operand(3)); parent != nil {
				return &ir.Scope{File: cmp.Or(r.fileOf(n.operand(0)), parent.File), Line: lineNumber(r.field(n, 1)), Parent: parent}
			}
		case debugBlockDiscriminator: // also marks code that comes from another file than its function
			parent, file := r.scopeOf(n.operand(2)), r.fileOf(n.operand(0))
			if parent == nil || file == "" || file == parent.File {
				return parent
			}
			return &ir.Scope{File: file, Parent: parent}
		case debugTypeTemplate:
			return r.scopeOf(n.operand(0))
		}
		return nil
	})
}

func (r *reader) callSite(target id) *ir.Pos {
	return memo(r, r.callSites, target, func(n node) *ir.Pos {
		if n.number != debugInlinedAt {
			return nil
		}
		pos, next := &ir.Pos{Line: lineNumber(r.field(n, 0))}, 1
		if n.set == setShaderDebug200 {
			pos.Column, next = lineNumber(r.field(n, 1)), 2
		}
		if pos.Scope, pos.InlinedAt = r.scopeOf(n.operand(next)), r.callSite(n.operand(next+1)); pos.Scope == nil {
			return pos.InlinedAt
		}
		return pos
	})
}

// sourceVariable reads the operands that local and global variables share.
func (r *reader) sourceVariable(n node) *ir.Variable {
	name := r.texts[n.operand(0)]
	if name == "" {
		return nil
	}
	return &ir.Variable{Name: name, Type: r.sourceType(n.operand(1)), Line: lineNumber(r.field(n, 3)), Scope: r.scopeOf(n.operand(5))}
}

func (r *reader) localVariable(target id) *ir.Variable {
	return memo(r, r.locals, target, func(n node) *ir.Variable {
		if n.number != debugLocalVariable {
			return nil
		}
		v := r.sourceVariable(n)
		if v != nil {
			v.Arg = lineNumber(cmp.Or(r.field(n, 7), n.operand(7))) // DPC++ writes a literal in any set
		}
		return v
	})
}
