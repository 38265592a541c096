// Handlers that stand before the Go runtime's and the host's, and give each signal to its owner.
#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

#pragma GCC visibility push(hidden)

// The signals that an instruction raises. A thread that runs our code never blocks them.
enum { VITRO_FAULT_COUNT = 4 };
static const int vitro_faults[VITRO_FAULT_COUNT] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// A filter sees a signal first, with all others blocked, and reports whether that is the end of it.
typedef bool vitro_filter(int number, siginfo_t *info, ucontext_t *context);

// Replaces the Go runtime's handler of a fault or of SIGURG, unless that has been done. What is not
// Go's goes to the host's action or, if there is no host and that is null, to Go all the same.
void vitro_take_signal(int number, const struct sigaction *hosts);

void vitro_set_filter(int number, vitro_filter *filter);

// Gives a signal to the Go runtime's handler.
void vitro_signal_go(int number, siginfo_t *info, ucontext_t *context);

// Steps in front of a handler that the host has installed since the signal was taken. It costs a system call.
void vitro_keep_signal(int number);

#pragma GCC visibility pop
