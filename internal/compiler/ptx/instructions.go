package ptx

import (
	"fmt"
	"strings"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/llvmtext"
)

// assemble emits PTX that has effects, or that the lanes of a warp run together.
// In the template, $0 is the result if there is one, and the arguments follow.
func assemble(b *ir.Builder, t ir.Type, template string, args ...*ir.Value) *ir.Value {
	return b.Emit(ir.OpIntrinsic, t, ir.Attrs{Sym: llvmtext.Assembly(constraints(t, args), template)}, args...)
}

// compute is assemble for PTX that depends on its arguments alone.
func compute(b *ir.Builder, t ir.Type, template string, args ...*ir.Value) *ir.Value {
	v := assemble(b, t, template, args...)
	v.Flags = ir.FlagPure
	return v
}

func constraints(result ir.Type, args []*ir.Value) string {
	class := func(t ir.Type) string {
		switch {
		case t == ir.F32:
			return "f"
		case t == ir.F64:
			return "d"
		case t.Bits == 64:
			return "l"
		}
		return "r"
	}
	var list []string
	if result != ir.Void {
		list = append(list, "="+class(result))
	}
	for _, arg := range args {
		list = append(list, class(arg.Type))
	}
	return strings.Join(list, ",")
}

// lowerInstructions replaces what LLVM lacks, or gets wrong in some version.
func lowerInstructions(f *ir.Func) {
	for v := range f.Values() {
		b := ir.Before(v)
		switch {
		case v.Op == ir.OpBarrier:
			b.Emit(ir.OpIntrinsic, ir.Void, ir.Attrs{Sym: "llvm.nvvm.barrier0"})
			v.Remove()
		case v.Op == ir.OpFence:
			fence(b, v.Order, v.Scope)
			v.Remove()
		case v.Op == ir.OpAtomic:
			lowerAtomic(v)
		case v.Op == ir.OpCopy:
			lowerCopy(v)
		case v.Op == ir.OpInSpace:
			test := fmt.Sprintf("{ .reg .pred p; isspacep.%s p, $1; selp.u32 $0, 1, 0, p; }", spaceNames[v.Imm])
			v.Replace(b.Cmp(ir.NE, compute(b, ir.I32, test, v.Arg(0)), b.Int(ir.I32, 0)))
		case v.Op == ir.OpSpaceCast && (v.Type.Space == ir.SpaceLocal || v.Arg(0).Type.Space == ir.SpaceLocal):
			keepNull(v)
		case v.Op == ir.OpCopySign && v.Type == ir.F32: // LLVM 16 makes a test and a choice of it
			v.Replace(instruction("copysign")(b, []*ir.Value{v.Arg(1), v.Arg(0)}))
		case v.Op.IsIntDivide():
			// LLVM would take it that the divisor is not zero, even where the result is not used.
			y := v.Arg(1)
			if v.Op == ir.OpUDiv || v.Op == ir.OpURem {
				v.SetArg(1, with(b, ir.OpUMax, y, 1))
			} else {
				v.SetArg(1, b.Select(b.Cmp(ir.EQ, y, b.Int(y.Type, 0)), b.Int(y.Type, 1), y))
			}
		}
	}
	gatherAllocas(f)
}

// subtractAbsolutely gives abs_diff of up to 32 bits to the one instruction that the hardware has for it.
func subtractAbsolutely(f *ir.Func) {
	for v := range f.Values() {
		if v.Op != ir.OpBuiltin || v.Sym != "s_abs_diff" && v.Sym != "u_abs_diff" || v.Type.Bits > 32 {
			continue
		}
		sign, widen := v.Sym[:1], ir.OpZExt
		if sign == "s" {
			widen = ir.OpSExt
		}
		replaceByElement(v, func(b *ir.Builder, args []*ir.Value) *ir.Value {
			wide := compute(b, ir.I32, "sad."+sign+"32 $0, $1, $2, 0;", b.Resize(widen, args[0], ir.I32), b.Resize(widen, args[1], ir.I32))
			return b.Resize(widen, wide, v.Type.Elem())
		})
	}
}

// spaceNames holds what PTX calls each address space.
var spaceNames = [...]string{ir.SpacePrivate: "local", ir.SpaceGlobal: "global", ir.SpaceConstant: "global", ir.SpaceLocal: "shared"}

// keepNull makes a null pointer stay one in a cast, to which the hardware adds a window's base.
func keepNull(v *ir.Value) {
	b, from := ir.Before(v), v.Arg(0)
	if baseOf(from).Op != ir.OpGlobal {
		v.Replace(b.Select(b.Cmp(ir.EQ, from, b.Int(from.Type, 0)), b.Int(v.Type, 0), b.Convert(ir.OpSpaceCast, from, v.Type)))
	}
}

// lowerCopy makes a loop, which runs backward if the target lies above the source.
func lowerCopy(v *ir.Value) {
	b, to, from, size := ir.Before(v), v.Arg(0), v.Arg(1), v.Arg(2)
	step := int64(1)
	if n, ok := size.ConstInt(); ok && n > 0 {
		step = min(int64(max(v.Align, 1)), n&-n, 8)
	}
	address := func(p *ir.Value) *ir.Value { return b.Convert(ir.OpPtrToInt, generic(b, p), ir.I64) }
	backward := b.Int(ir.Bool, 0)
	if s, t := to.Type.Space, from.Type.Space; s == t || s == ir.SpaceGeneric || t == ir.SpaceGeneric {
		backward = b.Cmp(ir.UGT, address(to), address(from))
	}
	b.While([]*ir.Value{b.Int(ir.I64, 0)},
		func(done []*ir.Value) *ir.Value { return b.Cmp(ir.ULT, done[0], size) },
		func(done []*ir.Value) []*ir.Value {
			next := b.Op(ir.OpAdd, done[0], b.Int(ir.I64, step))
			at := b.Select(backward, b.Op(ir.OpSub, size, next), done[0])
			piece := b.Load(ir.Int(8*int(step)), b.Index(from, at, 1), int(step))
			piece.Flags = v.Flags & ir.FlagVolatile
			b.Store(b.Index(to, at, 1), piece, int(step)).Flags = piece.Flags
			return []*ir.Value{next}
		})
	v.Remove()
}

// generic returns the address by which the hardware knows memory in any space.
func generic(b *ir.Builder, p *ir.Value) *ir.Value {
	if p.Type.Space == ir.SpaceLocal {
		return b.Convert(ir.OpSpaceCast, p, ir.Ptr(ir.SpaceGeneric))
	}
	return p
}
