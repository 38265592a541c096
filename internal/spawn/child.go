package spawn

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// A Child is a program that a debugger has started. It has a session of its own, so that Ctrl-C reaches
// only the debugger and the program can still read the terminal. It outlives this process.
type Child struct{ process *os.Process }

// StartApart starts the program with those standard files.
func (p *Program) StartApart(files [3]*os.File) (*Child, error) {
	attr := &os.ProcAttr{Files: files[:], Sys: &syscall.SysProcAttr{Setsid: true}}
	child := &Child{}
	err := p.start(func(path string, args []string) (err error) {
		child.process, err = os.StartProcess(path, args, attr)
		return errors.Unwrap(err)
	})
	return child, err
}

// Wait waits for the program's end.
func (c *Child) Wait() (Exit, error) {
	state, err := c.process.Wait()
	if err != nil {
		return Exit{}, err
	}
	return Exit{state.Pid(), state.Sys().(syscall.WaitStatus)}, nil
}

// Signal sends a signal to the program and its children, if any is left.
func (c *Child) Signal(s syscall.Signal) { _ = syscall.Kill(-c.process.Pid, s) }

// Signals returns the signals that a command is sent for its program's sake. They no longer end this process.
func Signals() chan os.Signal {
	signals := make(chan os.Signal, len(relayed))
	for _, s := range relayed {
		if !signal.Ignored(s) { // as under nohup, where the child has to inherit that
			signal.Notify(signals, s)
		}
	}
	return signals
}
