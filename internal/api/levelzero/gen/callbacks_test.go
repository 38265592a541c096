package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const includes = "#include <stddef.h>\n#include <level_zero/ze_api.h>\n"

func runCompiler(t *testing.T, mode, source string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "cc", mode, "-xc", "-")
	cmd.Stdin = strings.NewReader(source)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// The front's params struct is the address of each of a stub's parameters, in order.
func TestCallbacksAndParamsMatchTheHeaders(t *testing.T) {
	header := runCompiler(t, "-E", includes)
	find := func(format, name string) string {
		match := regexp.MustCompile(fmt.Sprintf(format, name)).FindStringSubmatch(header)
		if match == nil {
			t.Fatalf("the header has nothing like "+format, name)
		}
		return match[1]
	}
	rows, err := describe(".").Rows()
	if err != nil {
		t.Fatal(err)
	}
	places, checks := callbackPlaces(rows), []byte(includes)
	want := func(format string, args ...string) {
		condition := strings.NewReplacer(args...).Replace(format)
		checks = fmt.Appendf(checks, "_Static_assert(%s, %[1]q);\n", condition)
	}
	want("sizeof(ze_callbacks_t) == 8 * $n", "$n", fmt.Sprint(len(places)))
	for _, row := range rows {
		place, ok := places[row.Name]
		if !ok {
			continue
		}
		member := strings.TrimPrefix(row.List, "zeGet") + "." + find(`ze_pfn%sCb_t\s+(\w+);`, row.Name[2:])
		want("offsetof(ze_callbacks_t, $m) == 8 * $n", "$m", member, "$n", fmt.Sprint(place))
		if row.Params == nil {
			continue // it is not implemented
		}
		params := find(`ze_pfn%sCb_t\)\(\s*(\w+)`, row.Name[2:])
		members := regexp.MustCompile(`(\w+);`).FindAllStringSubmatch(find(`struct _%s\s*\{([^}]*)\}`, params), -1)
		if len(members) != len(row.Params) {
			t.Fatalf("%s has %d members, and %s the parameters %q", params, len(members), row.Name, row.Params)
		}
		for i, m := range members {
			want("offsetof($p, $m) == 8 * $n && sizeof *(($p*)0)->$m == sizeof($t)", "$p", params, "$m", m[1], "$n", fmt.Sprint(i), "$t", row.Params[i])
		}
	}
	runCompiler(t, "-fsyntax-only", string(checks))
}
