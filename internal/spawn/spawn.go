// Package spawn starts the user's program so that it cannot tell that a command stands before it:
// it keeps its descriptors, its signals and its exit status.
package spawn

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Program is ready to start, with this process's environment.
type Program struct {
	path string
	args []string
}

// A StartError says why a program did not start.
type StartError struct {
	Name string
	Err  error
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot run %s: %v", e.Name, e.Err) }

// ExitCode returns what a shell would: 127 for a program that is not there, and otherwise 126.
func (e *StartError) ExitCode() int {
	if errors.Is(e.Err, exec.ErrNotFound) || errors.Is(e.Err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

// Find looks for the program args[0] as a shell does.
func Find(args []string) (*Program, error) {
	path, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		for errors.Unwrap(err) != nil { // the outer errors only repeat the name
			err = errors.Unwrap(err)
		}
		return nil, &StartError{args[0], err}
	}
	return &Program{path, args}, nil
}

// start calls exec on the program or, like execvp, on a shell if it is a script with no "#!" line.
func (p *Program) start(exec func(path string, args []string) error) error {
	err := exec(p.path, p.args)
	if errors.Is(err, syscall.ENOEXEC) {
		err = exec("/bin/sh", append([]string{"sh", p.path}, p.args[1:]...))
	}
	if err != nil {
		return &StartError{p.args[0], err}
	}
	return nil
}

// Exec turns this process into the program. It returns only on failure.
func (p *Program) Exec() error {
	return p.start(func(path string, args []string) error { return syscall.Exec(path, args, os.Environ()) })
}

// An Exit is how a program ended.
type Exit struct {
	PID    int
	Status syscall.WaitStatus
}

// Run runs the program as a child, and hands it the signals that are sent to this process. From
// then on those signals do not end this process, so it can finish its report.
func (p *Program) Run() (Exit, error) {
	// The child is killed when the thread that started it ends, which is meant to be when we are killed.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	attr := &os.ProcAttr{
		Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
		Sys:   &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}

	signals := newRelay()
	defer signals.close()
	var child *os.Process
	err := p.start(func(path string, args []string) (err error) {
		if child, err = os.StartProcess(path, args, attr); err != nil {
			return errors.Unwrap(err)
		}
		return nil
	})
	if err != nil {
		return Exit{}, err
	}
	state, err := signals.until(child)
	if err != nil {
		return Exit{}, err
	}
	return Exit{state.Pid(), state.Sys().(syscall.WaitStatus)}, nil
}

// Code returns the status that a shell would report.
func (e Exit) Code() int {
	if e.Status.Signaled() {
		return 128 + int(e.Status.Signal())
	}
	return e.Status.ExitStatus()
}

// Imitate returns the program's exit code for this process to exit with, or, if the program died
// of a signal, ends this process with the same one.
func (e Exit) Imitate() int {
	if !e.Status.Signaled() {
		return e.Status.ExitStatus()
	}
	signal := e.Status.Signal()
	// If any of this fails, the code that a shell gives for the signal is the next best thing.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // a core file of ours would replace the program's
	// Package os/signal can only restore the Go runtime's handler, which prints a trace for SIGSEGV and others.
	var defaultAction struct{ handler, flags, restorer, mask uint64 }
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&defaultAction)),
		0, unsafe.Sizeof(defaultAction.mask), 0, 0)
	runtime.LockOSThread()
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), signal)
	return e.Code()
}
