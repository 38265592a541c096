package ir

import "strings"

// Parse reads the text form. Its error is a *SyntaxError. It takes time and
// memory in proportion to the text, whatever that holds. The module is well
// linked but may be ill typed: call Verify before anything else.
func Parse(text string) (m *Module, err error) {
	defer func() {
		if r := recover(); r != nil {
			syntax, ok := r.(*SyntaxError)
			if !ok {
				panic(r)
			}
			m, err = nil, syntax
		}
	}()
	p := &parser{scanner: scanner{text: text}, module: &Module{}, positions: map[Pos]*Pos{}}
	p.next()
	p.version()
	for p.tok != "" {
		p.definition()
		p.endLine()
	}
	p.checkReferences()
	for _, b := range p.bodies {
		b.resolve()
	}
	return p.module, nil
}

type parser struct {
	scanner
	module *Module
	bodies []*body // their arguments wait until every callee and global is known

	funcs   table[Func]
	globals table[Global]
	scopes  table[Scope]
	calls   table[Pos]
	vars    table[Variable]
	types   table[SourceType]

	positions map[Pos]*Pos // instructions at one place share it
	codec     codec
}

// table holds the things of one kind, which may be used before they are defined.
type table[T Func | Global | Scope | Pos | Variable | SourceType | Block] struct {
	byName  map[string]*entry[T]
	entries []*entry[T]
}

type entry[T Func | Global | Scope | Pos | Variable | SourceType | Block] struct {
	item    T
	name    string
	at      int // the definition, or else the first use
	defined bool
}

func (t *table[T]) find(p *parser, sigil string) *entry[T] {
	at := p.at
	if sigil != "" {
		p.expect(sigil)
	}
	name := p.symbol()
	e := t.byName[name]
	if e == nil {
		if t.byName == nil {
			t.byName = map[string]*entry[T]{}
		}
		e = &entry[T]{name: name, at: at}
		t.byName[name], t.entries = e, append(t.entries, e)
	}
	return e
}

func (t *table[T]) use(p *parser, sigil string) *T { return &t.find(p, sigil).item }

func (t *table[T]) define(p *parser, sigil string) (item *T, name string) {
	at := p.at
	e := t.find(p, sigil)
	if e.defined {
		p.failAt(at, "%s%s is defined twice", sigil, e.name)
	}
	e.at, e.defined = at, true
	return &e.item, e.name
}

func (t *table[T]) checkDefined(p *parser, kind string) {
	for _, e := range t.entries {
		if !e.defined {
			p.failAt(e.at, "%s%s is not defined", kind, e.name)
		}
	}
}

// checkChains fails if following outer from some entry never ends.
func (t *table[T]) checkChains(p *parser, outer func(*T) *T) {
	walk := make(map[*T]int, len(t.entries)) // the walk that reached it first, from 1
	for i, e := range t.entries {
		item := &e.item
		for ; item != nil && walk[item] == 0; item = outer(item) {
			walk[item] = i + 1
		}
		if walk[item] == i+1 {
			p.failAt(e.at, "the chain from !%s is a cycle", e.name)
		}
	}
}

func (p *parser) checkReferences() {
	p.funcs.checkDefined(p, "function @")
	p.globals.checkDefined(p, "global @")
	p.scopes.checkDefined(p, "scope !")
	p.calls.checkDefined(p, "call !")
	p.vars.checkDefined(p, "var !")
	p.types.checkDefined(p, "type !")
	p.scopes.checkChains(p, func(s *Scope) *Scope { return s.Parent })
	p.calls.checkChains(p, func(pos *Pos) *Pos { return pos.InlinedAt })
}

func (p *parser) version() {
	if p.skipNewlines(); p.accept(textMagic) {
		at := p.at
		if n := parseInt[int](p); n < 1 || n > TextVersion {
			p.failAt(at, "the text has version %d, and this build reads up to %d", n, TextVersion)
		}
		p.endLine()
	}
}

func (p *parser) definition() {
	switch {
	case p.accept("func"):
		p.function(nil)
	case p.accept("kernel"):
		p.function(&Kernel{})
	case p.accept("global"):
		g, name := p.globals.define(p, "@")
		g.Name, g.Space, g.Align = name, Space(p.oneOf(spaceNames[:])), 1
		p.attributes(func(c *codec) { describeGlobal(c, g) })
		p.module.Globals = append(p.module.Globals, g)
	case p.accept("call"):
		pos, _ := p.calls.define(p, "!")
		*pos = p.place()
	case p.accept("scope"):
		s, _ := p.scopes.define(p, "!")
		p.attributes(func(c *codec) { describeScope(c, s) })
	case p.accept("var"):
		v, _ := p.vars.define(p, "!")
		p.attributes(func(c *codec) { describeVariable(c, v) })
	case p.accept("type"):
		t, _ := p.types.define(p, "!")
		p.attributes(func(c *codec) { describeSourceType(c, t) })
	default:
		p.unexpected("func, kernel, global, call, scope, var or type")
	}
}

func (p *parser) attributes(describe func(*codec)) {
	for p.atWord() {
		at := p.at
		p.codec = codec{in: p, key: p.next()}
		if describe(&p.codec); p.codec.key != "" {
			p.failAt(at, "unknown attribute %.40q", p.codec.key)
		}
	}
}

func (p *parser) place() Pos {
	pos := Pos{Scope: p.scopes.use(p, "!")}
	p.expect(":")
	pos.Line = parseInt[int32](p)
	p.expect(":")
	pos.Column = parseInt[int32](p)
	if p.accept("from") {
		pos.InlinedAt = p.calls.use(p, "!")
	}
	return pos
}

// position parses a position, if there is one.
func (p *parser) position() *Pos {
	if p.tok != "!" {
		return nil
	}
	place := p.place()
	pos := p.positions[place]
	if pos == nil {
		pos = new(place)
		p.positions[place] = pos
	}
	return pos
}

// valueName returns the whole name that follows %, and the source name in it.
func (p *parser) valueName() (key, name string) {
	p.expect("%")
	if !p.atString() {
		key = p.word("a name")
		return key, splitName(key)
	}
	start, end := p.at, p.at+len(p.tok)
	name = p.quoted()
	if p.at == end && strings.HasPrefix(p.tok, ".") {
		end += len(p.next())
	}
	return p.text[start:end], name
}

func (p *parser) function(kernel *Kernel) {
	f, name := p.funcs.define(p, "@")
	f.Name, f.Kernel = name, kernel
	p.module.Funcs = append(p.module.Funcs, f)
	b := &body{parser: p, fn: f, values: map[string]*Value{}}
	p.list("(", ")", b.param)
	if p.accept(":") {
		f.Result = p.valueType()
	}
	p.attributes(func(c *codec) { describeFunc(c, f) })
	if p.accept("{") {
		b.parseBlocks()
		p.bodies = append(p.bodies, b)
	}
}
