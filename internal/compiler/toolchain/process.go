package toolchain

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Limits on one run of clang, which a few lines of macros can otherwise make
// fill the machine's memory.
const (
	MaxOutputBytes = 512 << 20
	MaxMemoryBytes = 8 << 30
)

// A job is one run of clang. Its files are all anonymous memory: nothing is
// left on disk whenever the host dies, no goroutine has to feed a pipe, and no
// write can raise SIGPIPE in the host.
type job struct {
	args  []string
	stdin string
	files []string // see addFile
}

// output is what a job wrote.
type output struct {
	stdout, stderr []byte
	side           []byte // at sidePath
}

// sidePath is a file that a job may write, beside its standard output and error.
const sidePath = "/proc/self/fd/3"

// addFile returns the path at which the child can read content.
func (j *job) addFile(content string) string {
	j.files = append(j.files, content)
	return "/proc/self/fd/" + strconv.Itoa(3+len(j.files))
}

// run gives clang almost no environment, so that what the host preloads or has
// on its library path cannot break it. A clang that does need that path gets it
// on a second try.
func (c *Clang) run(j job) (output, error) {
	env := []string{"PATH=" + os.Getenv("PATH")}
	out, err := c.runWith(j, env)
	libraries := os.Getenv("LD_LIBRARY_PATH")
	if err != nil && libraries != "" && isLoaderFailure(out.stderr) {
		return c.runWith(j, append(env, "LD_LIBRARY_PATH="+libraries))
	}
	return out, err
}

func isLoaderFailure(stderr []byte) bool {
	return bytes.Contains(stderr, []byte("error while loading shared libraries")) ||
		bytes.Contains(stderr, []byte("not found (required by"))
}

func (c *Clang) runWith(j job, env []string) (out output, err error) {
	var files []*os.File
	for _, content := range append([]string{j.stdin, "", "", ""}, j.files...) {
		file, err := memoryFile(content)
		if err != nil {
			return out, fmt.Errorf("cannot run %s: %w", c.Path, err)
		}
		defer func() { _ = file.Close() }()
		files = append(files, file)
	}
	state, err := c.execute(j.args, env, files)
	if err != nil {
		return out, err
	}
	for i, to := range []*[]byte{&out.stdout, &out.stderr, &out.side} {
		if *to, err = contentOf(files[1+i]); err != nil {
			return out, err
		}
	}
	return out, verdict(state, out)
}

// execute returns a nil state if the host took the exit status, as happens when
// it ignores SIGCHLD or reaps every child.
func (c *Clang) execute(args, env []string, files []*os.File) (*os.ProcessState, error) {
	// The child dies with the thread that started it, and so with the host. In a
	// group of its own, it misses an interrupt that the host means to survive.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	child, err := os.StartProcess(c.Path, append([]string{c.Path}, args...), &os.ProcAttr{
		Env: env, Files: files, Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot run clang: %w", err)
	}
	lowerLimit(child.Pid, unix.RLIMIT_DATA, MaxMemoryBytes)
	lowerLimit(child.Pid, unix.RLIMIT_FSIZE, MaxOutputBytes+1)
	lowerLimit(child.Pid, unix.RLIMIT_CORE, 0)
	timer := time.AfterFunc(c.TimeLimit, func() { _ = child.Kill() }) // it may just have ended
	state, err := child.Wait()
	if !timer.Stop() && (state == nil || !state.Success()) {
		err = &RejectedError{fmt.Sprintf("error: clang ran past the time limit of %v\n", c.TimeLimit)}
	}
	if state == nil {
		_ = child.Release() // frees the descriptor that Wait keeps when it fails
	}
	if errors.Is(err, syscall.ECHILD) {
		err = nil
	}
	return state, err
}

// lowerLimit does nothing where the system forbids it, or the child has ended.
func lowerLimit(pid, resource int, limit uint64) {
	var old unix.Rlimit
	if unix.Prlimit(pid, resource, nil, &old) == nil && old.Cur > limit {
		_ = unix.Prlimit(pid, resource, &unix.Rlimit{Cur: limit, Max: limit}, nil)
	}
}

// verdict judges a run by its exit status or, without one, by what it wrote.
func verdict(state *os.ProcessState, out output) error {
	log := string(out.stderr)
	switch {
	case state == nil && len(out.stdout) > 0 && !reportsFailure(log), state != nil && state.Success():
		return nil
	case strings.Contains(log, "LLVM ERROR: out of memory"):
		log = fmt.Sprintf("error: clang ran out of memory; its limit is %d GiB, or the process's own if that is lower\n", MaxMemoryBytes>>30)
	case state != nil && (!state.Exited() || log == ""):
		log += "error: clang failed: " + state.String() + "\n"
	case log == "":
		log = "error: clang ended without a result\n"
	}
	return &RejectedError{log}
}

func reportsFailure(log string) bool {
	for line := range strings.Lines(log) {
		for _, start := range []string{"error: ", "fatal error: ", "Stack dump:"} {
			if strings.HasPrefix(line, start) {
				return true
			}
		}
	}
	return strings.HasSuffix(log, " error generated.\n") || strings.HasSuffix(log, " errors generated.\n")
}

// memoryFile never keeps descriptor 0, 1 or 2, which a host that has closed
// them may still read or write.
func memoryFile(content string) (*os.File, error) {
	fd, err := unix.MemfdCreate("vitro", unix.MFD_CLOEXEC)
	if err == nil && fd <= unix.Stderr {
		low := fd
		fd, err = unix.FcntlInt(uintptr(low), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
		err = errors.Join(err, unix.Close(low))
	}
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "memory file")
	if _, err := file.WriteAt([]byte(content), 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func contentOf(file *os.File) ([]byte, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if size > MaxOutputBytes {
		return nil, &RejectedError{fmt.Sprintf("error: clang's output is over the limit of %d MiB\n", MaxOutputBytes>>20)}
	}
	content := make([]byte, size)
	_, err = file.ReadAt(content, 0)
	return content, err
}
