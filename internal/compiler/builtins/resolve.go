package builtins

import (
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
)

// Resolve replaces the calls of OpenCL C's built-in functions, as clang
// declares them for spir64, with what Call emits, and removes the declarations.
// Any other call stays for the linker, even of an overload that the program
// added to a built-in's name.
func Resolve(m *ir.Module) {
	known := map[*ir.Func]overload{}
	for _, f := range m.Funcs {
		if o, ok := overloadOf(f.Name); ok && f.IsDeclaration() {
			known[f] = o
		}
	}
	stillCalled := map[*ir.Func]bool{}
	for _, f := range m.Funcs {
		for v := range f.Values() {
			if o, ok := known[v.Callee]; ok && !o.replace(m, v) {
				stillCalled[v.Callee] = true
			}
		}
	}
	m.Funcs = slices.DeleteFunc(m.Funcs, func(f *ir.Func) bool {
		_, ok := known[f]
		return ok && !stillCalled[f]
	})
}

// overload is the library function that a symbol stands for.
type overload struct {
	name        string
	elementSize int // passed as a last argument, if not 0
}

func (o overload) replace(m *ir.Module, v *ir.Value) bool {
	e := &emitter{Builder: ir.Before(v), result: v.Type, target: Target{Fast: v.Flags.Has(ir.FlagFast)}}
	args := slices.Clone(v.Args())
	if o.elementSize != 0 {
		args = append(args, e.Int(ir.I64, int64(o.elementSize)))
	}
	result, err := call(m, e, o.name, args)
	switch {
	case err != nil:
		return false
	case v.Type == ir.Void:
		v.Remove()
	default:
		v.Replace(result)
	}
	return true
}

func overloadOf(symbol string) (o overload, ok bool) {
	if symbol == "__to_global" || symbol == "__to_local" || symbol == "__to_private" {
		return overload{name: symbol[2:]}, true
	}
	if symbol == MakeSampler {
		return overload{name: symbol}, true
	}
	name, params, ok := demangle(symbol)
	if !ok || isLibraryOnly(name) || strings.HasPrefix(name, "get_image_") && params[0].number != pixels {
		return overload{}, false
	}
	if strings.HasPrefix(name, "async_") {
		o.elementSize = storageSize(params[0].typ)
	}
	name = libraryName(name, params)
	for _, o.name = range []string{string(params[0].number) + "_" + name, name} {
		if _, ok := library()[o.name]; ok {
			return o, true
		}
	}
	return overload{}, false
}

// floatNames holds the functions whose floating-point overloads OpenCL.std names apart.
var floatNames = [...]struct{ source, library string }{
	{"clamp", "fclamp"}, {"max", "fmax_common"}, {"min", "fmin_common"},
}

// isLibraryOnly reports whether a name in the table is free for programs to use.
func isLibraryOnly(name string) bool {
	for _, n := range floatNames {
		if name == n.library {
			return true
		}
	}
	return strings.HasPrefix(name, "s_") || strings.HasPrefix(name, "u_") || strings.HasPrefix(name, "f_") ||
		name == "vloadn" || name == "vstoren" || strings.Contains(name, "_halfn") || isImageAccess(name)
}

// libraryName gives the table's name for a function of OpenCL C, less any sign.
func libraryName(name string, params []param) string {
	if params[0].number == pixels {
		return imageName(name)
	}
	first := params[0].number
	for _, n := range floatNames {
		if name == n.source && first == Float {
			return n.library
		}
	}
	switch prefix, rest, _ := strings.Cut(name, "_"); {
	case prefix == "convert":
		return conversionName(rest, first)
	case prefix == "atom":
		return "atomic_" + rest
	case prefix == "atomic":
		return strings.TrimSuffix(name, "_explicit")
	case prefix == "dot" && first != Float:
		return integerDotName(name, params)
	case prefix == "intel":
		return intelName(rest)
	case strings.HasPrefix(name, "vload"), strings.HasPrefix(name, "vstore"):
		return vectorAccessName(name)
	}
	return strings.Replace(name, "_non_uniform_", "_", 1)
}

// conversionName reads what follows "convert_", such as "uint4_sat_rte".
func conversionName(rest string, from Number) string {
	to, _, _ := strings.Cut(rest, "_")
	for _, scalar := range scalarTypes {
		if scalar.name == strings.TrimRight(to, "0123456789") {
			return Conversion{From: from, To: scalar.number}.Name() + rest[len(to):]
		}
	}
	return ""
}

// vectorAccessName puts "n" for the length, which the types give again.
func vectorAccessName(name string) string {
	rounding := ""
	if i := strings.Index(name, "_rt"); i >= 0 {
		name, rounding = name[:i], name[i:]
	}
	return strings.TrimRight(name, "0123456789") + "n" + rounding
}

// intelName reads what follows "intel_". Most such functions are Khronos's too.
func intelName(rest string) string {
	for _, own := range [...]string{"block_read", "block_write", "shuffle_up", "shuffle_down"} {
		if strings.HasPrefix(rest, "sub_group_"+own) {
			return "intel_sub_group_" + own
		}
	}
	if strings.HasPrefix(rest, "sub_group_") {
		return rest
	}
	return ""
}

// integerDotName puts the signs of two vectors in the name, as the functions
// on packed integers have them.
func integerDotName(name string, params []param) string {
	if strings.Contains(name, "_4x8packed_") || len(params) < 2 {
		return name
	}
	return name + "." + string(params[0].number) + string(params[1].number)
}
