// Package settings holds the table of the environment variables that Vitro reads.
//
// They are read with C's getenv, because Go's copy of the environment misses
// whatever the host program sets after it has loaded the library.
package settings

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"io"
	"os"
	"unsafe"
)

// Row describes a setting for people.
type Row struct {
	Name    string
	Default string // what holds when the variable is not set
	Meaning string
	// Internal says that only the commands set it, for a driver of the same build, so it may change.
	Internal bool
	// Check says why Get would ignore a value, or returns nil.
	Check func(value string) error
}

// Setting is an environment variable whose value is a T.
type Setting[T comparable] struct {
	Row
	parse func(string) (T, error)
}

var (
	rows     []Row
	warnings io.Writer = os.Stderr
)

// Rows returns the table.
func Rows() []Row { return rows }

func define[T comparable](name, byDefault string, parse func(string) (T, error), meaning string) *Setting[T] {
	return add(Row{Name: name, Default: byDefault, Meaning: meaning}, parse)
}

func defineInternal[T comparable](name, byDefault string, parse func(string) (T, error), meaning string) *Setting[T] {
	return add(Row{Name: name, Default: byDefault, Meaning: meaning, Internal: true}, parse)
}

func add[T comparable](row Row, parse func(string) (T, error)) *Setting[T] {
	row.Check = func(value string) error {
		_, err := parse(value)
		return err
	}
	rows = append(rows, row)
	return &Setting[T]{row, parse}
}

// Get reads the variable. The zero value stands for the default: it is the
// result when the variable is unset or empty and, after a warning on standard
// error, when its value is bad.
func (s *Setting[T]) Get() T {
	var byDefault T
	value := Getenv(s.Name)
	if value == "" {
		return byDefault
	}
	parsed, err := s.parse(value)
	if err != nil {
		s.Reject(err)
		return byDefault
	}
	return parsed
}

// Parse checks a value as Get would.
func (s *Setting[T]) Parse(value string) (T, error) { return s.parse(value) }

// Reject tells the user that the variable's value is ignored, and why.
func (s *Setting[T]) Reject(reason error) {
	fmt.Fprintf(warnings, "vitro: ignoring %s=%q: %v (default: %s)\n", s.Name, Getenv(s.Name), reason, s.Default)
}

// Getenv returns a variable of the process's present environment.
func Getenv(name string) string {
	key := C.CString(name)
	defer C.free(unsafe.Pointer(key))
	return C.GoString(C.getenv(key))
}
