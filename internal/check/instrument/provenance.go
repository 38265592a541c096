package instrument

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/simt"
)

// This file finds the objects that each pointer can have come from.

// root is an object, as the kernel reaches it.
type root struct {
	*Object
	id     int       // its place in Kernel.Objects
	value  *ir.Value // the variable or parameter
	inside int64     // where a struct parameter holds the pointer, or -1
	record int       // its place in Kernel.Recorded, or -1
	source *ir.SourceType

	readOnly bool
	canUnset bool // it has a shadow that says which bytes were written
	pool     *pool
	tags     *ir.Value
	fields   [numFields]*ir.Value
}

// isBuffer reports whether the host keeps the object's shadows.
func (t *root) isBuffer() bool { return t.record >= 0 && isShared(t.Space) }

// source is what is known of a pointer before the launch.
type source struct {
	roots []*root // by id
	grain int64   // it has moved from where it began by a multiple of this
	users []*ir.Value
}

const largestAlign = 128

// maxEscaped bounds the private variables among which a pointer from memory is looked for.
const maxEscaped = 48

type provenance struct {
	sources map[*ir.Value]*source
	lookups map[*ir.Value]bool // pointers that only their address can place
	roots   []*root
	byKey   map[rootKey]*root
	escaped []*root // whose pointers pass through memory or integers

	nowhere   *root // null and unset pointers
	elsewhere *root // whatever a lookup finds
	anywhere  *root // memory of which nothing is known, and in which all is allowed

	slots  []simt.ArgSlot
	intact map[*ir.Value]bool // for struct parameters: whether they are only read
}

type rootKey struct {
	value  *ir.Value
	inside int64
}

// trace gives each access its roots.
func (r *rewriter) trace(accesses []*access, work []*ir.Value) {
	r.provenance = provenance{
		sources: map[*ir.Value]*source{}, lookups: map[*ir.Value]bool{}, byKey: map[rootKey]*root{}, intact: map[*ir.Value]bool{},
	}
	r.slots, _ = simt.ArgLayout(r.f)
	r.nowhere, r.elsewhere = r.newRoot(&Object{}, nil), r.newRoot(&Object{Space: ir.SpaceGlobal}, nil)
	r.anywhere = r.newRoot(&Object{Size: math.MaxInt64}, nil)
	r.elsewhere.canUnset = r.Unset
	var addresses []*ir.Value
	for _, a := range accesses {
		addresses = append(addresses, a.pointer())
	}
	for _, v := range work {
		if ptr := checkedAddress(v); ptr != nil {
			addresses = append(addresses, ptr)
		}
	}
	for _, v := range r.explore(addresses) {
		if slices.Contains(r.sources[v].roots, r.elsewhere) && parentsOf(v) == nil {
			r.lookups[v] = true
		}
	}
	if len(r.lookups) > 0 {
		r.findEscaped(work)
	}
	for _, a := range accesses {
		a.roots = r.rootsOf(a.pointer())
	}
}

// explore finds the sources of some pointers, and returns all the values that it met.
func (r *rewriter) explore(pointers []*ir.Value) (met []*ir.Value) {
	meet := func(v *ir.Value) {
		if r.sources[v] == nil {
			r.sources[v], met = &source{grain: largestAlign}, append(met, v)
		}
	}
	for _, v := range pointers {
		meet(v)
	}
	for i := 0; i < len(met); i++ {
		v := met[i]
		parents := parentsOf(v)
		if parents == nil {
			r.sources[v].roots = []*root{r.rootOf(v)}
		}
		for _, parent := range parents {
			meet(parent)
			r.sources[parent].users = append(r.sources[parent].users, v)
		}
	}
	for work := slices.Clone(met); len(work) > 0; {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; r.inherit(v) {
			work = append(work, r.sources[v].users...)
		}
	}
	return met
}

func (r *rewriter) inherit(v *ir.Value) (changed bool) {
	s := r.sources[v]
	roots, grain := s.roots, s.grain
	for _, parent := range parentsOf(v) {
		roots, grain = unite(roots, r.sources[parent].roots), min(grain, r.sources[parent].grain, stepOf(v))
	}
	changed = len(roots) != len(s.roots) || grain != s.grain
	s.roots, s.grain = roots, grain
	return changed
}

func unite(a, b []*root) []*root {
	if len(a) == 0 {
		return b
	}
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y *root) int { return cmp.Compare(x.id, y.id) })
	return slices.Compact(all)
}

// stepOf returns a power of two that divides the distance from v's parents to v.
func stepOf(v *ir.Value) int64 {
	switch v.Op {
	case ir.OpIntToPtr:
		return 1
	case ir.OpIndex:
		n, ok := v.Arg(1).ConstInt()
		if !ok {
			n = 1
		}
		return lowestBit(n*v.Imm, largestAlign)
	}
	return largestAlign
}

// parentsOf returns the pointers whose object v points into, or nil if it begins with v.
func parentsOf(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.OpIndex, ir.OpSpaceCast:
		return v.Args()[:1]
	case ir.OpPhi:
		return v.Args()
	case ir.OpSelect:
		return v.Args()[1:]
	case ir.OpIntToPtr:
		if from := addressIn(v.Arg(0), maxIntegerDepth); from != nil && from.Op == ir.OpPtrToInt {
			return from.Args()
		}
	}
	return nil
}

const maxIntegerDepth = 6

// addressIn returns the one pointer, as an integer, or else the marker that x is computed from.
func addressIn(x *ir.Value, depth int) *ir.Value {
	switch {
	case x.Op == ir.OpPtrToInt && x.Type == ir.I64, isMarker(x):
		return x
	case depth == 0:
		return nil
	case x.Op == ir.OpZExt, x.Op == ir.OpMul:
		if from := addressIn(x.Arg(0), depth-1); from != nil && isMarker(from) {
			return from
		}
	case x.Op == ir.OpAdd, x.Op == ir.OpSub, x.Op == ir.OpOr, x.Op == ir.OpAnd && !isSmall(x.Arg(1)):
		// Only a plain term can be trusted not to be another pointer, or the distance to one.
		left, right := addressIn(x.Arg(0), depth-1), addressIn(x.Arg(1), depth-1)
		if right == nil && isPlain(x.Arg(1)) {
			return left
		}
		if left == nil && x.Op != ir.OpSub && isPlain(x.Arg(0)) {
			return right
		}
	}
	return nil
}

func isSmall(x *ir.Value) bool {
	n, ok := x.ConstBits()
	return ok && n < 1<<32
}

func isPlain(x *ir.Value) bool {
	switch x.Op {
	case ir.OpConst, ir.OpSExt, ir.OpZExt, ir.OpMul, ir.OpShl, ir.OpQuery:
		return true
	}
	return false
}

// rootOf returns the object of a pointer that has no parents.
func (r *rewriter) rootOf(v *ir.Value) *root {
	key := rootKey{v, -1}
	switch v.Op {
	case ir.OpAlloca, ir.OpGlobal, ir.OpParam:
	case ir.OpConst, ir.OpUndef:
		if v.IsZero() || v.Op == ir.OpUndef {
			return r.nowhere
		}
		return r.anywhere
	default:
		if v.Op == ir.OpIntToPtr && addressIn(v.Arg(0), maxIntegerDepth) != nil {
			return r.nowhere
		}
		if key = r.fieldOfArgument(v); key.value == nil {
			return r.elsewhere
		}
	}
	if r.byKey[key] == nil {
		r.byKey[key] = r.describe(key)
	}
	return r.byKey[key]
}

// fieldOfArgument returns where in a struct parameter the pointer v is read from, if it is.
func (r *rewriter) fieldOfArgument(v *ir.Value) rootKey {
	if space := v.Type.Space; space == ir.SpaceLocal || space == ir.SpacePrivate {
		return rootKey{}
	}
	if v.Op == ir.OpIntToPtr {
		v = v.Arg(0)
	}
	if v.Op != ir.OpLoad || v.Type.Size() != 8 {
		return rootKey{}
	}
	ptr, offset, constant := splitAddress(v.Arg(0))
	if !constant || ptr.Op != ir.OpParam || !ptr.Flags.Has(ir.FlagByValue) || offset < 0 || offset+8 > ptr.Imm {
		return rootKey{}
	}
	if _, seen := r.intact[ptr]; !seen {
		r.intact[ptr] = isOnlyRead(ptr)
	}
	if !r.intact[ptr] {
		return rootKey{}
	}
	return rootKey{ptr, offset}
}

func isOnlyRead(ptr *ir.Value) bool {
	return !slices.ContainsFunc(ptr.Uses(), func(use ir.Use) bool {
		switch v := use.User; v.Op {
		case ir.OpIndex, ir.OpSpaceCast:
			return !isOnlyRead(v)
		case ir.OpCopy:
			return use.Index == 0
		}
		return use.User.Op != ir.OpLoad && use.User.Op != ir.OpDeclare
	})
}

func (r *rewriter) newRoot(o *Object, v *ir.Value) *root {
	o.Place = -1
	t := &root{Object: o, id: len(r.Objects), value: v, inside: -1, record: -1}
	r.Objects, r.roots = append(r.Objects, o), append(r.roots, t)
	return t
}

func (r *rewriter) describe(key rootKey) *root {
	v := key.value
	t := r.newRoot(&Object{Name: v.Name, Space: v.Type.Space, Size: v.Imm}, v)
	var variable *ir.Variable
	if declare := declarationOf(v); declare != nil {
		variable = declare.Var
	}
	switch v.Op {
	case ir.OpAlloca:
		t.canUnset = true
	case ir.OpGlobal:
		g := v.Global
		t.Name, t.Size, t.readOnly, variable = g.Name, g.Size, g.ReadOnly, g.Var
		if t.canUnset = g.Space == ir.SpaceLocal; g.Space != ir.SpaceLocal && !g.ReadOnly {
			t.Symbol = g.Name
			r.needRecord(t)
		}
	case ir.OpParam:
		r.describeArgument(t, key.inside)
	}
	if variable != nil && key.inside < 0 {
		t.Name, t.source = variable.Name, variable.Type
	}
	t.canUnset = t.canUnset && r.Unset
	return t
}

func (r *rewriter) describeArgument(t *root, inside int64) {
	index := slices.Index(r.f.Params, t.value)
	t.Name, t.source = cmp.Or(r.f.Kernel.Args[index].Name, t.Name, fmt.Sprint("argument ", index)), r.types[index]
	if t.value.Flags.Has(ir.FlagByValue) && inside < 0 {
		return
	}
	t.Place, t.Size, t.canUnset = r.slots[index].Offset, 0, true
	if t.inside = inside; inside >= 0 {
		t.Name, t.source = t.Name+fieldName(t.source, inside), nil
		t.Space, t.Place = ir.SpaceGlobal, t.Place+int(inside)
	} else if t.Space == ir.SpaceGeneric {
		t.Space = ir.SpaceGlobal
	}
	r.needRecord(t)
}

func (r *rewriter) needRecord(t *root) {
	t.record, r.Recorded = len(r.Recorded), append(r.Recorded, t.Object)
}

func (r *rewriter) findEscaped(work []*ir.Value) {
	var leaving []*ir.Value
	for _, v := range work {
		for i, arg := range v.Args() {
			stored := i > 0 && (v.Op == ir.OpStore || v.Op == ir.OpAtomic)
			if arg.Type.IsPtr() && !arg.Type.IsVector() && (stored || v.Op == ir.OpPtrToInt || v.Type.IsVector() && v.Type.IsPtr() && v.Op != ir.OpLoad) {
				leaving = append(leaving, arg)
			}
		}
	}
	r.explore(leaving)
	var private, others []*root
	for _, v := range leaving {
		others = unite(others, r.sources[v].roots)
	}
	for _, t := range others {
		switch {
		case t.value == nil:
		case t.Space == ir.SpacePrivate:
			private = append(private, t)
		default:
			r.escaped = append(r.escaped, t)
		}
	}
	if len(private) <= maxEscaped {
		r.escaped = unite(r.escaped, private)
		return
	}
	for _, t := range private {
		t.canUnset = false // writes through pointers from memory will not be seen
	}
}

// rootsOf returns the objects that ptr can point into, given its address space.
func (r *rewriter) rootsOf(ptr *ir.Value) []*root {
	roots := r.sources[ptr].roots
	if slices.Contains(roots, r.elsewhere) {
		roots = unite(roots, r.candidates(ptr.Type.Space))
	}
	return roots
}

func (r *rewriter) candidates(space ir.Space) []*root {
	return slices.DeleteFunc(slices.Clone(r.escaped), func(t *root) bool { return space != ir.SpaceGeneric && space != t.Space })
}

// isShared reports whether memory in that space is seen by the whole launch.
func isShared(space ir.Space) bool { return space != ir.SpaceLocal && space != ir.SpacePrivate }
