// Package resident runs a program many times for the price of loading it once.
//
// Most of a small run of clang goes to relocating and initialising LLVM's libraries. A
// server is the program stopped after that, by the preloaded server/server.c, and each
// job is a fork of it. So a job is still a process that starts clean and may crash.
package resident

import (
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// IdleTime is how long a server outlives its last job. Programs build their kernels in bursts.
const IdleTime = time.Second

// Why a job has no status.
var (
	ErrUnavailable = errors.New("no server ran the job to its end") // so it may be run in another way
	ErrTimeLimit   = errors.New("the job ran past its time limit")
)

// Pool has a server for each job that runs at once. It is safe for concurrent use.
type Pool struct {
	Library string   // built from server/server.c
	Command []string // the same for every job: what differs must be in its files
	Env     []string

	mu     sync.Mutex
	idle   []*server
	broken bool // the program does not load the library
}

// Run runs the command in the working folder, with files as its descriptors from 0 on. First it
// calls prepare with the server, to set limits that the job inherits.
func (p *Pool) Run(files []*os.File, limit time.Duration, prepare func(pid int)) (syscall.WaitStatus, error) {
	s, err := p.take(limit)
	if err != nil {
		return 0, err
	}
	prepare(s.process.Pid)
	status, err := s.run(files, limit)
	if err != nil {
		s.stop()
		return 0, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
	s.expiry = time.AfterFunc(IdleTime, func() { p.retire(s) })
	return status, nil
}

// take prefers the server that was used last, so that those of a burst can expire.
func (p *Pool) take(limit time.Duration) (*server, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		s := p.idle[last]
		p.idle = p.idle[:last]
		s.expiry.Stop()
		return s, nil
	}
	broken := p.broken
	p.mu.Unlock()
	if broken {
		return nil, ErrUnavailable
	}
	s, err := p.start(limit)
	if errors.Is(err, ErrUnavailable) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.broken = true
	}
	return s, err
}

// retire dismisses a server, unless a job has just taken it.
func (p *Pool) retire(s *server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.idle, s); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		s.dismiss()
	}
}
