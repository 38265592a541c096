package main

import (
	"fmt"
	"strings"

	"vitro/internal/api/gluegen"
)

// callbackTables are the members of ze_callbacks_t. Each has a callback for the
// slots that the table of its name had in version 1.0.
const callbackTables = `Global Driver Device Context CommandQueue CommandList Fence EventPool Event Image
	Module ModuleBuildLog Kernel Sampler PhysicalMem Mem VirtualMem`

// callbackPlaces returns the place in ze_callbacks_t of each entry point that has one.
func callbackPlaces(rows []gluegen.Row) map[string]int {
	places := map[string]int{}
	for table := range strings.FieldsSeq(callbackTables) {
		for _, row := range rows {
			if row.List == "zeGet"+table && row.Since == 0 {
				places[row.Name] = len(places)
			}
		}
	}
	return places
}

// withCallbacks adds to the generated C a constant CALLBACK_name for every entry
// point, which is its place or -1, and to the Go the number of places.
func withCallbacks(cText, goText []byte, rows []gluegen.Row) (c, g []byte) {
	places := callbackPlaces(rows)
	c = []byte(gluegen.Notice + "\nenum {\n")
	for _, row := range rows {
		place, ok := places[row.Name]
		if !ok {
			place = -1
		}
		c = fmt.Appendf(c, "    CALLBACK_%s = %d,\n", row.Name, place)
	}
	c = append(append(c, "};\n"...), cText[len(gluegen.Notice):]...)
	return c, fmt.Appendf(goText, "\nconst callbackCount = %d\n", len(places))
}
