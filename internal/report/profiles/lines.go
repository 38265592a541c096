package profiles

import (
	"strings"

	"vitro/internal/compiler/counters"
)

// A Line has the counters of one line of a kernel's source. Code without line
// information is on a line with no file and the number 0.
type Line struct {
	File     string          `json:"file"`
	Line     int             `json:"line"`
	Counters counters.Values `json:"counters"`
	Accesses []Access        `json:"accesses,omitempty"`
}

// An Access sums up a line's loads or its stores in one address space.
type Access struct {
	Space    string `json:"space"` // GlobalSpace or LocalSpace
	Store    bool   `json:"store"`
	Requests uint64 `json:"requests"`
	// Cost is the sectors of global requests, or the bank conflicts of local ones.
	Cost uint64 `json:"cost"`
	// Excess is the part of the cost that the best layout of the same bytes would not have.
	Excess uint64 `json:"excess"`
}

// The address spaces of an Access.
const (
	GlobalSpace = "global"
	LocalSpace  = "local"
)

// A Source is the text of a file that lines of a program's kernels refer to.
type Source struct {
	Program string `json:"program"` // the ID
	File    string `json:"file"`
	Text    string `json:"text"`
}

// SourceText returns the text of one of a kernel's files, or "" if the profile lacks it.
func (p *Profile) SourceText(k *Kernel, file string) string {
	for _, s := range p.Sources {
		if s.Program == k.ID && s.File == file {
			return s.Text
		}
	}
	return ""
}

// SourceLine returns one line of such a file, without the blanks around it.
func (p *Profile) SourceLine(k *Kernel, file string, number int) string {
	for line := range strings.Lines(p.SourceText(k, file)) {
		if number--; number == 0 {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
