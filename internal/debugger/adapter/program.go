package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/google/go-dap"

	"vitro/internal/debug/wire"
	"vitro/internal/debugger"
	"vitro/internal/spawn"
)

var errBusy = errors.New("this session has a program already")

func decode[T Launch | attachment](arguments json.RawMessage) (into T, err error) {
	if len(arguments) > 0 {
		err = json.Unmarshal(arguments, &into)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("the configuration's %q cannot be this %s", wrong.Field, wrong.Value)
	}
	return into, err
}

func (a *adapter) launch(arguments json.RawMessage) error {
	if a.begin != nil || a.session.HasProgram() {
		return errBusy
	}
	l, err := decode[Launch](arguments)
	if err != nil {
		return err
	}
	program, err := a.Prepare(l)
	if err != nil {
		return err
	}
	a.begin = func() error {
		if err := a.start(program); err != nil {
			a.emit("terminated", &dap.TerminatedEvent{})
			return err
		}
		if l.NoDebug {
			a.session.Detach()
		}
		return a.run(l.StopOnEntry)
	}
	return a.beginIfReady()
}

// attachment holds the arguments of an attach request. An editor's prompt gives a process id as a string.
type attachment struct {
	PID, ProcessID json.Number
	StopOnEntry    bool
}

func (a *adapter) attach(arguments json.RawMessage) error {
	if a.begin != nil || a.session.HasProgram() {
		return errBusy
	}
	to, err := decode[attachment](arguments)
	if err != nil {
		return err
	}
	pid, _ := cmp.Or(to.PID, to.ProcessID).Int64()
	if pid = cmp.Or(pid, int64(a.PID)); pid == 0 {
		return errors.New(`the configuration needs a "pid"`)
	}
	if err := a.session.Attach(int(pid)); err != nil {
		return err
	}
	a.begin = func() error { return a.run(to.StopOnEntry) }
	return a.beginIfReady()
}

func (a *adapter) beginIfReady() error {
	begin := a.begin
	if begin == nil || !a.configured {
		return nil
	}
	a.begin = nil
	return begin()
}

func (a *adapter) run(stopAtOnce bool) error {
	if stopAtOnce {
		a.session.Interrupt()
	}
	return a.session.Resume(wire.Continue, 0)
}

// start gives the program no input, since ours is the editor's.
func (a *adapter) start(program *spawn.Program) (err error) {
	var files [3]*os.File
	defer func() {
		for _, f := range files {
			_ = f.Close() // the program has its own
		}
	}()
	if files[0], err = os.Open(os.DevNull); err != nil {
		return err
	}
	for i, category := range []string{"stdout", "stderr"} {
		o := &output{category: category, done: make(chan struct{})}
		if o.pipe, files[1+i], err = os.Pipe(); err != nil {
			return err
		}
		a.outputs = append(a.outputs, o)
		go o.forward(&a.writer)
	}
	return a.session.Start(program, files)
}

// output turns one stream of the program into events. Its goroutine ends with the pipe, or at drain.
type output struct {
	category string
	pipe     *os.File
	done     chan struct{}
}

func (o *output) forward(w *writer) {
	defer close(o.done)
	buffer, held := make([]byte, 1<<16), 0
	for {
		n, err := o.pipe.Read(buffer[held:])
		text := buffer[:held+n]
		whole := len(text)
		if err == nil {
			whole = wholeRunes(text)
		}
		if whole > 0 {
			w.event(&dap.OutputEvent{Event: dap.Event{Event: "output"}, Body: dap.OutputEventBody{Category: o.category, Output: string(text[:whole])}})
		}
		if held = copy(buffer, text[whole:]); err != nil {
			return
		}
	}
}

// wholeRunes returns the length of text without a character that is cut short at its end.
func wholeRunes(text []byte) int {
	for i := len(text) - 1; i >= max(len(text)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

// drain waits for what the program wrote last, but not for children of its that hold the pipe open.
func (o *output) drain() {
	_ = o.pipe.SetReadDeadline(time.Now().Add(time.Second)) // pipes support it
	<-o.done
	_ = o.pipe.Close()
}

// Ended implements debugger.Observer.
func (a *adapter) Ended(exit *spawn.Exit) {
	for _, o := range a.outputs {
		o.drain()
	}
	a.outputs = nil
	if exit == nil || exit.Status.Signaled() {
		a.Notice(debugger.DescribeEnd(exit))
	}
	if exit != nil {
		a.emit("exited", &dap.ExitedEvent{Body: dap.ExitedEventBody{ExitCode: exit.Code()}})
	}
	a.emit("terminated", &dap.TerminatedEvent{})
}

// Notice implements debugger.Observer.
func (a *adapter) Notice(text string) {
	a.emit("output", &dap.OutputEvent{Body: dap.OutputEventBody{Category: "console", Output: text + "\n"}})
}

func (a *adapter) terminate() {
	if a.session.Attached() || !a.session.HasProgram() {
		a.session.Detach()
		a.emit("terminated", &dap.TerminatedEvent{})
		return
	}
	a.session.Signal(syscall.SIGKILL)
}

// disconnect ends a program that was launched, unless it is told not to. The library's type cannot tell that from being told nothing.
func (a *adapter) disconnect(content []byte) error {
	var request struct {
		Arguments struct{ TerminateDebuggee *bool }
	}
	err := json.Unmarshal(content, &request)
	if asked := request.Arguments.TerminateDebuggee; asked == nil || *asked {
		a.session.Close()
	}
	a.left = true
	return err
}
