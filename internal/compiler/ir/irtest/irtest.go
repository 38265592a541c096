// Package irtest helps to test passes: a golden file shows the reviewer what a
// pass changed, and running both versions shows that the change is right.
package irtest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vitro/internal/compiler/ir"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Parse returns the valid module that text describes.
func Parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse(text)
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return m
}

// Verify checks that m is valid, and that its text reads back as itself.
func Verify(t testing.TB, m *ir.Module) {
	t.Helper()
	text := m.String()
	if err := ir.Verify(m); err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	if again := Parse(t, text).String(); again != text {
		t.Fatalf("this text:\n%s\nreads back as:\n%s", text, again)
	}
}

// Golden checks that a file holds text, or with -update makes it so.
func Golden(t testing.TB, path, text string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want := read(t, path); want != text {
		t.Errorf("%s differs (-update rewrites it); got:\n%s\nwant:\n%s", path, text, want)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Case is one file of IR.
type Case struct {
	*testing.T
	Path, Text string
}

// Each runs test on each file that matches pattern, as a subtest.
func Each(t *testing.T, pattern string, test func(c *Case)) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(&Case{t, path, read(t, path)}) })
	}
}

// Parse returns a new copy of the case's module.
func (c *Case) Parse() *ir.Module {
	c.Helper()
	return Parse(c.T, c.Text)
}

// Verify is the function Verify.
func (c *Case) Verify(m *ir.Module) {
	c.Helper()
	Verify(c.T, m)
}

// Golden compares m with the .golden file beside the case's own.
func (c *Case) Golden(m *ir.Module) {
	c.Helper()
	_, text, _ := strings.Cut(m.String(), "\n\n") // without the version
	Golden(c.T, strings.TrimSuffix(c.Path, filepath.Ext(c.Path))+".golden", text)
}

// SameResults is the function SameResults.
func (c *Case) SameResults(before, after *ir.Module) {
	c.Helper()
	SameResults(c.T, before, after)
}
