// Package check is the engine of 'vitro check'. It has each launch run code from package
// instrument, keeps the shadows of memory between launches, and turns hits into findings.
package check

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"vitro/internal/check/instrument"
	"vitro/internal/check/record"
	"vitro/internal/compiler"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/report/findings"
)

// checker follows one runtime. It is safe for concurrent use.
type checker struct {
	recorder *record.Recorder
	debugged bool
	rewriter core.Rewriter[variant, *instrument.Kernel]
	routines sync.Map // from a *compiler.Compiler to the function that returns its library
	memory   memory
	clock    clock
}

// variant is what a kernel's instrumentation depends on.
type variant struct {
	onHost, races bool
	aliases       string // pairs of places in the argument block, of 4 bytes each
	localBytes    string // for each argument, the logarithm of the most local memory that it is given
}

// Attach has the launches that the recorder picks checked. It must come before the first allocation.
// For a debugger, kernels keep their variables, and pause at each finding.
func Attach(rt *core.Runtime, recorder *record.Recorder, debugged bool) {
	c := &checker{recorder: recorder, debugged: debugged}
	c.rewriter.Tool, c.rewriter.Edit = "the checker", c.edit
	c.memory.allocations, c.memory.wrapped = map[uintptr]*allocation{}, map[*core.Memory]*allocation{}
	c.memory.followsWrites = recorder.Checks.Has(findings.Uninitialized) &&
		slices.ContainsFunc(rt.Devices, func(d device.Device) bool { return d.Info().HostMemory })
	rt.Gap = gapBytes
	rt.Observe(&core.Hooks{Select: c.choose, Transferred: c.memory.transferred, HostWrote: c.memory.hostWrote, Freeing: c.memory.freeing})
}

func (c *checker) choose(r *core.LaunchRecord) core.Interest {
	log := c.recorder.Begin(r)
	if log == nil {
		c.memory.assumeWritten(r.Queue.Context.Allocations())
		return core.Interest{Ignore: true}
	}
	l := &launch{checker: c, record: r, log: log, args: r.Args()}
	l.variant = c.variantOf(l)
	l.code, l.kernel = c.rewriter.For(r.Kernel, l.variant)
	return core.Interest{Code: l.code, FixGroups: true, Bind: l.bind, Done: l.done, Paused: l.paused}
}

func (c *checker) variantOf(l *launch) variant {
	checks := c.recorder.Checks
	v := variant{onHost: l.record.Queue.Device.Info().HostMemory}
	if !v.onHost {
		if checks.Has(findings.DataRace) || checks.Has(findings.Uninitialized) || checks.Has(findings.BarrierDivergence) {
			l.log.Unchecked("races, uninitialised values and barrier divergence are looked for only on the CPU device")
		}
		return v
	}
	if v.races = checks.Has(findings.DataRace); v.races && groupCount(l.record.Range.Global, l.record.GroupSize()) > maxGroups {
		v.races = false
		l.log.Unchecked(fmt.Sprintf("races are not looked for among more than %d work-groups", maxGroups))
	}
	if v.races {
		v.aliases = aliasesOf(l.record.Queue.Context, l.args)
	}
	sizes := make([]byte, len(l.args))
	for i, arg := range l.args {
		if arg.Kind == core.LocalArg {
			const least = 1024
			sizes[i] = byte(bits.Len64(uint64(max(arg.LocalBytes, least) - 1)))
		}
	}
	v.localBytes = string(sizes)
	return v
}

// aliasesOf pairs each pointer among the arguments, or in a struct, with the first into the same allocation.
func aliasesOf(context *core.Context, args []core.Arg) string {
	var pairs []byte
	firsts := map[*core.Memory]int{}
	note := func(m *core.Memory, place int) {
		if m == nil {
			return
		}
		if first, seen := firsts[wholeOf(m)]; seen {
			pairs = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(pairs, uint32(first)), uint32(place))
		} else {
			firsts[wholeOf(m)] = place
		}
	}
	for _, arg := range args {
		if arg.Memory != nil {
			note(arg.Memory, arg.Offset)
			continue
		}
		for at := 0; at+8 <= len(arg.Bytes); at += 8 {
			note(memoryAt(context, uintptr(binary.LittleEndian.Uint64(arg.Bytes[at:]))), arg.Offset+at)
		}
	}
	return string(pairs)
}

func (c *checker) edit(k *core.Kernel, v variant, d *compiler.Draft) (*instrument.Kernel, error) {
	library, err := c.library(k.Module.Device.Compiler())
	if err != nil {
		return nil, err
	}
	checks := c.recorder.Checks
	o := instrument.Options{
		Alignment: checks.Has(findings.Misaligned), Races: v.races,
		Unset: v.onHost && c.memory.followsWrites, Barriers: v.onHost && checks.Has(findings.BarrierDivergence),
		Routines: library, Outline: v.onHost && !c.debugged, KeepVariables: v.onHost && c.debugged,
	}
	for pair := range slices.Chunk([]byte(v.aliases), 8) {
		o.Aliases = append(o.Aliases, [2]int{int(binary.LittleEndian.Uint32(pair)), int(binary.LittleEndian.Uint32(pair[4:]))})
	}
	for _, logarithm := range []byte(v.localBytes) {
		o.LocalBytes = append(o.LocalBytes, 1<<logarithm)
	}
	return instrument.Rewrite(d, len(k.Module.Program.Sources) > 0, o)
}

func (c *checker) library(of *compiler.Compiler) (*compiler.Program, error) {
	get, _ := c.routines.LoadOrStore(of, sync.OnceValues(func() (*compiler.Program, error) { return instrument.Routines(of, c.debugged) }))
	return get.(func() (*compiler.Program, error))()
}
