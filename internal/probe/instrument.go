package probe

import (
	"slices"

	"vitro/internal/compiler"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
	"vitro/internal/device"
)

// Sites says where a kernel calls its probe.
type Sites struct {
	Lines  []counters.Line
	LineOf []int // for each site, an index of Lines
}

// The values of probe_kind. Those of probe_space are ir's.
const (
	kindLoad = iota
	kindStore
	kindAtomic
)

type instrumenter struct {
	Sites
	hooks    map[string]*ir.Func
	resource *ir.Value
	records  *ir.Value
	lines    map[counters.Line]int
}

// located is an instruction and the line that it is charged to.
type located struct {
	*ir.Value
	line counters.Line
}

// Instrument has a kernel call the probe. It sees the instructions that the counters describe, on the same lines.
func (p *Probe) Instrument(d *compiler.Draft, on device.Type) (*Sites, error) {
	if err := d.Flatten(); err != nil {
		return nil, err
	}
	f := d.Kernel
	opt.MakeReducible(f)
	start, params := counters.FirstLine(f), f.Params
	var blocks [][]located
	for _, b := range f.ReversePostorder() {
		blocks = append(blocks, locate(b, start))
	}
	hooks, err := p.layout.hooksOf(d.Import(p.library), on == device.CPU)
	if err != nil {
		return nil, err
	}
	entry := ir.Before(blocks[0][0].Value)
	in := &instrumenter{hooks: hooks, resource: d.Resource(), lines: map[counters.Line]int{}}
	in.records = entry.Index(in.resource, entry.Int(ir.I64, 0), wordBytes) // the sites have yet to be counted
	in.call(entry, start, onEntry)
	for _, param := range params {
		in.value(entry, located{param, start})
	}
	for _, block := range blocks {
		in.block(block)
	}
	in.records.SetArg(1, entry.Int(ir.I64, int64(p.layout.recordsAt(len(in.LineOf)))))
	return &in.Sites, nil
}

// locate lists a block's instructions. One that the compiler made belongs with the one before it.
func locate(b *ir.Block, line counters.Line) (block []located) {
	for v := b.FirstNonPhi(); v != nil; v = v.Next() {
		if v.Op == ir.OpAlloca || v.Op == ir.OpDeclare {
			continue
		}
		if file, number := v.Pos.UsersLine(); number != 0 {
			line = counters.Line{File: file, Number: number}
		}
		block = append(block, located{v, line})
	}
	return block
}

// newSite returns the arguments that stand for a new site in the call of a hook.
func (in *instrumenter) newSite(b *ir.Builder, line counters.Line) []*ir.Value {
	index, ok := in.lines[line]
	if !ok {
		index = len(in.Lines)
		in.lines[line], in.Lines = index, append(in.Lines, line)
	}
	in.LineOf = append(in.LineOf, index)
	return []*ir.Value{in.resource, in.records, b.Int(ir.I32, int64(len(in.LineOf)-1)), b.Int(ir.I32, int64(line.Number))}
}

// call calls a hook, if the probe has it, from a new site.
func (in *instrumenter) call(b *ir.Builder, line counters.Line, hook string, args ...*ir.Value) {
	if f := in.hooks[hook]; f != nil {
		b.Call(f, append(in.newSite(b, line), args...)...)
	}
}

func (in *instrumenter) block(block []located) {
	b := ir.Before(block[0].Value)
	first := max(slices.IndexFunc(block, func(v located) bool { return v.Pos != nil && v.Pos.Line != 0 }), 0)
	in.call(b, block[first].line, onBlock)

	type group struct {
		line  counters.Line
		class class
	}
	var groups []group
	counts := map[group]int64{}
	for _, v := range block {
		g := group{v.line, classOf(v.Op)}
		if counts[g]++; counts[g] == 1 {
			groups = append(groups, g)
		}
	}
	for _, g := range groups {
		in.call(b, g.line, onInstructions, b.Int(ir.I32, int64(g.class)), b.Int(ir.I32, counts[g]))
	}
	for _, v := range block {
		in.instruction(v)
	}
}

func (in *instrumenter) instruction(v located) {
	b := ir.Before(v.Value)
	in.accesses(v)
	switch v.Op {
	case ir.OpBarrier:
		in.call(b, v.line, onBarrier)
	case ir.OpBranch:
		if in.hooks[onBranch] != nil {
			in.call(b, v.line, onBranch, b.Convert(ir.OpZExt, v.Arg(0), ir.I32))
		}
	case ir.OpReturn:
		in.call(b, v.line, onExit)
	}
	if makesValue(v.Value) {
		after := ir.Before(v.Next())
		after.Pos = v.Pos
		in.value(after, v)
	}
	if images.AccessOf(v.Value) != nil && in.hooks[onAccess] != nil {
		for _, pixel := range images.ExpandAccess(v.Value) {
			in.accesses(located{pixel, v.line})
		}
	}
}

func (in *instrumenter) accesses(v located) {
	b := ir.Before(v.Value)
	size := func(t ir.Type) *ir.Value { return b.Int(ir.I64, int64(t.Size())) }
	switch v.Op {
	case ir.OpLoad:
		in.access(b, v.line, kindLoad, v.Arg(0), size(v.Type))
	case ir.OpStore:
		in.access(b, v.line, kindStore, v.Arg(0), size(v.Arg(1).Type))
	case ir.OpCopy:
		in.access(b, v.line, kindLoad, v.Arg(1), v.Arg(2))
		in.access(b, v.line, kindStore, v.Arg(0), v.Arg(2))
	case ir.OpFill:
		in.access(b, v.line, kindStore, v.Arg(0), v.Arg(2))
	case ir.OpAtomic:
		word := v.Type
		if v.Atomic() == ir.AtomicStore {
			word = v.Arg(1).Type
		}
		in.access(b, v.line, kindAtomic, v.Arg(0), size(word))
	}
}

func (in *instrumenter) access(b *ir.Builder, line counters.Line, kind int64, ptr, size *ir.Value) {
	if in.hooks[onAccess] == nil {
		return
	}
	space := b.Int(ir.I32, int64(ptr.Type.Space))
	if ptr.Type.Space == ir.SpaceGeneric {
		space = b.Int(ir.I32, int64(ir.SpaceGlobal))
		for _, other := range []ir.Space{ir.SpaceLocal, ir.SpacePrivate} {
			space = b.Select(b.Emit(ir.OpInSpace, ir.Bool, ir.Attrs{Imm: int64(other)}, ptr), b.Int(ir.I32, int64(other)), space)
		}
	}
	in.call(b, line, onAccess, b.Convert(ir.OpPtrToInt, ptr, ir.I64), size, b.Int(ir.I32, kind), space)
}
