// Package must lets a test's set-up go on only if a step has worked.
package must

import "testing"

// Do ends the test unless err is nil.
func Do(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Get returns a call's value, or panics with its error: Go lets no test be passed beside the two.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
