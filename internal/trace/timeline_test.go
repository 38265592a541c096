package trace_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"vitro/internal/report"
	"vitro/internal/trace"
	"vitro/internal/trace/tracetest"
)

func TestTimeline(t *testing.T) {
	const awkward = "a\"b\\\n<é>"
	var text strings.Builder
	timeline := trace.NewTimeline(&text, []string{"./app", awkward}, 1000)
	for _, e := range []trace.Event{
		{Kind: trace.Build, Name: "program", Detail: "-w", Start: 2000, End: 4000},
		{Kind: trace.Compile, Name: "k", Start: 3000, End: 5000}, // on another thread
		{Kind: trace.Call, Name: "enqueue", Detail: "OK", Thread: 8, Start: 6000, End: 6050},
		{Kind: trace.Launch, Name: awkward, Device: "cpu", Thread: 8, Queue: 1, Queued: 6010, Start: 7007, End: 7007},
		{Kind: trace.Transfer, Name: "fill", Device: "cpu", Thread: 8, Queue: 1, Queued: 6020, Start: 7007, End: 8000, Bytes: 4},
	} {
		timeline.Add(report.Process{PID: 7}, &e)
	}
	if err := timeline.Close(); err != nil {
		t.Fatal(err)
	}
	if got := tracetest.Parse(t, text.String()).Arrows; !slices.Equal(got, []string{"enqueue -> " + awkward, "enqueue -> fill"}) {
		t.Errorf("the arrows are %q", got)
	}
	if sample, err := os.ReadFile("testdata/version1.json"); err != nil || string(sample) != text.String() {
		t.Errorf("the sample of this version differs (%v) from\n%s", err, &text)
	}
}
