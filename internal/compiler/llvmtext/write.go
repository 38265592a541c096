package llvmtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
	"vitro/internal/room"
)

// Target is what the text depends on beside the module. But for the triple, its
// zero value suits x86-64.
type Target struct {
	Triple     string
	DataLayout string                   // if empty, clang uses the triple's own
	Attributes []string                 // of every defined function, as LLVM spells them: `"target-cpu"="znver3"`
	Spaces     [ir.SpaceGeneric + 1]int // LLVM's number for each address space
	KernelABI  string                   // the calling convention of kernels, such as "ptx_kernel"
	OneThread  ir.MemScope              // the widest scope that one thread runs; its fences cost no instruction
	Optimized  bool                     // LLVM's optimiser will run, and must not meet poison
	LineTables bool                     // as directives alone: any more, and NVIDIA's driver would not optimise
	Inlining   bool                     // the line tables come with a unit of DWARF that describes the inlined calls
}

// roomToWriteData is the memory for each byte of a variable: three characters, which are copied several times.
const roomToWriteData = 20

// writer holds the text so far, and what has to follow the functions.
type writer struct {
	strings.Builder
	Target
	typeNames    map[ir.Type]string
	declared     map[string]bool
	declarations []string
	metadata
}

// Write gives the text of a verified module. It must have no built-in, query,
// barrier, test of an address space or operation across lanes left, and no
// integer division that can trap. The Sym of an OpIntrinsic is the whole name
// that LLVM 16 has for it, such as "llvm.masked.load.v8f32.p0".
func Write(m *ir.Module, t Target) (text string, err error) {
	defer catch(&err)
	defer room.MustReserve(roomToWriteData * m.InitialBytes())()
	w := &writer{Target: t, typeNames: map[ir.Type]string{}, declared: map[string]bool{}}
	if t.DataLayout != "" {
		w.printf("target datalayout = %s\n", quote(t.DataLayout))
	}
	w.printf("target triple = %s\n\n", quote(t.Triple))
	for _, g := range m.Globals {
		w.global(g)
	}
	for _, f := range m.Funcs {
		w.function(f)
	}
	w.printf("\n%s", strings.Join(w.declarations, ""))
	// A kernel that follows a null pointer must fault, and not be optimised away.
	w.printf("attributes #0 = { nounwind null_pointer_is_valid %s }\n", strings.Join(t.Attributes, " "))
	w.writeMetadata()
	return w.String(), nil
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.Builder, format, args...) }

func linkage(internal, weak bool) string {
	switch {
	case internal:
		return "internal"
	case weak:
		return "weak"
	}
	return "dso_local"
}

func (w *writer) global(g *ir.Global) {
	kind, visibility := "global", linkage(g.Internal, g.Weak)
	if g.ReadOnly {
		kind = "constant"
	}
	content := fmt.Sprintf("[%d x i8]", g.Size)
	switch {
	case g.External:
		visibility = "external"
	case g.Space == ir.SpaceLocal:
		content += " undef"
	default:
		content = w.initializer(g)
	}
	w.printf("%s = %s%s %s %s, align %d\n", symbol(g.Name), visibility, w.spaceSuffix(g.Space), kind, content, g.Align)
}

// initializer gives a packed struct of runs of bytes and addresses.
func (w *writer) initializer(g *ir.Global) string {
	var types, values []string
	add := func(typ, value string) { types, values = append(types, typ), append(values, typ+" "+value) }
	addBytes := func(from, to int64) {
		if given := min(to, int64(len(g.Init))); from < given {
			add(fmt.Sprintf("[%d x i8]", given-from), "c"+quote(string(g.Init[from:given])))
			from = given
		}
		if from < to {
			add(fmt.Sprintf("[%d x i8]", to-from), "zeroinitializer")
		}
	}
	var offset int64
	for _, r := range slices.SortedFunc(slices.Values(g.Relocs), func(a, b ir.Reloc) int { return cmp.Compare(a.Offset, b.Offset) }) {
		addBytes(offset, r.Offset)
		ptr := w.typ(ir.Ptr(r.Target.Space))
		add(ptr, fmt.Sprintf("getelementptr (i8, %s %s, i64 %d)", ptr, symbol(r.Target.Name), r.Addend))
		offset = r.Offset + 8
	}
	addBytes(offset, g.Size)
	return "<{" + strings.Join(types, ", ") + "}> <{" + strings.Join(values, ", ") + "}>"
}

func (w *writer) function(f *ir.Func) {
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		params[i] = w.passed(p, p)
	}
	signature := fmt.Sprintf("%s%s %s(%s)", w.convention(f), w.typ(f.Result), symbol(f.Name), strings.Join(params, ", "))
	if f.IsDeclaration() {
		w.printf("\ndeclare %s nounwind\n", signature)
		return
	}
	w.printf("\ndefine %s %s #0%s {\n", linkage(f.Internal, f.Weak), signature, w.subprogram(f))
	for _, b := range f.Blocks {
		w.printf("b%d:\n", b.ID)
		for v := range b.Values() {
			w.instruction(v)
		}
	}
	w.WriteString("}\n")
}

func (w *writer) convention(f *ir.Func) string {
	if f.Kernel != nil && w.KernelABI != "" {
		return w.KernelABI + " "
	}
	return ""
}

// passed spells an argument with the attributes of its parameter.
func (w *writer) passed(arg, param *ir.Value) string {
	text := w.typ(arg.Type)
	switch {
	case param.Flags.Has(ir.FlagByValue):
		text += fmt.Sprintf(" byval([%d x i8]) align %d", param.Imm, param.Align)
	case param.Flags.Has(ir.FlagRestrict) && arg.Type.IsPtr() && !arg.Type.IsVector():
		text += " noalias"
	}
	if param.Align != 0 && !param.Flags.Has(ir.FlagByValue) {
		text += fmt.Sprintf(" align %d", param.Align)
	}
	return text + " " + w.value(arg)
}
