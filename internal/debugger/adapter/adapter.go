// Package adapter is the debugger for editors. It only translates the Debug Adapter Protocol.
package adapter

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/google/go-dap"

	"vitro/internal/debugger"
	"vitro/internal/spawn"
)

// Launch holds the arguments of a launch request.
type Launch struct {
	Program     string
	Args        []string
	Cwd         string
	Env         map[string]string
	StopOnEntry bool
	NoDebug     bool

	Check                   bool
	KernelName              string
	LaunchSkip, LaunchCount int
}

// Config connects an adapter.
type Config struct {
	In      io.Reader
	Out     io.Writer
	Signals <-chan os.Signal // any of which ends the session

	// Prepare sets this process's environment for a launch, and finds the program.
	Prepare func(Launch) (*spawn.Program, error)
	PID     int // to attach to, if the request names none
}

// adapter is one session with an editor. Apart from writer, it belongs to the goroutine that called Serve.
type adapter struct {
	Config
	writer  writer
	session *debugger.Session
	events  []dap.EventMessage // that wait for the response to the current request
	left    bool               // the editor has disconnected

	firstLine, firstColumn int          // as the editor counts
	begin                  func() error // once the editor has set its breakpoints
	configured             bool
	outputs                []*output

	groups  map[string][]*debugger.Breakpoint // that one request replaces
	handles handles
}

// writer numbers messages, for any goroutine.
type writer struct {
	sync.Mutex
	out io.Writer
	seq int
}

func (w *writer) send(m dap.Message, head *dap.ProtocolMessage, kind string) {
	w.Lock()
	defer w.Unlock()
	w.seq++
	head.Seq, head.Type = w.seq, kind
	_ = dap.WriteProtocolMessage(w.out, m) // an editor that is gone also ends the input
}

func (w *writer) event(e dap.EventMessage) { w.send(e, &e.GetEvent().ProtocolMessage, "event") }

func (w *writer) silence() {
	w.Lock()
	defer w.Unlock()
	w.out = io.Discard
}

func (a *adapter) emit(name string, e dap.EventMessage) {
	e.GetEvent().Event = name
	a.events = append(a.events, e)
}

// Serve talks to an editor until it leaves, and then waits for a program that it has left running.
func Serve(config Config) (err error) {
	a := &adapter{Config: config, writer: writer{out: config.Out}, firstLine: 1, firstColumn: 1, groups: map[string][]*debugger.Breakpoint{}}
	a.session = debugger.New(a)
	defer a.session.Close()
	messages := make(chan []byte)
	var readErr error
	go func() { // it ends with the input, or with the process
		defer close(messages)
		for in := bufio.NewReader(config.In); ; {
			var content []byte
			if content, readErr = dap.ReadBaseMessage(in); readErr != nil {
				return
			}
			messages <- content
		}
	}()
	for next := messages; !a.left || a.session.HasProgram(); {
		select {
		case content, ok := <-next:
			if ok {
				a.receive(content)
			} else if next, a.left = nil, true; !errors.Is(readErr, io.EOF) {
				err = fmt.Errorf("cannot read the editor's message: %w", readErr)
			}
		case work := <-a.session.Work():
			work()
		case <-a.Signals:
			return nil
		}
		a.flush()
	}
	return err
}

func (a *adapter) flush() {
	for _, e := range a.events {
		a.writer.event(e)
	}
	if a.events = nil; a.left {
		a.writer.silence()
		a.session.Detach()
	}
}

func (a *adapter) receive(content []byte) {
	var head dap.Request
	if err := json.Unmarshal(content, &head); err != nil || head.Type != "request" {
		a.Notice("The editor sent something that is no request.")
		return
	}
	var response dap.ResponseMessage
	request, err := dap.DecodeProtocolMessage(content)
	if err == nil {
		response, err = a.handle(request, content)
	}
	if err != nil {
		response = &dap.ErrorResponse{Response: dap.Response{Message: err.Error()}, Body: dap.ErrorResponseBody{Error: &dap.ErrorMessage{
			Id: 1, Format: "{reason}", Variables: map[string]string{"reason": err.Error()}, ShowUser: head.Command == "launch" || head.Command == "attach",
		}}}
	}
	r := response.GetResponse()
	r.RequestSeq, r.Command, r.Success = head.Seq, head.Command, err == nil
	a.writer.send(response, &r.ProtocolMessage, "response")
}

func (a *adapter) handle(request dap.Message, content []byte) (dap.ResponseMessage, error) {
	switch r := request.(type) {
	case *dap.InitializeRequest:
		return a.initialize(r.Arguments), nil
	case *dap.LaunchRequest:
		return &dap.Response{}, a.launch(r.Arguments)
	case *dap.AttachRequest:
		return &dap.Response{}, a.attach(r.Arguments)
	case *dap.ConfigurationDoneRequest:
		a.configured = true
		return &dap.Response{}, a.beginIfReady()
	case *dap.TerminateRequest:
		a.terminate()
		return &dap.Response{}, nil
	case *dap.DisconnectRequest:
		return &dap.Response{}, a.disconnect(content)
	case *dap.SetBreakpointsRequest:
		return a.setBreakpoints(r.Arguments)
	case *dap.SetFunctionBreakpointsRequest:
		return a.setFunctionBreakpoints(r.Arguments.Breakpoints), nil
	case *dap.SetExceptionBreakpointsRequest: // a fault always stops
		return &dap.Response{}, nil
	case *dap.DataBreakpointInfoRequest:
		return a.dataBreakpointInfo(r.Arguments), nil
	case *dap.SetDataBreakpointsRequest:
		return a.setDataBreakpoints(r.Arguments.Breakpoints), nil
	}
	return a.handleMotion(request)
}

func (a *adapter) initialize(client dap.InitializeRequestArguments) dap.ResponseMessage {
	if !client.LinesStartAt1 {
		a.firstLine = 0
	}
	if !client.ColumnsStartAt1 {
		a.firstColumn = 0
	}
	a.emit("initialized", &dap.InitializedEvent{})
	return &dap.InitializeResponse{Body: dap.Capabilities{
		SupportsConfigurationDoneRequest: true, SupportsTerminateRequest: true, SupportTerminateDebuggee: true,
		SupportsFunctionBreakpoints: true, SupportsConditionalBreakpoints: true, SupportsHitConditionalBreakpoints: true,
		SupportsLogPoints: true, SupportsDataBreakpoints: true, SupportsExceptionInfoRequest: true, SupportsLoadedSourcesRequest: true,
		SupportsEvaluateForHovers: true, SupportsSetVariable: true, SupportsSetExpression: true, SupportsValueFormattingOptions: true,
	}}
}
