// Package findings is the file format of 'vitro check', and its views.
package findings

import (
	"fmt"
	"iter"

	"vitro/internal/report"
)

// A Finding is one bug, or one note. Its details are those of its first occurrence.
type Finding struct {
	Kind Kind `json:"kind"`
	// Note says that it is worth knowing but need not be wrong. A file tells so by the list that it is in.
	Note bool `json:"-"`

	Kernel  string `json:"kernel,omitempty"`  // demangled
	Program string `json:"program,omitempty"` // from a hash of the source

	Site
	// Other is the second side of a race, or the place where other work-items of a divergent group are.
	Other     *Site `json:"other,omitempty"`
	OtherLine int   `json:"other_line,omitempty"` // that of Other

	Object *Object `json:"object,omitempty"`
	// Offset is that of the access from the object's start, in bytes.
	Offset *int64 `json:"offset,omitempty"`
	// AlsoIn names further objects with which the line has the same bug, or further kernels that were not checked.
	AlsoIn []string `json:"also_in,omitempty"`

	Call   string `json:"call,omitempty"`   // the function of an API that failed, or made the object
	Status string `json:"status,omitempty"` // what it returned

	Count   uint64 `json:"count"`
	Message string `json:"message"`

	Launch  *Launch        `json:"launch,omitempty"`
	Host    []HostFrame    `json:"host_backtrace,omitempty"` // at the enqueue or the call, innermost first
	Process report.Process `json:"process"`
}

// A Site is what one work-item did at one place.
type Site struct {
	// Place is the nearest line of the user's own. It is empty without line information.
	Place
	// Calls leads from the innermost function, which may be a system header's, out to the kernel.
	Calls []Frame `json:"calls,omitempty"`

	WorkItem []uint64 `json:"work_item,omitempty"` // three global ids; nil if unknown
	Group    []uint64 `json:"group,omitempty"`     // three group ids; nil if unknown
	Access   Access   `json:"access,omitempty"`
	Bytes    int64    `json:"bytes,omitempty"`
}

// A Place is a position in a kernel's source. Lines and columns count from 1, and 0 is unknown.
type Place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"` // in bytes
	Source string `json:"source,omitempty"` // the line's text
}

func (p *Place) lineKey() report.LineKey { return report.LineKey{File: p.File, Line: p.Line} }

// A Frame is one function in a chain of calls.
type Frame struct {
	Function string `json:"function"`
	Place
}

// Access says what an instruction does to memory.
type Access string

// The accesses.
const (
	Read   Access = "read"
	Write  Access = "write"
	Atomic Access = "atomic"
)

// An Object is a buffer or a variable.
type Object struct {
	Name  string `json:"name,omitempty"`  // of the variable or the kernel's parameter
	Space string `json:"space,omitempty"` // global, constant, local or private
	Size  int64  `json:"size,omitempty"`  // in bytes; 0 if unknown
}

// A Launch is one run of a kernel.
type Launch struct {
	Number    uint64     `json:"number"` // among all the launches of its process, from 1
	Device    string     `json:"device"`
	Global    []uint64   `json:"global"`
	Local     []uint64   `json:"local"`
	Offset    []uint64   `json:"offset,omitempty"`
	Arguments []Argument `json:"arguments,omitempty"`
}

// An Argument is one of a launch's, in words.
type Argument struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value string `json:"value"`
}

// A HostFrame is one function of the host's stack. What follows Offset is there if the module tells.
type HostFrame struct {
	Module   string `json:"module"`
	Offset   uint64 `json:"offset"` // of the call, in the module's file
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// keyFrames is how much of the host's stack tells one note about a call from another.
const keyFrames = 8

// A Key is equal for the occurrences of one bug.
type Key struct {
	kind            Kind
	note            bool
	kernel, program string
	first, second   report.LineKey // in order, since either side of a race may come first
	text            string         // tells apart what has no line in a kernel
}

// Key returns what f has in common with every other occurrence of its bug: the kind, the kernel and the lines.
func (f *Finding) Key() Key {
	k := Key{kind: f.Kind, note: f.Note, kernel: f.Kernel, program: f.Program, first: f.lineKey()}
	if f.Other != nil {
		k.second = f.Other.lineKey()
		if k.first.Compare(k.second) > 0 {
			k.first, k.second = k.second, k.first
		}
	}
	switch {
	case f.Kind == Unchecked:
		k.kernel, k.program, k.text = "", "", f.Message
	case f.Line == 0:
		k.text = f.Call + " " + f.Status + " " + f.objectName()
	}
	if f.Call != "" {
		for _, frame := range f.Host[:min(len(f.Host), keyFrames)] {
			k.text += fmt.Sprint(" ", frame.Module, " ", frame.Offset)
		}
	}
	return k
}

// Subject returns the name that may differ among the occurrences of a bug, and that AlsoIn gathers.
func (f *Finding) Subject() string {
	if f.Kind == Unchecked {
		return f.Kernel
	}
	return f.objectName()
}

func (f *Finding) objectName() string {
	if f.Object == nil {
		return ""
	}
	return f.Object.Name
}

func (f *Finding) sites() []*Site {
	if f.Other == nil {
		return []*Site{&f.Site}
	}
	return []*Site{&f.Site, f.Other}
}

// Places yields every place in a kernel's source that f names.
func (f *Finding) Places() iter.Seq[*Place] {
	return func(yield func(*Place) bool) {
		for _, s := range f.sites() {
			if !yield(&s.Place) {
				return
			}
			for i := range s.Calls {
				if !yield(&s.Calls[i].Place) {
					return
				}
			}
		}
	}
}
