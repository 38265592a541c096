package findings

import (
	"cmp"
	"fmt"
	"strings"

	"vitro/internal/report"
)

// Describe returns a message made of f's kind, accesses, object and offset.
func (f *Finding) Describe() string {
	access, object := f.describeAccess(), f.describeObject()
	switch f.Kind {
	case OutOfBounds:
		return f.describeOverrun(access, object)
	case UseAfterFree:
		return fmt.Sprintf("%s%s, which was released", access, f.at(object))
	case ReadOnlyWrite:
		return fmt.Sprintf("%s%s, which is read-only", access, f.at(object))
	case Misaligned:
		return fmt.Sprintf("%s%s is not aligned for its type", access, f.at(object))
	case Uninitialized:
		return fmt.Sprintf("use of a value from %s that was never written", object)
	case BarrierDivergence:
		return "some work-items of the group do not reach this barrier"
	case DataRace:
		if f.Note {
			return fmt.Sprintf("work-items write the same value%s, in no order", f.at(object))
		}
		other := "access"
		if f.Other != nil {
			other = f.Other.verb()
		}
		return fmt.Sprintf("%s%s races with another work-item's %s", access, f.at(object), other)
	}
	return string(f.Kind)
}

func (s *Site) verb() string {
	if s.Access == Atomic {
		return "atomic access"
	}
	return cmp.Or(string(s.Access), "access")
}

func (s *Site) describeAccess() string {
	if s.Bytes == 0 {
		return s.verb()
	}
	return s.verb() + " of " + byteCount(s.Bytes)
}

func (f *Finding) describeObject() string {
	if f.Object == nil {
		return "memory"
	}
	name := "memory"
	if f.Object.Name != "" {
		name = "'" + f.Object.Name + "'"
	}
	return strings.TrimSpace(f.Object.Space + " " + name)
}

func (f *Finding) at(object string) string {
	if f.Offset == nil {
		return " in " + object
	}
	return fmt.Sprintf(" at offset %d of %s", *f.Offset, object)
}

func (f *Finding) describeOverrun(access, object string) string {
	switch {
	case f.Object == nil:
		return access + " through a pointer that leads to no object"
	case f.Offset == nil || f.Object.Size == 0:
		return access + " outside " + object
	}
	return fmt.Sprintf("%s%s, which has %s", access, f.at(object), byteCount(f.Object.Size))
}

func byteCount(n int64) string { return report.Plural(int(n), "byte") }
