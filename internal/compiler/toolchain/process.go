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

	"vitro/internal/compiler/toolchain/resident"
	"vitro/internal/room"
)

// Limits on one run of clang, which a few lines of macros can otherwise make
// fill the machine's memory.
const (
	maxOutputBytes = 512 << 20
	backendMemory  = 8 << 30

	// The front end's is the quickest end of macros that run away. The first part holds about as
	// many statements as a kernel may have, and the second any table that the source spells out.
	frontendMemory, frontendMemoryPerByte = 1 << 30, 32
)

// roomToTakeOutput is our own memory for each byte of output, which is copied, and encoded for the cache.
const roomToTakeOutput = 4

// A job is one run of clang. Its files are all anonymous memory: nothing is
// left on disk whenever the host dies, no goroutine has to feed a pipe, and no
// write can raise SIGPIPE in the host.
type job struct {
	args   []string
	stdin  string
	files  []string // see addFile
	memory int      // the most bytes that clang may take
}

// output is what a job wrote.
type output struct {
	stdout, stderr []byte
	side           []byte // at sidePath
}

// The files that every job has, after its standard ones.
const (
	sidePath      = "/proc/self/fd/3" // for it to write
	argumentsPath = "/proc/self/fd/4" // where a resident clang finds them
)

// addFile returns the path at which the child can read content.
func (j *job) addFile(content string) string {
	j.files = append(j.files, content)
	return "/proc/self/fd/" + strconv.Itoa(4+len(j.files))
}

// run gives clang almost no environment, so that what the host preloads or has
// on its library path cannot break it. A clang that does need that path gets it
// on a second try.
func (c *Clang) run(j job) (output, error) {
	if out, err := c.runResident(j); !errors.Is(err, resident.ErrUnavailable) {
		return out, err
	}
	env := bareEnvironment()
	out, err := c.runWith(j, env)
	libraries := os.Getenv("LD_LIBRARY_PATH")
	if err != nil && libraries != "" && isLoaderFailure(out.stderr) {
		return c.runWith(j, append(env, "LD_LIBRARY_PATH="+libraries))
	}
	return out, err
}

func bareEnvironment() []string { return []string{"PATH=" + os.Getenv("PATH")} }

func isLoaderFailure(stderr []byte) bool {
	return bytes.Contains(stderr, []byte("error while loading shared libraries")) ||
		bytes.Contains(stderr, []byte("not found (required by"))
}

func (c *Clang) runWith(j job, env []string) (output, error) {
	return j.run(func(files []*os.File) (*syscall.WaitStatus, error) { return c.execute(j, env, files) })
}

// run makes the job's files, has execute run clang on them, and reads what it wrote.
func (j job) run(execute func(files []*os.File) (*syscall.WaitStatus, error)) (out output, err error) {
	var files []*os.File
	for _, content := range append([]string{j.stdin, "", "", "", responseFile(j.args)}, j.files...) {
		file, err := memoryFile(content)
		if err != nil {
			return out, fmt.Errorf("cannot run clang: %w", err)
		}
		defer func() { _ = file.Close() }()
		files = append(files, file)
	}
	status, err := execute(files)
	if err != nil {
		return out, err
	}
	for i, to := range []*[]byte{&out.stdout, &out.stderr, &out.side} {
		if *to, err = contentOf(files[1+i]); err != nil {
			return out, err
		}
	}
	return out, j.verdict(status, out)
}

// execute returns a nil status if the host took it, as happens when it ignores SIGCHLD or reaps every child.
func (c *Clang) execute(j job, env []string, files []*os.File) (*syscall.WaitStatus, error) {
	runtime.LockOSThread() // for the tether
	defer runtime.UnlockOSThread()
	child, err := os.StartProcess(c.Path, append([]string{c.Path}, j.args...), &os.ProcAttr{Env: env, Files: files, Sys: resident.Tethered()})
	if err != nil {
		return nil, fmt.Errorf("cannot run clang: %w", err)
	}
	j.confine(child.Pid)
	timer := time.AfterFunc(c.TimeLimit, func() { _ = child.Kill() }) // it may just have ended
	state, err := child.Wait()
	inTime := timer.Stop()
	if err != nil {
		_ = child.Release() // frees the descriptor that Wait keeps when it fails
	}
	switch {
	case !inTime && (err != nil || !state.Success()):
		return nil, c.tooSlow()
	case errors.Is(err, syscall.ECHILD):
		return nil, nil //nolint:nilnil // see above
	case err != nil:
		return nil, err
	}
	status, _ := state.Sys().(syscall.WaitStatus)
	return &status, nil
}

func (c *Clang) tooSlow() error {
	return &RejectedError{fmt.Sprintf("error: clang ran past the time limit of %v\n", c.TimeLimit)}
}

func (j job) confine(pid int) {
	setLimit(pid, unix.RLIMIT_DATA, uint64(j.memory))
	setLimit(pid, unix.RLIMIT_FSIZE, maxOutputBytes+1)
	setLimit(pid, unix.RLIMIT_CORE, 0)
}

// setLimit never goes above the host's own. It does nothing where the system forbids it, or the child has ended.
func setLimit(pid, resource int, limit uint64) {
	var own unix.Rlimit
	if unix.Getrlimit(resource, &own) == nil {
		_ = unix.Prlimit(pid, resource, &unix.Rlimit{Cur: min(limit, own.Cur), Max: own.Max}, nil)
	}
}

// verdict judges a run by its exit status or, without one, by what it wrote.
func (j job) verdict(status *syscall.WaitStatus, out output) error {
	log := string(out.stderr)
	switch {
	case status == nil && len(out.stdout) > 0 && !reportsFailure(log), status != nil && *status == 0:
		return nil
	case strings.Contains(log, "LLVM ERROR: out of memory"):
		log = fmt.Sprintf("error: clang ran out of memory; its limit is %d MiB, or the process's own if that is lower\n", j.memory>>20)
	case status != nil && status.Signal() == syscall.SIGXFSZ:
		log = fmt.Sprintf("error: clang's output is over the limit of %d MiB, or the process's own (ulimit -f)\n", maxOutputBytes>>20)
	case status != nil && status.Signal() == syscall.SIGSEGV:
		log = "error: clang ended with a segmentation fault, as it does on code nested past the limit of its stack (ulimit -s)\n" + log
	case status != nil && status.Signaled():
		log += fmt.Sprintf("error: clang failed: signal: %v\n", status.Signal())
	case status != nil && log == "":
		log = fmt.Sprintf("error: clang failed: exit status %d\n", status.ExitStatus())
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

func memoryFile(content string) (*os.File, error) {
	if err := room.ForFile(int64(len(content))); err != nil {
		return nil, err
	}
	fd, err := unix.MemfdCreate("vitro", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file, err := resident.NewFile(fd)
	if err != nil {
		return nil, err
	}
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
	if size > maxOutputBytes {
		return nil, &RejectedError{fmt.Sprintf("error: clang's output is over the limit of %d MiB\n", maxOutputBytes>>20)}
	}
	release, err := room.Reserve(roomToTakeOutput * int(size))
	if err != nil {
		return nil, &RejectedError{"error: " + err.Error() + "\n"}
	}
	defer release()
	content := make([]byte, size)
	_, err = file.ReadAt(content, 0)
	return content, err
}
