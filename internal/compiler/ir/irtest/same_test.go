package irtest

import (
	"strings"
	"testing"
)

func TestCompareModules(t *testing.T) {
	const text = `
global @count global size=4 align=4
func @f(%x: i32, %d: i32): i32 {
  store @count, i32 1
  %q = sdiv %x, %d
  %sum = add %q, 1 nsw
  %more = icmp sgt %sum, %q
  %r = select %more, %q, 0
  return %r
}
kernel @k(%out: ptr.global) {
  %id = query global_id 0
  %p = index %out, %id * 8
  store %p, %id
  return
}`
	for _, c := range []struct{ old, replacement, want string }{
		{"select %more", "select true", ""}, // the promise of nsw allows it
		{"sdiv", "udiv", "the result is"},
		{"i32 1\n", "i32 2\n", "byte 0 of @count"},
		{"global_id", "local_id", "the buffer of parameter 0"},
		{"* 8", "* 8000", "bad access"},
	} {
		after := Parse(t, strings.Replace(text, c.old, c.replacement, 1))
		Verify(t, after)
		err := compareModules(Parse(t, text), after)
		if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("with %q: got %v, want %q", c.replacement, err, c.want)
		}
	}
	never := Parse(t, "func @f() {\nunreachable\n}")
	if compareModules(never, never) == nil {
		t.Error("a function that never ran has passed")
	}
}
