package probe

import (
	"slices"
	"strconv"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// The offsets in struct probe_site.
const (
	siteColumns     = 0
	siteNumber      = 8
	siteLine        = 12
	siteRecords     = 16
	siteLog         = 24
	siteRecordWords = 32
	siteBytes       = 40
)

// rareMark is the empty function that says that the rest of a hook seldom runs.
const rareMark = "probe_rarely"

// hooksOf returns the hooks among a library's functions, ready to be inlined many times. In place of
// a site, each takes the resource, the records, and the site's number and line.
func (l *layout) hooksOf(library map[string]*ir.Func, outline bool) (map[string]*ir.Func, error) {
	library[rareMark].Outlined = true // so that its calls outlast inlining
	hooks := map[string]*ir.Func{}
	for _, name := range hookNames {
		if library[name] == nil {
			continue
		}
		f := l.wrap(library[name])
		if err := opt.Inline(f); err != nil {
			return nil, err
		}
		opt.Clean(f)
		settleMarks(f, library[rareMark], outline)
		opt.Clean(f)
		hooks[name] = f
	}
	return hooks, nil
}

// wrap returns a function that fills in a struct probe_site and calls the hook.
func (l *layout) wrap(hook *ir.Func) *ir.Func {
	f := &ir.Func{Name: hook.Name + ".at", Result: ir.Void, Internal: true}
	resource, records := f.NewParam("", ir.Ptr(ir.SpaceGlobal)), f.NewParam("", ir.Ptr(ir.SpaceGlobal))
	number, line := f.NewParam("", ir.I32), f.NewParam("", ir.I32)
	b := ir.AtEnd(f.NewBlock())
	site := b.Alloca(siteBytes, wordBytes)
	set := func(offset int64, x *ir.Value) { b.Store(b.Offset(site, offset), x, x.Type.Size()) }
	set(siteColumns, b.Index(b.Offset(resource, logHeadWords*wordBytes), number, int64(len(l.Columns))*wordBytes))
	set(siteNumber, number)
	set(siteLine, line)
	set(siteRecords, records)
	set(siteLog, resource)
	set(siteRecordWords, b.Int(ir.I64, int64(l.RecordWords)))
	args := []*ir.Value{site}
	for _, p := range hook.Params[1:] {
		args = append(args, f.NewParam("", p.Type))
	}
	b.Call(hook, args...)
	b.Return()
	return f
}

// settleMarks removes the calls of mark. If asked to, it moves what follows each into a function
// that stays scalar, since a vector copy at every site would take most of the build's time.
func settleMarks(f, mark *ir.Func, outline bool) {
	for n := 0; ; n++ {
		var call *ir.Value
		for v := range f.Values() {
			if call == nil && v.Callee == mark {
				call = v
			}
		}
		if call == nil {
			return
		}
		head := call.Block
		start := ir.SplitBefore(call)
		ir.AtEnd(head).Jump(start)
		call.Remove()
		if tail, ok := tailFrom(start, mark); ok && outline {
			outlineTail(head, tail, mark).Name = f.Name + ".rare" + strconv.Itoa(n)
			f.Prune()
		}
	}
}

// tailFrom returns the blocks that start reaches, itself first, and whether they can be a function of their own.
func tailFrom(start *ir.Block, mark *ir.Func) (tail []*ir.Block, ok bool) {
	tail = []*ir.Block{start}
	for i := 0; i < len(tail); i++ {
		for v := range tail[i].Values() {
			needsDevice := v.IsConvergent() && v.Callee != mark || v.Op == ir.OpBuiltin || v.Op == ir.OpInSpace || v.Op.IsIntDivide()
			if needsDevice || slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return arg.Type.IsVector() }) {
				return nil, false
			}
		}
		for _, next := range tail[i].Succs {
			if next == start {
				return nil, false
			} else if !slices.Contains(tail, next) {
				tail = append(tail, next)
			}
		}
	}
	return tail, true
}

// inputsOf returns the values that some blocks use and others define.
func inputsOf(blocks []*ir.Block) (inputs []*ir.Value) {
	for _, b := range blocks {
		for v := range b.Values() {
			for i, arg := range v.Args() {
				isUsed := v.Op != ir.OpPhi || slices.Contains(blocks, b.Preds[i])
				if isUsed && !arg.IsConstant() && !slices.Contains(blocks, arg.Block) && !slices.Contains(inputs, arg) {
					inputs = append(inputs, arg)
				}
			}
		}
	}
	return inputs
}

// outlineTail has head call a copy of the blocks that follow it, and return. Queries stay with the caller.
func outlineTail(head *ir.Block, tail []*ir.Block, mark *ir.Func) *ir.Func {
	rare := &ir.Func{Result: ir.Void, Internal: true, Outlined: true}
	head.RemoveTerminator()
	caller, callee, cloner := ir.AtEnd(head), ir.AtEnd(rare.NewBlock()), ir.NewCloner(rare)
	var args []*ir.Value
	pass := func(x *ir.Value) *ir.Value {
		t := x.Type
		if t.IsBool() { // lanes' arguments pass through memory
			x = caller.Convert(ir.OpZExt, x, ir.I32)
		}
		args = append(args, x)
		return callee.Convert(ir.OpTrunc, rare.NewParam("", x.Type), t)
	}
	for _, x := range inputsOf(tail) {
		isOwn := !slices.ContainsFunc(x.Uses(), func(use ir.Use) bool { return !slices.Contains(tail, use.User.Block) })
		if x.Op == ir.OpAlloca && isOwn {
			cloner.Values[x] = callee.Alloca(x.Imm, int(x.Align))
		} else {
			cloner.Values[x] = pass(x)
		}
	}
	cloner.Copy(tail)
	for v := range rare.Values() {
		if v.Op == ir.OpQuery {
			v.Replace(pass(caller.Query(v.Query(), int(v.Dim))))
		} else if v.Callee == mark {
			v.Remove()
		}
	}
	callee.Jump(cloner.Blocks[tail[0]])
	opt.Clean(rare)
	caller.Call(rare, args...)
	caller.Return()
	return rare
}
