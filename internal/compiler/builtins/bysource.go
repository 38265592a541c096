package builtins

import (
	"fmt"
	"strings"

	"vitro/internal/compiler/ir"
)

// Operand is a value, and how its bits are read.
type Operand struct {
	*ir.Value
	Number Number
}

// CallBySourceName emits the function that OpenCL C calls name, for a caller
// that has no declaration to give the result's type. It knows only functions
// that have no effect: arithmetic, conversions and the work-item's queries.
func CallBySourceName(b *ir.Builder, name string, args ...Operand) (Operand, error) {
	params, values := make([]param, max(len(args), 1)), make([]*ir.Value, len(args))
	for i, arg := range args {
		params[i], values[i] = param{arg.Number, arg.Type}, arg.Value
	}
	own := libraryName(name, params)
	if _, ok := library()[string(params[0].number)+"_"+own]; ok {
		own = string(params[0].number) + "_" + own
	}
	fn, ok := library()[own]
	switch {
	case !ok || isLibraryOnly(name):
		return Operand{}, fmt.Errorf("there is no built-in function %s", name)
	case fn.stage != stagePure && !isQuery(name) && !strings.HasPrefix(name, "convert_"):
		return Operand{}, fmt.Errorf("%s cannot be called here", name)
	}
	for _, result := range likelyResults(name, params) {
		if v, err := call(nil, &emitter{Builder: b, result: result.typ}, own, values); err == nil {
			return Operand{v, result.number}, nil
		}
	}
	return Operand{}, fmt.Errorf("%s does not take these arguments", name)
}

func isQuery(name string) bool {
	return strings.HasPrefix(name, "get_") && !strings.HasPrefix(name, "get_image_") && name != "get_fence"
}

// likelyResults lists the types that a function may give for these parameters.
// The first that its signature allows is the right one.
func likelyResults(name string, params []param) []param {
	first := params[0]
	for _, p := range params {
		if p.typ.Len() > first.typ.Len() {
			first.typ = p.typ.With(first.typ)
		}
	}
	switch target, converts := strings.CutPrefix(name, "convert_"); {
	case converts:
		return conversionResults(target, first.typ)
	case name == "get_work_dim" || isQuery(name) && strings.Contains(name, "sub_group"):
		return []param{{Unsigned, ir.I32}}
	case isQuery(name):
		return []param{{Unsigned, ir.I64}}
	case name == "abs" || name == "abs_diff":
		return []param{{Unsigned, first.typ}}
	case name == "any" || name == "all":
		return []param{{Signed, ir.I32}}
	}
	return []param{
		first,
		{first.number, first.typ.Elem()},
		{Signed, comparisonType(first.typ)},
		{Signed, first.typ.With(ir.I32)},
		{first.number, first.typ.With(ir.Int(min(2*int(first.typ.Bits), 64)))},
	}
}

// conversionResults reads what follows "convert_". The length must be the operand's.
func conversionResults(target string, from ir.Type) []param {
	target, _, _ = strings.Cut(target, "_")
	for _, scalar := range scalarTypes {
		if target == scalar.name && !from.IsVector() || target == fmt.Sprint(scalar.name, from.Lanes) {
			return []param{{scalar.number, from.With(scalar.typ)}}
		}
	}
	return nil
}
