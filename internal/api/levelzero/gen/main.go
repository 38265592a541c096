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
func generate(folder string) (map[string][]byte, error) {
	api := describe(folder)
	cText, goText, err := api.Generate()
	if err != nil {
		return nil, err
	}
	rows, err := api.Rows()
	cText, goText = withCallbacks(cText, goText, rows)
	return map[string][]byte{"../front/levelzero_entries.h": cText, "entries.go": goText}, err
}

func describe(folder string) *gluegen.API {
	return &gluegen.API{
		Table: table, Types: types(), Results: map[string]gluegen.Result{"": {C: "ze_result"}},
		Package: "levelzero", Imports: []string{"unsafe", "vitro/internal/api/glue", "vitro/internal/api/levelzero/ze"},
		Prefix: "ze", Codes: "ze.", Failure: "UNINITIALIZED", Versioned: true, Around: "AROUND", Lifetime: lifetime,
		Folder: folder, Names: []gluegen.NameTable{{Variable: "resultNames", Type: "Result", First: `{Name: "ZE_RESULT_SUCCESS"},`, CName: resultName}},
	}
}

func resultName(name string) string {
	if name == "NOT_READY" || strings.HasPrefix(name, "WARNING_") {
		return "ZE_RESULT_" + name
	}
	return "ZE_RESULT_ERROR_" + name
}

// handleTables names the table of each type of handle.
var handleTables = map[string]string{
	"driver": "drivers", "device": "devices", "context": "contexts", "queue": "queues", "list": "lists",
	"pool": "pools", "event": "events", "fence": "fences", "module": "modules", "log": "logs",
	"kernel": "kernels", "physical": "physicals", "image": "zeImages", "sampler": "samplers",

	"group": "metricGroups", "metric": "metricHandles", "programmable": "programmables",
	"querypool": "queryPools", "query": "queries", "streamer": "streamers", "tracer": "tracers",
	"session": "debugSessions",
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
		"uint8":   {C: []string{"uint8_t"}, Go: []string{"uint8"}},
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
	types["bool"] = gluegen.Type{C: []string{"uint8_t"}, Go: []string{"uint8"}, Convert: "$0 != 0"}
	types["name"] = gluegen.Type{C: []string{"char*"}, Go: []string{"*byte"}, Invalid: null}
	types["value"] = gluegen.Type{C: []string{"size_t", "void*"}, Go: []string{"uint64", "*byte"}, Convert: "$0, $1"}
	// A struct of 16 bytes is passed as two integers would be.
	types["thread"] = gluegen.Type{C: []string{"uint64_t", "uint64_t"}, Go: []string{"uint64", "uint64"}, Convert: "ze.ThreadOf($0, $1)"}
	gluegen.SetShow(types, map[string]string{
		"name":    "show.Text($0)",
		"value":   "show.Value($0), show.Bytes($0, unsafe.Pointer($1))",
		"handles": "show.Value($0), show.List($0, $1)",
		"counted": "show.Value($0), show.Counted(^uint32(0), $0, (*$:)($1))",
		"order":   "show.Value($0), show.Value($1), show.List($1, $2)",
	})
	for name, table := range handleTables {
		types[name] = gluegen.Type{C: []string{"void*"}, Go: []string{"uintptr"}, Convert: table + ".Lookup($0)", Invalid: "INVALID_NULL_HANDLE"}
	}
	for _, key := range regexp.MustCompile(`[*?]\w+`).FindAllString(table, -1) {
		target := key[1:]
		if target != strings.ToLower(target) {
			target = "ze." + target
		}
		t := gluegen.Type{C: []string{"void*"}, Go: []string{"unsafe.Pointer"}, Convert: "(*" + target + ")($0)"}
		t.Show = "show.Value(" + t.Convert + ")"
		if key[0] == '*' {
			t.Invalid = null
		}
		types[key] = t
	}
	return types
}
