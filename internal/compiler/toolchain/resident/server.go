package resident

import (
	"encoding/binary"
	"errors"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A server is one resident process. One job at a time uses it.
type server struct {
	process *os.Process
	socket  *os.File
	expiry  *time.Timer // while it is idle
}

// start returns a server that is ready for a job.
func (p *Pool) start(limit time.Duration) (*server, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, ErrUnavailable
	}
	ours, ourErr := NewFile(ends[0])
	theirs, theirErr := NewFile(ends[1])
	s := &server{socket: ours}
	if ourErr == nil && theirErr == nil {
		s.process = p.spawn(theirs)
	}
	_ = theirs.Close()
	if s.process == nil {
		_ = ours.Close()
		return nil, ErrUnavailable
	}
	if _, err := s.answer(limit); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

// spawn returns nil if it fails. The library goes by descriptor, since LD_PRELOAD cannot name a path with a space or a colon.
func (p *Pool) spawn(socket *os.File) *os.Process {
	library, err := os.Open(p.Library)
	if err != nil {
		return nil
	}
	defer func() { _ = library.Close() }()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = null.Close() }()
	started := make(chan *os.Process)
	go keep(p.Command, &os.ProcAttr{
		Dir: "/", Env: append(slices.Clip(p.Env), "LD_PRELOAD=/proc/self/fd/4"),
		Files: []*os.File{null, null, null, socket, library}, Sys: Tethered(),
	}, started)
	return <-started
}

// Tethered makes a child die with the thread that starts it, and so with the host. In a
// group of its own, the child misses an interrupt that the host means to survive.
func Tethered() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// keep starts a process, and holds its thread until the process has ended.
func keep(command []string, attributes *os.ProcAttr, started chan<- *os.Process) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	process, err := os.StartProcess(command[0], command, attributes)
	if err != nil {
		close(started)
		return
	}
	defer reapAtExit(process.Pid)()
	started <- process
	if _, err := process.Wait(); err != nil { // the host has reaped it
		_ = process.Release()
	}
}

func (s *server) run(files []*os.File, limit time.Duration) (syscall.WaitStatus, error) {
	folder, err := unix.Open(".", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, ErrUnavailable
	}
	descriptors := []int{folder}
	for _, file := range files {
		descriptors = append(descriptors, int(file.Fd()))
	}
	err = unix.Sendmsg(int(s.socket.Fd()), []byte{0}, unix.UnixRights(descriptors...), nil, unix.MSG_NOSIGNAL)
	if errors.Join(err, unix.Close(folder)) != nil {
		return 0, ErrUnavailable
	}
	return s.answer(limit)
}

func (s *server) answer(limit time.Duration) (syscall.WaitStatus, error) {
	socket := []unix.PollFd{{Fd: int32(s.socket.Fd()), Events: unix.POLLIN}}
	for deadline := time.Now().Add(limit); socket[0].Revents == 0; {
		left := time.Until(deadline)
		if left <= 0 {
			return 0, ErrTimeLimit
		}
		if _, err := unix.Poll(socket, int(left.Milliseconds())+1); err != nil && !errors.Is(err, unix.EINTR) {
			return 0, ErrUnavailable
		}
	}
	var status [4]byte
	if n, _ := s.socket.Read(status[:]); n != len(status) {
		return 0, ErrUnavailable
	}
	return syscall.WaitStatus(binary.NativeEndian.Uint32(status[:])), nil
}

// dismiss has an idle server exit with 0, since a host that watches its children may take a killed one for
// a failure. Closing the socket would not be enough if a child of the host has a copy.
func (s *server) dismiss() {
	_ = unix.Shutdown(int(s.socket.Fd()), unix.SHUT_RDWR) // it may have ended
	_ = s.socket.Close()
}

// stop ends the server, and its job with it.
func (s *server) stop() {
	_ = s.process.Kill() // it may have ended
	_ = s.socket.Close()
}

// NewFile takes over a descriptor. It never keeps 0, 1 or 2, which a host that has closed them may still read or write.
func NewFile(descriptor int) (*os.File, error) {
	if low := descriptor; low <= unix.Stderr {
		var err error
		descriptor, err = unix.FcntlInt(uintptr(low), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
		_ = unix.Close(low)
		if err != nil {
			return nil, os.NewSyscallError("fcntl", err)
		}
	}
	return os.NewFile(uintptr(descriptor), "anonymous file"), nil
}
