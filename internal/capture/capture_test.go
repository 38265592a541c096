package capture_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"vitro/internal/e2e"
)

// A desk is a sandbox with the program ./client and its kernels.cl.
type desk struct {
	*e2e.Sandbox
	t     *testing.T
	vitro string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	d := desk{e2e.New(t), t, e2e.Built(t, "vitro")}
	d.WriteFile("kernels.cl", kernels(t))
	if err := os.Symlink(e2e.CompileC(t, "testdata/client.c"), d.Dir+"/client"); err != nil {
		t.Fatal(err)
	}
	return d
}

func kernels(t *testing.T) string {
	text, err := os.ReadFile("testdata/kernels.cl")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// want runs the command, whose name may stand in the line too, and checks its status and that it says each part.
func (d desk) want(code int, line string, parts ...string) e2e.Result {
	d.t.Helper()
	r := d.Run(d.vitro, strings.Fields(strings.ReplaceAll(line, "VITRO", d.vitro))...)
	if r.Code != code {
		d.t.Fatalf("vitro %s: status %d, want %d\n%s%s", line, r.Code, code, r.Stdout, r.Stderr)
	}
	for _, part := range parts {
		if !strings.Contains(r.Stdout+r.Stderr, part) {
			d.t.Errorf("vitro %s: %q is missing from\n%s%s", line, part, r.Stdout, r.Stderr)
		}
	}
	return r
}

func (d desk) wantEqual(line string, launches int) {
	d.t.Helper()
	if r := d.want(0, line); strings.Count(r.Stderr, ": equal (") != launches {
		d.t.Errorf("vitro %s: want %d equal launches, got\n%s", line, launches, r.Stderr)
	}
}

func devices() []string {
	if e2e.OnGPU() {
		return []string{"cpu", "gpu"}
	}
	return []string{"cpu"}
}

const scenes = "saxpy 300000 2 parts aliases variables pointers images"

func TestEveryKindOfArgumentReplaysOnEveryDevice(t *testing.T) {
	d := newDesk(t)
	for _, from := range devices() {
		d.want(0, "capture --device "+from+" ./client kernels.cl "+scenes, "captured 10 launches")
		for _, on := range devices() {
			d.wantEqual("replay vitro.capture --device "+on, 10)
		}
	}
	// The list's three nodes, the span and the two variables, but not the allocation that nothing leads to.
	d.want(0, "replay vitro.capture --list --kernel-name walk", "launch 9: walk, global size 1", " in 6 regions")
	d.want(0, "replay vitro.capture --list --launch 1,3", "float a = 2", "(256 bytes, at 2048 in buffer", "unused = null")
}

func TestDifferencesAreNamedAndMeasured(t *testing.T) {
	d := newDesk(t)
	d.want(0, "capture ./client kernels.cl "+scenes)
	d.WriteFile("edited.cl", strings.NewReplacer(
		"y[i] += a * x[i];", "y[i] += a * x[i] + (i == 270004) * 0.5f;",
		"+ (unused != 0)", "+ (i == 63)",
		"++*counter", "(*counter)++ + 1; calls += 5",
		"sum * s.scale", "sum",
		"at + 1", "at",
	).Replace(kernels(t)))
	d.want(1, "replay vitro.capture --source edited.cl",
		"y: 1 of 300000 floats, by up to 0.5, or 0.0417 of the captured value\n    y[270004] is 12.5, and was 12\n",
		"to: 1 of 64 ints\n    to[63] is 310, and was 309\n",
		"calls[0] is 16, and was 11", "[2] is 0x00000006, and was 0x0000002a", "of 128 uchars", "8 of 10 launches failed or differed")
	d.want(1, "replay vitro.capture --source edited.cl --launch 9 --type int", "[2] is 6, and was 42")
	d.want(1, "replay vitro.capture --source edited.cl --launch 1 --relative 0.04")
	d.wantEqual("replay vitro.capture --source edited.cl --launch 1 --relative 0.05", 1)
	d.wantEqual("replay vitro.capture --source edited.cl --launch 1 --absolute 0.5", 1)
	d.WriteFile("broken.cl", "kernel void {")
	d.want(1, "replay vitro.capture --source broken.cl --launch 1", "NOT RUN", "broken.cl:1:")
}

func TestAFaultIsCapturedAndHappensAgain(t *testing.T) {
	d := newDesk(t)
	d.want(0, "capture --device "+devices()[len(devices())-1]+" ./client kernels.cl stray")
	d.want(1, "replay vitro.capture --device cpu", "FAILED", `the captured launch has no results: kernel "stray" failed`)
}

func TestAHangIsCaptured(t *testing.T) {
	d := newDesk(t)
	cmd := d.Command(d.vitro, "capture", "./client", "kernels.cl", "spin")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for started := []string(nil); started == nil && cmd.Process.Signal(syscall.Signal(0)) == nil; time.Sleep(10 * time.Millisecond) {
		started, _ = filepath.Glob(d.Temp + "/*/*.launch")
	}
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil || cmd.Wait() == nil {
		t.Fatalf("the command did not die: %v", err)
	}
	d.want(0, "replay vitro.capture --list", "launch 1: spin", "its process ended first")
}

func TestFiltersProcessesAndLimits(t *testing.T) {
	d := newDesk(t)
	d.want(0, "capture --kernel-name count --launch-skip 1 --launch-count 1 ./client kernels.cl parts variables", "captured 1 launch ")
	d.want(0, "replay vitro.capture", "launch 3: count")

	d.WriteFile("two.sh", "PMI_RANK=0 ./client kernels.cl parts; PMI_RANK=1 ./client kernels.cl variables")
	d.want(0, "capture -o rank%r.capture sh two.sh")
	d.wantEqual("replay rank1.capture", 3)
	d.want(0, "capture sh two.sh")
	d.want(0, "replay vitro.capture", "launch 1 of rank 0: reverse", "launch 3 of rank 1: count")

	r := d.want(0, "capture --max-size 100K ./client kernels.cl saxpy 1000 100", "raise --max-size")
	if !regexp.MustCompile(`^vitro: launch \d+, of saxpy, .*\nvitro: captured \d\d? launch.*\n$`).MatchString(r.Stderr) {
		t.Errorf("want one warning, and some launches: %s", r.Stderr)
	}
	d.want(0, "replay vitro.capture", "launch 1: saxpy")
}

func TestMemoryStaysBounded(t *testing.T) {
	d := newDesk(t)
	const items, bufferBytes = "16000000", 2 * 4 * 16000000
	plain := d.want(0, "run ./client kernels.cl saxpy "+items+" 1").PeakBytes
	captured := d.want(0, "capture ./client kernels.cl saxpy "+items+" 1").PeakBytes
	replayed := d.want(0, "replay vitro.capture --device cpu").PeakBytes
	if captured > plain+bufferBytes/4 || replayed > plain {
		t.Errorf("a plain run takes %d bytes, its capture %d and its replay %d", plain, captured, replayed)
	}
}

func TestReplayWorksUnderTools(t *testing.T) {
	d := newDesk(t)
	d.want(0, "capture ./client kernels.cl saxpy 64 1 parts")
	d.want(0, "profile --counters VITRO replay vitro.capture", "saxpy  kernels.cl", ": equal (")
	d.want(0, "trace --text VITRO replay vitro.capture", "reverse")
	d.want(0, "check VITRO replay vitro.capture", "No findings", " in 2 launches")
	d.want(0, "capture -o again.capture VITRO replay vitro.capture")
	d.wantEqual("replay again.capture", 2)
}

func TestBadInput(t *testing.T) {
	d := newDesk(t)
	d.WriteFile("old.capture", "precious")
	d.want(1, "capture -o old.capture ./client kernels.cl", "no launch was captured")
	if d.ReadFile("old.capture") != "precious" {
		t.Error("an empty capture replaced a file")
	}
	d.want(1, "capture -o missing/x ./client kernels.cl parts", "cannot write missing/x")
	d.want(2, "capture --max-size lots ./client", "--max-size")
	d.want(1, "replay old.capture", "old.capture: it is not a capture")
	d.want(2, "replay", "name one file")
	d.want(2, "replay old.capture --type real", "--type")
	d.want(0, "capture ./client kernels.cl parts")
	d.want(1, "replay vitro.capture --launch 2", "it has 1 launch, and none")
}

func TestSampleOfVersion1Replays(t *testing.T) {
	d := newDesk(t)
	for _, on := range devices() {
		d.wantEqual("replay --device "+on+" "+e2e.Source(t, "internal/capture/archive/testdata/v1.capture"), 9)
	}
}
