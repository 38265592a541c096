package counters

import (
	"testing"

	"vitro/internal/compiler/ir"
)

func TestHeadersAreChargedToTheUser(t *testing.T) {
	const source, header = "/src/a.cpp", "/opt/include/sycl/b.hpp"
	kernel, library := &ir.Scope{File: source, Line: 30}, &ir.Scope{File: header, Line: 100}
	at := func(s *ir.Scope, line int32, caller *ir.Pos) *ir.Pos {
		return &ir.Pos{Scope: s, Line: line, InlinedAt: caller}
	}
	launcher := at(&ir.Scope{File: header, Parent: kernel}, 115, nil)
	for name, c := range map[string]struct {
		pos  *ir.Pos
		want Line
	}{
		"called by the user":        {at(library, 101, at(kernel, 32, launcher)), Line{source, 32}},
		"around the user's code":    {at(library, 101, launcher), Line{source, 30}},
		"in no file":                {at(&ir.Scope{}, 7, at(kernel, 32, nil)), Line{source, 32}},
		"in a kernel of the header": {at(library, 101, at(library, 102, nil)), Line{header, 102}},
	} {
		if got, ok := usersLine(c.pos); !ok || got != c.want {
			t.Errorf("code %s is charged to %v, want %v", name, got, c.want)
		}
	}
}
