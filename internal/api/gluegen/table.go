// Package gluegen writes both halves of an API's glue from one table of entry
// points: the C front's stubs, and the guarded Go functions that they call.
//
// A table has a row for each entry point, under a heading that names its list:
//
//	[LIST]
//	name(type, type:argument, ...) result option...
//
// The types and the result are keys of API.Types and API.Results; without a
// result, the entry point returns a status. The options are
//
//	go=F      the Go function that does the work, if it is not named after the entry point
//	fails=E   there is no such function: once its handles are checked, the call fails with E
//	c=F       the list names the hand-written C function F, which may call the stub
//	only=F    the same, but there is no stub and no Go function
//
// Blank lines and lines that begin with # are ignored.
package gluegen

import (
	"fmt"
	"regexp"
	"strings"
)

// API describes an API to the generator. The generated Go code expects its
// package to have a glue.Guard named guard and a func codeOf(error) int32. The
// C code expects a struct vitro_api named api.
type API struct {
	Table   string
	Package string
	Imports []string
	Prefix  string // what every entry point's name has, and its Go function's lacks
	Codes   string // what qualifies the name of an error in Go
	Failure string // the status in C when the core cannot be used
	Types   map[string]Type
	Results map[string]Result // with the status under ""
}

// Type turns one or more C parameters into one argument of a Go function.
type Type struct {
	C, Go []string // the parameters' types in either language

	// Convert is the argument, with $0, $1… for the parameters and $: for what
	// follows the colon in the table. Empty means $0.
	Convert string

	// If Invalid is set, the argument is a pointer, and nil gives that error.
	Invalid string
}

// Result is what an entry point returns. Its Go function returns an error,
// after a uintptr if Value is set.
type Result struct {
	C      string
	Value  bool   // an address or a handle, which is null on failure
	Report string // the C type of a last parameter that receives the status, if there is one
}

type entry struct {
	name, list  string
	params      []param
	result      Result
	goFunc      string
	fails       string
	cFunc       string
	withoutCore bool
}

type param struct {
	Type
	argument string
}

func (api *API) parse() ([]entry, error) {
	row := regexp.MustCompile(`^(\w+)\(([^)]*)\)(.*)$`)
	var entries []entry
	var list string
	for line := range strings.Lines(api.Table) {
		line = strings.TrimSpace(line)
		switch match := row.FindStringSubmatch(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			list = strings.Trim(line, "[]")
		case match == nil:
			return nil, fmt.Errorf("malformed row %q", line)
		default:
			e, err := api.parseRow(match[1], match[2], match[3])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", match[1], err)
			}
			e.list = list
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (api *API) parseRow(name, params, rest string) (entry, error) {
	bare := strings.TrimPrefix(name, api.Prefix)
	e := entry{name: name, result: api.Results[""], goFunc: strings.ToLower(bare[:1]) + bare[1:], cFunc: stubPrefix + name}
	for text := range strings.FieldsFuncSeq(params, func(r rune) bool { return r == ',' }) {
		key, argument, _ := strings.Cut(strings.TrimSpace(text), ":")
		t, ok := api.Types[key]
		if !ok {
			return e, fmt.Errorf("unknown type %q", key)
		}
		e.params = append(e.params, param{t, argument})
	}
	for word := range strings.FieldsSeq(rest) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "go":
			e.goFunc = value
		case "fails":
			e.fails = value
		case "c", "only":
			e.cFunc, e.withoutCore = value, key == "only"
		default:
			var ok bool
			if e.result, ok = api.Results[word]; !ok {
				return e, fmt.Errorf("unknown result or option %q", word)
			}
		}
	}
	return e, nil
}
