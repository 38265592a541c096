package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// forEachStarter runs a test for each command that starts a program.
func forEachStarter(t *testing.T, test func(t *testing.T, d desk, command string)) {
	for _, command := range []string{"run", "profile", "trace"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			test(t, newDesk(t), command)
		})
	}
}

func TestProgramSeesOnlyVitro(t *testing.T) {
	forEachStarter(t, func(t *testing.T, d desk, command string) {
		d.Setenv("OCL_ICD_FILENAMES", "libother.so")
		d.Setenv("SYCL_DEVICE_ALLOWLIST", "DeviceName:{{Other}}")
		if out := d.mustRun(command + " clinfo -l").Stdout; strings.Count(out, "Platform #") != 1 || !strings.Contains(out, "Vitro") {
			t.Errorf("clinfo lists:\n%s", out)
		}
		if out := d.mustRun(command + " -- env").Stdout; strings.Contains(out, "libother.so") || strings.Contains(out, "{{Other}}") {
			t.Errorf("the environment still names another driver:\n%s", out)
		}
		if out := d.mustRun(command + " --device cpu ./client gpu").Stdout; out != "1\n" {
			t.Errorf("a program that asks for a GPU gets %q devices", out)
		}
	})
}

func TestProgramKeepsItsStreamsAndStatus(t *testing.T) {
	forEachStarter(t, func(t *testing.T, d desk, command string) {
		d.Stdin = "input\n"
		d.WriteFile("script", `cat; echo "$@"; echo complaint >&2; echo third >&3; exit 42`) // with no #! line
		r := d.Run("sh", "-c", `"$@" 3>&1`, "sh", d.vitro, command, "./script", "--json", "-h", "--")
		if r.Code != 42 || r.Stdout != "input\n--json -h --\nthird\n" || !strings.HasPrefix(r.Stderr, "complaint\n") {
			t.Errorf("got %+v", r)
		}
		for _, signal := range []syscall.Signal{syscall.SIGSEGV, syscall.SIGPIPE, syscall.SIGTERM, syscall.SIGKILL} {
			if r := d.run(command+" sh -c", fmt.Sprintf("ulimit -c 0; kill -%d $$", signal)); r.Signal != signal {
				t.Errorf("after %v: got %+v", signal, r)
			}
		}
		if r := d.MustRun("nohup", d.vitro, command, "sh", "-c", "kill -HUP $$; echo alive"); r.Stdout != "alive\n" {
			t.Errorf("under nohup: got %+v", r)
		}
	})
}

func TestEachSignalArrivesOnce(t *testing.T) {
	forEachStarter(t, func(t *testing.T, d desk, command string) {
		for _, toGroup := range []bool{false, true} {
			cmd := d.Command(d.vitro, command, "./client", "listen", fmt.Sprint(int(syscall.SIGINT)))
			pipe, err := cmd.StdoutPipe()
			if err != nil || cmd.Start() != nil {
				t.Fatal("cannot start", cmd)
			}
			out, pid := bufio.NewReader(pipe), cmd.Process.Pid
			target := pid
			if toGroup {
				target = -pid
			}
			ready, _ := out.ReadString('\n')
			_ = syscall.Kill(target, syscall.SIGINT)
			first, _ := out.ReadString('\n')
			_ = syscall.Kill(pid, syscall.SIGTERM)
			rest, _ := io.ReadAll(out)
			if err := cmd.Wait(); err != nil || ready+first+string(rest) != "ready\nsignal\n" {
				t.Errorf("to the group: %v; error %v, and the program printed %q", toGroup, err, ready+first+string(rest))
			}
		}
	})
}

func TestMistakesStopBeforeTheProgramStarts(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("empty", "")
	for _, c := range []struct {
		line    string
		code    int
		message string
	}{
		{"run", 2, "name a program"},
		{"run no-such-program", 127, "no-such-program"},
		{"profile ./src", 126, "./src"},
		{"run --device tpu echo", 2, "tpu"},
		{"run --device gpu:7 echo", 2, "gpu:7"},
		{"run --inject nowhere echo", 1, "nowhere"},
		{"run --build-options -bogus echo", 2, "-bogus"},
		{"profile --kernel-name ( echo", 2, "--kernel-name"},
		{"profile --launch-skip -1 echo", 2, "--launch-skip"},
		{"profile --json nowhere/p.json echo", 1, "nowhere/p.json"},
		{"profile --log-file src echo", 1, "is a directory"},
		{"profile --json out --html ./out echo", 2, "different files"},
		{"trace --log-file src/../vitro-trace.json echo", 2, "different files"},
		{"check --suppress empty --json empty echo", 2, "would overwrite the suppressions"},
		{"help profle", 2, "profile"},
		{"profile --bogus echo", 2, "--bogus"},
		{"profle echo", 2, "profile"},
	} {
		if r := d.run(c.line); r.Code != c.code || r.Stdout != "" || !strings.Contains(r.Stderr, c.message) {
			t.Errorf("vitro %s: got %+v, want status %d and %q", c.line, r, c.code, c.message)
		}
	}
}

func TestMissingTemporaryFolderIsExplained(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Setenv("TMPDIR", d.Dir+"/absent")
	wantText(t, d.run("profile echo").Stderr, "set TMPDIR", "absent")
}

func TestAFilterThatChoosesNothingGetsAWarning(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("probe.cl", "void probe_entry(probe_site site) {}")
	for _, command := range []string{"profile", "check", "capture", "run --probe probe.cl"} {
		wantText(t, d.run(command+" --kernel-name absent"+builtClient+"launch add 8 8 1").Stderr, "no launch was among those")
	}
}

func TestReportsNameTheirDeviceFirst(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const program = builtClient + "launch add 8 8 1"
	d.mustRun("profile --counters --json p.json" + program)
	device := d.profile("p.json").Devices[0]
	d.WriteFile("probe.cl", "void probe_entry(probe_site site) {}")
	reports := map[string]string{"baseline": d.mustRun("report p.json --baseline p.json").Stdout}
	for _, command := range []string{"profile", "check", "trace", "trace --text", "capture", "run --probe probe.cl"} {
		logged := d.mustRun(command + " --log-file log" + program)
		if logged.Stderr != "" {
			t.Errorf("%s wrote beside its log:\n%s", command, logged.Stderr)
		}
		reports[command], reports[command+" --log-file"] = d.mustRun(command+program).Stderr, d.ReadFile("log")
	}
	for command, text := range reports {
		if first, _, _ := strings.Cut(text, "\n"); !strings.Contains(first, device) {
			t.Errorf("%s begins with %q", command, first)
		}
	}
}

// The pipe's reader has ended before the program does, and so before the report is written.
func TestAReaderThatGoesAwayLosesNoFile(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("job", builtClient+"launch add 8 8 1; until [ -e gone ]; do sleep 0.1; done; exit 7")
	for _, command := range []string{"profile --json - --html out", "check --json - --sarif out", "trace --text --log-file - -o out"} {
		d.MustRun("sh", "-c", `rm -f gone out; { "$0" `+command+` ./job; echo $? >status; } | { exec <&-; touch gone; }`, d.vitro)
		if status := d.ReadFile("status"); status != "7\n" || d.ReadFile("out") == "" {
			t.Errorf("%s: the status is %s", command, status)
		}
		d.wantNoTemporaryFiles()
	}
}

func TestSelectorThatHidesVitroGetsAWarning(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for selector, hides := range map[string]bool{
		"": false, "opencl:*": false, "*:cpu": false, "cuda:*;opencl:0": false, "!cuda:*": false,
		"cuda:*": true, "opencl:fpga": true, "*:*;!opencl:*;!level_zero:*": true,
		"level_zero:gpu": false, "*:*;!opencl:*": false, "level_zero:cpu": true,
	} {
		d.Setenv("ONEAPI_DEVICE_SELECTOR", selector)
		if r := d.mustRun("run true"); strings.Contains(r.Stderr, "ONEAPI_DEVICE_SELECTOR") != hides {
			t.Errorf("%q: standard error is %q", selector, r.Stderr)
		}
	}
}

func TestDumpEditInject(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const program = " ./client build src/count.cl -DA launch add 8 0 1 print"
	if out := d.mustRun("run --dump saved --build-options -DSTEP=5" + program).Stdout; out != "5\n" {
		t.Errorf("with added options, the result is %q", out)
	}
	files := d.files("saved")
	if len(files) != 3 || !strings.HasSuffix(files[0], ".log") {
		t.Fatalf("saved %q", files)
	}
	options, source := "saved/"+files[1], "saved/"+files[2]
	if d.ReadFile(options) != "-DA -DSTEP=5\n" || d.ReadFile(source) != countingSource {
		t.Errorf("saved %q and %q", d.ReadFile(options), d.ReadFile(source))
	}

	edited := strings.Replace(countingSource, "+= STEP", "+= 77", 1) + "#warning edited\n"
	d.WriteFile(source, edited)
	r := d.mustRun("profile --dump saved --inject saved --build-options -DSTEP=5" + program)
	if r.Stdout != "77\n" || d.ReadFile(source) != edited || !slices.Equal(d.files("saved"), files) {
		t.Errorf("with an edited copy: got %+v, and the files %q", r, d.files("saved"))
	}
	wantText(t, r.Stderr, source)
	wantText(t, d.ReadFile("saved/"+files[0]), source+":6:2: warning: edited")
}

func TestBuildLogNamesTheFile(t *testing.T) {
	forEachStarter(t, func(t *testing.T, d desk, command string) {
		d.WriteFile("src/bad.cl", "\n#error program.cl: wrong\n")
		d.WriteFile("src/odd.cl", "#include \"odd.h\"\n")
		d.WriteFile("src/odd.h", "#warning odd\n")
		out := d.mustRun(command + " ./client build src/bad.cl -w log build src/odd.cl -Isrc log").Stdout
		wantText(t, out, "failed\nsrc/bad.cl:2:2: error: program.cl: wrong", "from src/odd.cl:1:\nsrc/odd.h:1:2: warning: odd")
	})
}

func TestDevicesAndHelp(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	_, name, _ := strings.Cut(strings.TrimSpace(d.mustRun("run clinfo -l").Stdout), "Device #0: ")
	if name == "" {
		t.Fatal("clinfo lists no device")
	}
	wantText(t, d.mustRun("devices").Stdout, "cpu", name)
	wantText(t, d.mustRun("--version").Stdout, "vitro version ")
	for _, command := range []string{"", "devices", "run", "profile", "compile"} {
		wantText(t, d.mustRun(command+" --help").Stdout, "Examples:\n  vitro "+command)
	}
}
