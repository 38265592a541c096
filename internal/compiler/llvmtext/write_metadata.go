package llvmtext

import (
	"fmt"
	"strconv"

	"vitro/internal/compiler/ir"
)

// metadata holds the nodes that follow the functions. A node's name is its index.
type metadata struct {
	nodes  []string
	shared map[string]string // the name of each node that is not distinct
	unit   string            // of debug information
	owner  string            // the subprogram that is being written

	callees map[*ir.Scope]string // the subprograms of functions that were inlined
}

func (m *metadata) nextNode() string { return "!" + strconv.Itoa(len(m.nodes)) }

func (m *metadata) distinctNode(text string) string {
	name := m.nextNode()
	m.nodes = append(m.nodes, "distinct "+text)
	return name
}

func (m *metadata) node(text string) string {
	name, ok := m.shared[text]
	if !ok {
		if m.shared == nil {
			m.shared = map[string]string{}
		}
		name = m.nextNode()
		m.nodes, m.shared[text] = append(m.nodes, text), name
	}
	return name
}

func (w *writer) writeMetadata() {
	if w.unit != "" {
		version := w.node(`!{i32 2, !"Debug Info Version", i32 3}`)
		w.printf("!llvm.dbg.cu = !{%s}\n!llvm.module.flags = !{%s}\n", w.unit, version)
	}
	for i, text := range w.nodes {
		w.printf("!%d = %s\n", i, text)
	}
}

// hints gives what is attached to a store or a terminator.
func (w *writer) hints(v *ir.Value) (text string) {
	switch {
	case v.Op == ir.OpStore && v.Flags.Has(ir.FlagStreaming):
		text = ", !nontemporal " + w.node("!{i32 1}")
	case v.Op == ir.OpBranch && v.Flags.Has(ir.FlagLikely):
		text = ", !prof " + w.node(`!{!"branch_weights", i32 2000, i32 1}`)
	case v.Op == ir.OpBranch && v.Flags.Has(ir.FlagUnlikely):
		text = ", !prof " + w.node(`!{!"branch_weights", i32 1, i32 2000}`)
	}
	if v.Op == ir.OpStore || v.Block.Unroll == ir.UnrollDefault {
		return text
	}
	request := fmt.Sprintf(`!{!"llvm.loop.unroll.count", i32 %d}`, v.Block.Unroll)
	switch v.Block.Unroll {
	case ir.UnrollNever:
		request = `!{!"llvm.loop.unroll.disable"}`
	case ir.UnrollFully:
		request = `!{!"llvm.loop.unroll.enable"}`
	}
	request = w.node(request)
	return text + ", !llvm.loop " + w.distinctNode("!{"+w.nextNode()+", "+request+"}")
}

func (w *writer) file(name string) string {
	return w.node(`!DIFile(filename: ` + quote(name) + `, directory: "")`)
}

// subprogram starts the line table of f, and gives the attachment for its header.
func (w *writer) subprogram(f *ir.Func) string {
	if !w.LineTables {
		return ""
	}
	file, line := w.file(f.Name), int32(0)
	if f.Scope != nil {
		file, line = w.file(f.Scope.File), f.Scope.Line
	}
	if w.unit == "" {
		kind := "DebugDirectivesOnly"
		if w.Inlining {
			kind = "FullDebug"
		}
		w.unit = w.distinctNode("!DICompileUnit(language: DW_LANG_OpenCL, file: " + file + ", isOptimized: true, emissionKind: " + kind + ")")
	}
	w.owner = w.defineSubprogram(f.Name, file, line)
	return " !dbg " + w.owner
}

func (w *writer) defineSubprogram(name, file string, line int32) string {
	return w.distinctNode(fmt.Sprintf(
		"!DISubprogram(name: %s, scope: %s, file: %[2]s, line: %d, type: %s, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: %s)",
		quote(name), file, line, w.node("!DISubroutineType(types: !{})"), w.unit))
}

// location gives inlined code its own file and line and, with Inlining, the calls that brought it.
func (w *writer) location(pos *ir.Pos) string {
	if !w.LineTables {
		return ""
	}
	return ", !dbg " + w.locationNode(pos)
}

func (w *writer) locationNode(pos *ir.Pos) string {
	if pos == nil {
		return w.node("!DILocation(line: 0, column: 0, scope: " + w.owner + ")")
	}
	function, call := w.owner, ""
	if w.Inlining && pos.InlinedAt != nil {
		function, call = w.callee(pos.Function()), ", inlinedAt: "+w.locationNode(pos.InlinedAt)
	}
	scope := w.node("!DILexicalBlockFile(scope: " + function + ", file: " + w.file(pos.File()) + ", discriminator: 0)")
	const maxColumn = 1<<16 - 1
	return w.node(fmt.Sprintf("!DILocation(line: %d, column: %d, scope: %s%s)", pos.Line, min(pos.Column, maxColumn), scope, call))
}

func (w *writer) callee(function *ir.Scope) string {
	if w.callees == nil {
		w.callees = map[*ir.Scope]string{}
	}
	if w.callees[function] == "" {
		w.callees[function] = w.defineSubprogram(function.Name, w.file(function.File), function.Line)
	}
	return w.callees[function]
}
