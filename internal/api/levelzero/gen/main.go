// Command gen writes the glue of Level Zero's entry points. It runs in the folder of package levelzero.
package main

import (
	_ "embed"
	"regexp"
	"strings"

	"vitro/internal/api/gluegen"
)

//go:embed entries.txt
var table string

func main() { gluegen.Main(generate) }

// generate returns the text of each file, by its path.
func generate() (map[string][]byte, error) {
	api := gluegen.API{
		Table: table, Types: types(), Results: map[string]gluegen.Result{"": {C: "ze_result"}},
		Package: "levelzero", Imports: []string{"unsafe", "vitro/internal/api/glue", "vitro/internal/api/levelzero/ze"},
		Prefix: "ze", Codes: "ze.", Failure: "UNINITIALIZED", Versioned: true, Around: "AROUND",
	}
	cText, goText, err := api.Generate()
	return map[string][]byte{"../front/levelzero_entries.h": cText, "entries.go": goText}, err
}

// handleTables names the table of each type of handle.
var handleTables = map[string]string{
	"driver": "drivers", "device": "devices", "context": "contexts", "queue": "queues", "list": "lists",
	"pool": "pools", "event": "events", "fence": "fences", "module": "modules", "log": "logs",
	"kernel": "kernels", "physical": "physicals",
}

// types returns the types that the table may use. Besides handles and those listed here, there are
//
//	*T          a pointer that must not be null
//	?T          one that may be
//	counted:T   a count to read and write, and room for that many values
//
// where T is a type of Go. After * and ?, one with a capital belongs to package ze.
func types() map[string]gluegen.Type {
	const null = "INVALID_NULL_POINTER"
	types := map[string]gluegen.Type{
		"uint32":  {C: []string{"uint32_t"}, Go: []string{"uint32"}},
		"uint64":  {C: []string{"uint64_t"}, Go: []string{"uint64"}},
		"uintptr": {C: []string{"void*"}, Go: []string{"uintptr"}},
		"address": {C: []string{"void*"}, Go: []string{"uintptr"}, Invalid: null, None: "0"},
		"text":    {C: []string{"char**"}, Go: []string{"**byte"}},
		"handles": {C: []string{"uint32_t", "void*"}, Go: []string{"uint32", "*uintptr"}, Convert: "handleList{$0, $1}"},
		"bytes":   {C: []string{"size_t*", "void*"}, Go: []string{"*uint64", "*byte"}, Convert: "sizedAt($0, $1)", Invalid: null},
		"counted": {C: []string{"uint32_t*", "void*"}, Go: []string{"*uint32", "unsafe.Pointer"}, Convert: "countedAt[$:]($0, $1)", Invalid: null},
		"order": {
			C: []string{"void*", "uint32_t", "void*"}, Go: []string{"uintptr", "uint32", "*uintptr"},
			Convert: "order{$0, handleList{$1, $2}}",
		},
	}
	for name, table := range handleTables {
		types[name] = gluegen.Type{C: []string{"void*"}, Go: []string{"uintptr"}, Convert: table + ".Lookup($0)", Invalid: "INVALID_NULL_HANDLE"}
	}
	for _, key := range regexp.MustCompile(`[*?]\w+`).FindAllString(table, -1) {
		target := key[1:]
		if target != strings.ToLower(target) {
			target = "ze." + target
		}
		t := gluegen.Type{C: []string{"void*"}, Go: []string{"unsafe.Pointer"}, Convert: "(*" + target + ")($0)"}
		if key[0] == '*' {
			t.Invalid = null
		}
		types[key] = t
	}
	return types
}
