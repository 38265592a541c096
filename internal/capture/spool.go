package capture

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"vitro/internal/atomicfile"
	"vitro/internal/report"
)

const (
	launchSuffix = ".launch"
	// leastFileBytes is what a small file takes of a disk. Counting it bounds the number of files too.
	leastFileBytes = 4 << 10
)

// A spool is a folder with a file for each chunk and launch. Any number of processes share it, and
// each file appears whole, so it can be packed however they end.
type spool struct {
	folder string
	limit  int64
	used   atomic.Int64 // by this process
}

var errFull = errors.New("the capture has reached its size")

// ChunkPath returns the file of a chunk in a spool's folder.
func ChunkPath(folder, id string) string { return filepath.Join(folder, id) }

func (s *spool) reserve(size int) error {
	if s.used.Add(int64(max(size, leastFileBytes))) > s.limit {
		return fmt.Errorf("%w of %s: raise --max-size, or choose fewer launches", errFull, report.ByteCount(uint64(s.limit)))
	}
	return nil
}

func (s *spool) full() bool { return s.used.Load() > s.limit }

// add appends a chunk to a blob.
func (s *spool) add(b *Blob, chunk []byte) error {
	sum := sha256.Sum256(chunk)
	id := hex.EncodeToString(sum[:16])
	b.Size, b.Chunks = b.Size+int64(len(chunk)), append(b.Chunks, id)
	if _, err := os.Stat(ChunkPath(s.folder, id)); err == nil {
		return nil
	}
	if err := s.reserve(len(chunk)); err != nil {
		return err
	}
	return atomicfile.Write(ChunkPath(s.folder, id), chunk)
}

// save writes a launch's file, or replaces it.
func (s *spool) save(name string, l *Launch) error {
	text, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(s.folder, name+launchSuffix), text)
}

// A Spooled is a launch in a spool's folder.
type Spooled struct {
	Path    string         `json:"-"`
	Number  uint64         `json:"number"`
	Process report.Process `json:"process"`
}

// FirstProcess returns the process by which the launch's file is named.
func (s Spooled) FirstProcess() report.Process { return s.Process }

// Collect lists the launches in a spool's folder, by process and number. It returns what it could
// read, even with an error.
func Collect(folder string) (all []Spooled, err error) {
	files, err := os.ReadDir(folder)
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), launchSuffix) {
			continue
		}
		s := Spooled{Path: filepath.Join(folder, file.Name())}
		text, readErr := os.ReadFile(s.Path)
		if readErr == nil {
			readErr = json.Unmarshal(text, &s)
		}
		if err = errors.Join(err, readErr); readErr == nil {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b Spooled) int { return cmp.Or(a.Process.Compare(b.Process), cmp.Compare(a.Number, b.Number)) })
	return all, err
}
