package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// Report says what the vectorizer made of a kernel.
type Report struct {
	Gang       Gang
	Fallback   string // why work-items run one at a time, if the kernel forced that
	Rivals     []int  // other widths that may be faster, and give the same results
	Notes      []Note
	Regions    int   // stretches between barriers
	SavedBytes int64 // that a gang keeps in memory across barriers
}

// Note is an instruction that got slower code than a plain vector operation.
type Note struct {
	Kind   NoteKind
	File   string // empty if the position is unknown
	Line   int
	Reason string
}

// NoteKind is a way to be slow.
type NoteKind string

// The kinds of note.
const (
	Gather     NoteKind = "gather"
	Scatter    NoteKind = "scatter"
	LaneByLane NoteKind = "lane by lane"
)

func (r *Report) add(kind NoteKind, pos *ir.Pos, reason string) {
	note := Note{Kind: kind, Reason: reason}
	note.File, note.Line = pos.UsersLine()
	// The copies of one instruction are emitted close together.
	const window = 256
	if !slices.Contains(r.Notes[max(len(r.Notes)-window, 0):], note) {
		r.Notes = append(r.Notes, note)
	}
}
