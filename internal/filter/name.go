package filter

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// KernelName returns the name by which users know a kernel: its symbol, demangled if it is C++.
// Kernels with different symbols may have the same name.
func KernelName(symbol string) string {
	tree, err := demangle.ToAST(symbol, demangle.NoParams)
	if err != nil {
		return symbol
	}
	// SYCL names a kernel after the typeid of a class.
	typeid, ok := tree.(*demangle.Special)
	if !ok || typeid.Prefix != "typeinfo name for " {
		return spell(tree)
	}
	if purpose := pathOf(typeid.Val).wrapperPurpose(); purpose != "" {
		return spellClass(usersClass(typeid.Val)) + " (" + purpose + ")"
	}
	return spellClass(typeid.Val)
}

func spell(tree demangle.AST, options ...demangle.Option) string {
	// A short symbol can expand exponentially, so the result is cut at 2^12 bytes.
	return demangle.ASTToString(tree, append(options, demangle.MaxLength(12))...)
}

// spellClass leaves out what the source does not say, and the parameters of enclosing functions.
func spellClass(class demangle.AST) string {
	brief := strings.NewReplacer("sycl::_V1::", "sycl::", "::operator()() const::", "::")
	return brief.Replace(spell(class, demangle.NoEnclosingParams))
}

// A path is a qualified name taken apart, from the outermost scope inwards.
type path struct {
	names     []string
	arguments []demangle.AST // of all its templates
}

func pathOf(tree demangle.AST) (p path) {
	p.add(tree)
	return p
}

func (p *path) add(tree demangle.AST) {
	switch t := tree.(type) {
	case *demangle.Name:
		p.names = append(p.names, t.Name)
	case *demangle.Qualified:
		p.add(t.Scope)
		// Unlike a scope, a last part cannot be shared with another, so the work stays linear.
		if name, ok := t.Name.(*demangle.Name); ok {
			p.add(name)
		}
	case *demangle.Typed:
		p.add(t.Name)
	case *demangle.TaggedName:
		p.add(t.Name)
	case *demangle.Template:
		p.add(t.Name)
		p.arguments = append(p.arguments, t.Args...)
	case *demangle.ArgumentPack:
		p.arguments = append(p.arguments, t.Args...)
	}
}

// wrapperPurpose says why DPC++ has put a class of its own around a kernel, if the path is of one.
func (p path) wrapperPurpose() string {
	inner, ok := strings.CutPrefix(strings.Join(p.names, "::"), "sycl::_V1::detail::")
	switch {
	case !ok:
		return ""
	case inner == "__pf_kernel_wrapper", strings.HasPrefix(inner, "RoundedRangeKernel"):
		return "rounded range"
	case inner == "reduction::AuxKrn", strings.HasPrefix(inner, "reduAux"):
		return "reduction, later pass"
	case inner == "reduction::MainKrn", strings.HasPrefix(inner, "NDRangeReduction"), strings.HasPrefix(inner, "reduCG"):
		return "reduction"
	}
	return ""
}

// usersClass returns the least deeply nested of a wrapper's template arguments that is no part of
// the libraries. If all are, the kernel is SYCL's own, and is the wrapper's last argument.
func usersClass(wrapper demangle.AST) demangle.AST {
	own := pathOf(wrapper).arguments
	seen := map[demangle.AST]bool{}
	for queue := slices.Clone(own); len(queue) > 0; queue = queue[1:] {
		class := queue[0]
		if seen[class] {
			continue
		}
		seen[class] = true
		p := pathOf(class)
		if len(p.names) > 0 && p.names[0] != "sycl" && p.names[0] != "std" {
			return class
		}
		queue = append(queue, p.arguments...)
	}
	if len(own) == 0 {
		return wrapper
	}
	return own[len(own)-1]
}
