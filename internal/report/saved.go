package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// Saved is the content of a file whose format is not known yet.
type Saved struct {
	Path string
	Data []byte
}

// Load reads a file once, so it may be a pipe. Of one that cannot be a JSON object, it takes only the start.
func Load(path string) (Saved, error) {
	file, err := os.Open(path)
	if err != nil {
		return Saved{}, err
	}
	in := bufio.NewReader(file)
	data, _ := in.Peek(in.Size()) // an error comes again when the rest is read
	if start := bytes.TrimSpace(data); len(start) == 0 || start[0] == '{' {
		data, err = io.ReadAll(in)
	}
	return Saved{path, data}, errors.Join(err, file.Close())
}

// Has reports whether the file is a JSON object with some field, which tells the formats apart in any version.
func (s Saved) Has(field string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal(s.Data, &fields) == nil && fields[field] != nil
}

// A Format is one sort of saved result, which is decoded into a T.
type Format[T any] struct {
	Noun, List string // such as "a profile", and "kernels" for the list that each has
	Version    int    // the latest
	// Head returns a result's version, and whether it has the list.
	Head func(*T) (version int, listed bool)
	// Accept, if not nil, completes a result, or says what in it no run can have written.
	Accept func(*T) error
}

// Decode reads a result of this or an earlier version. Its errors name the file.
func (f Format[T]) Decode(s Saved) (*T, error) {
	// A field of the wrong type does not stop decoding, so the version is known even if the rest has changed.
	result := new(T)
	err := json.Unmarshal(s.Data, result)
	switch version, listed := f.Head(result); {
	case version > f.Version:
		return nil, fmt.Errorf("%s has format version %d, and this Vitro reads up to %d", s.Path, version, f.Version)
	case err != nil:
		return nil, fmt.Errorf("%s is not %s: %w", s.Path, f.Noun, err)
	case version < 1 || !listed:
		return nil, fmt.Errorf("%s is not %s: it lacks a version or a list of %s", s.Path, f.Noun, f.List)
	case f.Accept != nil:
		if err := f.Accept(result); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", s.Path, err)
		}
	}
	return result, nil
}

// Read loads and decodes a file.
func (f Format[T]) Read(path string) (*T, error) {
	saved, err := Load(path)
	if err != nil {
		return nil, err
	}
	return f.Decode(saved)
}

// NewEncoder returns an encoder for JSON that people can read and compare too.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder
}
