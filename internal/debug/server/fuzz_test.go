package server_test

import (
	"bytes"
	"io"
	"testing"

	"vitro/internal/core"
	"vitro/internal/debug/server"
	"vitro/internal/debug/wire"
	"vitro/internal/filter"
	"vitro/internal/must"
)

// script is a connection on which a debugger sends some bytes and hangs up.
type script struct {
	io.Reader
	bytes.Buffer
	closed chan struct{}
}

func (s *script) Read(b []byte) (int, error) { return s.Reader.Read(b) }

func (s *script) Close() error {
	close(s.closed)
	return nil
}

// FuzzRequests sends anything to a server that has a module. It must answer with messages, and then end the session.
func FuzzRequests(f *testing.F) {
	module, launch := wire.ModuleID(1), wire.LaunchID(1)
	for _, request := range []wire.Request{
		{}, {Hello: &wire.Hello{}}, {Acknowledge: &module}, {Items: &launch}, {Unwatch: new(1)},
		{Break: &wire.Break{Module: module, Breakpoints: []wire.Breakpoint{at(1, "reduce:add", "partial[lid] > 1"), {Function: "twice", Line: -1}}}},
		{Watch: &wire.Watch{Span: wire.Span{Address: 1 << 63, Size: 1 << 63}}},
		{Interrupt: &wire.Interrupt{Threads: []int{-1}, Next: true}},
		{Resume: &wire.Resume{Launch: launch, Mode: wire.Gather, Only: []int{9}}},
		{Frames: &wire.ItemOf{Launch: launch, Item: -1}},
		{Read: &wire.Read{Span: wire.Span{Address: 4096, Size: 8}}},
		{Write: &wire.Write{Address: 4096, Data: []byte{1}}},
		{Registers: &wire.RegisterUse{Launch: launch, Set: wire.ControlRegisters, Size: 9}},
	} {
		var text bytes.Buffer
		for _, r := range []wire.Request{{Hello: &wire.Hello{Version: wire.Version}}, request} {
			if err := wire.Send(&text, &r); err != nil {
				f.Fatal(err)
			}
		}
		f.Add(text.Bytes())
		f.Add(text.Bytes()[:text.Len()-1])
	}
	f.Add([]byte("\xff\xff\xff\xff{}"))
	f.Add([]byte("\x04\x00\x00\x00null"))

	devices, program := newContext(f).Devices, debug(f).module.Program
	f.Fuzz(func(t *testing.T, input []byte) {
		rt := &core.Runtime{Devices: devices}
		s := server.New(rt, filter.New(nil, 0, 0))
		defer must.Get(rt.NewContext(devices...).Load(devices[0], program)).Release()
		conn := &script{Reader: bytes.NewReader(input), closed: make(chan struct{})}
		s.Serve(conn)
		for <-conn.closed; conn.Len() > 0; {
			m := must.Get(wire.Receive[wire.Message](&conn.Buffer))
			if m.Reply != nil && m.Reply.Error != nil && bytes.Contains([]byte(m.Reply.Error.Message), []byte("internal error")) {
				t.Fatal(m.Reply.Error)
			}
		}
	})
}
