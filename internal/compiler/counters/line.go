package counters

import (
	"strings"

	"vitro/internal/compiler/ir"
)

// firstLine returns where a kernel is declared. SPIR-V translators put an entry point that has
// no place in the source around the kernel, whose code then tells.
func firstLine(f *ir.Func) Line {
	if f.Scope != nil {
		return declaration(f.Scope)
	}
	for v := range f.Values() {
		if v.Pos != nil {
			return declaration(v.Pos.Outermost())
		}
	}
	return Line{}
}

func declaration(s *ir.Scope) Line { return Line{s.File, int(s.Line)} }

// usersLine returns the innermost place in pos's chain of calls that is outside the system's
// headers. Failing that, it returns the kernel's declaration if that is, or else the outermost place.
func usersLine(pos *ir.Pos) (line Line, ok bool) {
	for p := pos; p != nil; p = p.InlinedAt {
		if p.Line == 0 || p.File() == "" {
			continue
		}
		if line, ok = (Line{p.File(), int(p.Line)}), true; !isSystemHeader(line.File) {
			return line, true
		}
	}
	if ok {
		if kernel := declaration(pos.Outermost()); kernel.File != "" && !isSystemHeader(kernel.File) {
			return kernel, true
		}
	}
	return line, ok
}

func isSystemHeader(file string) bool {
	for _, part := range []string{"/usr/include/", "/include/sycl/", "/include/CL/", "/include/c++/", "/include/oneapi/", "/lib/clang/"} {
		if strings.Contains(file, part) {
			return true
		}
	}
	return false
}
