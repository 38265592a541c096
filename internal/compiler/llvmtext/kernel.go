package llvmtext

import (
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// kernel reads what is attached to the header of a kernel.
func (r *reader) kernel(header string, f *ir.Func, group string) *ir.Kernel {
	k := &ir.Kernel{
		Args:          make([]ir.KernelArg, len(f.Params)),
		GroupSize:     r.sizes(attachment(header, "!reqd_work_group_size")),
		GroupSizeHint: r.sizes(attachment(header, "!work_group_size_hint")),
		SubgroupSize:  r.sizes(attachment(header, "!intel_reqd_sub_group_size"))[0],
		VectorHint:    r.vectorHint(attachment(header, "!vec_type_hint")),
		UnevenGroups:  !strings.Contains(group, `"uniform-work-group-size"="true"`),
	}
	each := func(name string, set func(i int, text string)) {
		for i, item := range r.tuple(attachment(header, name)) {
			if i < len(k.Args) {
				set(i, unquote(strings.TrimPrefix(item, "!")))
			}
		}
	}
	each("!kernel_arg_name", func(i int, text string) { k.Args[i].Name, f.Params[i].Name = text, text })
	each("!kernel_arg_type", func(i int, text string) { k.Args[i].TypeName = text })
	each("!kernel_arg_type_qual", func(i int, text string) { k.Args[i].Qualifiers = text })
	each("!kernel_arg_access_qual", func(i int, text string) { k.Args[i].Access = text })
	each("!kernel_arg_base_type", func(i int, text string) {
		if f.Params[i].Type.IsPtr() && !f.Params[i].Flags.Has(ir.FlagByValue) && (text == "sampler_t" || k.Args[i].Access != "none") {
			k.Args[i].Opaque = text
		}
	})
	return k
}

func (r *reader) sizes(node string) (sizes [3]int) {
	for i, item := range r.tuple(node) {
		if i < len(sizes) {
			sizes[i] = int(uint32(integer(item)))
		}
	}
	return sizes
}

// vectorHint spells a type, given as a value of it and whether it is signed.
func (r *reader) vectorHint(node string) string {
	items := r.tuple(node)
	if len(items) != 2 {
		return ""
	}
	r.start(items[0])
	t := r.valueType()
	name := map[ir.Type]string{
		ir.I8: "char", ir.I16: "short", ir.I32: "int", ir.I64: "long", ir.F16: "half", ir.F32: "float", ir.F64: "double",
	}[t.Elem()]
	if t.IsInt() && integer(items[1]) == 0 {
		name = "u" + name
	}
	if t.IsVector() {
		name += strconv.Itoa(t.Len())
	}
	return name
}

// unrolling reads what a loop's node asks for.
func (r *reader) unrolling(node string) ir.Unroll {
	for _, property := range r.tuple(node) {
		items := r.tuple(property)
		if len(items) == 0 {
			continue
		}
		switch items[0] {
		case `!"llvm.loop.unroll.disable"`:
			return ir.UnrollNever
		case `!"llvm.loop.unroll.full"`, `!"llvm.loop.unroll.enable"`:
			return ir.UnrollFully
		case `!"llvm.loop.unroll.count"`:
			return ir.Unroll(max(int32(integer(items[len(items)-1])), 0))
		}
	}
	return ir.UnrollDefault
}
