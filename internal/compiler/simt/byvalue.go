package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// lowerByValue makes each struct parameter a constant pointer into the argument
// block. A work-item gets a copy of its own only if it might change the struct.
func (k *kernel) lowerByValue() {
	for _, p := range k.Params {
		if !p.Flags.Has(ir.FlagByValue) {
			continue
		}
		pointers, readOnly := derivedPointers(p)
		if !readOnly {
			b := ir.Before(k.Entry().First())
			own := b.Alloca(p.Imm, int(p.Align))
			p.ReplaceUses(own)
			b.Emit(ir.OpCopy, ir.Void, ir.Attrs{Align: min(p.Align, ScratchAlign)}, own, p, b.Int(ir.I64, p.Imm))
			pointers = []*ir.Value{p}
		}
		for _, ptr := range pointers {
			ptr.Type = ir.Ptr(ir.SpaceConstant)
		}
	}
}

// isInArguments reports whether p is a pointer that lowerByValue has made.
func isInArguments(p *ir.Value) bool { return p.Op == ir.OpParam && p.Flags.Has(ir.FlagByValue) }

// derivedPointers returns root and the pointers computed from it, and whether
// they are only read through.
func derivedPointers(root *ir.Value) (pointers []*ir.Value, readOnly bool) {
	pointers = []*ir.Value{root}
	for i := 0; i < len(pointers); i++ {
		for _, use := range pointers[i].Uses() {
			switch op := use.User.Op; {
			case op == ir.OpIndex:
				pointers = append(pointers, use.User)
			case op != ir.OpLoad && op != ir.OpDeclare && (op != ir.OpCopy || use.Index != 1):
				return nil, false
			}
		}
	}
	return pointers, true
}

// loadsToParams makes a parameter of each struct field that is read at a fixed
// offset, so that it is loaded once for the work-group.
func (k *kernel) loadsToParams() {
	type field struct {
		offset int
		t      ir.Type
	}
	fields := map[field]*ir.Value{}
	for v := range k.Values() {
		if v.Op != ir.OpLoad {
			continue
		}
		root, offset := constantOffset(v.Arg(0))
		if !isInArguments(root) || offset < 0 || offset+int64(v.Type.Size()) > root.Imm {
			continue
		}
		f := field{k.offsets[slices.Index(k.Params, root)] + int(offset), v.Type}
		if fields[f] == nil {
			fields[f] = k.NewParam(v.Name, v.Type)
			k.offsets = append(k.offsets, f.offset)
		}
		v.Replace(fields[f])
	}
}

// constantOffset peels constant steps off a pointer.
func constantOffset(ptr *ir.Value) (root *ir.Value, offset int64) {
	for ptr.Op == ir.OpIndex {
		n, ok := ptr.Arg(1).ConstInt()
		if !ok {
			break
		}
		ptr, offset = ptr.Arg(0), offset+n*ptr.Imm
	}
	return ptr, offset
}
