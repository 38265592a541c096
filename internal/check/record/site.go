package record

import (
	"strings"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/filter"
	"vitro/internal/report/findings"
	"vitro/internal/sources"
)

// Generated code can have chains and lines of any length.
const (
	maxCalls     = 32
	maxLineBytes = 1000
)

// SiteAt returns the place and the chain of calls of an instruction whose position, if any, is p.
func SiteAt(p *ir.Pos) (s findings.Site) {
	if p == nil {
		return s
	}
	s.File, s.Line = p.UsersLine()
	for ; p != nil && len(s.Calls) < maxCalls; p = p.InlinedAt {
		function := p.Scope
		for function.Parent != nil {
			function = function.Parent
		}
		at := findings.Place{File: p.File(), Line: int(p.Line), Column: int(p.Column)}
		if s.Column == 0 && at.File == s.File && at.Line == s.Line {
			s.Column = at.Column
		}
		s.Calls = append(s.Calls, findings.Frame{Function: filter.KernelName(function.Name), Place: at})
	}
	return s
}

// sourceLine returns the text of a place's line, or "" if it cannot be told.
func sourceLine(p *compiler.Program, at findings.Place) string {
	number := 0
	for line := range strings.Lines(sources.Text(p, at.File)) {
		if number++; number == at.Line {
			return strings.TrimRight(line[:min(len(line), maxLineBytes)], "\r\n")
		}
	}
	return ""
}
