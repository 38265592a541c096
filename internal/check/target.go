package check

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"vitro/internal/check/instrument"
	"vitro/internal/compiler/ir"
	"vitro/internal/core"
	"vitro/internal/report/findings"
)

const (
	// gapBytes follow each allocation, so that a pointer to its end is not one to the next.
	gapBytes = 256

	// reach is how far outside an allocation a pointer from memory is still taken for one into it.
	reach = 1024

	// No system maps the addresses below the first or from the last.
	firstValidAddress = 64 << 10
	lastValidAddress  = 1 << 57
)

// target is the memory behind a Record. The zero value is where a null pointer leads.
type target struct {
	addr   uintptr
	size   int64
	memory *core.Memory // nil for any other sort
	symbol string       // of a program's variable
	freed  bool
}

// system is the memory that the host got from elsewhere, which the CPU device may use as well.
var system = target{addr: firstValidAddress, size: lastValidAddress - firstValidAddress}

func targetOf(m *core.Memory) target {
	return target{addr: m.Addr, size: m.Size, memory: m, freed: m.IsFreed()}
}

// entry is a target, and the lowest address that leads to it.
type entry struct {
	from uintptr
	target
}

// table returns entries that cover all addresses, in order. The caller holds the lock.
func (l *launch) table() []entry {
	if l.entries != nil {
		return l.entries
	}
	var all []target
	for _, m := range l.record.Queue.Context.Allocations() {
		all = append(all, targetOf(m))
	}
	for _, f := range l.memory.freed {
		all = append(all, targetOf(f.Memory))
	}
	for _, g := range l.record.Program().Module.Globals {
		if t := l.variable(g.Name); !g.ReadOnly && t.size > 0 {
			all = append(all, t)
		}
	}
	slices.SortFunc(all, func(a, b target) int { return cmp.Compare(a.addr, b.addr) })
	l.entries = []entry{{}, {firstValidAddress, system}}
	for i, t := range all {
		end := t.addr + uintptr(t.size)
		from, beyond := t.addr-reach, end+reach
		if i > 0 {
			from = max(from, l.entries[len(l.entries)-1].from)
		}
		if i+1 < len(all) {
			beyond = min(beyond, end+(max(all[i+1].addr, end)-end)/2)
		}
		l.entries = append(l.entries, entry{from, t}, entry{beyond, system})
	}
	return l.entries
}

func (l *launch) variable(symbol string) target {
	addr, size, _ := l.record.Kernel.Module.Variable(symbol)
	return target{addr: addr, size: size, symbol: symbol}
}

// find returns what a kernel's object is in this launch. The caller holds the lock.
func (l *launch) find(o *instrument.Object) target {
	if o.Place < 0 {
		return l.variable(o.Symbol)
	}
	arg := l.args[slices.IndexFunc(l.args, func(arg core.Arg) bool { return o.Place < arg.Offset+arg.Size })]
	switch {
	case arg.Kind == core.LocalArg:
		return target{size: arg.LocalBytes}
	case arg.Memory != nil:
		return targetOf(arg.Memory)
	}
	addr := uintptr(binary.LittleEndian.Uint64(arg.Bytes[o.Place-arg.Offset:]))
	if addr < firstValidAddress {
		return target{}
	}
	if m := memoryAt(l.record.Queue.Context, addr); m != nil {
		return targetOf(m)
	}
	entries := l.table()
	return entries[sort.Search(len(entries), func(i int) bool { return entries[i].from > addr })-1].target
}

// describe returns a target's Record, and holds its shadows for the launch. The caller holds the lock.
func (l *launch) describe(t target, need *instrument.Shadows) instrument.Record {
	r := instrument.Record{Base: uint64(t.addr)}
	if t.freed {
		return r
	}
	r.Size, r.Room = uint64(t.size), uint64(t.size)
	if t.memory != nil && t.memory.ReadOnly && l.recorder.Checks.Has(findings.ReadOnlyWrite) {
		r.Room = 0
	}
	a, offset := l.allocationOf(t)
	if a == nil {
		return r
	}
	if a.settle(); !a.whole && a.shadow() != nil {
		r.Written = l.hold(a.written) + uint64(offset)
	}
	if tracked := a.readyLogs(need, l.era) - offset; tracked > 0 && offset%need.Cell == 0 {
		r.Tracked = uint64(min(tracked, t.size))
		for log, wanted := range need.Logs {
			if wanted {
				r.Stamps[log] = l.hold(a.logs[log]) + uint64(offset*need.Scale())
			}
		}
	}
	if need.Ratio() > 0 && r.Tracked < r.Size {
		l.log.Unchecked("races are looked for only near the start of a large buffer that is accessed in units of less than 4 bytes, or both atomically and not")
	}
	return r
}

func (l *launch) allocationOf(t target) (a *allocation, offset int64) {
	switch {
	case !l.variant.onHost:
	case t.memory != nil:
		return l.memory.of(t.memory)
	case t.symbol != "":
		if l.memory.allocations[t.addr] == nil {
			s := &l.memory
			l.record.Kernel.Module.OnUnload(func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				s.forget(t.addr)
			})
		}
		return l.memory.at(t.addr, t.size, true), 0
	}
	return nil, 0
}

func (l *launch) hold(b *block) (addr uint64) {
	b.users++
	l.held = append(l.held, b)
	return b.addr()
}

// objectOf returns what the id of a hit's object stands for, or nil if its pointer leads to none.
func (l *launch) objectOf(id uint64) (*findings.Object, target) {
	objects := l.kernel.Objects
	if id < uint64(len(objects)) {
		return l.describeObject(objects[id])
	}
	t := l.entries[id-uint64(len(objects))].target
	if t.size == 0 || t == system {
		return nil, t
	}
	o := &findings.Object{Name: t.symbol, Space: ir.SpaceGlobal.String(), Size: t.size}
	if t.memory != nil {
		o.Name = fmt.Sprint("allocation ", t.memory.ID)
		if i := slices.IndexFunc(l.args, func(arg core.Arg) bool { return arg.Memory == t.memory && arg.Name != "" }); i >= 0 {
			o.Name = l.args[i].Name
		}
	}
	return o, t
}

func (l *launch) describeObject(o *instrument.Object) (*findings.Object, target) {
	t := target{size: o.Size}
	if i := slices.Index(l.kernel.Recorded, o); i >= 0 {
		t = l.targets[i]
	}
	if o.Name == "" && t.size == 0 {
		return nil, t
	}
	described := &findings.Object{Name: o.Name, Space: o.Space.String()}
	if t != system {
		described.Size = t.size
	}
	return described, t
}
