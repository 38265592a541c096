package e2e_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"vitro/internal/trace/tracetest"
)

func (d desk) timeline(name string) tracetest.Timeline {
	d.t.Helper()
	return tracetest.Parse(d.t, d.ReadFile(name))
}

func wantArrows(t *testing.T, timeline tracetest.Timeline, want ...string) {
	t.Helper()
	if got := timeline.Arrows; !slices.Equal(got, want) {
		t.Errorf("the arrows are\n%q, want\n%q", got, want)
	}
}

const addArrow = "clEnqueueNDRangeKernel -> add"

func TestTraceHasCallsBuildsAndCommands(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("broken.cl", "kernel void {")
	const options = `-DA="</b>\é"`
	r := d.mustRun("trace"+builtClient+"launch add 64 8 2 launch twice 32 4 1 print build broken.cl", options)
	if r.Stdout != "4\nfailed\n" {
		t.Errorf("got %+v", r)
	}
	wantText(t, r.Stderr, "builds 2, transfers 1, launches 3; open vitro-trace.json")
	timeline := d.timeline("vitro-trace.json")
	wantArrows(t, timeline, addArrow, addArrow, "clEnqueueNDRangeKernel -> twice", "clEnqueueReadBuffer -> device to host")
	if len(timeline.Named("clSetKernelArg")) != 2 || len(timeline.Named("machine code for twice")) == 0 {
		t.Errorf("the slices are %+v", timeline.Slices)
	}
	if len(timeline.Named("clGetPlatformIDs")) == 0 {
		t.Error("the calls from before the core was opened are missing")
	}
	if e := timeline.Named("twice")[0]; e.Args.Size != "global 32, local 4" || !strings.HasPrefix(e.Track, "Queue 1: ") {
		t.Errorf("the launch is %+v", e)
	}
	if e := timeline.Named("device to host")[0]; e.Args.Bytes != 16384 {
		t.Errorf("the transfer is %+v", e)
	}
	builds := timeline.Named("build source ")
	if len(builds) != 2 || builds[0].Args.Error != "" || builds[1].Args.Error == "" || builds[1].Args.Options != options {
		t.Errorf("the builds are %+v", builds)
	}
	d.wantNoTemporaryFiles()
}

func TestTraceSurvivesTheProgram(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const launches = 10000 // which fill several segments
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSEGV} {
		r := d.run(fmt.Sprintf("trace -o t.json%slaunch add 8 8 %d raise %d", builtClient, launches, signal))
		if arrows := len(d.timeline("t.json").Arrows); r.Signal != signal || arrows != launches {
			t.Errorf("%d arrows after %+v", arrows, r)
		}
	}
}

func TestTraceIsWrittenAsItGoes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	cmd := d.Command(d.vitro, words("trace -o t.json --text --log-file t.txt"+builtClient+"launch add 8 8 1 listen 10")...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if !bufio.NewScanner(out).Scan() {
		t.Fatal("the program ended")
	}
	deadline := time.Now().Add(d.Timeout)
	for _, name := range []string{"t.json", "t.txt"} {
		for text := []byte(nil); !strings.Contains(string(text), "clFinish"); time.Sleep(10 * time.Millisecond) {
			if text, _ = os.ReadFile(filepath.Join(d.Dir, name)); time.Now().After(deadline) {
				t.Fatalf("%s has only %q", name, text)
			}
		}
	}
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	wantArrows(t, d.timeline("t.json"), addArrow)
	wantText(t, d.ReadFile("t.txt"), "launches 1; open t.json")
}

func TestTraceOfRanksAndFilters(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const ranks = "for r in 0 1; do PMI_RANK=$r" + builtClient + "launch twice 8 8 2 launch add 8 8 $((2+r*3)) & done; wait"
	d.mustRun("trace -o all.json sh -c", ranks)
	if all := d.timeline("all.json"); len(all.Arrows) != 11 || !slices.Equal(all.Processes, []string{"Rank 0", "Rank 1"}) {
		t.Errorf("%q have the arrows %q", all.Processes, all.Arrows)
	}
	d.mustRun("trace -o t%r.json --kernel-name ^a --launch-skip 1 --launch-count 2 sh -c", ranks)
	wantArrows(t, d.timeline("t0.json"), addArrow)
	wantArrows(t, d.timeline("t1.json"), addArrow, addArrow)

	d.Setenv("PMI_RANK", "3")
	d.mustRun("trace -o idle.json true")
	wantArrows(t, d.timeline("idle.rank3.json"))
}

func TestTraceAsText(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	script := builtClient + "launch add 64 8 1 print launch missing 1 1 1"
	r := d.run("trace --text sh -c", script+" 2>&1")
	rest := r.Stdout
	for _, pattern := range []string{
		`clGetDeviceIDs\(0x\w+, CL_DEVICE_TYPE_ALL, 1, \[0x\w+\], NULL\) = CL_SUCCESS`,
		`clCreateBuffer\(0x\w+, CL_MEM_COPY_HOST_PTR, 16384, 0x\w+\) = 0x\w+`,
		`clBuildProgram\(0x\w+, 1, \[0x\w+\], "-DSTEP=1", NULL, NULL\) = CL_SUCCESS`,
		`clSetKernelArg\(0x\w+, 0, 8, \[0x\w+\]\) = CL_SUCCESS`,
		`clEnqueueNDRangeKernel\(0x\w+, 0x\w+, 1, NULL, \[64\], \[8\], 0, NULL, NULL\) = CL_SUCCESS`,
		`clFinish\(0x\w+\) = CL_SUCCESS`,
		`(?s)clEnqueueReadBuffer.*\n1\n.*clCreateKernel\(0x\w+, "missing"\) = NULL, CL_INVALID_KERNEL_NAME`,
	} {
		at := regexp.MustCompile(`(?m)^\[\d+/\d+\] ` + pattern + ` <\S+s>$`).FindStringIndex(rest)
		if at == nil {
			t.Fatalf("%s is missing, or out of order, in\n%s", pattern, r.Stdout)
		}
		rest = rest[at[1]:]
	}
	wantText(t, r.Stdout, "] kernel add: global 64, local 8, on queue 1 <")
	if _, err := os.Stat(filepath.Join(d.Dir, "vitro-trace.json")); err == nil || r.Code != 99 || strings.Count(r.Stderr, "\n") != 1 {
		t.Errorf("got %+v, and for the timeline %v", r, err)
	}
}

func TestTraceThatCannotBeSaved(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	if r := d.run("trace -o missing/t.json echo ran"); r.Code != 1 || r.Stdout != "" || !strings.Contains(r.Stderr, "missing/t.json") {
		t.Errorf("got %+v", r)
	}
	if r := d.run("trace -o /dev/full ./client print"); r.Code != 1 || r.Stdout != "0\n" || !strings.Contains(r.Stderr, "no space") {
		t.Errorf("got %+v", r)
	}
}
