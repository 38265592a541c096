package findings

import (
	"fmt"
	"slices"
	"strings"
)

// A Kind is a class of bug. Its value is its name in files, in --checks and in suppressions.
type Kind string

// The kinds. Those from APIError on are always notes.
const (
	OutOfBounds       Kind = "out-of-bounds"
	UseAfterFree      Kind = "use-after-free"
	DataRace          Kind = "data-race"
	Uninitialized     Kind = "uninitialized"
	BarrierDivergence Kind = "barrier-divergence"
	Misaligned        Kind = "misaligned"
	ReadOnlyWrite     Kind = "read-only-write"
	KernelFault       Kind = "kernel-fault"
	APIError          Kind = "api-error"
	Leak              Kind = "leak"
	Unchecked         Kind = "unchecked"
)

type kindRow struct {
	kind     Kind
	optional bool // --checks can turn it off
	meaning  string
}

var kinds = [...]kindRow{
	{OutOfBounds, true, "An access lies outside the object that its pointer came from."},
	{UseAfterFree, true, "An access goes to memory that was released."},
	{DataRace, true, "Two work-items access one place, one of them writes, and nothing puts them in order."},
	{Uninitialized, true, "A value that was never written decides a branch or an address, or reaches global memory."},
	{BarrierDivergence, true, "Some work-items of a group reach a barrier that others do not."},
	{Misaligned, true, "An address is not a multiple of the alignment that its type needs."},
	{ReadOnlyWrite, true, "A kernel writes to memory that is read-only."},
	{KernelFault, false, "A kernel was stopped by a fault."},
	{APIError, true, "A call of OpenCL or Level Zero failed."},
	{Leak, true, "An object was never released."},
	{Unchecked, false, "A launch ran without some or all of the checks."},
}

func (k Kind) row() int {
	return slices.IndexFunc(kinds[:], func(r kindRow) bool { return r.kind == k })
}

// Checks is a set of kinds to look for. The zero value has them all.
type Checks struct{ off uint32 }

// Has reports whether k is looked for.
func (c Checks) Has(k Kind) bool { return k.row() < 0 || c.off>>k.row()&1 == 0 }

// Off returns the kinds that are not looked for.
func (c Checks) Off() (off []Kind) {
	for _, r := range kinds {
		if !c.Has(r.kind) {
			off = append(off, r.kind)
		}
	}
	return off
}

// CheckNames returns the names that ParseChecks takes.
func CheckNames() (names []string) {
	for _, r := range kinds {
		if r.optional {
			names = append(names, string(r.kind))
		}
	}
	return names
}

// ParseChecks reads a list with commas between its items. An item is "all", a kind to add, or "no-"
// and a kind to take away. A list that is empty, or begins by taking one away, starts from all.
func ParseChecks(list string) (c Checks, err error) {
	if list == "" {
		return c, nil
	}
	for i, item := range strings.Split(list, ",") {
		name, remove := strings.CutPrefix(strings.TrimSpace(item), "no-")
		row := Kind(name).row()
		switch {
		case name == "all" && !remove:
			c.off = 0
		case row < 0 || !kinds[row].optional:
			return Checks{}, fmt.Errorf("%q is not one of all, %s", item, strings.Join(CheckNames(), ", "))
		case remove:
			c.off |= 1 << row
		case i == 0:
			c.off = optionalKinds() &^ (1 << row)
		default:
			c.off &^= 1 << row
		}
	}
	return c, nil
}

func optionalKinds() (set uint32) {
	for row, r := range kinds {
		if r.optional {
			set |= 1 << row
		}
	}
	return set
}
