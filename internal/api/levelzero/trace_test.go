package levelzero_test

import (
	"regexp"
	"slices"
	"testing"

	"vitro/internal/e2e"
	"vitro/internal/trace/tracetest"
)

func TestTrace(t *testing.T) {
	client, s := prepare(t)
	vitro := e2e.Built(t, "vitro")
	r := s.MustRun(vitro, "trace", "--text", "-o", "t.json", client, "prologue_changes_even_a_staged_argument")
	for _, pattern := range []string{
		`zeKernelSetArgumentValue\(0x\w+, 1, 4, \[0x64\]\) = ZE_RESULT_SUCCESS`,
		`zeCommandListAppendLaunchKernel\(0x\w+, 0x\w+, {\w+: 4, \w+: 1, \w+: 1}, NULL, 0, NULL\)`,
	} {
		if !regexp.MustCompile(pattern).MatchString(r.Stderr) {
			t.Errorf("%s is missing from\n%s", pattern, r.Stderr)
		}
	}
	if got := tracetest.Parse(t, s.ReadFile("t.json")).Arrows; !slices.Equal(got, []string{"zeCommandQueueExecuteCommandLists -> add"}) {
		t.Errorf("the arrows are %q", got)
	}

	s.MustRun(vitro, "trace", "-o", "t.json", client, "indirect_launch_reads_its_groups_late")
	if got := tracetest.Parse(t, s.ReadFile("t.json")).Named("add"); len(got) != 2 {
		t.Errorf("the indirect launches are %+v", got)
	}
}
