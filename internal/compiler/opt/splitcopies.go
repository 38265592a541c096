package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// maxCopyPieces bounds the stores that replace one copy or fill.
const maxCopyPieces = 32

// SplitCopies turns each small copy or fill of a constant size into loads and
// stores, which have a vector form. Where a private array is involved they have
// the size of its elements, so that all accesses to it agree.
func SplitCopies(f *ir.Func) (changed bool) {
	elements := map[*ir.Value]ir.Type{}
	for v := range f.Values() {
		if !isBulk(v) || v.Flags.Has(ir.FlagVolatile) {
			continue
		}
		t := ir.Int(8 * int(min(v.Align, 8)))
		for _, p := range v.Args()[:2] {
			if root := origin(p); root.Op == ir.OpAlloca {
				if _, known := elements[root]; !known {
					elements[root] = elementType(root)
				}
				if elements[root] != ir.Void {
					t = elements[root]
				}
			}
		}
		size, ok := accessSize(v)
		if !ok || size > maxCopyPieces*int64(t.Size()) {
			continue
		}
		var pieces []field
		for at := int64(0); at < size; at += int64(t.Size()) {
			if int64(t.Size()) > size-at {
				t = filler(at, size, v.Align)
			}
			pieces = append(pieces, fieldOf(at, t))
		}
		splitBulk(v, pieces)
		changed = true
	}
	return changed
}

// elementType returns the type of some load or store of an alloca, or Void.
func elementType(alloca *ir.Value) ir.Type {
	uses := usesOfPointer(alloca)
	accesses := slices.Concat(uses.reads, uses.writes)
	if i := slices.IndexFunc(accesses, isSimpleAccess); i >= 0 {
		return accessType(accesses[i])
	}
	return ir.Void
}
