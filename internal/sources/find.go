// Package sources deals with the source strings that programs hand to the driver: it finds the files
// that they came from, saves them, and substitutes edited copies.
package sources

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Fingerprint identifies a source text, apart from the blanks at its end, which programs drop or
// add as they read a file.
type Fingerprint struct {
	ID   string // 16 hexadecimal digits
	Size int64
}

// FingerprintOf returns the fingerprint of text.
func FingerprintOf(text string) Fingerprint {
	text = strings.TrimRight(text, " \t\r\n\x00")
	sum := sha256.Sum256([]byte(text))
	return Fingerprint{hex.EncodeToString(sum[:8]), int64(len(text))}
}

// These bound a search, so that it is quick even in a home folder or on a network file system.
const (
	maxEntries   = 20000    // names looked at, for each starting folder
	maxReadBytes = 32 << 20 // likewise
	maxDepth     = 4        // folders below the start
	maxBlanks    = 16       // at the end of a file
)

// Find returns, for each text that it can, the path of a file with that text near dir: under it,
// or else under its parent, as when a program runs in its build folder. The shallowest file wins,
// then the first by name. It passes over hidden files and links to folders.
func Find(dir string, texts []Fingerprint) map[Fingerprint]string {
	s := search{wanted: map[Fingerprint]bool{}, sizes: map[int64]bool{}, found: map[Fingerprint]string{}}
	for _, text := range texts {
		if text.Size > 0 {
			s.wanted[text], s.sizes[text.Size] = true, true
		}
	}
	s.walk(dir, "")
	if parent := filepath.Dir(dir); parent != filepath.Dir(parent) { // nothing under the root is near
		s.walk(parent, dir)
	}
	return s.found
}

// Name returns the path, from dir, of the file that Find gives for one text, or "" if there is none.
func Name(dir, text string) string {
	f := FingerprintOf(text)
	name, _ := filepath.Rel(dir, Find(dir, []Fingerprint{f})[f]) // no path leads from an absolute one to ""
	return name
}

type search struct {
	wanted map[Fingerprint]bool
	sizes  map[int64]bool
	found  map[Fingerprint]string

	entriesLeft int
	bytesLeft   int64
}

func (s *search) done() bool {
	return len(s.found) == len(s.wanted) || s.entriesLeft <= 0 || s.bytesLeft <= 0
}

// walk goes breadth first through root, but not into the folder skip.
func (s *search) walk(root, skip string) {
	s.entriesLeft, s.bytesLeft = maxEntries, maxReadBytes
	level := []string{root}
	for range maxDepth + 1 {
		var next []string
		for _, dir := range level {
			for _, e := range s.list(dir) {
				switch path := filepath.Join(dir, e.Name()); {
				case strings.HasPrefix(e.Name(), ".") || path == skip:
				case e.IsDir():
					next = append(next, path)
				default:
					s.try(path)
				}
			}
		}
		level = next
	}
}

// list returns as many of a folder's entries as the bounds allow, by name.
func (s *search) list(dir string) []fs.DirEntry {
	if s.done() {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	entries, _ := f.ReadDir(s.entriesLeft) // what could be listed is still worth a look
	s.entriesLeft -= len(entries)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

func (s *search) try(path string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > s.bytesLeft || !s.couldMatch(info.Size()) {
		return
	}
	s.bytesLeft -= info.Size()
	text, err := os.ReadFile(path)
	if err != nil {
		return
	}
	if f := FingerprintOf(string(text)); s.wanted[f] && s.found[f] == "" {
		s.found[f] = path
	}
}

func (s *search) couldMatch(fileSize int64) bool {
	for blanks := range int64(maxBlanks + 1) {
		if s.sizes[fileSize-blanks] {
			return true
		}
	}
	return false
}
