package sources

import (
	"os"
	"slices"
	"strings"

	"vitro/internal/compiler"
)

// maxFileBytes bounds what is read from disk.
const maxFileBytes = 1 << 20

// Text returns the text of a file that a program was compiled from, or "" if it cannot be told.
func Text(p *compiler.Program, file string) string {
	var texts []string
	for _, unit := range p.Sources {
		for _, given := range append([]compiler.Header{{Name: unit.Name, Text: unit.Text}}, unit.Headers...) {
			if given.Name == file {
				texts = append(texts, given.Text)
			}
		}
	}
	if texts = slices.Compact(texts); len(texts) == 1 {
		return texts[0]
	}
	if texts != nil {
		return ""
	}
	return Read(file)
}

// Read returns the text of a source file on disk, or "" if there is none.
func Read(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return ""
	}
	text, _ := os.ReadFile(file) // a report can do without
	return string(text)
}

// OfProgram returns the fingerprint of all of a program's source or, if it has none, one with no size from its code.
func OfProgram(p *compiler.Program) Fingerprint {
	var text strings.Builder
	for _, unit := range p.Sources {
		text.WriteString(unit.Text)
	}
	f := FingerprintOf(text.String())
	if len(p.Sources) == 0 {
		f.ID = p.Digest.String()[:len(f.ID)]
	}
	return f
}

// IsIn reports whether path is a file with the text that f identifies.
func (f Fingerprint) IsIn(path string) bool {
	s := search{
		wanted: map[Fingerprint]bool{f: true}, sizes: map[int64]bool{f.Size: true}, found: map[Fingerprint]string{},
		bytesLeft: maxReadBytes,
	}
	s.try(path)
	return len(s.found) > 0
}
