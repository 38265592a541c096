package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"vitro/internal/debugger"
)

func sourceOf(f *debugger.File) *dap.Source {
	switch {
	case f == nil:
		return nil
	case f.Path == "":
		return &dap.Source{Name: f.Name(), SourceReference: f.Number, Origin: "a string in the program"}
	}
	return &dap.Source{Name: filepath.Base(f.Path), Path: f.Path}
}

func (a *adapter) fileNumbered(n int) (*debugger.File, error) {
	if files := a.session.Files(); n >= 1 && n <= len(files) {
		return files[n-1], nil
	}
	return nil, fmt.Errorf("there is no source %d", n)
}

func (a *adapter) source(which dap.SourceArguments) (dap.ResponseMessage, error) {
	if which.Source != nil {
		which.SourceReference = cmp.Or(which.Source.SourceReference, which.SourceReference)
	}
	f, err := a.fileNumbered(which.SourceReference)
	if err != nil {
		return nil, err
	}
	return &dap.SourceResponse{Body: dap.SourceResponseBody{Content: f.Text, MimeType: "text/x-c"}}, nil
}

func (a *adapter) loadedSources() dap.ResponseMessage {
	all := []dap.Source{}
	for _, f := range a.session.Files() {
		all = append(all, *sourceOf(f))
	}
	return &dap.LoadedSourcesResponse{Body: dap.LoadedSourcesResponseBody{Sources: all}}
}

// replace deletes a group of breakpoints, has add make n new ones, and describes those.
func (a *adapter) replace(group string, n int, add func(i int) (*debugger.Breakpoint, error)) []dap.Breakpoint {
	a.session.Delete(a.groups[group]...)
	delete(a.groups, group)
	described := make([]dap.Breakpoint, n)
	for i := range described {
		if b, err := add(i); err != nil {
			described[i].Message = err.Error()
		} else {
			a.groups[group], described[i] = append(a.groups[group], b), a.describe(b)
		}
	}
	return described
}

func (a *adapter) describe(b *debugger.Breakpoint) dap.Breakpoint {
	switch {
	case b.Watched != "":
		return dap.Breakpoint{Id: b.ID, Verified: true}
	case b.Place == nil:
		return dap.Breakpoint{Id: b.ID, Message: "pending until the program builds that code"}
	}
	return dap.Breakpoint{Id: b.ID, Verified: true, Message: b.Problem, Source: sourceOf(b.Place.File), Line: b.Place.Line - 1 + a.firstLine}
}

// Placed implements debugger.Observer.
func (a *adapter) Placed(b *debugger.Breakpoint) {
	a.emit("breakpoint", &dap.BreakpointEvent{Body: dap.BreakpointEventBody{Reason: "changed", Breakpoint: a.describe(b)}})
}

// newBreakpoint takes a hit condition to be the first hit that stops.
func newBreakpoint(condition, hits string) (*debugger.Breakpoint, error) {
	first, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(cmp.Or(hits, "1"), ">=")))
	if err != nil || first < 1 {
		return nil, errors.New("a hit count is the number of the first hit to stop at")
	}
	return &debugger.Breakpoint{Condition: strings.TrimSpace(condition), Ignore: first - 1}, nil
}

func (a *adapter) setBreakpoints(set dap.SetBreakpointsArguments) (_ dap.ResponseMessage, err error) {
	where := debugger.Location{Name: cmp.Or(set.Source.Path, set.Source.Name)}
	if set.Source.SourceReference > 0 {
		// A reference may be left from an earlier session, and then only its name can help.
		if where.File, err = a.fileNumbered(set.Source.SourceReference); err == nil {
			where.Name = strconv.Itoa(where.File.Number)
		}
	}
	if where.Name == "" {
		return nil, errors.New("the request names no source")
	}
	described := a.replace("source "+where.Name, len(set.Breakpoints), func(i int) (*debugger.Breakpoint, error) {
		asked := set.Breakpoints[i]
		b, err := newBreakpoint(asked.Condition, asked.HitCondition)
		if err != nil {
			return nil, err
		}
		where.Line = max(asked.Line+1-a.firstLine, 1)
		b.Location, b.Log = where, asked.LogMessage
		return b, a.session.Add(b)
	})
	for i, asked := range set.Breakpoints {
		described[i].Line = cmp.Or(described[i].Line, asked.Line)
	}
	return &dap.SetBreakpointsResponse{Body: dap.SetBreakpointsResponseBody{Breakpoints: described}}, nil
}

// setFunctionBreakpoints takes any place that the terminal does, so KERNEL:LINE reaches a kernel that is in no file.
func (a *adapter) setFunctionBreakpoints(asked []dap.FunctionBreakpoint) dap.ResponseMessage {
	described := a.replace("functions", len(asked), func(i int) (*debugger.Breakpoint, error) {
		b, err := newBreakpoint(asked[i].Condition, asked[i].HitCondition)
		if err == nil {
			b.Location, err = debugger.ParseLocation(asked[i].Name)
		}
		if err != nil {
			return nil, err
		}
		return b, a.session.Add(b)
	})
	return &dap.SetFunctionBreakpointsResponse{Body: dap.SetFunctionBreakpointsResponseBody{Breakpoints: described}}
}

// dataBreakpointInfo names an object by its place among those that the editor has asked about.
func (a *adapter) dataBreakpointInfo(which dap.DataBreakpointInfoArguments) dap.ResponseMessage {
	object, err := a.object(which.VariablesReference, which.FrameId, which.Name)
	if err == nil && !object.value.InMemory() {
		err = errors.New("only an object in memory can be watched")
	}
	if err != nil {
		return &dap.DataBreakpointInfoResponse{Body: dap.DataBreakpointInfoResponseBody{Description: err.Error()}}
	}
	a.handles.watchable = append(a.handles.watchable, object)
	return &dap.DataBreakpointInfoResponse{Body: dap.DataBreakpointInfoResponseBody{
		DataId: strconv.Itoa(len(a.handles.watchable) - 1), Description: object.title(), AccessTypes: []dap.DataBreakpointAccessType{"write"},
	}}
}

func (a *adapter) setDataBreakpoints(asked []dap.DataBreakpoint) dap.ResponseMessage {
	described := a.replace("data", len(asked), func(i int) (*debugger.Breakpoint, error) {
		n, err := strconv.Atoi(asked[i].DataId)
		if err != nil || n < 0 || n >= len(a.handles.watchable) {
			return nil, errors.New("this data is from another session")
		}
		b, err := newBreakpoint(asked[i].Condition, asked[i].HitCondition)
		if err != nil {
			return nil, err
		}
		object := a.handles.watchable[n]
		b.Watched = object.title()
		return b, a.session.WatchObject(object.frame, object.value, b)
	})
	return &dap.SetDataBreakpointsResponse{Body: dap.SetDataBreakpointsResponseBody{Breakpoints: described}}
}
