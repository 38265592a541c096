package debugger_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"vitro/internal/must"
)

// editor is a client of `vitro debug --dap`.
type editor struct {
	*talk
	seq    int
	events []dap.Message // not asked for yet
	output string        // of the program
}

func (b *bench) editor(t *testing.T) *editor {
	c := &talk{Cmd: b.Command(b.vitro, "debug", "--dap"), t: t}
	c.input, c.output, c.Stderr = must.Get(c.StdinPipe()), bufio.NewReader(must.Get(c.StdoutPipe())), os.Stderr
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	e := &editor{talk: c}
	ask[*dap.InitializeResponse](e, "initialize", `{"adapterID": "vitro"}`)
	await[*dap.InitializedEvent](e)
	return e
}

func (e *editor) read() dap.Message {
	e.t.Helper()
	m, err := dap.ReadProtocolMessage(e.talk.output)
	if err != nil {
		e.t.Fatalf("%v, after %+v", err, e.events)
	}
	if out, ok := m.(*dap.OutputEvent); ok && out.Body.Category == "stdout" {
		e.output += out.Body.Output
	}
	return m
}

// ask sends a request, with its arguments formatted, and returns the response, which must be an R.
func ask[R dap.ResponseMessage](e *editor, command, arguments string, values ...any) R {
	e.t.Helper()
	e.seq++
	request := fmt.Sprintf(`{"seq": %d, "type": "request", "command": %q, "arguments": %s}`, e.seq, command, fmt.Sprintf(withLines(arguments), values...))
	if err := dap.WriteBaseMessage(e.input, []byte(request)); err != nil {
		e.t.Fatal(err)
	}
	for {
		m := e.read()
		if _, isEvent := m.(dap.EventMessage); isEvent {
			e.events = append(e.events, m)
			continue
		}
		response, ok := m.(R)
		if !ok || response.GetResponse().RequestSeq != e.seq {
			e.t.Fatalf("%s gave %+v", request, m)
		}
		return response
	}
}

// await returns the next event that is an E.
func await[E dap.EventMessage](e *editor) E {
	e.t.Helper()
	for i := 0; ; i++ {
		if i == len(e.events) {
			e.events = append(e.events, e.read())
		}
		if event, ok := e.events[i].(E); ok {
			e.events = slices.Delete(e.events, i, i+1)
			return event
		} else if _, over := e.events[i].(*dap.TerminatedEvent); over {
			e.t.Fatalf("the session ended before a %T: %s", event, must.Get(json.Marshal(e.events)))
		}
	}
}

func (e *editor) launch(command []string) {
	ask[*dap.LaunchResponse](e, "launch", `{"program": %q, "args": %s}`, command[0], must.Get(json.Marshal(command[1:])))
}

func (e *editor) begin() { ask[*dap.ConfigurationDoneResponse](e, "configurationDone", `{}`) }

func (e *editor) want(what string, got, want any) {
	e.t.Helper()
	if fmt.Sprint(got) != withLines(fmt.Sprint(want)) {
		e.t.Fatalf("%s: got %v, want %s", what, got, withLines(fmt.Sprint(want)))
	}
}

func (e *editor) stack(thread int) []dap.StackFrame {
	return ask[*dap.StackTraceResponse](e, "stackTrace", `{"threadId": %d}`, thread).Body.StackFrames
}

// stopped waits for a stop, which is described as "REASON THREAD FUNCTION:LINE...", and returns its frames.
func (e *editor) stopped(want string) []dap.StackFrame {
	e.t.Helper()
	stop := await[*dap.StoppedEvent](e).Body
	frames, got := e.stack(stop.ThreadId), fmt.Sprint(stop.Reason, " ", stop.ThreadId)
	for _, f := range frames {
		got += fmt.Sprintf(" %s:%d", f.Name, f.Line)
	}
	e.want("stop", got, want)
	return frames
}

func (e *editor) evaluate(frame dap.StackFrame, text string) string {
	e.t.Helper()
	return ask[*dap.EvaluateResponse](e, "evaluate", `{"frameId": %d, "expression": %q}`, frame.Id, text).Body.Result
}

// open follows names from a frame's first scope, and returns the last variable.
func (e *editor) open(frame dap.StackFrame, names ...string) (v dap.Variable) {
	e.t.Helper()
	v.VariablesReference = ask[*dap.ScopesResponse](e, "scopes", `{"frameId": %d}`, frame.Id).Body.Scopes[0].VariablesReference
	for _, name := range names {
		all := ask[*dap.VariablesResponse](e, "variables", `{"variablesReference": %d}`, v.VariablesReference).Body.Variables
		i := slices.IndexFunc(all, func(v dap.Variable) bool { return v.Name == name })
		if i < 0 {
			e.t.Fatalf("no %s in %+v", name, all)
		}
		v = all[i]
	}
	return v
}

func (e *editor) finish(output string) {
	e.t.Helper()
	ask[*dap.ContinueResponse](e, "continue", `{"threadId": 1}`)
	e.want("exit code", await[*dap.ExitedEvent](e).Body.ExitCode, hostStatus)
	e.want("output", e.output, output)
	await[*dap.TerminatedEvent](e)
	e.disconnect()
}

func (e *editor) disconnect() {
	ask[*dap.DisconnectResponse](e, "disconnect", `{}`)
	e.wantExit(0)
}

func TestEditor(t *testing.T) {
	b := newBench(t)
	for name, test := range map[string]func(*editor, *bench){
		"reduction": editReduction, "calls": editCalls, "types": editTypes, "loop": editLoop, "fault": editFault, "string": editString,
		"attach": editAttached, "mistakes": editMistakes,
	} {
		t.Run(name, func(t *testing.T) { test(b.editor(t), b) })
	}
}

func editReduction(e *editor, b *bench) {
	const setLines = `{"source": {"path": %q}, "breakpoints": [%s]}`
	path := b.Dir + "/kernels.cl"
	e.launch(b.launch(path, "reduce 16 1 8 1"))
	set := ask[*dap.SetBreakpointsResponse](e, "setBreakpoints", setLines, path, withLines(`{"line": @barrier, "condition": "get_group_id(0) == 1"}`))
	e.want("verified before the build", set.Body.Breakpoints[0].Verified, false)
	e.begin()
	e.want("verified", await[*dap.BreakpointEvent](e).Body.Breakpoint.Verified, true)
	e.want("path", e.stopped("breakpoint 1 reduce:@barrier")[0].Source.Path, path)
	threads := ask[*dap.ThreadsResponse](e, "threads", `{}`).Body.Threads
	e.want("last thread", threads[len(threads)-1], "{8 item 7 of group 1 (global id 15)}")
	e.want("another item's lid", e.open(e.stack(4)[0], "lid").Value, 3)

	ask[*dap.SetBreakpointsResponse](e, "setBreakpoints", setLines, path, "")
	ask[*dap.NextResponse](e, "next", `{"threadId": 1}`)
	frame := e.stopped("step 1 reduce:@loop")[0]
	e.want("scratch", e.evaluate(frame, "*scratch@8"), "{8, 9, 10, 11, 12, 13, 14, 15}")
	ask[*dap.SetExpressionResponse](e, "setExpression", `{"frameId": %d, "expression": "scratch[7]", "value": "115"}`, frame.Id)
	e.finish("result 28 192\n")
}

func editCalls(e *editor, b *bench) {
	ask[*dap.SetFunctionBreakpointsResponse](e, "setFunctionBreakpoints", `{"breakpoints": [{"name": "norm", "hitCondition": "2"}]}`)
	e.begin()
	e.launch(b.launch("kernels.cl", "calls 2 1 2 1"))
	e.stopped("breakpoint 2 norm:@inner calls:@outer")
	ask[*dap.StepInResponse](e, "stepIn", `{"threadId": 2}`)
	frames := e.stopped("step 2 square:@square norm:@inner calls:@outer")
	set := ask[*dap.SetVariableResponse](e, "setVariable", `{"variablesReference": %d, "name": "x", "value": "x + 6"}`, e.open(frames[0]).VariablesReference)
	e.want("x", set.Body.Value, 10)
	e.want("the caller's x", e.evaluate(frames[1], "x"), 4)
	ask[*dap.StepOutResponse](e, "stepOut", `{"threadId": 2}`)
	e.stopped("step 2 norm:@inner calls:@outer")
	ask[*dap.ErrorResponse](e, "scopes", `{"frameId": %d}`, frames[0].Id)
	e.finish("result 45 136\n")
}

func editTypes(e *editor, b *bench) {
	e.launch(b.launch("kernels.cl", "types 4 1 4 1"))
	ask[*dap.SetFunctionBreakpointsResponse](e, "setFunctionBreakpoints", `{"breakpoints": [{"name": "types:@types"}]}`)
	e.begin()
	frame := e.stopped("breakpoint 1 types:@types")[0]
	for path, want := range map[string]string{
		"id": "int id = 77", "v y": "float v.y = 2", "b grid [1]": "short [2] b.grid[1] = {3, 4}",
		"own [0] mass": "real own[0].mass = 2.5", "s scale": "float s.scale = 0.5",
	} {
		v := e.open(frame, strings.Fields(path)...)
		e.want(path, fmt.Sprintf("%s %s = %s", v.Type, v.EvaluateName, v.Value), want)
	}
	row := e.open(frame, "tile", "[1]").VariablesReference
	ask[*dap.SetVariableResponse](e, "setVariable", `{"variablesReference": %d, "name": "[1]", "value": "9"}`, row)
	page := ask[*dap.VariablesResponse](e, "variables", `{"variablesReference": %d, "start": 1, "count": 5}`, row).Body.Variables
	e.want("page", fmt.Sprint(len(page), page[0].Name, page[0].Value, e.evaluate(frame, "*corner")), "1[1]99")
	e.disconnect()
}

func editLoop(e *editor, b *bench) {
	e.launch(b.launch("kernels.cl", "collatz 8 1 8 1"))
	ask[*dap.SetBreakpointsResponse](e, "setBreakpoints", `{"source": {"path": "kernels.cl"}, "breakpoints": [
		{"line": @steps, "condition": "id == 2", "logMessage": "{id + 1} took {steps}"}, {"line": @turn, "condition": "id == 6 && !steps"}]}`)
	e.begin()
	e.want("log", await[*dap.OutputEvent](e).Body.Output, "3 took 7\n")
	frame := e.stopped("breakpoint 7 collatz:@turn")[0]
	data := ask[*dap.DataBreakpointInfoResponse](e, "dataBreakpointInfo", `{"variablesReference": %d, "name": "n"}`, e.open(frame).VariablesReference)
	ask[*dap.SetDataBreakpointsResponse](e, "setDataBreakpoints", `{"breakpoints": [{"dataId": %q}]}`, data.Body.DataId)
	ask[*dap.ContinueResponse](e, "continue", `{"threadId": 7}`)
	e.want("n", e.evaluate(e.stopped("data breakpoint 7 collatz:@count")[0], "n"), 22)
	ask[*dap.SetDataBreakpointsResponse](e, "setDataBreakpoints", `{"breakpoints": []}`)
	e.finish("result 0 1\n")
}

func editFault(e *editor, b *bench) {
	e.launch(b.launch("kernels.cl", "fault 8 1 4 1"))
	e.begin()
	frame := e.stopped("exception 2 fault:@fault")[0]
	e.want("exception", ask[*dap.ExceptionInfoResponse](e, "exceptionInfo", `{"threadId": 2}`).Body.ExceptionId, "fault")
	e.want("id", e.evaluate(frame, "id"), 5)
	ask[*dap.ErrorResponse](e, "evaluate", `{"expression": "*target"}`)
	e.finish("failed\n")
}

func editString(e *editor, b *bench) {
	text := kernels + "// no file near the working folder has this line\n"
	command := b.launch(b.WriteFile(".hidden/k", text), "calls 1 1 1 1")
	ask[*dap.LaunchResponse](e, "launch", `{"program": %q, "args": %s, "stopOnEntry": true}`, command[0], must.Get(json.Marshal(command[1:])))
	e.begin()
	source := e.stack(await[*dap.StoppedEvent](e).Body.ThreadId)[0].Source
	e.want("is the source served", ask[*dap.SourceResponse](e, "source", `{"sourceReference": %d}`, source.SourceReference).Body.Content == text, true)
	set := ask[*dap.SetBreakpointsResponse](e, "setBreakpoints", `{"source": %s, "breakpoints": [{"line": @length}]}`, must.Get(json.Marshal(source)))
	e.want("verified", set.Body.Breakpoints[0].Verified, true)
	ask[*dap.ContinueResponse](e, "continue", `{"threadId": 1}`)
	e.want("length", e.evaluate(e.stopped("breakpoint 1 calls:@length")[0], "length"), 45)
	e.finish("result 45 1\n")
}

func editAttached(e *editor, b *bench) {
	program := b.talk(e.t, append([]string{"env", "ZET_ENABLE_PROGRAM_DEBUGGING=1"}, b.launch("kernels.cl", "endless 4 1 4 1")...)...)
	ask[*dap.AttachResponse](e, "attach", `{"pid": "%d"}`, program.Process.Pid)
	ask[*dap.SetFunctionBreakpointsResponse](e, "setFunctionBreakpoints", `{"breakpoints": [{"name": "endless:@spin", "condition": "spinning"}]}`)
	e.begin()
	e.stopped("breakpoint 3 endless:@spin")
	ask[*dap.SetFunctionBreakpointsResponse](e, "setFunctionBreakpoints", `{"breakpoints": []}`)
	ask[*dap.ContinueResponse](e, "continue", `{"threadId": 3}`)
	ask[*dap.PauseResponse](e, "pause", `{"threadId": 1}`)
	e.evaluate(e.stopped("pause 3 endless:@spin")[0], "spinning = 0")
	e.disconnect()
	program.say("", "result 42 1")
	_ = program.input.Close()
	program.wantExit(hostStatus)
}

func editMistakes(e *editor, _ *bench) {
	for _, request := range [][2]string{
		{"launch", `{"program": "./absent"}`}, {"launch", `{"args": 5}`}, {"attach", `{}`}, {"noSuchRequest", `{}`}, {"stepBack", `{}`},
		{"next", `{"threadId": 1}`}, {"stackTrace", `{"threadId": "x"}`}, {"variables", `{"variablesReference": 9}`},
		{"source", `{"sourceReference": 9}`}, {"evaluate", `{"expression": "1"}`}, {"setBreakpoints", `{"source": {}}`},
	} {
		e.want("has a reason", ask[*dap.ErrorResponse](e, request[0], "%s", request[1]).Message != "", true)
	}
	e.disconnect()
}
