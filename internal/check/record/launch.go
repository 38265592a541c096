package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vitro/internal/calls"
	"vitro/internal/compiler/cache"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/filter"
	"vitro/internal/report/findings"
	"vitro/internal/sources"
)

// A kernelKey holds no pointer to the program, which is free to go.
type kernelKey struct {
	program cache.Key
	symbol  string
}

type kernel struct {
	name    string
	source  sources.Fingerprint
	matches bool // whether the filter wants it
}

// A Launch takes the findings of one run of a kernel. It is safe for concurrent use.
type Launch struct {
	recorder *Recorder
	record   *core.LaunchRecord
	kernel   *kernel
	number   uint64
	stack    calls.Stack
}

// Begin numbers a launch, and returns nil if it is not to be checked. It is for a Select hook, which
// runs on the thread that enqueues, and must be told of every launch.
func (r *Recorder) Begin(record *core.LaunchRecord) *Launch {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.launches++
	l := &Launch{recorder: r, record: record, kernel: r.kernelOf(record), number: r.launches}
	wanted := l.kernel.matches && r.filter.Next()
	name := record.Queue.Device.Info().Name
	if r.devices[name] == nil {
		r.devices[name], _ = r.append(label{Device: name}, 0) // a report can do without
	}
	if !wanted {
		return nil
	}
	if count := r.devices[name]; count != nil {
		count.Add(1)
	}
	l.stack = calls.CallersStack()
	return l
}

func (r *Recorder) kernelOf(record *core.LaunchRecord) *kernel {
	p := record.Program()
	key := kernelKey{p.Digest, record.Kernel.Name}
	k := r.kernels[key]
	if k != nil {
		return k
	}
	key.symbol = strings.Clone(key.symbol) // it may be a slice of the program's whole text
	k = &kernel{name: filter.KernelName(key.symbol), source: sources.OfProgram(p), matches: r.filter.Matches(key.symbol)}
	if len(r.kernels) < maxKernels {
		r.kernels[key] = k
	}
	return k
}

// Report records Count occurrences of a bug (one, if that is zero), at any time during or after the
// launch. The caller gives the kind, the sites, the object and the offset. Report adds the kernel, the
// launch, the host's backtrace, the text of lines, the groups and, if there is none, the message.
func (l *Launch) Report(f findings.Finding) {
	f.Kernel, f.Program, f.Count = l.kernel.name, l.kernel.source.ID, max(f.Count, 1)
	l.recorder.add(&f, l.complete)
}

// Unchecked notes that the launch runs without some or all of the checks. The reason is a phrase
// such as "data races are not looked for on this device".
func (l *Launch) Unchecked(reason string) {
	l.Report(findings.Finding{Kind: findings.Unchecked, Note: true, Message: reason})
}

// End reports the fault that stopped the launch, if one did. It is for a Launched hook.
func (l *Launch) End() {
	if fault, ok := errors.AsType[*device.Fault](l.record.Err); ok {
		l.Report(findings.Finding{Kind: findings.KernelFault, Message: fault.Error()})
	}
}

func (l *Launch) complete(entry *label) {
	f, r := entry.Finding, l.record
	f.Site = l.completed(f.Site)
	if f.Other != nil {
		f.Other, f.OtherLine = new(l.completed(*f.Other)), f.Other.Line
	}
	f.Message = cmp.Or(f.Message, f.Describe())
	f.Launch = &findings.Launch{
		Number: l.number, Device: r.Queue.Device.Info().Name,
		Global: r.Range.Global[:r.Range.Dims], Local: r.LocalSize[:r.Range.Dims],
	}
	for i, p := range r.Kernel.Params {
		name := cmp.Or(p.Name, fmt.Sprint("argument ", i))
		f.Launch.Arguments = append(f.Launch.Arguments, findings.Argument{Name: name, Type: p.TypeName, Value: r.Describe(i)})
	}
	f.Host = locate(&l.stack)
	if r.Range.Offset != [3]uint64{} {
		f.Launch.Offset = r.Range.Offset[:r.Range.Dims]
	}
	if len(r.Program().Sources) == 1 {
		entry.Source = l.kernel.source
	}
}

// completed returns s with its text and its group. It changes nothing that s shares with the caller's.
func (l *Launch) completed(s findings.Site) findings.Site {
	p := l.record.Program()
	s.Source = sourceLine(p, s.Place)
	s.Calls = slices.Clone(s.Calls)
	for i := range s.Calls {
		s.Calls[i].Source = sourceLine(p, s.Calls[i].Place)
	}
	if s.Group == nil && len(s.WorkItem) == len(l.record.LocalSize) {
		for d, id := range s.WorkItem {
			s.Group = append(s.Group, (id-l.record.Range.Offset[d])/max(l.record.LocalSize[d], 1))
		}
	}
	return s
}
