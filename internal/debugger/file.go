package debugger

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vitro/internal/debug/wire"
	"vitro/internal/filter"
	"vitro/internal/sources"
)

// File is the source of some kernels. Modules that have the same text under the same name share one.
type File struct {
	Number int    // from 1, in its session
	Path   string // absolute; empty for a string that no file on disk is known to hold
	Text   string // empty if it cannot be had

	name string // in the program
}

// Name returns what to call f: its path, from the working folder if it lies there.
func (f *File) Name() string {
	folder, _ := os.Getwd() // without one, the path stays absolute
	return cmp.Or(strings.TrimPrefix(f.Path, folder+"/"), f.name)
}

// Lines returns the lines of f's text.
func (f *File) Lines() (lines []string) {
	for line := range strings.Lines(f.Text) {
		lines = append(lines, strings.TrimRight(line, "\r\n\x00"))
	}
	return lines
}

// isCalled reports whether the user may mean f by that name.
func (f *File) isCalled(name string) bool {
	path, _ := filepath.Abs(name)
	return slices.ContainsFunc([]string{f.name, f.Path}, func(own string) bool {
		return own != "" && (own == name || own == path || strings.HasSuffix(own, "/"+name))
	})
}

// fileHolding finds the string in which a program has put the text of a file on disk, and counts the lines that
// it put before. If it put none, the string's lines are the file's, and it goes by that path from now on.
func fileHolding(files []*File, name string) (holder *File, linesBefore int) {
	text := strings.TrimRight(sources.Read(name), " \t\r\n")
	for _, f := range files {
		if before, _, found := strings.Cut(f.Text, text); found && text != "" {
			if linesBefore = strings.Count(before, "\n"); linesBefore == 0 && f.Path == "" {
				f.Path, _ = filepath.Abs(name)
			}
			return f, linesBefore
		}
	}
	return nil, 0
}

// Files returns the sources seen so far.
func (s *Session) Files() []*File { return s.files }

func fileCalled(files []*File, name string) *File {
	if i := slices.IndexFunc(files, func(f *File) bool { return f.isCalled(name) }); i >= 0 {
		return files[i]
	}
	return nil
}

// filesOf returns the files that have code in a module: those that were strings, then those on disk.
func (s *Session) filesOf(m *wire.Module, folder string) (files []*File) {
	for _, source := range m.Sources {
		if slices.Contains(m.Files, source.Name) {
			files = append(files, s.intern(source.Name, source.Text, func() string {
				wanted := sources.FingerprintOf(source.Text)
				return sources.Find(folder, []sources.Fingerprint{wanted})[wanted]
			}))
		}
	}
	for _, name := range m.Files {
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(folder, name)
		}
		if !slices.ContainsFunc(files, func(f *File) bool { return f.name == name }) {
			files = append(files, s.intern(name, sources.Read(path), func() string { return path }))
		}
	}
	return files
}

func (s *Session) intern(name, text string, path func() string) *File {
	for _, f := range s.files {
		if f.name == name && f.Text == text {
			return f
		}
	}
	f := &File{Number: len(s.files) + 1, Path: path(), Text: text, name: name}
	s.files = append(s.files, f)
	return f
}

// Place is a position in the source. Without line information it has only the function.
type Place struct {
	Function     string
	File         *File
	Line, Column int
}

func (p Place) String() string {
	if p.File == nil {
		return p.Function
	}
	return fmt.Sprintf("%s at %s:%d", p.Function, p.File.Name(), p.Line)
}

func (m *module) place(p wire.Place) Place {
	place := Place{Function: filter.KernelName(p.Function), Line: p.Line, Column: p.Column}
	if i := slices.IndexFunc(m.files, func(f *File) bool { return f.name == p.File }); i >= 0 {
		place.File = m.files[i]
	} else if p.File != "" {
		place.File = &File{name: p.File}
	}
	return place
}
