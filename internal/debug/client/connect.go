package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"vitro/internal/debug/wire"
	"vitro/internal/settings"
)

// Listener is for a debugger that starts the program. Each process that has its
// Environment calls in when it first uses the driver, and waits to be accepted.
type Listener struct {
	socket *wire.Listener
	path   string
}

// Listen makes a socket in a private folder of its own.
func Listen() (*Listener, error) {
	folder, err := os.MkdirTemp("", "vitro-debugger-")
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return nil, err
	}
	l := &Listener{path: filepath.Join(folder, "socket")}
	if l.socket, err = wire.Listen(l.path); err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return l, nil
}

// Environment returns the NAME=VALUE that leads a process and its children here.
func (l *Listener) Environment() string { return settings.Debugger.Name + "=" + l.path }

// Accept waits for the next process. It fails once the listener is closed.
func (l *Listener) Accept() (*Process, error) {
	for {
		conn, err := l.socket.Accept()
		if err != nil {
			return nil, err
		}
		if p, err := Open(conn, wire.Hello{}); !errors.Is(err, ErrGone) {
			return p, err
		}
	}
}

// Close removes the socket. Processes that start later run without a debugger.
func (l *Listener) Close() error {
	return errors.Join(l.socket.Close(), os.RemoveAll(filepath.Dir(l.path)))
}

// The ways in which Attach fails, beside wire.ErrBusy and wire.ErrStranger.
var (
	ErrNoProcess  = errors.New("there is no such process")
	ErrNotEnabled = errors.New("it does not use Vitro, or was not started with ZET_ENABLE_PROGRAM_DEBUGGING=1")
)

// Attach connects to a running process. It may be just starting, or its last
// debugger just leaving, so Attach keeps trying for as long as the process lives and the context allows.
func Attach(ctx context.Context, pid int, hello wire.Hello) (*Process, error) {
	const pause = 5 * time.Millisecond
	for {
		conn, err := dial(pid)
		if err == nil {
			var p *Process
			if p, err = Open(conn, hello); err == nil {
				return p, nil
			}
		}
		if !errors.Is(err, ErrNotEnabled) && !errors.Is(err, wire.ErrBusy) || ctx.Err() != nil {
			return nil, fmt.Errorf("process %d: %w", pid, err)
		}
		time.Sleep(pause)
	}
}

func dial(pid int) (*wire.Conn, error) {
	if pid <= 0 {
		return nil, ErrNoProcess
	}
	switch err := unix.Kill(pid, 0); {
	case errors.Is(err, unix.EPERM):
		return nil, wire.ErrStranger
	case err != nil:
		return nil, ErrNoProcess
	}
	conn, err := wire.Dial(wire.SocketOf(pid))
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, unix.ECONNREFUSED) {
		return nil, ErrNotEnabled
	}
	return conn, err
}
