package spawn

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// relayed are the signals that users and job schedulers send to end or to alert a program.
var relayed = []os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT,
	syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGTERM,
}

// A relay makes each signal reach the child once. The child stays in our process group, so that
// terminals and job control treat it as usual. A signal to the whole group, such as Ctrl-C, has
// thus reached it already, and a second one would cut its clean-up short; a signal to us alone has not.
//
// Nothing in a signal says which kind it is. So the group has a witness, an idle process that only
// the first kind kills.
type relay struct {
	signals chan os.Signal
	witness *exec.Cmd // nil if it did not start: then every signal is passed on
	dismiss io.Closer // the witness's input, at whose end it exits
}

func newRelay() *relay {
	r := &relay{signals: Signals()}
	r.callWitness()
	return r
}

func (r *relay) callWitness() {
	witness := exec.Command("/bin/sh", "-c", "ulimit -c 0; exec cat")
	witness.Env = []string{}
	input, err := witness.StdinPipe()
	if err == nil && witness.Start() == nil {
		r.witness, r.dismiss = witness, input
	}
}

// hearWitness ends the witness, and returns the signal that had killed it, if one had.
func (r *relay) hearWitness() os.Signal {
	witness := r.witness
	if witness == nil {
		return nil
	}
	r.witness = nil
	_ = r.dismiss.Close()
	_ = witness.Wait() // its state tells more than the error
	if witness.ProcessState == nil {
		return nil
	}
	return witness.ProcessState.Sys().(syscall.WaitStatus).Signal()
}

func (r *relay) close() { r.hearWitness() }

// until relays signals until the child has ended.
func (r *relay) until(child *os.Process) (state *os.ProcessState, err error) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		state, err = child.Wait()
	}()
	for {
		select {
		case <-ended:
			return state, err
		case s := <-r.signals:
			toGroup := r.hearWitness() == s
			r.callWitness()
			if !toGroup {
				_ = child.Signal(s) // it fails only if the child has just ended
			}
		}
	}
}
