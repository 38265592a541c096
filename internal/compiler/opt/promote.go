package opt

import (
	"cmp"
	"slices"

	"vitro/internal/compiler/ir"
)

// Promote replaces private memory with values. An alloca qualifies if every
// access to it has a constant offset and size; it is cut into fields that no
// load or store straddles, and each field becomes an SSA variable. Values take
// the name of the variable that was declared there.
func Promote(f *ir.Func) (changed bool) { return promote(f, anyAccess) }

func promote(f *ir.Func, limit license) (changed bool) {
	if len(allocas(f)) == 0 {
		return false
	}
	changed = f.Prune()
	dom := ir.Dominators(f)
	ssa := NewSSA(dom)
	// Promoting a pointer variable can free the memory that it pointed to.
	for {
		progress := readAtSource(f, limit)
		if loadBeforeChoosing(dom, limit) {
			sweep(f, limit)
			progress = true
		}
		objects := findObjects(f, limit)
		if splitBulkAccesses(objects) {
			objects, progress = findObjects(f, limit), true
		}
		order := numberValues(f)
		for _, o := range objects {
			progress = o.promote(ssa, order) || progress
		}
		if !progress {
			return changed
		}
		changed = true
	}
}

func allocas(f *ir.Func) []*ir.Value {
	var list []*ir.Value
	for v := range f.Entry().Values() {
		if v.Op == ir.OpAlloca {
			list = append(list, v)
		}
	}
	return list
}

// numberValues returns each instruction's place in f, by ID.
func numberValues(f *ir.Func) []int32 {
	order, n := make([]int32, f.NumValues()), int32(0)
	for v := range f.Values() {
		order[v.ID] = n
		n++
	}
	return order
}

// object is an alloca whose accesses all have a known place within it.
type object struct {
	alloca   *ir.Value
	derived  []*ir.Value
	declares []*ir.Value
	accesses []access // loads and stores
	bulk     []access // copies and fills
}

type access struct {
	inst   *ir.Value
	offset int64
}

func findObjects(f *ir.Func, limit license) []*object {
	var objects []*object
	for _, alloca := range allocas(f) {
		if o := (&object{alloca: alloca}); o.collect(limit) {
			objects = append(objects, o)
		}
	}
	return objects
}

// collect finds the accesses, and reports whether the alloca qualifies.
func (o *object) collect(limit license) bool {
	for work := []access{{o.alloca, 0}}; len(work) > 0; {
		p := pop(&work)
		for _, use := range p.inst.Uses() {
			v := use.User
			if step, ok := constantStep(v); ok {
				o.derived = append(o.derived, v)
				work = append(work, access{v, p.offset + step})
			} else if v.Op == ir.OpDeclare {
				o.declares = append(o.declares, v)
			} else if !isPlainAccess(use) && !o.ignoresVolatile(use, limit) || !o.add(access{v, p.offset}, limit) {
				return false
			}
		}
	}
	return true
}

// ignoresVolatile reports whether use is a load or store of all of an integer
// variable. Nothing can watch one whose address is never taken; GPU code makes
// it volatile to steer register allocation, and that would hide its stride.
// Floating-point variables are made volatile to force a rounding, and stay.
func (o *object) ignoresVolatile(use ir.Use, limit license) bool {
	v := use.User
	if limit != anyAccess || use.Index != 0 || v.Op != ir.OpLoad && v.Op != ir.OpStore {
		return false
	}
	return accessType(v).IsInt() && int64(accessType(v).Size()) == o.alloca.Imm
}

func (o *object) add(a access, limit license) bool {
	size, ok := accessSize(a.inst)
	if !ok || a.offset < 0 || size > o.alloca.Imm-a.offset {
		return false
	}
	if !isBulk(a.inst) {
		o.accesses = append(o.accesses, a)
		return true
	}
	o.bulk = append(o.bulk, a)
	return limit == anyAccess || !touchesShared(a.inst)
}

// promote replaces an object that has only loads and stores.
func (o *object) promote(ssa *SSA, order []int32) bool {
	fields := mergeFields(o.shapes())
	if len(o.bulk) > 0 || slices.ContainsFunc(fields, field.tooLarge) {
		return false
	}
	name := ""
	for _, declare := range o.declares {
		if name == "" && declare.Var != nil {
			name = declare.Var.Name
		}
		declare.Remove()
	}
	slices.SortFunc(o.accesses, func(a, b access) int { return cmp.Compare(order[a.inst.ID], order[b.inst.ID]) })
	whole := make([][]*ir.Value, len(fields))
	for _, a := range o.accesses {
		i := fieldAt(fields, a.offset)
		whole[i] = widenAccess(whole[i], a, fields[i])
	}
	for i, accesses := range whole {
		ssa.Begin(fields[i].typ, name)
		replaceAccesses(ssa, accesses, name)
	}
	for _, v := range o.derived {
		v.Remove()
	}
	o.alloca.Remove()
	return true
}

// widenAccess rewrites an access as accesses to the whole of its field, and
// appends those. They keep the old address, which nothing will read.
func widenAccess(list []*ir.Value, a access, f field) []*ir.Value {
	v, offset := a.inst, int(a.offset-f.offset)
	if accessType(v) == f.typ {
		return append(list, v)
	}
	b := ir.Before(v)
	if v.Op == ir.OpStore && accessType(v).Size() == f.typ.Size() {
		v.SetArg(1, reinterpret(b, v.Arg(1), f.typ))
		return append(list, v)
	}
	old := b.Load(f.typ, v.Arg(0), 1)
	if v.Op == ir.OpLoad {
		v.Replace(extractBytes(b, old, offset, v.Type))
		return append(list, old)
	}
	v.SetArg(1, insertBytes(b, old, offset, v.Arg(1)))
	return append(list, old, v)
}

// replaceAccesses removes the loads and stores of the variable that ssa has
// begun, which come in reverse postorder.
func replaceAccesses(ssa *SSA, accesses []*ir.Value, name string) {
	for _, v := range accesses {
		if v.Op == ir.OpStore {
			ssa.Define(v.Block, v.Arg(1))
		}
	}
	// What was stored may be one of the loads, so all are answered before any is
	// replaced. Until then each load holds its answer in place of its address.
	var current *ir.Value
	for i, v := range accesses {
		if v.Op == ir.OpStore {
			current = v.Arg(1)
			continue
		}
		if i == 0 || accesses[i-1].Block != v.Block {
			current = ssa.AtStart(v.Block)
		}
		v.SetArg(0, current)
	}
	for _, v := range accesses {
		if v.Op == ir.OpLoad {
			v.Replace(v.Arg(0))
			continue
		}
		if x := v.Arg(1); x.Name == "" && x.Block != nil {
			x.Name = name
		}
		v.Remove()
	}
}
