package counters

import "vitro/internal/compiler/ir"

// firstLine returns where a kernel is declared. SPIR-V translators put an entry point that has
// no place in the source around the kernel, whose code then tells.
func firstLine(f *ir.Func) Line {
	s := f.Scope
	for v := range f.Values() {
		if s == nil && v.Pos != nil {
			s = v.Pos.Outermost()
		}
	}
	if s == nil {
		return Line{}
	}
	return Line{s.File, int(s.Line)}
}
