package sources

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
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
	return cmp.Or(marked(p, file), Read(file))
}

var lineDirective = regexp.MustCompile(`^\s*#\s*(?:line)?\s*(\d+)\s*("(?:[^"\\]|\\.)*")?`)

// marked returns the lines that #line directives give to a file, each at its number. A program that embeds
// its kernels names them so, after files that only its builder had.
func marked(p *compiler.Program, file string) string {
	var lines []string
	for _, unit := range p.Sources {
		inFile, number := false, 0
		for line := range strings.Lines(unit.Text) {
			if directive := lineDirective.FindStringSubmatch(line); directive != nil {
				number, _ = strconv.Atoi(directive[1]) // one that overflows is out of range below
				if name, err := strconv.Unquote(directive[2]); err == nil {
					inFile = name == file
				}
			} else if inFile && number > 0 && number <= maxFileBytes {
				lines = append(lines, make([]string, max(number-len(lines), 0))...)
				lines[number-1] = strings.TrimSuffix(line, "\n")
				number++
			}
		}
	}
	return strings.Join(lines, "\n")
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
