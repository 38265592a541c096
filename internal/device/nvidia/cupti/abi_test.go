package cupti

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// headersVariable names a folder with the headers of CUPTI and of CUDA's driver API.
const headersVariable = "VITRO_TEST_CUPTI_HEADERS"

func TestLayoutsAreThoseOfTheHeaders(t *testing.T) {
	folder := os.Getenv(headersVariable)
	if folder == "" {
		t.Skipf("%s is not set", headersVariable)
	}
	var declarations, program strings.Builder
	for _, name := range []string{"target", "profiler_target", "profiler_host", "range_profiler", "pmsampling"} {
		text, err := os.ReadFile(filepath.Join(folder, "cupti_"+name+".h"))
		if err != nil {
			t.Fatal(err)
		}
		declarations.Write(text)
		fmt.Fprintf(&program, "#include <cupti_%s.h>\n", name)
	}
	// Later versions have added fields to these.
	grown := regexp.MustCompile("cuptiProfilerGetCounterAvailability|GetMetricProperties")
	for _, e := range entries {
		match := regexp.MustCompile(`CUPTIAPI ` + e.name + `\(\s*(\w+)`).FindStringSubmatch(declarations.String())
		if match == nil {
			t.Fatalf("the headers do not declare %s", e.name)
		}
		relation := "=="
		if grown.MatchString(e.name) {
			relation = ">="
		}
		fmt.Fprintf(&program, "static_assert(%s_STRUCT_SIZE %s %d);\n", match[1], relation, e.size())
		for field := range e.params.Fields() {
			if name := field.Tag.Get("c"); name != "" {
				fmt.Fprintf(&program, "static_assert(offsetof(%s, %s) == %d);\n", match[1], name, field.Offset)
			}
		}
	}
	compile := exec.Command("c++", "-std=c++17", "-fsyntax-only", "-I", folder, "-x", "c++", "-")
	compile.Stdin = strings.NewReader(program.String())
	if out, err := compile.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
