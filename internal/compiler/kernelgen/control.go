package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxDepth = 5
	maxLoops = 4 // one for each counter

	// maxTrips bounds how often a work-item runs a statement, but for the last loop.
	maxTrips = 60
)

// context is what holds at a statement.
type context struct {
	uniform         bool // all of a work-group gets here together, or none of it
	returnsTogether bool // a barrier may follow, so only uniform code may return
	depth, loops    int
	trips           int
	jumps           []jump
	leave           string // returns from the function
}

// jump is a statement that leaves some of the enclosing ones.
type jump struct {
	text    string
	uniform bool // it skips uniform code, so only uniform code may take it
}

// with returns the context within a statement that the given jumps leave.
func (c context) with(texts ...string) context {
	c.jumps = slices.DeleteFunc(slices.Clone(c.jumps), func(j jump) bool { return slices.Contains(texts, j.text) })
	for _, text := range texts {
		c.jumps = append(c.jumps, jump{text, c.uniform})
	}
	return c
}

type statementKind struct {
	weight int
	make   func(*generator, context) *stmt // nil if it does not suit the context
}

func statementKinds() []statementKind {
	return []statementKind{
		{6, (*generator).assign}, {6, (*generator).observe}, {2, (*generator).assignUniform},
		{2, (*generator).assignVector}, {3, (*generator).storePrivate}, {2, (*generator).movePointer},
		{4, (*generator).storeGlobal}, {3, (*generator).guardedLoad}, {1, (*generator).atomic},
		{2, (*generator).moveVector}, {2, (*generator).walk}, {1, (*generator).largeObject}, {2, (*generator).genericPointer},
		{4, (*generator).exchange}, {6, (*generator).subgroup}, {2, (*generator).call},
		{6, (*generator).conditional}, {6, (*generator).loop}, {1, (*generator).irreducibleLoop},
		{2, (*generator).switchOn}, {6, (*generator).jumpOut},
	}
}

// chooseWeights makes some kinds of statement common in a kernel and leaves out
// others, which finds more than an even mix does.
func (g *generator) chooseWeights(kinds []statementKind) {
	for _, kind := range kinds {
		g.kinds = append(g.kinds, slices.Repeat([]statementKind{kind}, kind.weight*pick(g, 0, 1, 1, 3))...)
	}
	g.kinds = append(g.kinds, kinds[:2]...) // which suit any context
}

func (g *generator) statement(c context) *stmt {
	g.budget--
	for {
		if s := pick(g, g.kinds...).make(g, c); s != nil {
			return s
		}
	}
}

func (g *generator) block(c context) []*stmt {
	c.depth++
	body := []*stmt{g.statement(c)}
	for g.budget > 0 && !g.oneIn(3) {
		body = append(body, g.statement(c))
	}
	return body
}

func (g *generator) mayNest(c context) bool { return c.depth < maxDepth && g.budget > 0 }

// branch chooses whether a branch is uniform. It returns the expressions to
// decide it with, and the context within it.
func (g *generator) branch(c context) (expressions, context) {
	uniform := g.oneIn(2)
	c.uniform = c.uniform && uniform
	return expressions{g, uniform, c.loops}, c
}

func (g *generator) label() string {
	g.labels++
	return fmt.Sprintf("label%d", g.labels)
}

func (g *generator) conditional(c context) *stmt {
	if !g.mayNest(c) {
		return nil
	}
	e, inner := g.branch(c)
	s := &stmt{head: fmt.Sprintf("if (%s) {", e.condition(2)), body: g.block(inner), tail: "}", optional: true}
	if g.oneIn(2) {
		return s
	}
	s.fixed, s.optional = true, false
	return &stmt{body: []*stmt{s, {head: "else {", body: g.block(inner), tail: "}"}}}
}

// loopContext also returns the loop's counter, and a bound on it.
func (g *generator) loopContext(c context) (e expressions, inner context, counter, bound string) {
	e, inner = g.branch(c)
	most := 2 + g.IntN(5)
	bound = fmt.Sprintf("%s %% %d", e.integer(uintKind, 1), most+1)
	if g.oneIn(4) {
		bound = fmt.Sprint(most)
	}
	// A loop with a uniform bound may still be one that work-items leave early.
	inner.uniform = inner.uniform && !g.oneIn(3)
	inner.loops, inner.trips = c.loops+1, c.trips*most
	return e, inner, fmt.Sprintf("k%d", c.loops), bound
}

func (g *generator) mayLoop(c context) bool {
	return g.mayNest(c) && c.loops < maxLoops && c.trips <= maxTrips
}

func (g *generator) loop(c context) *stmt {
	if !g.mayLoop(c) {
		return nil
	}
	e, inner, k, bound := g.loopContext(c)
	form := pick(g,
		[2]string{"for (K = 0; K < BOUND; K++) {", "}"},
		[2]string{"for (K = 0; K < BOUND; K++) {", "}"},
		[2]string{"for (K = BOUND; K > 0; K--) {", "}"},
		[2]string{"for (K = 0; K < 4 && TEST; K++) {", "}"},
		[2]string{"K = 0;\ndo {", "} while (++K < BOUND);"},
		[2]string{"for (K = 0;;) {\n  if (K++ >= BOUND) break;", "}"},
	)
	fill := strings.NewReplacer("K", k, "BOUND", bound, "TEST", e.condition(1))
	end := g.label()
	s := &stmt{head: fill.Replace(form[0]), tail: fill.Replace(form[1])}
	s.body = g.block(inner.with("break;", "continue;", "goto "+end+";"))
	// The goto skips a statement that break does not, so the loop has two exits.
	return &stmt{body: []*stmt{s, g.observe(c)}, tail: end + ":;"}
}

func (g *generator) irreducibleLoop(c context) *stmt {
	if !g.mayLoop(c) {
		return nil
	}
	e, inner, k, bound := g.loopContext(c)
	inner.uniform = false // few drivers take a barrier in such a loop
	top, middle := g.label(), g.label()
	return &stmt{body: []*stmt{
		{head: fmt.Sprintf("%s = 0;\nif (%s) goto %s;\n%s:;", k, e.condition(1), middle, top), body: g.block(inner), fixed: true},
		{head: middle + ":;", body: g.block(inner), tail: fmt.Sprintf("if (++%s < %s) goto %s;", k, bound, top), fixed: true},
	}}
}

func (g *generator) switchOn(c context) *stmt {
	if !g.mayNest(c) {
		return nil
	}
	e, inner := g.branch(c)
	s := &stmt{head: fmt.Sprintf("switch (%s %% 6) {", e.integer(uintKind, 1)), tail: "}"}
	for _, n := range g.Perm(6)[:2+g.IntN(3)] {
		arm := &stmt{head: fmt.Sprintf("case %d:;", n), body: g.block(inner.with("break;")), tail: pick(g, "  break;", "  break;", "")}
		if n == 0 {
			arm.head = "default:;"
		}
		s.body = append(s.body, arm)
	}
	return s
}

func (g *generator) jumpOut(c context) *stmt {
	jumps := c.jumps
	if g.oneIn(5) {
		jumps = []jump{{c.leave, c.returnsTogether}}
	}
	if len(jumps) == 0 {
		return nil
	}
	j := pick(g, jumps...)
	if j.uniform && !c.uniform {
		return nil
	}
	e := expressions{g, j.uniform || g.oneIn(4), c.loops}
	if j.text == c.leave { // rarely, or little else would be seen
		return line("if (%s %% 5 == 1) %s", e.integer(uintKind, 2), j.text)
	}
	return &stmt{head: fmt.Sprintf("if (%s) {", e.condition(1)), body: []*stmt{g.assign(c)}, tail: "  " + j.text + "\n}"}
}

func (g *generator) call(c context) *stmt {
	if len(g.helpers) == 0 || c.trips > maxTrips/6 {
		return nil
	}
	h := pick(g, g.helpers...)
	if h.uniform && !c.uniform {
		return nil
	}
	return line("h += %s(%s, %s, %s);", h.name, g.values(c).integer(uintKind, 1), pick(g, "p", "&v_uint", "array + 1"), g.helperArgs())
}
