package wire

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// The sockets are plain files to Go's poller. Package net would bring a resolver into the driver.

// Folder returns the folder in which a user's programs listen, each at SocketOf its process id.
func Folder() string { return fmt.Sprintf("/tmp/vitro-debug-%d", os.Geteuid()) }

// SocketOf returns where a process listens, if debugging is enabled in it.
func SocketOf(pid int) string { return filepath.Join(Folder(), strconv.Itoa(pid)) }

// ErrStranger says that a socket or its folder belongs to another user, or is open to others.
var ErrStranger = errors.New("it is not this user's alone")

func checkPrivate(folder string) error {
	var stat unix.Stat_t
	if err := unix.Lstat(folder, &stat); err != nil {
		return &os.PathError{Op: "open", Path: folder, Err: err}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR || int(stat.Uid) != os.Geteuid() || stat.Mode&0o077 != 0 {
		return fmt.Errorf("%s: %w", folder, ErrStranger)
	}
	return nil
}

// atSocket calls bind or connect for a path in a private folder. The address leads through
// the open folder, because it has room for only 107 bytes.
func atSocket(path string, call func(int, unix.Sockaddr) error) (fd int, err error) {
	if err := checkPrivate(filepath.Dir(path)); err != nil {
		return -1, err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return -1, err
	}
	defer func() { _ = folder.Close() }()
	if fd, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0); err != nil {
		return -1, err
	}
	if err := call(fd, &unix.SockaddrUnix{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path))}); err != nil {
		_ = unix.Close(fd)
		return -1, &os.PathError{Op: "socket", Path: path, Err: err}
	}
	return fd, nil
}

// Listener accepts connections from the same user.
type Listener struct {
	file *os.File
	raw  syscall.RawConn
}

// Listen makes a socket in a private folder. The caller removes it.
func Listen(path string) (*Listener, error) {
	fd, err := atSocket(path, func(fd int, address unix.Sockaddr) error {
		if err := unix.Bind(fd, address); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	})
	if err != nil {
		return nil, err
	}
	l := &Listener{file: os.NewFile(uintptr(fd), path)}
	l.raw, err = l.file.SyscallConn()
	return l, err
}

// Accept waits for a connection, until the listener is closed. It hangs up on other users.
func (l *Listener) Accept() (*Conn, error) {
	for {
		var fd int
		var failure error
		err := l.raw.Read(func(own uintptr) bool {
			fd, _, failure = unix.Accept4(int(own), unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
			return !errors.Is(failure, unix.EAGAIN)
		})
		if err = errors.Join(err, failure); err != nil {
			return nil, err
		}
		if conn, err := admit(fd, l.file.Name()); err == nil {
			return conn, nil
		}
	}
}

// Close ends Accept.
func (l *Listener) Close() error { return l.file.Close() }

// Dial connects to a socket of the same user.
func Dial(path string) (*Conn, error) {
	fd, err := atSocket(path, unix.Connect)
	if err != nil {
		return nil, err
	}
	return admit(fd, path)
}

func admit(fd int, path string) (*Conn, error) {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || int(peer.Uid) != os.Geteuid() {
		_ = unix.Close(fd)
		return nil, fmt.Errorf("%s: %w", path, ErrStranger)
	}
	c := &Conn{file: os.NewFile(uintptr(fd), path)}
	c.raw, err = c.file.SyscallConn()
	return c, err
}

// Conn is one end of a connection.
type Conn struct {
	file *os.File
	raw  syscall.RawConn
}

func (c *Conn) Read(b []byte) (int, error) { return c.file.Read(b) }

// Write raises no SIGPIPE if the peer has gone, which could end the host.
func (c *Conn) Write(b []byte) (sent int, failure error) {
	err := c.raw.Write(func(fd uintptr) bool {
		for failure = nil; sent < len(b) && failure == nil; {
			var n int
			n, failure = unix.SendmsgN(int(fd), b[sent:], nil, nil, unix.MSG_NOSIGNAL)
			sent += n
		}
		return !errors.Is(failure, unix.EAGAIN)
	})
	return sent, errors.Join(err, failure)
}

// Close hangs up, even if a forked child still has a copy of the socket.
func (c *Conn) Close() error {
	_ = c.raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_RDWR) }) // the peer may have gone
	return c.file.Close()
}

// MakeFolder sees to it that Folder exists, and is private.
func MakeFolder() error {
	if err := os.Mkdir(Folder(), 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return checkPrivate(Folder())
}
