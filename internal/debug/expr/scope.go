package expr

import (
	"cmp"
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
)

// Types holds the typedefs, tags, enumerators and macros of a program. A nil *Types holds none.
type Types struct {
	named       map[string]*ir.SourceType // a tag has its keyword in front
	enumerators map[string]literal
	macros      map[string]macro
}

// TypesOf gathers the types that the variables lead to. The first of a name wins.
// Each macro is the text after its "#define".
func TypesOf(vars []*ir.Variable, macros []string) *Types {
	ts := &Types{map[string]*ir.SourceType{}, map[string]literal{}, readMacros(macros)}
	seen := map[*ir.SourceType]bool{nil: true}
	var queue []*ir.SourceType
	for _, v := range vars {
		queue = append(queue, v.Type)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		if name := strings.TrimSpace(tagWord(t) + " " + t.Name); t.Name != "" && ts.named[name] == nil {
			ts.named[name] = t
		}
		queue = append(queue, t.Elem)
		for _, f := range t.Fields {
			queue = append(queue, f.Type)
			if _, ok := ts.enumerators[f.Name]; !ok && t.Kind == ir.SourceEnum && numeric(t) != nil {
				ts.enumerators[f.Name] = literal{t, uint64(f.Offset)}
			}
		}
	}
	return ts
}

// Named returns the type that a name such as "uint4", "real" or "struct point" stands for, or nil.
func (ts *Types) Named(name string) *ir.SourceType {
	if t := predefined(name); t != nil || ts == nil {
		return t
	}
	return ts.named[name]
}

func (ts *Types) constant(name string) (l literal, ok bool) {
	if ts != nil {
		if l, ok = ts.enumerators[name]; ok {
			return l, true
		}
	}
	return namedConstant(name)
}

// resolve gives a pointer for which no address space is written the one in otherwise.
func (ts *Types) resolve(name typeName, otherwise ir.Space) *ir.SourceType {
	spelled := shortSpelling(name.words)
	t := ts.Named(spelled)
	if t == nil && (spelled != "void" || name.pointers == 0) {
		fail("there is no type %q here", strings.Join(name.words, " "))
	}
	for i := range name.pointers {
		space := otherwise
		if i == 0 && name.hasSpace {
			space = name.space
		}
		t = pointerTo(t, space)
	}
	return t
}

// shortSpelling turns "unsigned long int" into "ulong", and so on.
func shortSpelling(words []string) string {
	rest := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "signed" || w == "unsigned" })
	if len(rest) == 2 && rest[1] == "int" && (rest[0] == "short" || rest[0] == "long") {
		rest = rest[:1]
	}
	name := strings.Join(rest, " ")
	if len(rest) < len(words) {
		name = cmp.Or(name, "int")
	}
	if slices.Contains(words, "unsigned") {
		return "u" + name
	}
	return name
}

// Visible returns the indices of the variables that are in scope at a place,
// from the innermost block out, so that each comes before those that it hides.
// A variable is not in scope on the lines before its declaration.
func Visible(vars []*ir.Variable, at *ir.Pos) (indices []int) {
	var scope *ir.Scope
	if at != nil {
		scope = at.Scope
	}
	for ; ; scope = scope.Parent {
		for i, v := range vars {
			if v.Scope == scope && (scope == nil || v.Arg != 0 || v.Line <= at.Line || scope.File != at.File()) {
				indices = append(indices, i)
			}
		}
		if scope == nil {
			return indices
		}
	}
}
