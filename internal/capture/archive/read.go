package archive

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"vitro/internal/capture"
)

// These bound what a small file can make a reader allocate.
const (
	maxTextBytes    = 64 << 20
	maxProgramBytes = 1 << 30
)

// A File is an open capture. It reads launches and chunks only when asked for them.
type File struct {
	Header
	entries map[string]*zip.File
}

// Open reads the header of a capture of this or an earlier version.
func Open(r io.ReaderAt, size int64) (*File, error) {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, errors.New("it is not a capture, or it is cut short")
	}
	f := &File{entries: map[string]*zip.File{}}
	for _, entry := range z.File {
		f.entries[entry.Name] = entry
	}
	// A field of the wrong type does not stop decoding, so the version is known even if the rest has changed.
	switch err := decode(f, headerName, &f.Header); {
	case f.Version > Version:
		return nil, fmt.Errorf("it has format version %d, and this Vitro reads up to %d", f.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("it is not a capture: %w", err)
	case f.Version < 1 || f.Launches < 0 || f.Launches > len(f.entries):
		return nil, errors.New("it is damaged: its header is impossible")
	}
	return f, nil
}

// Launch returns one of the launches, counted from 0. It is valid, and all its chunks are in the file.
func (f *File) Launch(i int) (*capture.Launch, error) {
	l := new(capture.Launch)
	err := decode(f, launchName(i), l)
	if err == nil {
		err = l.Validate()
	}
	if err == nil {
		err = f.findChunks(l)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", launchName(i), err)
	}
	return l, nil
}

func (f *File) findChunks(l *capture.Launch) error {
	for _, blob := range l.Blobs() {
		for i, id := range blob.Chunks {
			if entry := f.entries[chunkFolder+id]; entry == nil || entry.UncompressedSize64 != uint64(blob.ChunkSize(i)) {
				return fmt.Errorf("the chunk %q is missing, or of the wrong size", id)
			}
		}
	}
	if l.Program.Size > maxProgramBytes {
		return errors.New("its program is too large")
	}
	return nil
}

// Chunk reads a chunk of one of a launch's blobs into a buffer, in place of what that held.
func (f *File) Chunk(into *bytes.Buffer, b *capture.Blob, i int) error {
	into.Reset()
	return f.read(into, chunkFolder+b.Chunks[i])
}

// Program returns a launch's program binary.
func (f *File) Program(l *capture.Launch) ([]byte, error) {
	var binary bytes.Buffer
	for _, id := range l.Program.Chunks {
		if err := f.read(&binary, chunkFolder+id); err != nil {
			return nil, err
		}
	}
	return binary.Bytes(), nil
}

func decode[T Header | capture.Launch](f *File, name string, into *T) error {
	var text bytes.Buffer
	if err := f.read(&text, name); err != nil {
		return err
	}
	return json.Unmarshal(text.Bytes(), into)
}

// read appends an entry. Package zip checks that it has the size and the checksum that it claims.
func (f *File) read(into *bytes.Buffer, name string) error {
	entry := f.entries[name]
	if entry == nil || entry.UncompressedSize64 > maxTextBytes {
		return fmt.Errorf("%q is missing, or too large", name)
	}
	r, err := entry.Open()
	if err == nil {
		_, err = into.ReadFrom(r)
		err = errors.Join(err, r.Close())
	}
	if err != nil {
		return fmt.Errorf("%q is damaged: %w", name, err)
	}
	return nil
}
