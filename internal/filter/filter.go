// Package filter confines a tool to some of a process's launches.
package filter

import (
	"regexp"
	"sync/atomic"
)

// A Filter picks launches by their kernel's name, and then by their number among the launches of
// such kernels. It is safe for concurrent use.
type Filter struct {
	name        *regexp.Regexp // nil matches all
	skip, count uint64
	seen        atomic.Uint64
}

// New returns a filter for the count launches (all, if zero) that follow the first skip, of the
// kernels in whose names the expression finds a match (all, if nil).
func New(name *regexp.Regexp, skip, count uint64) *Filter {
	return &Filter{name: name, skip: skip, count: count}
}

// Matches reports whether a kernel is wanted, under its symbol or its demangled name. It is slow:
// ask once for each kernel.
func (f *Filter) Matches(symbol string) bool {
	return f.name == nil || f.name.MatchString(symbol) || f.name.MatchString(KernelName(symbol))
}

// Next counts a launch of a kernel that matches, and reports whether it is wanted.
func (f *Filter) Next() bool {
	n := f.seen.Add(1) - 1
	return n >= f.skip && (f.count == 0 || n-f.skip < f.count)
}
