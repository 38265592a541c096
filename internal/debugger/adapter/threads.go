package adapter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/go-dap"

	"vitro/internal/debug/wire"
	"vitro/internal/debugger"
)

// A thread's id is one more than its work-item's place in the stopped group.

func (a *adapter) handleMotion(request dap.Message) (dap.ResponseMessage, error) {
	switch r := request.(type) {
	case *dap.ContinueRequest:
		return &dap.ContinueResponse{Body: dap.ContinueResponseBody{AllThreadsContinued: true}}, a.resume(wire.Continue, 1)
	case *dap.NextRequest:
		return &dap.Response{}, a.resume(wire.Next, r.Arguments.ThreadId)
	case *dap.StepInRequest:
		return &dap.Response{}, a.resume(wire.Step, r.Arguments.ThreadId)
	case *dap.StepOutRequest:
		return &dap.Response{}, a.resume(wire.Finish, r.Arguments.ThreadId)
	case *dap.PauseRequest:
		if a.session.Running() && !a.session.Interrupt() {
			a.Notice("No kernel is running; the next one will stop.")
		}
		return &dap.Response{}, nil
	case *dap.ThreadsRequest:
		return a.threads(), nil
	case *dap.StackTraceRequest:
		return a.stackTrace(r.Arguments)
	case *dap.ExceptionInfoRequest:
		return a.exceptionInfo()
	case *dap.SourceRequest:
		return a.source(r.Arguments)
	case *dap.LoadedSourcesRequest:
		return a.loadedSources(), nil
	}
	return a.handleValues(request)
}

func (a *adapter) resume(mode wire.Mode, thread int) error {
	err := a.session.Resume(mode, thread-1)
	if err == nil {
		a.handles.forget()
	}
	return err
}

// Stopped implements debugger.Observer.
func (a *adapter) Stopped(stop *debugger.Stop) {
	a.handles.forget()
	body := dap.StoppedEventBody{ThreadId: stop.Item + 1, AllThreadsStopped: true, Text: stop.Message, Reason: map[wire.Reason]string{
		wire.AtBreakpoint: "breakpoint", wire.Stepped: "step", wire.Gathered: "step", wire.Interrupted: "pause",
		wire.Changed: "data breakpoint", wire.Faulted: "exception", wire.Found: "exception",
	}[stop.Reason]}
	for _, b := range stop.Hit {
		body.HitBreakpointIds = append(body.HitBreakpointIds, b.ID)
	}
	for _, remark := range stop.Remarks() {
		a.Notice(remark)
	}
	a.emit("stopped", &dap.StoppedEvent{Body: body})
}

func (a *adapter) exceptionInfo() (dap.ResponseMessage, error) {
	stop, err := a.session.Stop()
	if err != nil {
		return nil, err
	}
	kind, ok := map[wire.Reason]string{wire.Faulted: "fault", wire.Found: "finding"}[stop.Reason]
	if !ok {
		return nil, errors.New("the kernel did not stop at a fault or a finding")
	}
	return &dap.ExceptionInfoResponse{Body: dap.ExceptionInfoResponseBody{ExceptionId: kind, Description: stop.Message, BreakMode: "always"}}, nil
}

// threads has one while no kernel is stopped, because an editor needs one to pause.
func (a *adapter) threads() dap.ResponseMessage {
	threads := []dap.Thread{{Id: 1, Name: "program"}}
	if stop, err := a.session.Stop(); err == nil {
		threads = make([]dap.Thread, stop.Items())
		for i := range threads {
			threads[i] = dap.Thread{Id: i + 1, Name: stop.NameOf(i)}
		}
	}
	return &dap.ThreadsResponse{Body: dap.ThreadsResponseBody{Threads: threads}}
}

// gatherPatience bounds a request that runs a work-item, since the editor cannot pause meanwhile.
const gatherPatience = 5 * time.Second

// framesOf first brings a work-item to where the group has stopped, as the terminal's "item" does.
func (a *adapter) framesOf(item int) ([]*debugger.Frame, error) {
	stop, err := a.session.Stop()
	if err != nil {
		return nil, err
	}
	if item < 0 || item >= stop.Items() {
		return nil, fmt.Errorf("there is no thread %d", item+1)
	}
	if item != stop.Item {
		ctx, cancel := context.WithTimeout(context.Background(), gatherPatience)
		defer cancel()
		if err := a.session.Gather(ctx.Done(), item); err != nil {
			a.Notice(err.Error())
		}
	}
	return stop.Frames(item)
}

func (a *adapter) stackTrace(which dap.StackTraceArguments) (dap.ResponseMessage, error) {
	frames, err := a.framesOf(which.ThreadId - 1)
	if err != nil {
		return nil, err
	}
	body := dap.StackTraceResponseBody{StackFrames: []dap.StackFrame{}, TotalFrames: len(frames)}
	first, end := page(which.StartFrame, which.Levels, len(frames))
	for _, f := range frames[first:end] {
		shown := dap.StackFrame{Id: a.handles.add(object{frame: f}), Name: f.Place.Function, Source: sourceOf(f.Place.File)}
		if shown.Source != nil {
			shown.Line, shown.Column = f.Place.Line-1+a.firstLine, max(f.Place.Column, 1)-1+a.firstColumn
		}
		body.StackFrames = append(body.StackFrames, shown)
	}
	return &dap.StackTraceResponse{Body: body}, nil
}

// page returns the part of n things that a request asks for. A count of zero is all.
func page(start, count, n int) (first, end int) {
	first = min(max(start, 0), n)
	if count <= 0 || count > n-first {
		return first, n
	}
	return first, first + count
}
