package ptx

import (
	"slices"
	"unsafe"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/simt"
)

const (
	// widestAccess is the most bytes that one instruction moves, and so the most alignment that matters.
	widestAccess = 16

	// maxShared is a power of two beyond the shared memory of any card.
	maxShared = 1 << 24

	// staticShared is the most shared memory that code may declare. More must be dynamic.
	staticShared = 48 << 10
)

// atEntry returns a builder for what the whole kernel may use.
func (u *unit) atEntry() *ir.Builder { return ir.Before(u.f.Entry().First()) }

// lowerParams leaves only parameters whose layout is the same in every LLVM: words,
// pointers and bytes. A local argument becomes its offset, and a Launch is added.
func (u *unit) lowerParams(usage simt.Usage) {
	slots, _ := simt.ArgLayout(u.f)
	b, params := u.atEntry(), u.f.Params
	u.f.Params = nil
	for i, p := range params {
		switch size := slots[i].Size; {
		case p.Flags.Has(ir.FlagByValue):
			p.Align = min(p.Align, widestAccess)
		case p.Type == ir.Ptr(ir.SpaceLocal):
			offset := b.Op(ir.OpAnd, u.f.NewParam(p.Name, ir.I32), b.Int(ir.I32, maxShared-simt.ScratchAlign))
			p.ReplaceUses(b.Index(b.Offset(u.f.Address(u.dynamicShared()), u.code.SharedBytes), offset, 1))
			continue
		case p.Type.IsVector() || p.Type.Bits < 32:
			align := min(size, widestAccess)
			p.ReplaceUses(b.Load(p.Type, u.bytesParam(p.Name, size, align), align))
			continue
		case usage.UsesBarriers || usage.UsesLanes || u.inputs == nil:
			p.Flags &^= ir.FlagRestrict // LLVM would take it to mean that no other work-item writes there
		}
		if u.spec.Apart && slices.Contains(u.inputs, i) {
			p.Flags |= ir.FlagRestrict // from which LLVM makes loads through the read-only cache
			u.unchanging = append(u.unchanging, p)
		}
		if u.spec.Aligned && (slices.Contains(u.inputs, i) || slices.Contains(u.outputs, i)) {
			p.Align = Alignment
		}
		u.f.Params = append(u.f.Params, p)
	}
	u.launch = u.bytesParam("launch", int(unsafe.Sizeof(Launch{})), 8)
}

func (u *unit) bytesParam(name string, size, align int) *ir.Value {
	p := u.f.NewParam(name, ir.Ptr(ir.SpacePrivate))
	p.Flags, p.Imm, p.Align = ir.FlagByValue, int64(size), uint32(align)
	return p
}

// field reads a word of the Launch.
func (u *unit) field(b *ir.Builder, t ir.Type, offset uintptr) *ir.Value {
	return b.Load(t, b.Offset(u.launch, int64(offset)), 8)
}

func (u *unit) dynamicShared() *ir.Global {
	if u.dynamic == nil {
		u.dynamic = &ir.Global{Name: "dynamic.shared", Space: ir.SpaceLocal, Align: simt.ScratchAlign, External: true}
	}
	return u.dynamic
}

// placeLocals aligns the kernel's local variables for the widest loads, and moves
// them to the start of dynamic shared memory if they are too many to declare.
func (u *unit) placeLocals() {
	offsets, size := map[*ir.Global]int64{}, int64(0)
	u.replaceGlobals(func(g *ir.Global) *ir.Value {
		if g.Space == ir.SpaceLocal {
			g.Align = max(g.Align, widestAccess)
			offsets[g] = ir.RoundUp(size, int64(g.Align))
			size = offsets[g] + g.Size
		}
		return nil
	})
	if size <= staticShared-simt.ScratchAlign*int64(len(offsets)) {
		return
	}
	u.code.SharedBytes = ir.RoundUp(size, simt.ScratchAlign)
	b := u.atEntry()
	u.replaceGlobals(func(g *ir.Global) *ir.Value {
		if offset, ok := offsets[g]; ok {
			return b.Offset(u.f.Address(u.dynamicShared()), offset)
		}
		return nil
	})
}

// placeVariables has the kernel find in the Launch what Variables lays out.
func (u *unit) placeVariables() {
	offsets, _, _ := Variables(u.program.Origin().Module)
	b := u.atEntry()
	u.replaceGlobals(func(g *ir.Global) *ir.Value {
		if offset, ok := offsets[g.Name]; ok {
			return b.Offset(u.field(b, ir.Ptr(g.Space), unsafe.Offsetof(Launch{}.Variables)), offset)
		}
		return nil
	})
}

// replaceGlobals asks once about each global that the kernel uses, and uses the answer instead, if there is one.
func (u *unit) replaceGlobals(replacement func(*ir.Global) *ir.Value) {
	answers := map[*ir.Global]*ir.Value{}
	for v := range u.f.Values() {
		for i, arg := range v.Args() {
			if arg.Op != ir.OpGlobal {
				continue
			}
			answer, asked := answers[arg.Global]
			if !asked {
				answer = replacement(arg.Global)
				answers[arg.Global] = answer
			}
			if answer != nil {
				v.SetArg(i, answer)
			}
		}
	}
}
