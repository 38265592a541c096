package core

import "vitro/internal/device"

// Command is something for a queue to do. It never changes, so it can be
// enqueued any number of times. It keeps nothing alive until it is enqueued or
// appended to a list.
type Command interface {
	needs() *traits
	submit(s device.Stream) error
}

// traits is what a queue must know of a command.
type traits struct {
	uses     []resource
	root     device.Device // the only one that can run it, if not nil
	onHost   bool          // it must not start before the device has done all that it was handed
	follows  bool          // without a list of events, it waits for all earlier commands
	blocks   bool          // later commands wait for it
	measured bool          // it is timed and recorded even if no tool is on
}

func (t *traits) needs() *traits { return t }

// hostCommand runs a function, if any, on the host.
type hostCommand struct {
	traits
	run func() error
}

func (c *hostCommand) submit(device.Stream) error {
	if c.run == nil {
		return nil
	}
	return c.run()
}

var (
	marker  = &hostCommand{traits: traits{follows: true}}
	barrier = &hostCommand{traits: traits{follows: true, blocks: true}}
)

// Marker returns a command that completes after the events that it waits for
// or, if it is given none, after all earlier commands of its queue.
func Marker() Command { return marker }

// Barrier returns a marker for which all later commands of its queue wait.
func Barrier() Command { return barrier }

// Call returns a command that runs f on the host, where it must not wait for
// the command's queue, and that keeps some memory alive until then. With a nil
// f the command does nothing, as befits mapping memory that the host reaches anyway.
func Call(f func() error, uses ...*Memory) Command {
	c := &hostCommand{traits: traits{onHost: f != nil}, run: f}
	for _, m := range uses {
		c.uses = append(c.uses, m)
	}
	return c
}
