package core

import (
	"runtime/debug"

	"vitro/internal/device"
)

// later is a command that is made only when those before it have run, from
// what they have left. The result uses the same resources.
type later struct {
	traits
	decide func() (Command, error)
}

// A task that has failed, and so never resolves its command, does not submit it either.
func (*later) submit(device.Stream) error { return ErrInternal }

// resolve puts the real command in the place of one that was left for later.
func (t *task) resolve() {
	c, ok := t.command.(*later)
	if !ok || t.err != nil {
		return
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // it may read at an address from the program
	made, err := c.decide()
	if t.err = err; err == nil {
		t.command = made
		t.announceLaunch()
	}
}

// LaunchLater is Launch for a range that is known only when the command runs.
// The arguments are those of now, and the range must have all three dimensions filled in.
func (k *Kernel) LaunchLater(shape func() device.Range) (Command, error) {
	k.mu.Lock()
	model, err := k.snapshot(device.Range{})
	k.mu.Unlock()
	if err == nil {
		err = model.bindImages()
	}
	if err != nil {
		return nil, err
	}
	c := &later{traits: model.traits, decide: func() (_ Command, err error) {
		l := *model
		l.shape = shape()
		l.Plan, err = l.kernel.plan(l.shape, l.Args)
		return &l, err
	}}
	c.onHost = true
	return c, nil
}

// Store returns a command that writes size bytes, which it asks for when it runs.
func Store(dst Place, size int64, value func() []byte) (Command, error) {
	model, err := Fill(dst, []byte{0}, size)
	if err != nil {
		return nil, err
	}
	return &later{traits{uses: model.needs().uses, onHost: true}, func() (Command, error) { return Fill(dst, value(), size) }}, nil
}
