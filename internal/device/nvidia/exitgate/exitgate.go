// Package exitgate keeps goroutines out of NVIDIA's libraries while the process exits. Those free
// their state in exit handlers, and a call that the program does not wait for would crash in it.
package exitgate

/*
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_int inside, closed;
static _Atomic pid_t owner;

static void close_gate(void) {
	closed = 1;
	while (inside && getpid() == owner) // a forked child has none of the threads
		usleep(1000);
}

static void vitro_gate_arm(void) {
	owner = getpid();
	atexit(close_gate);
}

static int vitro_gate_enter(void) { return inside++, !closed; }

static void vitro_gate_leave(void) { inside--; }
*/
import "C"

import "errors"

// Arm closes the gate at exit, before every handler that has been registered so far.
func Arm() { C.vitro_gate_arm() }

// Pass runs f, for which an exit waits, unless the gate is closed.
func Pass(f func() error) error {
	defer C.vitro_gate_leave()
	if C.vitro_gate_enter() == 0 {
		return errors.New("the process is exiting")
	}
	return f()
}
