package printf

import (
	"bytes"
	"fmt"
	"math"

	"vitro/internal/compiler/ir"
)

// Lower replaces each OpBuiltin "printf" in f with code that writes a record to
// the buffer at QueryPrintfBuffer, and gives 0, or -1 if the buffer is full. It
// returns nil if f prints nothing. A string that is not a known literal is
// copied by the kernel, so Lower does best after promotion and folding.
func Lower(f *ir.Func) (*Table, error) {
	var table *Table
	for v := range f.Values() {
		if v.Op != ir.OpBuiltin || v.Sym != "printf" {
			continue
		}
		if err := check(v); err != nil {
			return nil, fmt.Errorf("in %s: %w", f.Name, err)
		}
		if table == nil {
			table = &Table{}
		}
		r := recorder{Builder: ir.Before(v), values: v.Args()}
		site := r.describe()
		v.Replace(r.record(len(table.Sites), site))
		table.Sites = append(table.Sites, site)
	}
	return table, nil
}

func check(call *ir.Value) error {
	if len(call.Args()) == 0 || call.Arg(0).Type != ir.Ptr(call.Arg(0).Type.Space) || call.Type != ir.I32 {
		return fmt.Errorf("printf must take a format and give an i32, not %v", call.Type)
	}
	for _, arg := range call.Args() {
		if arg.Type == ir.Void || arg.Type.IsBool() || arg.Type.IsPtr() && arg.Type.IsVector() {
			return fmt.Errorf("printf cannot print a value of type %v", arg.Type)
		}
	}
	return nil
}

// literalAt returns the string that ptr addresses, if that is known and cannot change.
func literalAt(ptr *ir.Value) (text []byte, ok bool) {
	var offset int64
	for ptr.Op == ir.OpIndex || ptr.Op == ir.OpSpaceCast {
		if ptr.Op == ir.OpIndex {
			n, ok := ptr.Arg(1).ConstInt()
			if !ok {
				return nil, false
			}
			offset += n * ptr.Imm
		}
		ptr = ptr.Arg(0)
	}
	g := ptr.Global
	if ptr.Op != ir.OpGlobal || g.External || !g.ReadOnly && g.Space != ir.SpaceConstant || offset < 0 {
		return nil, false
	}
	text, _, _ = bytes.Cut(g.Init[min(offset, int64(len(g.Init))):], []byte{0})
	return text, true
}

// recorder emits the code of one call.
type recorder struct {
	*ir.Builder
	values  []*ir.Value
	lengths []*ir.Value // of the copied strings; nil for other arguments
}

// describe decides where each argument is kept, and measures the strings to copy.
func (r *recorder) describe() Site {
	format, known := literalAt(r.values[0])
	limits := stringLimits(format)
	site := Site{Args: make([]Arg, len(r.values))}
	r.lengths = make([]*ir.Value, len(r.values))
	for i, v := range r.values {
		site.Args[i].Type = v.Type
		limit, isString := limits[i]
		// Without the format, go by OpenCL's rule that %s takes a literal.
		if i == 0 || !known && v.Type == ir.Ptr(ir.SpaceConstant) {
			limit, isString = math.MaxInt32, true
		}
		if !isString || !v.Type.IsPtr() {
			continue
		}
		if text, ok := literalAt(v); ok && known {
			site.Args[i].Storage, site.Args[i].Text = Literal, text
		} else {
			site.Args[i].Storage, r.lengths[i] = Copied, r.measure(v, limit)
		}
	}
	return site
}

// stringLimits returns, for the place of each argument that %s prints, the most
// bytes that it may read: with a precision the text need not end in a zero.
func stringLimits(format []byte) map[int]int {
	limits, place := map[int]int{}, 0
	for _, d := range parseFormat(format) {
		place += d.arguments()
		if d.verb == 's' {
			limits[place] = math.MaxInt32
			if d.precision >= 0 {
				limits[place] = d.precision
			}
		}
	}
	return limits
}

// measure emits strnlen, with a length of 0 for a null pointer.
func (r *recorder) measure(text *ir.Value, limit int) *ir.Value {
	zero := r.Int(ir.I64, 0)
	most := r.Select(r.Cmp(ir.EQ, text, r.Int(text.Type, 0)), zero, r.Int(ir.I64, int64(limit)))
	goesOn := func(n []*ir.Value) *ir.Value {
		return r.If(r.Cmp(ir.ULT, n[0], most), 0,
			func() []*ir.Value {
				return []*ir.Value{r.Cmp(ir.NE, r.Load(ir.I8, r.Index(text, n[0], 1), 1), r.Int(ir.I8, 0))}
			},
			func() []*ir.Value { return []*ir.Value{r.Int(ir.Bool, 0)} })[0]
	}
	return r.While([]*ir.Value{zero}, goesOn, func(n []*ir.Value) []*ir.Value { return []*ir.Value{r.plus(n[0], 1)} })[0]
}

func (r *recorder) plus(x *ir.Value, n int64) *ir.Value { return r.Op(ir.OpAdd, x, r.Int(ir.I64, n)) }

// record reserves and fills a record, and returns printf's result.
func (r *recorder) record(index int, site Site) *ir.Value {
	fixed := word
	for _, arg := range site.Args {
		fixed += arg.slotSize()
	}
	size := r.Int(ir.I64, int64(fixed))
	textAt := make([]*ir.Value, len(r.values))
	for i, length := range r.lengths {
		if length != nil {
			textAt[i] = size
			size = r.Op(ir.OpAdd, size, r.Op(ir.OpAnd, r.plus(length, word-1), r.Int(ir.I64, -word)))
		}
	}

	buffer := r.Query(ir.QueryPrintfBuffer, 0)
	limit := r.Offset(buffer, limitAt)
	start := r.atomic(ir.AtomicAdd, r.Offset(buffer, cursorAt), size)
	fits := r.Cmp(ir.ULE, r.Op(ir.OpAdd, start, size), r.atomic(ir.AtomicLoad, limit))
	r.If(fits, ir.FlagLikely,
		func() []*ir.Value { r.fill(r.Index(buffer, start, 1), index, site, textAt); return nil },
		func() []*ir.Value { r.atomic(ir.AtomicUMin, limit, start); return nil })
	return r.Select(fits, r.Int(ir.I32, 0), r.Int(ir.I32, -1))
}

func (r *recorder) atomic(op ir.AtomicOp, args ...*ir.Value) *ir.Value {
	return r.Emit(ir.OpAtomic, ir.I64, ir.Attrs{Imm: int64(op), Order: ir.Relaxed, Scope: ir.ScopeDevice}, args...)
}

func (r *recorder) fill(record *ir.Value, index int, site Site, textAt []*ir.Value) {
	r.Store(record, r.Int(ir.I64, int64(index)), word)
	slot := int64(word)
	for i, arg := range site.Args {
		if arg.Storage != Literal {
			r.Store(r.Offset(record, slot), r.values[i], word)
		}
		if arg.Storage == Copied {
			r.Store(r.Offset(record, slot+word), r.lengths[i], word)
			r.Emit(ir.OpCopy, ir.Void, ir.Attrs{Align: 1}, r.Index(record, textAt[i], 1), r.values[i], r.lengths[i])
		}
		slot += int64(arg.slotSize())
	}
}
