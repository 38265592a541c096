package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vitro/internal/api/gluegen"
)

var (
	makes    = regexp.MustCompile(`Create|^zeMemAlloc|^zeVirtualMemReserve|StreamerOpen$`)
	destroys = regexp.MustCompile(`Destroy(Exp|Ext)?$|MemFree(Ext)?$|StreamerClose$`)
)

// lifetime follows the specification's naming of the calls that make and destroy objects.
func lifetime(e gluegen.Signature) string {
	if destroys.MatchString(e.Name) {
		if i := slices.Index(e.Params, "address"); i >= 0 {
			return fmt.Sprintf(".Releases(a%d)", i)
		}
		return fmt.Sprintf(".Releases(a%d)", len(e.Params)-1)
	}
	var methods strings.Builder
	for i, p := range e.Params {
		if (p == "*uintptr" || p == "?uintptr") && makes.MatchString(e.Name) {
			fmt.Fprintf(&methods, ".Makes((*uintptr)(a%d))", i)
		}
	}
	return methods.String()
}
