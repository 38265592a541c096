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
//	since=N   in a versioned API, the first minor version that has the entry point
//	slot=N    in a versioned API, its place in the list, if that does not follow the row before
//
// Blank lines and lines that begin with # are ignored.
package gluegen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// API describes an API to the generator. The generated Go code expects its
// package to have a glue.Guard named guard and a func codeOf(error) int32. The
// C code expects a struct vitro_api named api.
type API struct {
	Table   string
	Package string
	Imports []string
	Prefix  string // what every entry point's name has; its Go function's lacks that and any small letters after it
	Codes   string // what qualifies the name of an error in Go
	Failure string // the status in C when the core cannot be used
	Types   map[string]Type
	Results map[string]Result // with the status under ""

	// Versioned says that the lists are tables which grow from version to version.
	Versioned bool

	// Around names a C macro through which every stub makes its call, if any. It
	// gets the entry point's name, the call, and the address of each parameter.
	Around string

	// Lifetime returns the calls of glue.Watch's methods that say which objects an entry point makes
	// or releases. They name the parameters a0, a1…
	Lifetime func(Signature) string

	// Names lists the tables of names to make. They are read from below Folder, the API's own.
	Names  []NameTable
	Folder string
}

// A Signature describes an entry point to API.Lifetime.
type Signature struct {
	Name         string
	Params       []string // for each parameter in C, the key of the type that it belongs to
	ReturnsValue bool
}

func (e entry) signature() Signature {
	s := Signature{Name: e.name, ReturnsValue: e.result.Value}
	for _, p := range e.params {
		for range p.C {
			s.Params = append(s.Params, p.key)
		}
	}
	return s
}

// Type turns one or more C parameters into one argument of a Go function.
type Type struct {
	C, Go []string // the parameters' types in either language

	// Convert is the argument, with $0, $1… for the parameters and $: for what
	// follows the colon in the table. Empty means $0.
	Convert string

	// Show is the parameters as text, in expressions that are written like Convert.
	// Empty means show.Value of each.
	Show string

	// If Invalid is set, an argument that is None, by default nil, gives that error.
	Invalid, None string
}

// SetShow sets the Show of some types, by their names.
func SetShow(types map[string]Type, shows map[string]string) {
	for name, show := range shows {
		t := types[name]
		t.Show = show
		types[name] = t
	}
}

// Result is what an entry point returns. Its Go function returns an error,
// after a uintptr if Value is set.
type Result struct {
	C      string
	Value  bool   // an address or a handle, which is null on failure
	Report string // the C type of a last parameter that receives the status, if there is one
}

type list struct {
	name    string
	entries []entry
}

type entry struct {
	name        string
	slot, since int
	params      []param
	result      Result
	goFunc      string
	fails       string
	cFunc       string
	withoutCore bool
}

type param struct {
	Type
	key, argument string
}

func (api *API) parse() ([]list, error) {
	row := regexp.MustCompile(`^(\w+)\(([^)]*)\)(.*)$`)
	var lists []list
	slot := 0
	for line := range strings.Lines(api.Table) {
		line = strings.TrimSpace(line)
		switch match := row.FindStringSubmatch(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			lists, slot = append(lists, list{name: strings.Trim(line, "[]")}), 0
		case match == nil || lists == nil:
			return nil, fmt.Errorf("malformed row %q", line)
		default:
			e, err := api.parseRow(match[1], match[2], match[3])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", match[1], err)
			}
			e.slot = max(e.slot, slot)
			slot = e.slot + 1
			last := &lists[len(lists)-1]
			last.entries = append(last.entries, e)
		}
	}
	return lists, nil
}

func (api *API) parseRow(name, params, rest string) (entry, error) {
	bare := strings.TrimLeftFunc(strings.TrimPrefix(name, api.Prefix), unicode.IsLower)
	e := entry{name: name, result: api.Results[""], goFunc: strings.ToLower(bare[:1]) + bare[1:], cFunc: stubPrefix + name}
	for text := range strings.FieldsFuncSeq(params, func(r rune) bool { return r == ',' }) {
		key, argument, _ := strings.Cut(strings.TrimSpace(text), ":")
		t, ok := api.Types[key]
		if !ok {
			return e, fmt.Errorf("unknown type %q", key)
		}
		e.params = append(e.params, param{t, key, argument})
	}
	for word := range strings.FieldsSeq(rest) {
		var err error
		switch key, value, _ := strings.Cut(word, "="); key {
		case "go":
			e.goFunc = value
		case "since":
			e.since, err = strconv.Atoi(value)
		case "slot":
			e.slot, err = strconv.Atoi(value)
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
		if err != nil {
			return e, err
		}
	}
	return e, nil
}

// A Row describes an entry point, for generators that make more of the table than its glue.
type Row struct {
	List, Name string
	Since      int
	Params     []string // the types in C
}

// Rows returns the table's entry points, in order.
func (api *API) Rows() ([]Row, error) {
	lists, err := api.parse()
	var rows []Row
	for _, l := range lists {
		for _, e := range l.entries {
			row := Row{List: l.name, Name: e.name, Since: e.since}
			for _, p := range e.params {
				row.Params = append(row.Params, p.C...)
			}
			rows = append(rows, row)
		}
	}
	return rows, err
}
