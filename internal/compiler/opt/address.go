package opt

import "vitro/internal/compiler/ir"

// maxAddressDepth bounds a walk from a pointer to its origin, so that a long
// chain of increments costs linear time.
const maxAddressDepth = 48

// constantStep returns the bytes by which v, an index with a constant or a
// change of address space, moves its first argument.
func constantStep(v *ir.Value) (bytes int64, ok bool) {
	if v.Type.IsVector() {
		return 0, false
	}
	switch v.Op {
	case ir.OpSpaceCast:
		return 0, true
	case ir.OpIndex:
		n, ok := v.Arg(1).ConstInt()
		return n * v.Imm, ok
	}
	return 0, false
}

// splitOffset writes a pointer as a base plus a constant number of bytes.
func splitOffset(p *ir.Value) (base *ir.Value, offset int64) {
	for range maxAddressDepth {
		step, ok := constantStep(p)
		if !ok {
			break
		}
		p, offset = p.Arg(0), offset+step
	}
	return p, offset
}

// derivesPointer reports whether v points into the same object as its first argument.
func derivesPointer(v *ir.Value) bool { return v.Op == ir.OpIndex || v.Op == ir.OpSpaceCast }

// origin returns the pointer from which p was made by indexing and casts.
func origin(p *ir.Value) *ir.Value {
	for i := 0; i < maxAddressDepth && derivesPointer(p); i++ {
		p = p.Arg(0)
	}
	return p
}

// isPrivate reports whether p is known to point into the work-item's own memory.
func isPrivate(p *ir.Value) bool {
	return p.Type.Space == ir.SpacePrivate || origin(p).Type.Space == ir.SpacePrivate
}

// pointerUses is all that is done with a pointer and those derived from it.
type pointerUses struct {
	derived  []*ir.Value // each after the pointer that it comes from
	reads    []*ir.Value
	writes   []*ir.Value
	declares []*ir.Value
	escapes  bool // there is a volatile access or some other use, and the lists are incomplete
}

func usesOfPointer(root *ir.Value) pointerUses {
	var u pointerUses
	for work := []*ir.Value{root}; len(work) > 0; {
		for _, use := range pop(&work).Uses() {
			switch v := use.User; {
			case derivesPointer(v):
				u.derived = append(u.derived, v)
				work = append(work, v)
			case v.Op == ir.OpDeclare:
				u.declares = append(u.declares, v)
			case !isPlainAccess(use):
				u.escapes = true
				return u
			case v.Op == ir.OpLoad || use.Index == 1:
				u.reads = append(u.reads, v)
			default:
				u.writes = append(u.writes, v)
			}
		}
	}
	return u
}

// isPlainAccess reports whether a pointer is used as the address of a load,
// store, copy or fill that is not volatile.
func isPlainAccess(use ir.Use) bool {
	switch use.User.Op {
	case ir.OpLoad, ir.OpStore, ir.OpCopy, ir.OpFill:
		return !use.User.Flags.Has(ir.FlagVolatile) && (use.Index == 0 || use.User.Op == ir.OpCopy)
	}
	return false
}

// accessType returns the type that a load, store or atomic moves.
func accessType(v *ir.Value) ir.Type {
	if v.Type == ir.Void {
		return v.Arg(1).Type
	}
	return v.Type
}

// accessSize returns the bytes that an access touches, if that is a constant.
func accessSize(v *ir.Value) (bytes int64, ok bool) {
	if isBulk(v) {
		n, ok := v.Arg(2).ConstInt()
		return n, ok && n >= 0
	}
	return int64(accessType(v).Size()), true
}

func isBulk(v *ir.Value) bool { return v.Op == ir.OpCopy || v.Op == ir.OpFill }

// alignAt returns the alignment that is left offset bytes into an aligned object.
func alignAt(align uint32, offset int64) int {
	both := int64(max(align, 1)) | offset
	return int(both & -both)
}

// withinObject reports whether base is a variable that has size bytes at offset.
func withinObject(base *ir.Value, offset, size int64) bool {
	var limit int64
	switch {
	case isOwnCopy(base):
		limit = base.Imm
	case base.Op == ir.OpGlobal:
		limit = base.Global.Size
	}
	return offset >= 0 && size <= limit-offset
}
