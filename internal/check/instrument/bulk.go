package instrument

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
)

// Sizes of a kernel with its checks, in instructions.
const (
	bulkyFrom = 800       // its vector code takes over half a second to build
	maxSize   = 1_000_000 // any code takes minutes, in which the program would seem to hang
)

var errTooLarge = fmt.Errorf("with the checks it has more than %d instructions, and would take minutes to build", maxSize)

// needsGoodCode reports whether quick code cannot stand in for a kernel's: because
// it prints, or has volatile local memory, with which lanes do without barriers.
func needsGoodCode(work []*ir.Value) bool {
	return slices.ContainsFunc(work, func(v *ir.Value) bool {
		return v.Sym == "printf" || v.Op == ir.OpStore && v.Flags.Has(ir.FlagVolatile) && v.Arg(0).Type.Space == ir.SpaceLocal
	})
}
