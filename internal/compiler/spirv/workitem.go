package spirv

import (
	"fmt"
	"strings"

	"vitro/internal/compiler/ir"
)

// builtIn is a variable that tells a work-item about itself.
type builtIn struct {
	number     uint32
	name, call string // in SPIR-V, and in the library
}

// The first few have a value for each dimension.
const lastWithDimensions = 7

var builtIns = [...]builtIn{
	{24, "NumWorkgroups", "get_num_groups"},
	{25, "WorkgroupSize", "get_local_size"},
	{26, "WorkgroupId", "get_group_id"},
	{27, "LocalInvocationId", "get_local_id"},
	{28, "GlobalInvocationId", "get_global_id"},
	{31, "GlobalSize", "get_global_size"},
	{32, "EnqueuedWorkgroupSize", "get_enqueued_local_size"},
	{33, "GlobalOffset", "get_global_offset"},
	{29, "LocalInvocationIndex", "get_local_linear_id"},
	{30, "WorkDim", "get_work_dim"},
	{34, "GlobalLinearId", "get_global_linear_id"},
	{36, "SubgroupSize", "get_sub_group_size"},
	{37, "SubgroupMaxSize", "get_max_sub_group_size"},
	{38, "NumSubgroups", "get_num_sub_groups"},
	{39, "NumEnqueuedSubgroups", "get_enqueued_num_sub_groups"},
	{40, "SubgroupId", "get_sub_group_id"},
	{41, "SubgroupLocalInvocationId", "get_sub_group_local_id"},
	{4416, "SubgroupEqMask", "get_sub_group_eq_mask"},
	{4417, "SubgroupGeMask", "get_sub_group_ge_mask"},
	{4418, "SubgroupGtMask", "get_sub_group_gt_mask"},
	{4419, "SubgroupLeMask", "get_sub_group_le_mask"},
	{4420, "SubgroupLtMask", "get_sub_group_lt_mask"},
}

const builtInPrefix = "__spirv_BuiltIn"

// builtInNamed finds the place in builtIns of an imported symbol.
func builtInNamed(symbol string) (which int, ok bool) {
	if name, ok := strings.CutPrefix(symbol, builtInPrefix); ok {
		for i, b := range builtIns {
			if b.name == strings.TrimSuffix(name, "KHR") {
				return i, true
			}
		}
	}
	return 0, false
}

// builtInOf finds the place in builtIns of a variable, which is -1 for a built-in that has none.
func (r *reader) builtInOf(target id) (which int, ok bool) {
	number, ok := r.decoration(target, decorBuiltIn)
	if !ok {
		return builtInNamed(r.linkageOf(target).name)
	}
	for i, b := range builtIns {
		if b.number == number {
			return i, true
		}
	}
	return -1, true
}

// builtInValue gives the whole of a built-in variable.
func (r *reader) builtInValue(target id, which int, t *typ) *ir.Value {
	if which < 0 {
		number, _ := r.decoration(target, decorBuiltIn)
		r.unsupported(fmt.Sprintf("built-in variable %d", number))
	}
	r.require(t.IsInt(), "a built-in variable must hold integers")
	if which > lastWithDimensions {
		return r.library(builtIns[which].call, t.Type)
	}
	dims := make([]*ir.Value, t.Len())
	for d := range dims {
		dims[d] = r.builtInDimension(which, r.Int(ir.I32, int64(d)), t.Elem())
	}
	return r.Build(dims...)
}

func (r *reader) builtInDimension(which int, dim *ir.Value, t ir.Type) *ir.Value {
	return r.Resize(ir.OpZExt, r.library(builtIns[which].call, ir.I64, dim), t)
}

// builtInAddress gives a private copy of a built-in variable, for a use that is not a plain load.
func (r *reader) builtInAddress(target id, which int) value {
	pointer := r.variableType(target)
	t := r.pointee(pointer)
	own := r.temporary(t)
	r.store(own, value{r.builtInValue(target, which, t), t}, access{})
	return value{own, pointer}
}

func (r *reader) variableType(target id) (t *typ) {
	r.visit(target, func() { t = r.typ() })
	return t
}
