package stepper

import (
	"cmp"
	"slices"
	"strings"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
)

// markSymbol names the instruction that stands for a point until the state machine is made. Its Imm
// is the Kind, and its Dim is 1 at the head of a cycle.
const markSymbol = "vitro.point"

// mark is a point that is to go before an instruction.
type mark struct {
	kind   Kind
	pos    *ir.Pos
	before *ir.Value
	result *ir.Value // of the call, for Returned
	cyclic bool
}

// line is a line of the source, in one call of its function.
type line struct {
	file   string
	number int32
	call   *ir.Pos
}

func lineOf(pos *ir.Pos) line {
	if pos == nil {
		return line{}
	}
	return line{pos.File(), pos.Line, pos.InlinedAt}
}

// source holds the lines of a program's files.
type source map[string][]string

func newSource(p *compiler.Program) source {
	s := source{}
	for name, text := range Texts(p) {
		s[name] = strings.Split(text, "\n")
	}
	return s
}

// Texts returns the files that a program was given, by the names that positions have. The first of a name wins.
func Texts(p *compiler.Program) map[string]string {
	texts := map[string]string{}
	for _, unit := range slices.Backward(p.Sources) {
		for _, header := range unit.Headers {
			texts[header.Name] = header.Text
		}
		texts[cmp.Or(unit.Name, compiler.DefaultName)] = unit.Text
	}
	return texts
}

// located reports whether an instruction counts as code of its line. What clang puts at a
// block's closing brace does not, unless the function returns there.
func (s source) located(v *ir.Value) bool {
	if v.Pos == nil || v.Pos.Line <= 0 || v.Op == ir.OpDeclare || v.Op == ir.OpAlloca || v.Op == ir.OpPhi {
		return false
	}
	lines, row, column := s[v.Pos.File()], int(v.Pos.Line)-1, int(v.Pos.Column)-1
	return v.Op == ir.OpReturn || row >= len(lines) || column < 0 || column >= len(lines[row]) || lines[row][column] != '}'
}

// marker finds the marks of one function.
type marker struct {
	source
	dom   *ir.DomTree
	loops *ir.LoopForest

	marks      []*mark
	last       map[*ir.Block]*mark // the latest that a work-item has passed when it leaves, if that is known
	statements map[line][]*ir.Block
}

// marks returns, in reverse postorder, a mark for each change of line, each call's end and each cycle.
func (s source) marks(f *ir.Func) []*mark {
	if f.IsDeclaration() {
		return nil
	}
	dom := ir.Dominators(f)
	m := &marker{source: s, dom: dom, loops: ir.FindLoops(dom), last: map[*ir.Block]*mark{}, statements: map[line][]*ir.Block{}}
	for _, b := range dom.Order {
		m.block(b)
	}
	return m.marks
}

func (m *marker) block(b *ir.Block) {
	current, known := m.arriving(b), len(m.marks)
	cyclic := slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return m.dom.Rank(pred) >= m.dom.Rank(b) })
	for v := range b.Values() {
		if m.located(v) && (current == nil || lineOf(current.pos) != lineOf(v.Pos)) {
			current = m.begin(v)
		}
		if v.Op == ir.OpCall && v.Callee.Scope != nil && v.Pos != nil {
			current = &mark{kind: Returned, pos: v.Pos, before: v.Next()}
			if v.Type != ir.Void {
				current.result = v
			}
			m.marks = append(m.marks, current)
		}
	}
	m.last[b] = current
	if !cyclic {
		return
	}
	if len(m.marks) == known {
		m.marks = append(m.marks, &mark{kind: Passing, pos: b.Last().Pos, before: b.FirstNonPhi()})
	}
	m.headCycle(b, m.marks[known])
}

// headCycle keeps a breakpoint on a loop's line from being hit twice on the way in.
func (m *marker) headCycle(b *ir.Block, head *mark) {
	head.cyclic = true
	for _, pred := range b.Preds {
		entry := m.last[pred]
		if pred == b || entry == nil || entry.before.Block != pred {
			continue
		}
		if entry.kind == Statement && head.kind == Statement && lineOf(entry.pos) == lineOf(head.pos) {
			entry.kind = LoopEntry
		}
	}
}

// arriving returns a mark of the line that every way into a block is on, or nil.
func (m *marker) arriving(b *ir.Block) (common *mark) {
	for _, pred := range b.Preds {
		if m.dom.Rank(pred) < 0 {
			continue
		}
		last := m.last[pred]
		if last == nil || common != nil && lineOf(last.pos) != lineOf(common.pos) {
			return nil
		}
		common = last
	}
	return common
}

// begin marks a change of line. That is a statement unless the line has begun already, in this round of the loop.
func (m *marker) begin(v *ir.Value) *mark {
	at, begun := lineOf(v.Pos), &mark{kind: Passing, pos: v.Pos, before: v}
	if !slices.ContainsFunc(m.statements[at], func(b *ir.Block) bool {
		return m.loops.Of(b) == m.loops.Of(v.Block) && m.dom.Dominates(b, v.Block)
	}) {
		begun.kind = Statement
		m.statements[at] = append(m.statements[at], v.Block)
	}
	m.marks = append(m.marks, begun)
	return begun
}

func insertMarks(marks []*mark) {
	for _, m := range marks {
		b := ir.Before(m.before)
		b.Pos = m.pos
		v := b.Emit(ir.OpIntrinsic, ir.Void, ir.Attrs{Sym: markSymbol, Imm: int64(m.kind)})
		if m.cyclic {
			v.Dim = 1
		}
		if m.result != nil {
			v.AddArg(m.result)
		}
	}
}

// Site is the beginning of a line in a function that has not been inlined.
type Site struct {
	Func *ir.Func
	Pos  *ir.Pos
}

// Sites returns where a program's lines begin: for each function, in reverse postorder.
func Sites(p *compiler.Program) (sites []Site) {
	s := newSource(p)
	for _, f := range p.Module.Funcs {
		for _, m := range s.marks(f) {
			if m.kind.Begins() && m.pos != nil {
				sites = append(sites, Site{f, m.pos})
			}
		}
	}
	return sites
}
