package ir_test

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
		file string
		line int
	}{
		"called by the user":        {at(library, 101, at(kernel, 32, launcher)), source, 32},
		"around the user's code":    {at(library, 101, launcher), source, 30},
		"in no file":                {at(&ir.Scope{}, 7, at(kernel, 32, nil)), source, 32},
		"in a kernel of the header": {at(library, 101, at(library, 102, nil)), header, 102},
	} {
		if file, line := c.pos.UsersLine(); file != c.file || line != c.line {
			t.Errorf("code %s is charged to %s:%d, want %s:%d", name, file, line, c.file, c.line)
		}
	}
}

func TestUnderlyingEndsInACircleOfTypedefs(t *testing.T) {
	base := &ir.SourceType{Name: "int", Size: 4}
	name := &ir.SourceType{Kind: ir.SourceAlias, Elem: &ir.SourceType{Kind: ir.SourceAlias, Elem: base}}
	if got := name.Underlying(); got != base {
		t.Errorf("got %+v, want int", got)
	}
	name.Elem.Elem = name
	if got := name.Underlying(); got.Kind != ir.SourceAlias {
		t.Errorf("got %+v, want a typedef", got)
	}
}
