// Package journal lets a process keep records and running totals that outlive it, however it dies.
//
// A journal is a file of entries. Each has a label, which never changes, and a payload, which the
// process updates through a shared mapping, so that an update costs no system call and nothing needs
// flushing. Only the build that wrote a journal reads it, so it has no version.
package journal

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"vitro/internal/room"
)

// An entry is the lengths of its label and payload, then the label as JSON, then the payload. Each
// is padded to 8 bytes.
const headBytes = 16

// ErrFull says that a journal has reached the size that it was given.
var ErrFull = errors.New("the journal is full")

// A Journal is the writing end of a file whose labels are of type L. It is never closed, and is not
// safe for concurrent use.
type Journal[L any] struct {
	path    string
	mapping []byte // only the first size bytes are backed by the file
	size    int
}

// Create starts a journal of at most maxBytes in folder, under a new name that ends in suffix.
func Create[L any](folder, suffix string, maxBytes int) (*Journal[L], error) {
	file, err := os.CreateTemp(folder, "*"+suffix)
	if err != nil {
		return nil, err
	}
	mapping, err := syscall.Mmap(int(file.Fd()), 0, maxBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	return &Journal[L]{path: file.Name(), mapping: mapping}, errors.Join(err, file.Close())
}

// Size returns the bytes used so far.
func (j *Journal[L]) Size() int { return j.size }

// Append adds an entry, and returns the place of its payload, which is aligned to 8 bytes.
//
// The entry goes through the file rather than the mapping, so that a full disk is an error here and
// not a SIGBUS later. The file is opened anew each time, since the host may close descriptors that it
// does not know of.
func (j *Journal[L]) Append(label L, payload []byte) ([]byte, error) {
	text, err := json.Marshal(label)
	if err != nil {
		return nil, err
	}
	start := headBytes + padded(len(text))
	entry := make([]byte, start+padded(len(payload)))
	if j.size+len(entry) > len(j.mapping) {
		return nil, ErrFull
	}
	if err := room.ForFile(int64(j.size + len(entry))); err != nil {
		return nil, err
	}
	binary.NativeEndian.PutUint64(entry, uint64(len(text)))
	binary.NativeEndian.PutUint64(entry[8:], uint64(len(payload)))
	copy(entry[headBytes:], text)
	copy(entry[start:], payload)

	file, err := os.OpenFile(j.path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	_, err = file.WriteAt(entry, int64(j.size))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	place := j.mapping[j.size+start:][:len(payload)]
	j.size += len(entry)
	return place, nil
}

func padded(n int) int { return (n + 7) &^ 7 }

// An Entry is a label with its payload, as read back.
type Entry[L any] struct {
	Label   L
	Payload []byte
}

// Read returns the entries of a journal whose process may still be running. It leaves out a last
// one that is not yet whole.
func Read[L any](path string) ([]Entry[L], error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var entries []Entry[L]
	for len(data) >= headBytes {
		labelBytes, payloadBytes := binary.NativeEndian.Uint64(data), binary.NativeEndian.Uint64(data[8:])
		rest := data[headBytes:]
		room := uint64(len(rest) &^ 7)
		if labelBytes > room || payloadBytes > room-uint64(padded(int(labelBytes))) {
			break
		}
		start := padded(int(labelBytes))
		e := Entry[L]{Payload: rest[start:][:payloadBytes]}
		if err := json.Unmarshal(rest[:labelBytes], &e.Label); err != nil {
			return entries, fmt.Errorf("%s is damaged: %w", path, err)
		}
		entries = append(entries, e)
		data = rest[start+padded(len(e.Payload)):]
	}
	return entries, nil
}

// ReadAll returns the entries of each journal in folder whose name ends in suffix, and that has any. It
// returns what it could read, even with an error.
func ReadAll[L any](folder, suffix string) (journals [][]Entry[L], err error) {
	files, err := os.ReadDir(folder)
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), suffix) {
			continue
		}
		entries, readErr := Read[L](filepath.Join(folder, file.Name()))
		if err = errors.Join(err, readErr); len(entries) > 0 {
			journals = append(journals, entries)
		}
	}
	return journals, err
}
