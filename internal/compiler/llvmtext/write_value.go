package llvmtext

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

func (w *writer) spaceSuffix(s ir.Space) string {
	if w.Spaces[s] == 0 {
		return ""
	}
	return fmt.Sprintf(" addrspace(%d)", w.Spaces[s])
}

func (w *writer) typ(t ir.Type) string {
	name, ok := w.typeNames[t]
	if ok {
		return name
	}
	switch {
	case t.IsVector():
		name = fmt.Sprintf("<%d x %s>", t.Lanes, w.typ(t.Elem()))
	case t.IsPtr():
		name = "ptr" + w.spaceSuffix(t.Space)
	case t == ir.F16:
		name = "half"
	case t == ir.F32:
		name = "float"
	case t == ir.F64:
		name = "double"
	default:
		name = t.String()
	}
	w.typeNames[t] = name
	return name
}

// suffix spells a type as it ends the name of an intrinsic.
func (w *writer) suffix(t ir.Type) string {
	name := t.Elem().String()
	if t.IsPtr() {
		name = "p" + strconv.Itoa(w.Spaces[t.Space])
	}
	if t.IsVector() {
		name = "v" + strconv.Itoa(t.Len()) + name
	}
	return "." + name
}

func nameOf(v *ir.Value) string { return "%v" + strconv.Itoa(v.ID) }

// value makes an undefined value zero: LLVM's undef may differ at each use, and
// a branch on it lets LLVM delete the path.
func (w *writer) value(v *ir.Value) string {
	switch {
	case v.Op == ir.OpGlobal:
		return symbol(v.Global.Name)
	case v.Op == ir.OpUndef || v.IsZero() && v.Type.IsVector():
		return "zeroinitializer"
	case v.Op != ir.OpConst:
		return nameOf(v)
	case !v.Type.IsVector():
		return w.literal(v.Type, v.Bits(0))
	}
	return w.vector(v.Type, v.Bits)
}

// filler is value where an undefined one only fills a place that is not read.
func (w *writer) filler(v *ir.Value) string {
	if v.Op == ir.OpUndef {
		return "undef"
	}
	return w.value(v)
}

func (w *writer) typed(v *ir.Value) string       { return w.typ(v.Type) + " " + w.value(v) }
func (w *writer) typedFiller(v *ir.Value) string { return w.typ(v.Type) + " " + w.filler(v) }

func joinArgs(args []*ir.Value, spell func(*ir.Value) string) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = spell(arg)
	}
	return strings.Join(texts, ", ")
}

func (w *writer) vector(t ir.Type, bits func(i int) uint64) string {
	elems, prefix := make([]string, t.Len()), w.typ(t.Elem())+" "
	for i := range elems {
		if i > 0 && bits(i) == bits(i-1) {
			elems[i] = elems[i-1]
		} else {
			elems[i] = prefix + w.literal(t.Elem(), bits(i))
		}
	}
	return "<" + strings.Join(elems, ", ") + ">"
}

func (w *writer) literal(t ir.Type, bits uint64) string {
	switch {
	case t.IsBool():
		return strconv.FormatBool(bits != 0)
	case t.IsInt():
		return strconv.FormatInt(t.Signed(bits), 10)
	case t.IsPtr() && bits == 0:
		return "null"
	case t.IsPtr():
		return fmt.Sprintf("inttoptr (i64 %d to %s)", int64(bits), w.typ(t))
	case t == ir.F16:
		return fmt.Sprintf("0xH%04X", bits)
	case t == ir.F32 && math.IsNaN(t.FloatValue(bits)): // a float is written as a double
		bits = bits>>31<<63 | doubleInfinity | bits&floatFraction<<extraFractionBits
	case t == ir.F32:
		bits = math.Float64bits(t.FloatValue(bits))
	}
	return fmt.Sprintf("0x%016X", bits)
}
