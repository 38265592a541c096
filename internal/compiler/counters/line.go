package counters

import "vitro/internal/compiler/ir"

// FirstLine returns where a kernel is declared. SPIR-V translators put an entry point that has
// no place in the source around the kernel, whose code then tells.
func FirstLine(f *ir.Func) Line {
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
