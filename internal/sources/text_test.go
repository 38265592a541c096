package sources

import (
	"testing"

	"vitro/internal/compiler"
)

func TestTextFollowsLineDirectives(t *testing.T) {
	p := &compiler.Program{Sources: []compiler.Source{{Name: "program.cl", Text: `preamble
#line 1 "/gone/a.cl"
a1
 # 2 "/gone/b.cl" 1
b2
#line 3 "/gone/a.cl"
a3
#line 5
a5
#line 99999999999999999999
far
`}}}
	for file, want := range map[string]string{"/gone/a.cl": "a1\n\na3\n\na5", "/gone/b.cl": "\nb2", "/gone/c.cl": ""} {
		if got := Text(p, file); got != want {
			t.Errorf("the text of %s is %q, want %q", file, got, want)
		}
	}
}
