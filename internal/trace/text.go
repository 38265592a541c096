package trace

import (
	"fmt"
	"strconv"

	"vitro/internal/calls"
	"vitro/internal/device"
	"vitro/internal/report"
)

// callLine is the text form of a call.
func callLine(pid int, c *calls.Call) string {
	outcome := c.StatusName
	if c.Value != "" && c.Status == 0 {
		outcome = c.Value
	} else if c.Value != "" {
		outcome = c.Value + ", " + outcome
	}
	return fmt.Sprintf("[%d/%d] %s(%s) = %s%s", pid, c.Thread, c.Name, c.Arguments, outcome, took(c.Start, c.End))
}

// eventLine is the text form of any other event.
func eventLine(pid int, e *Event) string {
	line := title(e)
	switch {
	case e.Kind == Transfer:
		line += ": " + strconv.FormatInt(e.Bytes, 10) + " bytes"
	case e.Kind == Launch:
		line = "kernel " + line + ": " + e.Detail
	case e.Detail != "":
		line += ": " + e.Detail
	}
	if e.Queue != 0 {
		line += ", on queue " + strconv.FormatUint(e.Queue, 10)
	}
	if e.Failure != "" {
		line += ", failed"
	}
	return fmt.Sprintf("[%d] %s%s", pid, report.Printable(line), took(e.Start, e.End))
}

func took(start, end device.Time) string { return " <" + end.Sub(start).String() + ">" }

// title names an event on the timeline.
func title(e *Event) string {
	switch e.Kind {
	case Build:
		return "build " + e.Name
	case Compile:
		return "machine code for " + e.Name
	default:
		return e.Name
	}
}
