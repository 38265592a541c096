package debugger_test

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

//go:embed testdata/kernels.cl
var kernels string

// hostStatus is what testdata/host.c exits with.
const hostStatus = 3

// lineOf returns the number of the line that is marked with that word.
func lineOf(mark string) int {
	return 1 + slices.IndexFunc(strings.Split(kernels, "\n"), func(line string) bool { return strings.HasSuffix(line, "// @"+mark) })
}

// withLines replaces each "@WORD" with its line's number.
func withLines(text string) string {
	return regexp.MustCompile(`@[a-z]+`).ReplaceAllStringFunc(text, func(mark string) string { return fmt.Sprint(lineOf(mark[1:])) })
}

// bench is a sandbox that holds the kernels, as kernels.cl.
type bench struct {
	*e2e.Sandbox
	vitro, host string
}

func newBench(t *testing.T) *bench {
	t.Helper()
	if e2e.OnGPU() {
		t.Skip("the debugger is for the CPU device")
	}
	b := &bench{e2e.New(t), e2e.Built(t, "vitro"), e2e.CompileC(t, "testdata/host.c")}
	b.WriteFile("kernels.cl", kernels)
	return b
}

// launch gives the host's command line for "KERNEL WIDTH HEIGHT GROUP-WIDTH GROUP-HEIGHT".
func (b *bench) launch(file, shape string) []string {
	return append([]string{b.host, file}, strings.Fields(shape)...)
}

func (b *bench) debug(script string, args ...string) e2e.Result {
	return b.Run(b.vitro, append([]string{"debug", "--script", b.WriteFile("script", withLines(script))}, args...)...)
}

// wantInOrder checks that text holds each part, after the one before.
func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, withLines(part)); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", withLines(part), text)
		}
	}
}
