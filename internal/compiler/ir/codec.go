package ir

// This file lists the attributes of each kind of record in the text form, once
// for both printing and parsing.

import (
	"bytes"
	"encoding/hex"
	"slices"
)

// A codec either prints the attributes that it is shown, leaving out those that
// are zero, or parses the value of the one that is called key.
type codec struct {
	out *printer
	in  *parser
	key string // empty once it has been parsed
}

// prints reports whether the value of an attribute is to be printed now.
func (c *codec) prints(key string, set bool) bool {
	if c.out == nil || !set {
		return false
	}
	c.out.write(" ", key, "=")
	return true
}

// parses reports whether the value of an attribute is to be parsed now.
func (c *codec) parses(key string) bool {
	if c.key != key {
		return false
	}
	c.key = ""
	c.in.expect("=")
	return true
}

// mark handles an attribute that has no value, and reports whether it was parsed.
func (c *codec) mark(key string, set bool) bool {
	if c.out != nil && set {
		c.out.write(" ", key)
	}
	if c.key != key {
		return false
	}
	c.key = ""
	return true
}

func (c *codec) flag(key string, p *bool) {
	if c.mark(key, *p) {
		*p = true
	}
}

func (c *codec) text(key string, p *string) {
	if c.prints(key, *p != "") {
		c.out.quote(*p)
	} else if c.parses(key) {
		*p = c.in.quoted()
	}
}

// bytes prints what looks like a C string as text, and anything else as hex.
func (c *codec) bytes(p *[]byte) {
	isBinary := func(r rune) bool { return r > '~' || (r < ' ' && r != '\n') }
	isText := c.out != nil && !bytes.ContainsFunc(bytes.TrimSuffix(*p, []byte{0}), isBinary)
	switch {
	case c.prints("text", len(*p) > 0 && isText):
		c.out.quote(string(*p))
	case c.prints("hex", !isText):
		c.out.buf = hex.AppendEncode(c.out.buf, *p)
	case c.parses("text"):
		*p = []byte(c.in.quoted())
	case c.parses("hex"):
		*p = c.in.hexBytes()
	}
}

type integer interface {
	~uint8 | ~int32 | ~uint32 | ~int | ~int64 | ~uint64
}

func number[T integer](c *codec, key string, p *T) {
	if c.prints(key, *p != 0) {
		c.out.int(int64(*p))
	} else if c.parses(key) {
		*p = parseInt[T](c.in)
	}
}

func numbers[T integer](c *codec, key string, p *[]T) {
	if c.prints(key, len(*p) > 0) {
		c.out.list("[", "]", len(*p), func(i int) { c.out.int(int64((*p)[i])) })
	} else if c.parses(key) {
		c.in.list("[", "]", func() { *p = append(*p, parseInt[T](c.in)) })
	}
}

// sizes takes up to three numbers.
func (c *codec) sizes(key string, p *[3]int) {
	var list []int
	if c.out != nil && *p != [3]int{} {
		list = p[:]
	}
	numbers(c, key, &list)
	if c.in != nil && list != nil {
		if len(list) > len(p) {
			c.in.fail("%s takes three numbers", key)
		}
		*p = [3]int(append(list, 1, 1))
	}
}

func enum[T ~uint8](c *codec, key string, p *T, names []string) {
	if c.prints(key, *p != 0) {
		c.out.write(nameOf(names, int(*p)))
	} else if c.parses(key) {
		*p = T(c.in.oneOf(names))
	}
}

// records handles an attribute that may be repeated, and has attributes itself.
func records[T Reloc | Field](c *codec, key string, p *[]T, describe func(*codec, *T)) {
	if c.parses(key) {
		var record T
		c.in.expect("(")
		c.in.attributes(func(c *codec) { describe(c, &record) })
		c.in.expect(")")
		*p = append(*p, record)
	}
	for i := 0; i < len(*p) && c.prints(key, true); i++ {
		start := len(c.out.buf)
		describe(c, &(*p)[i])
		c.out.buf = slices.Replace(c.out.buf, start, min(start+1, len(c.out.buf)), '(')
		c.out.write(")")
	}
}

func (c *codec) scope(key string, p **Scope) {
	if c.prints(key, *p != nil) {
		c.out.scopeRef(*p)
	} else if c.parses(key) {
		*p = c.in.scopes.use(c.in, "!")
	}
}

func (c *codec) variable(p **Variable) {
	if c.prints("var", *p != nil) {
		c.out.ref("!v", c.out.vars.number(*p))
	} else if c.parses("var") {
		*p = c.in.vars.use(c.in, "!")
	}
}

func (c *codec) sourceType(key string, p **SourceType) {
	if c.prints(key, *p != nil) {
		c.out.ref("!t", c.out.types.number(*p))
	} else if c.parses(key) {
		*p = c.in.types.use(c.in, "!")
	}
}

func describeValue(c *codec, v *Value) {
	for i, name := range flagNames {
		if c.mark(name, v.Flags.Has(1<<i)) {
			v.Flags |= 1 << i
		}
	}
	switch {
	case v.Op == OpAlloca || v.Op == OpParam:
		number(c, "size", &v.Imm)
	case v.Op == OpFence || v.Op == OpBarrier:
		number(c, "fence", &v.Imm)
	case v.Op != OpIndex && !v.Op.hasMode():
		number(c, "imm", &v.Imm)
	}
	if c.in != nil || v.Align != usualAlign(v) {
		number(c, "align", &v.Align)
	}
	if v.Op != OpQuery {
		number(c, "dim", &v.Dim)
	}
	enum(c, "order", &v.Order, orderNames[:])
	enum(c, "scope", &v.Scope, scopeNames[:])
	number(c, "length", &v.Length)
	numbers(c, "picks", &v.Elems)
	c.variable(&v.Var)
}

func describeFunc(c *codec, f *Func) {
	c.flag("internal", &f.Internal)
	c.flag("weak", &f.Weak)
	c.flag("outlined", &f.Outlined)
	if k := f.Kernel; k != nil {
		c.sizes("group", &k.GroupSize)
		c.sizes("group_hint", &k.GroupSizeHint)
		number(c, "subgroup", &k.SubgroupSize)
		c.text("vector_hint", &k.VectorHint)
		c.flag("uneven", &k.UnevenGroups)
	}
	c.scope("scope", &f.Scope)
}

func describeKernelArg(c *codec, a *KernelArg) {
	c.text("name", &a.Name)
	c.text("type", &a.TypeName)
	c.text("qualifiers", &a.Qualifiers)
	c.text("access", &a.Access)
	c.text("opaque", &a.Opaque)
}

func describeGlobal(c *codec, g *Global) {
	number(c, "size", &g.Size)
	number(c, "align", &g.Align)
	c.flag("readonly", &g.ReadOnly)
	c.flag("internal", &g.Internal)
	c.flag("weak", &g.Weak)
	c.flag("external", &g.External)
	c.variable(&g.Var)
	c.bytes(&g.Init)
	records(c, "reloc", &g.Relocs, describeReloc)
}

func describeReloc(c *codec, r *Reloc) {
	number(c, "offset", &r.Offset)
	if c.prints("target", r.Target != nil) {
		c.out.symbol("@", r.Target.Name)
	} else if c.parses("target") {
		r.Target = c.in.globals.use(c.in, "@")
	}
	number(c, "addend", &r.Addend)
}

func describeScope(c *codec, s *Scope) {
	c.text("name", &s.Name)
	c.text("file", &s.File)
	number(c, "line", &s.Line)
	c.scope("parent", &s.Parent)
}

func describeVariable(c *codec, v *Variable) {
	c.text("name", &v.Name)
	c.sourceType("type", &v.Type)
	c.scope("scope", &v.Scope)
	number(c, "line", &v.Line)
	number(c, "arg", &v.Arg)
}

func describeSourceType(c *codec, t *SourceType) {
	enum(c, "kind", &t.Kind, sourceKindNames[:])
	c.text("name", &t.Name)
	number(c, "size", &t.Size)
	enum(c, "space", &t.Space, spaceNames[:])
	number(c, "count", &t.Count)
	c.sourceType("elem", &t.Elem)
	records(c, "field", &t.Fields, describeField)
}

func describeField(c *codec, f *Field) {
	c.text("name", &f.Name)
	number(c, "offset", &f.Offset)
	c.sourceType("type", &f.Type)
}
