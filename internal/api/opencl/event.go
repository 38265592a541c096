package opencl

import (
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
)

// event holds a reference to its queue or, if it is a user event, to its context.
type event struct {
	object
	core    core.Event
	context *context
	queue   *queue // nil for a user event
	command uint32
	first   *core.Event // of the first of the commands that it stands for, if there are several
}

func (e *event) destroy() {
	events.Remove(e.handle)
	if e.queue != nil {
		drop(e.queue)
	} else {
		drop(e.context)
	}
}

func createUserEvent(c *context) (uintptr, error) {
	c.hold()
	return publish(&events, &event{context: c, command: cl.COMMAND_USER})
}

func setUserEventStatus(e *event, status int32) error {
	var failure error
	switch {
	case e.queue != nil:
		return cl.INVALID_EVENT
	case status > cl.COMPLETE:
		return cl.INVALID_VALUE
	case status < cl.COMPLETE:
		failure = cl.Error(status)
	}
	if !e.core.Signal(failure) {
		return cl.INVALID_OPERATION
	}
	return nil
}

func waitForEvents(l handleList) error {
	awaited, err := lookUpAll(&events, l, cl.INVALID_EVENT)
	for _, e := range awaited {
		if e.context != awaited[0].context {
			return cl.INVALID_CONTEXT
		}
	}
	for _, e := range awaited {
		if e.context.wait(&e.core) != nil {
			err = cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
		}
	}
	return err
}

// OpenCL's statuses count down to CL_COMPLETE as the core's states count up.
func statusOf(s core.State) int32     { return int32(core.Complete - s) }
func stateOf(status int32) core.State { return core.Complete - core.State(status) }

func (e *event) status() int32 {
	switch state := e.core.State(); {
	case state == core.Complete:
		return int32(translate(e.core.Err()))
	case e.queue == nil:
		return cl.SUBMITTED
	default:
		return statusOf(state)
	}
}

func setEventCallback(e *event, status int32, c callback) error {
	if c.fn == 0 || status < cl.COMPLETE || status > cl.SUBMITTED {
		return cl.INVALID_VALUE
	}
	state := stateOf(status)
	if e.queue == nil && status == cl.SUBMITTED { // as it is from the start
		state = core.Queued
	}
	e.hold()
	e.core.Notify(state, func(err error) {
		defer drop(e)
		if err != nil {
			status = int32(translate(err))
		}
		c.fn.Call(e.handle, uintptr(status), c.data)
	})
	return nil
}

func getEventInfo(e *event, name uint32, a answer) error {
	switch name {
	case cl.EVENT_COMMAND_QUEUE:
		if e.queue == nil {
			return a.address(0)
		}
		return a.address(e.queue.handle)
	case cl.EVENT_CONTEXT:
		return a.address(e.context.handle)
	case cl.EVENT_COMMAND_TYPE:
		return a.uint32(e.command)
	case cl.EVENT_COMMAND_EXECUTION_STATUS:
		return a.int32(e.status())
	case cl.EVENT_REFERENCE_COUNT:
		return a.uint32(e.count())
	}
	return cl.INVALID_VALUE
}

func (e *event) times() core.Times {
	times := e.core.Times()
	if e.first != nil {
		begun := e.first.Times()
		times.Queued, times.Submitted, times.Start = begun.Queued, begun.Submitted, begun.Start
	}
	return times
}

func getEventProfilingInfo(e *event, name uint32, a answer) error {
	if e.queue == nil || !e.queue.core.Timed || e.status() != cl.COMPLETE {
		return cl.PROFILING_INFO_NOT_AVAILABLE
	}
	switch times := e.times(); name {
	case cl.PROFILING_COMMAND_QUEUED:
		return a.uint64(uint64(times.Queued))
	case cl.PROFILING_COMMAND_SUBMIT:
		return a.uint64(uint64(times.Submitted))
	case cl.PROFILING_COMMAND_START:
		return a.uint64(uint64(times.Start))
	case cl.PROFILING_COMMAND_END, cl.PROFILING_COMMAND_COMPLETE:
		return a.uint64(uint64(times.End))
	}
	return cl.INVALID_VALUE
}
