package report

import (
	"encoding/json"
	"fmt"
	"os"
)

// HasField reports whether a file is a JSON object with some field, which tells the formats apart in any version.
func HasField(path, name string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	var fields map[string]json.RawMessage
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, &fields) == nil && fields[name] != nil
}

// A Format is one sort of saved result, which is decoded into a T.
type Format[T any] struct {
	Noun, List string // such as "a profile", and "kernels" for the list that each has
	Version    int    // the latest
	// Head returns a result's version, and whether it has the list.
	Head func(*T) (version int, listed bool)
}

// Decode reads a result of this or an earlier version. Its errors are to follow the file's name.
func (f Format[T]) Decode(data []byte) (*T, error) {
	// A field of the wrong type does not stop decoding, so the version is known even if the rest has changed.
	result := new(T)
	err := json.Unmarshal(data, result)
	switch version, listed := f.Head(result); {
	case version > f.Version:
		return nil, fmt.Errorf("has format version %d, and this Vitro reads up to %d", version, f.Version)
	case err != nil:
		return nil, fmt.Errorf("is not %s: %w", f.Noun, err)
	case version < 1 || !listed:
		return nil, fmt.Errorf("is not %s: it lacks a version or a list of %s", f.Noun, f.List)
	}
	return result, nil
}

// Read decodes a file. Its errors name the file.
func (f Format[T]) Read(path string) (*T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	result, err := f.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return result, nil
}
