// Package terminal is the debugger for those who type, and for scripts. It has gdb's words.
//
// What a command is asked to show goes to standard output. News of the program and
// mistakes go to standard error, so a script's output is only what it asked for.
package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"vitro/internal/debug/wire"
	"vitro/internal/debugger"
	"vitro/internal/spawn"
)

// Config says what to debug.
type Config struct {
	Program *spawn.Program // or nil, to attach
	PID     int
	Script  *os.File // nil to read standard input
}

// console is one conversation. All of it belongs to the goroutine that called Run.
type console struct {
	Config
	session *debugger.Session
	input   input
	signals chan os.Signal

	started bool
	quit    bool
	exit    spawn.Exit

	item, frame int // that the user has chosen
	shown       focus
	listing     listing
	displays    []display
	lastDisplay int
}

// Run takes commands until there are no more, and returns how the program ended: zero if the user ended it.
func Run(config Config) (spawn.Exit, error) {
	c := &console{Config: config, signals: spawn.Signals()}
	signal.Notify(c.signals, os.Interrupt) // even if a shell has started us with it ignored
	c.session, c.input = debugger.New(c), newInput(config.Script)
	defer c.input.close()
	defer c.session.Close()
	if c.Program == nil {
		if err := c.session.Attach(c.PID); err != nil {
			return spawn.Exit{}, err
		}
		c.started = true
		c.news(`Attached to process %d. "interrupt" stops its kernel, and "continue" waits for a breakpoint.`, c.PID)
	} else if c.input.typed() {
		c.news(`Set a breakpoint, such as "break KERNEL:LINE", then "run". "help" lists the commands.`)
	}
	if err := c.converse(); err != nil || c.quit {
		return c.exit, err
	}
	err := c.runOn()
	return c.exit, err
}

func (c *console) converse() error {
	for again := ""; !c.quit; {
		line, err := c.readLine()
		if errors.Is(err, io.EOF) {
			c.quit = c.quit || c.input.typed()
			return nil
		} else if err != nil {
			return err
		}
		if line = strings.TrimSpace(line); line == "" && c.input.typed() {
			line = again
		}
		again, err = c.execute(line)
		if _, fatal := errors.AsType[*spawn.StartError](err); fatal {
			return err
		} else if err != nil {
			c.news("%serror: %v", c.input.position(), err)
		}
	}
	return nil
}

// readLine keeps the session going while it waits. Its goroutine ends with the line, or with the process.
func (c *console) readLine() (string, error) {
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	read := c.input.prepare()
	go func() {
		line, err := read()
		done <- result{line, err}
	}()
	for !c.quit {
		select {
		case r := <-done:
			return r.line, r.err
		case work := <-c.session.Work():
			work()
		case s := <-c.signals:
			if s != os.Interrupt {
				c.relay(s)
			}
		}
	}
	return "", io.EOF
}

// relay passes a signal on. One that asks for an end is also the end of the commands.
func (c *console) relay(s os.Signal) {
	c.session.Signal(s.(syscall.Signal))
	if s == syscall.SIGUSR1 || s == syscall.SIGUSR2 || s == syscall.SIGALRM {
		return
	}
	c.exit, c.quit = spawn.Exit{Status: syscall.WaitStatus(s.(syscall.Signal))}, true
	_ = c.detach("")
}

// runOn lets the program run to its end, from wherever it is.
func (c *console) runOn() error {
	if !c.started {
		if err := c.launch(); err != nil {
			return err
		}
	}
	c.quit = true
	return c.detach("")
}

func (c *console) launch() error {
	c.session.Close()
	c.started, c.exit = true, spawn.Exit{}
	return c.session.Start(c.Program, [3]*os.File{os.Stdin, os.Stdout, os.Stderr})
}

func (c *console) detach(string) error {
	for c.session.Detach(); c.session.HasProgram(); {
		select {
		case work := <-c.session.Work():
			work()
		case s := <-c.signals:
			c.session.Signal(s.(syscall.Signal))
		}
	}
	return nil
}

// resume returns when the program has stopped or ended, or the user has pressed Ctrl-C twice.
func (c *console) resume(mode wire.Mode) error {
	if err := c.session.Resume(mode, c.item); err != nil {
		return err
	}
	for interrupted := false; c.session.Running(); {
		select {
		case work := <-c.session.Work():
			work()
		case s := <-c.signals:
			switch {
			case s != os.Interrupt:
				c.relay(s)
			case interrupted:
				c.session.StopWaiting()
				c.news("\nThe program runs on. \"continue\" waits for it, and \"quit\" ends it.")
			case !c.session.Interrupt():
				c.news("\nNo kernel is running; the next one will stop. Ctrl-C again gives the prompt.")
			}
			interrupted = interrupted || s == os.Interrupt
		}
	}
	return nil
}

// gather lets a signal interrupt work-items that never arrive.
func (c *console) gather(items ...int) error {
	cancel, done := make(chan struct{}), make(chan struct{})
	defer close(done)
	go func() {
		select {
		case s := <-c.signals:
			if close(cancel); s != os.Interrupt {
				c.signals <- s // to be passed on
			}
		case <-done:
		}
	}()
	return c.session.Gather(cancel, items...)
}

func (c *console) answer(format string, args ...any) {
	_, _ = fmt.Fprintln(os.Stdout, printable(fmt.Sprintf(format, args...)))
}

func (c *console) news(format string, args ...any) {
	_, _ = fmt.Fprintln(c.input.notices(), printable(fmt.Sprintf(format, args...)))
}

// printable keeps a source text from giving the terminal orders.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r < 0xa0 {
			return '?'
		}
		return r
	}, text)
}
