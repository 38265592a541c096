package llvmtext

import (
	"fmt"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

func (w *writer) instruction(v *ir.Value) {
	text := w.spell(v)
	if text == "" {
		return
	}
	if w.Optimized && mayBePoison(v) {
		text = "freeze " + w.typ(v.Type) + " " + w.step(v, "raw", text)
	}
	if v.Type == ir.Void {
		w.line(v, text)
	} else {
		w.line(v, nameOf(v)+" = "+text)
	}
}

func (w *writer) line(v *ir.Value, text string) {
	w.WriteString("  ")
	w.WriteString(text)
	w.WriteString(w.location(v.Pos))
	w.WriteByte('\n')
}

// step writes an instruction on the way to v, and returns its name.
func (w *writer) step(v *ir.Value, role, text string) string {
	name := nameOf(v) + "." + role
	w.line(v, name+" = "+text)
	return name
}

// mayBePoison reports whether LLVM's result can be poison where the IR's is
// merely unspecified. An idle lane often takes an operation outside its domain.
func mayBePoison(v *ir.Value) bool {
	isBelow := func(x *ir.Value, limit int) bool {
		for i := range x.Type.Len() {
			if x.Op != ir.OpConst || x.Bits(i) >= uint64(limit) {
				return false
			}
		}
		return true
	}
	switch v.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return !isBelow(v.Arg(1), int(v.Type.Bits))
	case ir.OpExtract, ir.OpInsert:
		return !isBelow(v.Arg(len(v.Args())-1), v.Arg(0).Type.Len())
	}
	return v.Op == ir.OpFPToSI || v.Op == ir.OpFPToUI
}

// modifiers spells v's flags. Relaxed math never promises that there is no NaN
// or infinity, nor a vector that it does not wrap, which an idle lane could break.
func modifiers(v *ir.Value) (text string) {
	flags := flagsFor(v.Op, v.Flags)
	if v.Op != ir.OpTrunc && !v.Type.IsVector() {
		if flags.Has(ir.FlagNoUnsignedWrap) {
			text += " nuw"
		}
		if flags.Has(ir.FlagNoSignedWrap) {
			text += " nsw"
		}
	}
	if flags.Has(ir.FlagFast) {
		text += " reassoc nsz arcp afn"
	}
	if flags.Has(ir.FlagContract) {
		text += " contract"
	}
	return text
}

// spell gives the instruction that computes v, after writing any that it needs
// first. It is empty if v needs none.
func (w *writer) spell(v *ir.Value) string {
	switch op := v.Op; {
	case isBinaryInstruction(op):
		return op.String() + modifiers(v) + " " + w.typed(v.Arg(0)) + ", " + w.value(v.Arg(1))
	case op == ir.OpICmp || op == ir.OpFCmp:
		return op.String() + " " + v.Pred().String() + " " + w.typed(v.Arg(0)) + ", " + w.value(v.Arg(1))
	case op == ir.OpFNeg:
		return "fneg" + modifiers(v) + " " + w.typed(v.Arg(0))
	case op == ir.OpSelect:
		return "select " + w.typed(v.Arg(0)) + ", " + joinArgs(v.Args()[1:], w.typedFiller)
	case op.IsConversion():
		return w.conversion(v)
	case op < ir.OpICmp:
		return w.arithmeticCall(v)
	case op <= ir.OpShuffle:
		return w.vectorOp(v)
	case op <= ir.OpFence:
		return w.memoryOp(v)
	}
	return w.controlOp(v)
}

func (w *writer) conversion(v *ir.Value) string {
	if (v.Op == ir.OpFPToSI || v.Op == ir.OpFPToUI) && v.Type.Bits < 32 {
		// LLVM takes a narrow result to be in range, and packs it without a mask:
		// one that is not would spoil its neighbours.
		words := w.typ(v.Type.With(ir.I32))
		return "trunc " + words + " " + w.step(v, "wide", "fptosi "+w.typed(v.Arg(0))+" to "+words) + " to " + w.typ(v.Type)
	}
	name := v.Op.String()
	if v.Op == ir.OpSpaceCast {
		if name = "addrspacecast"; w.typ(v.Type) == w.typ(v.Arg(0).Type) {
			name = "bitcast"
		}
	}
	return name + " " + w.typed(v.Arg(0)) + " to " + w.typ(v.Type)
}

func (w *writer) arithmeticCall(v *ir.Value) string {
	name, args := "fshl", v.Args()
	for _, known := range intrinsicOps {
		if known.op == v.Op {
			name = known.name
			break
		}
	}
	switch v.Op {
	case ir.OpRotate:
		args = []*ir.Value{args[0], args[0], args[1]}
	case ir.OpClz, ir.OpCtz:
		args = []*ir.Value{args[0], flagArg(false)}
	}
	return "call" + modifiers(v) + w.external("llvm."+name+w.suffix(v.Type), v.Type, args, w.typed)
}

// flagArg makes a constant apart from any function, which Write must not change.
func flagArg(set bool) *ir.Value {
	return &ir.Value{Op: ir.OpConst, Type: ir.Bool, Attrs: ir.Attrs{Imm: boolToInt(set)}}
}

// external declares a function by its use, and spells a call from the result's type on.
func (w *writer) external(name string, result ir.Type, args []*ir.Value, spell func(*ir.Value) string) string {
	callee := " " + w.typ(result) + " " + symbol(name)
	if !w.declared[name] {
		w.declared[name] = true
		types := joinArgs(args, func(arg *ir.Value) string { return w.typ(arg.Type) })
		w.declarations = append(w.declarations, "declare"+callee+"("+types+")\n")
	}
	return callee + "(" + joinArgs(args, spell) + ")"
}

func (w *writer) vectorOp(v *ir.Value) string {
	t, mask := w.typ(v.Type), ir.I32.Vector(v.Type.Len())
	insert := func(into string, i int) string {
		return fmt.Sprintf("insertelement %s %s, %s, i32 %d", t, into, w.typedFiller(v.Arg(i)), i)
	}
	switch v.Op {
	case ir.OpBuild:
		text := insert("undef", 0)
		for i := 1; i < v.Type.Len(); i++ {
			text = insert(w.step(v, strconv.Itoa(i), text), i)
		}
		return text
	case ir.OpSplat:
		return fmt.Sprintf("shufflevector %s %s, %s undef, %s zeroinitializer", t, w.step(v, "0", insert("undef", 0)), t, w.typ(mask))
	case ir.OpExtract:
		return "extractelement " + joinArgs(v.Args(), w.typed)
	case ir.OpInsert:
		return "insertelement " + w.typedFiller(v.Arg(0)) + ", " + joinArgs(v.Args()[1:], w.typed)
	}
	picks := w.vector(mask, func(i int) uint64 { return v.Elems[i] })
	return "shufflevector " + joinArgs(v.Args(), w.typedFiller) + ", " + w.typ(mask) + " " + picks
}

func (w *writer) memoryOp(v *ir.Value) string {
	var volatile string
	if v.Flags.Has(ir.FlagVolatile) {
		volatile = " volatile"
	}
	switch v.Op {
	case ir.OpAlloca:
		return fmt.Sprintf("alloca [%d x i8], align %d", v.Imm, v.Align)
	case ir.OpIndex:
		return w.index(v)
	case ir.OpLoad:
		return fmt.Sprintf("load%s %s, %s, align %d", volatile, w.typ(v.Type), w.typed(v.Arg(0)), v.Align)
	case ir.OpStore:
		return fmt.Sprintf("store%s %s, %s, align %d%s", volatile, w.typed(v.Arg(1)), w.typed(v.Arg(0)), v.Align, w.hints(v))
	case ir.OpCopy, ir.OpFill:
		return w.blockMove(v)
	case ir.OpAtomic:
		return w.atomic(v)
	}
	switch {
	case v.Order == ir.Relaxed:
		return ""
	case v.Scope <= w.OneThread:
		return `fence syncscope("singlethread") ` + orderNames[v.Order]
	}
	return "fence " + orderNames[v.Order]
}

// index steps over a type of the scale's size, which the code generator can
// fold into an address, a gather's too.
func (w *writer) index(v *ir.Value) string {
	elem, index := "i8", w.typed(v.Arg(1))
	switch scale := v.Imm; {
	case scale == 1 || scale == 2 || scale == 4 || scale == 8:
		elem = "i" + strconv.FormatInt(8*scale, 10)
	case scale >= 0 && scale <= ir.MaxObjectSize:
		elem = fmt.Sprintf("[%d x i8]", scale)
	default:
		t := v.Arg(1).Type.With(ir.I64)
		if t != v.Arg(1).Type {
			index = w.typ(t) + " " + w.step(v, "wide", "sext "+index+" to "+w.typ(t))
		}
		factor := &ir.Value{Op: ir.OpConst, Type: t, Attrs: ir.Attrs{Imm: scale}}
		index = w.typ(t) + " " + w.step(v, "bytes", "mul "+index+", "+w.value(factor))
	}
	return "getelementptr " + elem + ", " + w.typed(v.Arg(0)) + ", " + index
}

func (w *writer) blockMove(v *ir.Value) string {
	name := "llvm.memset" + w.suffix(v.Arg(0).Type)
	if v.Op == ir.OpCopy {
		name = "llvm.memmove" + w.suffix(v.Arg(0).Type) + w.suffix(v.Arg(1).Type)
	}
	args := []*ir.Value{v.Arg(0), v.Arg(1), v.Arg(2), flagArg(v.Flags.Has(ir.FlagVolatile))}
	return "call" + w.external(name+".i64", ir.Void, args, func(arg *ir.Value) string {
		if arg.Type.IsPtr() {
			return fmt.Sprintf("%s align %d %s", w.typ(arg.Type), v.Align, w.value(arg))
		}
		return w.typed(arg)
	})
}

// The part of each order that concerns a read, and a write; LLVM allows no more.
var (
	readOrder  = [...]ir.Order{ir.Relaxed, ir.Acquire, ir.Relaxed, ir.Acquire, ir.Sequential}
	writeOrder = [...]ir.Order{ir.Relaxed, ir.Relaxed, ir.Release, ir.Release, ir.Sequential}
)

func (w *writer) atomic(v *ir.Value) string {
	ptr, args := w.typed(v.Arg(0)), joinArgs(v.Args(), w.typed)
	order, read, write := orderNames[v.Order], orderNames[readOrder[v.Order]], orderNames[writeOrder[v.Order]]
	switch v.Atomic() {
	case ir.AtomicLoad:
		return fmt.Sprintf("load atomic %s, %s %s, align %d", w.typ(v.Type), ptr, read, v.Type.Size())
	case ir.AtomicStore:
		return fmt.Sprintf("store atomic %s, %s %s, align %d", w.typed(v.Arg(1)), ptr, write, v.Arg(1).Type.Size())
	case ir.AtomicCompareExchange:
		return fmt.Sprintf("extractvalue {%s, i1} %s, 0", w.typ(v.Type), w.step(v, "pair", "cmpxchg "+args+" "+order+" "+read))
	}
	return "atomicrmw " + updateNames[v.Atomic()] + " " + args + " " + order
}

func (w *writer) controlOp(v *ir.Value) string {
	switch succs := v.Block.Succs; v.Op {
	case ir.OpDeclare:
		return ""
	case ir.OpPhi:
		return w.phi(v)
	case ir.OpCall:
		args := make([]string, len(v.Args()))
		for i, arg := range v.Args() {
			args[i] = w.passed(arg, v.Callee.Params[i])
		}
		return fmt.Sprintf("call %s%s %s(%s)", w.convention(v.Callee), w.typ(v.Type), symbol(v.Callee.Name), strings.Join(args, ", "))
	case ir.OpIntrinsic:
		if strings.HasPrefix(v.Sym, assemblyPrefix) {
			return w.assembly(v)
		}
		return "call" + w.external(v.Sym, v.Type, v.Args(), w.typedFiller)
	case ir.OpJump:
		return fmt.Sprintf("br label %%b%d%s", succs[0].ID, w.hints(v))
	case ir.OpBranch:
		return fmt.Sprintf("br %s, label %%b%d, label %%b%d%s", w.typed(v.Arg(0)), succs[0].ID, succs[1].ID, w.hints(v))
	case ir.OpReturn:
		if len(v.Args()) == 0 {
			return "ret void"
		}
		return "ret " + w.typed(v.Arg(0))
	case ir.OpUnreachable:
		return "unreachable"
	}
	panic(failure{fmt.Errorf("function %s: LLVM has nothing for %v, which should have been lowered", v.Block.Func.Name, v)})
}

func (w *writer) phi(v *ir.Value) string {
	edges := make([]string, len(v.Args()))
	for i, arg := range v.Args() {
		edges[i] = "[" + w.filler(arg) + ", %b" + strconv.Itoa(v.Block.Preds[i].ID) + "]"
	}
	return "phi " + w.typ(v.Type) + " " + strings.Join(edges, ", ")
}
