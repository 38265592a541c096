package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A Sandbox runs programs that see no driver but Vitro, and none of the user's settings. Its
// programs share a working folder, a folder for temporary files and a cache, all empty at first.
type Sandbox struct {
	Dir     string        // the working folder
	Temp    string        // TMPDIR
	Env     []string      // NAME=VALUE; a later entry overrides an earlier one
	Stdin   string        // what each program reads
	Timeout time.Duration // after which a program and its children are killed, and the test fails

	t testing.TB
}

// Result is what a finished program left.
type Result struct {
	Stdout, Stderr string
	Code           int            // the exit status, or -1 after death by a signal
	Signal         syscall.Signal // the signal that it died of, or zero
	PeakBytes      int64          // its largest resident size, or that of a child
}

// New returns a sandbox that lasts as long as the test.
func New(t testing.TB) *Sandbox {
	t.Helper()
	s := &Sandbox{Dir: t.TempDir(), Temp: t.TempDir(), Timeout: 3 * time.Minute, t: t}
	s.Env = append(slices.DeleteFunc(os.Environ(), choosesDriver),
		"OCL_ICD_VENDORS="+Built(t, "vitro.icd"), "XDG_CACHE_HOME="+t.TempDir(), "TMPDIR="+s.Temp)
	if OnGPU() {
		s.Setenv("VITRO_DEVICE", "gpu")
	} else {
		s.Setenv("CUDA_VISIBLE_DEVICES", "") // so that every machine has the same devices
	}
	return s
}

// OnGPU reports whether the tests are to use the first GPU, as `make test-gpu` has them.
func OnGPU() bool { return os.Getenv("VITRO_TEST_GPU") != "" }

// Device returns what to give --device.
func Device() string {
	if OnGPU() {
		return "gpu"
	}
	return "cpu"
}

// NeedGPU skips a test unless the tests use a GPU.
func NeedGPU(t testing.TB) {
	t.Helper()
	if !OnGPU() {
		t.Skip("run make test-gpu")
	}
}

// SkipOnGPU skips a case, if the tests use a GPU and it is among those about the CPU device.
func SkipOnGPU(t testing.TB, name string, cpuOnly ...string) {
	t.Helper()
	if OnGPU() && slices.Contains(cpuOnly, name) {
		t.Skip("this is about the CPU device")
	}
}

// choosesDriver reports whether an entry of the environment picks or configures a driver. Which
// clang and CUPTI to use is left to whoever runs the tests.
func choosesDriver(entry string) bool {
	prefixes := []string{"VITRO_", "OCL_ICD_", "ZE_", "ONEAPI_", "SYCL_"}
	return !strings.HasPrefix(entry, "VITRO_CLANG=") && !strings.HasPrefix(entry, "VITRO_CUPTI=") &&
		slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(entry, p) })
}

// Setenv sets a variable for the programs started from now on.
func (s *Sandbox) Setenv(name, value string) { s.Env = append(s.Env, name+"="+value) }

// WriteFile makes an executable file in the working folder, and returns its absolute path.
func (s *Sandbox) WriteFile(name, text string) string {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	// A child forked by a parallel test would inherit the open file, and make running it fail.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// ReadFile returns the text of a file in the working folder.
func (s *Sandbox) ReadFile(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.Dir, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(text)
}

// Command returns a program ready to start, in a process group of its own, for a test that must
// talk to it while it runs. The group is killed at the timeout, or when the test ends.
func (s *Sandbox) Command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), s.Timeout)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Run runs a program to its end, however it ends.
func (s *Sandbox) Run(program string, args ...string) Result {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd := s.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(s.Stdin), &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	if cmd.ProcessState == nil {
		s.t.Fatalf("%s: %v", program, err)
	}
	if time.Since(start) >= s.Timeout {
		s.t.Fatalf("%s %q did not end within %v\n%s%s", program, args, s.Timeout, &stdout, &stderr)
	}
	r := Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		r.Signal = status.Signal()
	}
	r.PeakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	return r
}

// MustRun is Run for a program that has to exit with status 0.
func (s *Sandbox) MustRun(program string, args ...string) Result {
	s.t.Helper()
	r := s.Run(program, args...)
	if r.Code != 0 {
		s.t.Fatalf("%s %q: status %d, signal %d\n%s%s", program, args, r.Code, r.Signal, r.Stdout, r.Stderr)
	}
	return r
}
