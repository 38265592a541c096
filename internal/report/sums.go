package report

import (
	"cmp"
	"iter"
	"slices"
)

// Sums has a row for each key, in the order in which the keys came. The zero value is empty.
type Sums[Key comparable, Row any] struct {
	rows  []*Row
	index map[Key]*Row
}

// At returns a key's row, which is zero at first.
func (s *Sums[Key, Row]) At(key Key) *Row {
	row := s.index[key]
	if row == nil {
		if s.index == nil {
			s.index = map[Key]*Row{}
		}
		row = new(Row)
		s.index[key], s.rows = row, append(s.rows, row)
	}
	return row
}

// Find returns a key's row, or nil.
func (s *Sums[Key, Row]) Find(key Key) *Row { return s.index[key] }

// Len returns the number of rows.
func (s *Sums[Key, Row]) Len() int { return len(s.rows) }

// All yields the rows.
func (s *Sums[Key, Row]) All() iter.Seq[*Row] { return slices.Values(s.rows) }

// List returns copies of the rows. It is never nil.
func (s *Sums[Key, Row]) List() []Row {
	rows := make([]Row, len(s.rows))
	for i, row := range s.rows {
		rows[i] = *row
	}
	return rows
}

// A KernelKey is equal for the entries that are summed up as one kernel.
type KernelKey struct {
	Name, Symbol, Device string
	Program              Program
}

// A LineKey is equal for the entries that are summed up as one line of a kernel's source.
type LineKey struct {
	File string
	Line int
}

// Compare orders lines by file, and then by number.
func (k LineKey) Compare(other LineKey) int {
	return cmp.Or(cmp.Compare(k.File, other.File), cmp.Compare(k.Line, other.Line))
}
