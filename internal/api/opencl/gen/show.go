package main

import (
	"regexp"

	"vitro/internal/api/gluegen"
)

const (
	showList       = "show.Value($0), show.List($0, $1)"
	showProperties = "show.Properties($0, queryName)"
)

// shows says how the types appear in a trace, where their plain values would say too little.
var shows = map[string]string{
	"flags":           "show.Flags($:FlagNames, $0)",
	"const char*":     "show.Text($0)",
	"properties":      showProperties,
	"const intptr_t*": showProperties,
	"value":           "show.Value($0), show.Bytes($0, $1)",
	"handed out":      "show.Value($0), show.Counted($0, $2, $1), show.Value($2)",
	"answer":          "show.Value($0), show.Answer($0, $1, $2), show.Value($2)",
	"query":           "queryName($0), show.Value($1), show.Answer($1, $2, $3), show.Value($3)",
	"order":           showList + ", show.Value($2)",
	"range":           "show.Value($0), show.List(min($0, 3), $1), show.List(min($0, 3), $2), show.List(min($0, 3), $3)",
	"triple":          "show.List(3, $0)",
	"rectangles":      "show.List(3, $0), show.List(3, $1), show.List(3, $2), show.Value($3), show.Value($4), show.Value($5), show.Value($6)",
}

// nameTables lists the names of errors, of queries and properties, and of each set of flags.
func nameTables() []gluegen.NameTable {
	const (
		mem    = `MEM_((READ|WRITE|HOST_READ|HOST_WRITE)_ONLY|(KERNEL_)?READ_(AND_)?WRITE|(USE|ALLOC|COPY)_HOST_PTR|HOST_NO_ACCESS|SVM_.*)`
		others = `(CONTEXT|DEVICE|DRIVER|EVENT|IMAGE|KERNEL|MEM|PROFILING|PROGRAM|QUEUE|SAMPLER)_.*`
	)
	return []gluegen.NameTable{
		{Variable: "errorNames", Type: "Error", First: `{Name: "CL_SUCCESS"},`, CName: matching(`.*`)},
		{Variable: "queryNames", CName: matching(others)},
		{Variable: "memFlagNames", CName: matching(mem)},
		{Variable: "mapFlagNames", CName: matching(`MAP_.*`)},
		{Variable: "migrateFlagNames", CName: matching(`MIGRATE_MEM_OBJECT_.*`)},
		{Variable: "queueFlagNames", CName: matching(`QUEUE_(.*_ENABLE|ON_DEVICE|ON_DEVICE_DEFAULT)`)},
		{Variable: "deviceFlagNames", CName: matching(`DEVICE_TYPE_.*`), First: `{Name: "CL_DEVICE_TYPE_ALL", Value: cl.DEVICE_TYPE_ALL},`},
	}
}

func matching(pattern string) func(string) string {
	whole := regexp.MustCompile("^" + pattern + "$")
	return func(name string) string {
		if !whole.MatchString(name) {
			return ""
		}
		return "CL_" + name
	}
}
