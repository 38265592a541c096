package instrument

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// bulkyFrom is the size, with the checks, from which a kernel's vector code takes over half a second to build.
const bulkyFrom = 800

// needsGoodCode reports whether quick code cannot stand in for a kernel's: because
// it prints, or has volatile local memory, with which lanes do without barriers.
func needsGoodCode(work []*ir.Value) bool {
	return slices.ContainsFunc(work, func(v *ir.Value) bool {
		return v.Sym == "printf" || v.Op == ir.OpStore && v.Flags.Has(ir.FlagVolatile) && v.Arg(0).Type.Space == ir.SpaceLocal
	})
}
