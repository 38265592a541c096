package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// dependents returns the instructions of some kind, and all that use them, however indirectly.
func dependents(f *ir.Func, isSource func(*ir.Value) bool) map[*ir.Value]bool {
	found, work := map[*ir.Value]bool{}, slices.Collect(f.Values())
	work = slices.DeleteFunc(work, func(v *ir.Value) bool { return !isSource(v) })
	for ; len(work) > 0; work = work[1:] {
		if v := work[0]; !found[v] {
			found[v] = true
			for _, use := range v.Uses() {
				work = append(work, use.User)
			}
		}
	}
	return found
}
