package spirv

import (
	"cmp"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// The execution modes that the reader heeds.
const (
	modeLocalSize       = 17
	modeLocalSizeHint   = 18
	modeVectorHint      = 30
	modeContractionOff  = 31
	modeInitializer     = 33
	modeFinalizer       = 34
	modeSubgroupSize    = 35
	modeLocalSizeID     = 38
	modeLocalSizeHintID = 39
)

// kernel makes the function of an entry point.
func (r *reader) kernel(e entryPoint) *ir.Func {
	r.cursor = cursor{in: e.instruction}
	fn := r.function(e.function)
	r.require(fn.result.Type == ir.Void && !fn.result.aggregate, "a kernel has no result")
	r.require(r.linkageOf(e.function).kind != imported, "a kernel cannot be imported")
	for _, mode := range []uint32{modeInitializer, modeFinalizer} {
		if c, ok := annotation(r.modes, e.function, mode); ok {
			c.unsupported("the execution modes Initializer and Finalizer")
		}
	}
	f := fn.Func
	fn.sourceName = cmp.Or(fn.sourceName, e.name)
	if !f.Internal { // the function is already known by another name
		f = r.wrap(f)
	}
	f.Name, f.Internal = e.name, false
	f.Kernel = &ir.Kernel{
		Args:          r.kernelArgs(e.name, fn),
		GroupSize:     r.sizes(e.function, modeLocalSize, modeLocalSizeID),
		GroupSizeHint: r.sizes(e.function, modeLocalSizeHint, modeLocalSizeHintID),
		VectorHint:    r.vectorHint(e.function),
		UnevenGroups:  !r.evenGroups,
	}
	if c, ok := annotation(r.modes, e.function, modeSubgroupSize); ok {
		f.Kernel.SubgroupSize = int(c.word())
	}
	return f
}

func (r *reader) wrap(callee *ir.Func) *ir.Func {
	const parameterBytes = 512
	r.spend(parameterBytes * int64(len(callee.Params)))
	f := &ir.Func{}
	for _, p := range callee.Params {
		f.NewParam(p.Name, p.Type).Attrs = p.Attrs
	}
	b := ir.AtEnd(f.NewBlock())
	b.Call(callee, f.Params...)
	b.Return()
	r.module.Funcs = append(r.module.Funcs, f)
	return f
}

func (r *reader) sizes(function id, literalMode, constantMode uint32) (sizes [3]int) {
	if c, ok := annotation(r.modes, function, literalMode); ok {
		return [3]int{int(c.word()), int(c.word()), int(c.word())}
	}
	if c, ok := annotation(r.modes, function, constantMode); ok {
		for i := range sizes {
			sizes[i] = int(r.number(c.word()))
		}
	}
	return sizes
}

var scalarNames = [...]struct {
	ir.Type
	name string
}{{ir.I8, "char"}, {ir.I16, "short"}, {ir.I32, "int"}, {ir.I64, "long"}, {ir.F16, "half"}, {ir.F32, "float"}, {ir.F64, "double"}}

func (r *reader) vectorHint(function id) string {
	c, ok := annotation(r.modes, function, modeVectorHint)
	if !ok {
		return ""
	}
	hint := c.word()
	c.require(hint&0xffff < uint32(len(scalarNames)), "the hint names no type")
	return valueTypeName(scalarNames[hint&0xffff].Vector(max(int(hint>>16), 1)))
}

func valueTypeName(t ir.Type) string {
	name := "void"
	for _, s := range scalarNames {
		if s.Type == t.Elem() {
			name = s.name
		}
	}
	if t.IsVector() {
		name += strconv.Itoa(t.Len())
	}
	return name
}

// typeName spells a type as well as SPIR-V can, whose integers have no sign.
func (r *reader) typeName(t *typ) string {
	if t.aggregate {
		return cmp.Or(strings.Replace(t.name, ".", " ", 1), "struct")
	}
	return valueTypeName(t.Type)
}

// noteArgumentInfo keeps the strings in which translators pass on the source's
// types and qualifiers, such as "kernel_arg_type.NAME.float*,int,".
func (r *reader) noteArgumentInfo(text string) {
	if parts := strings.SplitN(text, ".", 3); len(parts) == 3 && strings.HasPrefix(text, "kernel_arg_") {
		r.argumentInfo[parts[0]+"."+parts[1]] = parts[2]
	}
}

func (r *reader) kernelArgs(kernel string, fn *function) []ir.KernelArg {
	args := make([]ir.KernelArg, len(fn.params))
	types := strings.Split(r.argumentInfo["kernel_arg_type."+kernel], ",")
	qualifiers := strings.Split(r.argumentInfo["kernel_arg_type_qual."+kernel], ",")
	for i, p := range fn.params {
		args[i] = r.kernelArg(p)
		if len(types) == len(args)+1 {
			args[i].TypeName = types[i]
		}
		if len(qualifiers) == len(args)+1 {
			args[i].Qualifiers = qualifiers[i]
		}
	}
	return args
}

func (r *reader) kernelArg(p parameter) ir.KernelArg {
	if o := p.typ.opaque; o != nil {
		return ir.KernelArg{Name: p.Name, TypeName: o.typeName, Access: o.access, Opaque: o.typeName}
	}
	arg := ir.KernelArg{Name: p.Name, TypeName: r.typeName(p.typ), Access: "none"}
	r.require(!p.Type.IsBool(), "a kernel cannot take a boolean")
	if !p.typ.IsPtr() {
		return arg
	}
	if arg.TypeName = r.typeName(r.pointee(p.typ)); p.Flags.Has(ir.FlagByValue) {
		return arg
	}
	r.require(p.Type.Space != ir.SpacePrivate, "a kernel cannot take a pointer to private memory")
	var qualifiers []string
	for _, q := range []struct {
		kind uint32
		name string
	}{{decorNoWrite, "const"}, {decorNoAlias, "restrict"}, {decorVolatile, "volatile"}} {
		if r.has(p.id, q.kind) {
			qualifiers = append(qualifiers, q.name)
		}
	}
	arg.TypeName, arg.Qualifiers = arg.TypeName+"*", strings.Join(qualifiers, " ")
	return arg
}
