// Keeps the signal mask of every thread that runs Go.
//
// On a thread that is new to it, the Go runtime unblocks SIGCHLD, SIGPROF, SIGRTMIN and others with a bare
// system call, so that they would miss a host's signalfd or sigwait. It unblocks SIGURG in the same call.
// So a SIGURG is left waiting for that moment. It comes before any signal of the process, and its handler
// returns to the right mask.
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../chain.h"
#include "_cgo_export.h"

#define SAFE_IN_HANDLERS __attribute__((tls_model("initial-exec")))

static __thread const sigset_t *volatile due_mask SAFE_IN_HANDLERS;
static __thread bool is_our_thread SAFE_IN_HANDLERS;

static struct sigaction hosts[SIGURG + 1];
static sigset_t our_mask;
static __typeof__(pthread_create) *create_thread;
static pthread_key_t signal_stack_key;
static bool has_key;

// Its priority puts this before the Go runtime's constructor.
__attribute__((constructor(101))) static void note_the_hosts_actions(void)
{
	for (int number = 1; number <= SIGURG; number++)
		sigaction(number, NULL, &hosts[number]);
}

// Go preempts goroutines with SIGURG, and takes no harm from one that was meant for the host.
static bool on_urgent(int number, siginfo_t *info, ucontext_t *context)
{
	const sigset_t *mask = due_mask;
	if (mask) {
		memcpy(&context->uc_sigmask, mask, (NSIG - 1) / 8); // the frame has room for no more
		due_mask = NULL;
		return true;
	}
	vitro_signal_go(number, info, context);
	return is_our_thread && info->si_code == SI_TKILL;
}

static void allow_faults(sigset_t *mask)
{
	for (int i = 0; i < VITRO_FAULT_COUNT; i++)
		sigdelset(mask, vitro_faults[i]);
}

static void block_urgent(sigset_t *before)
{
	sigset_t urgent;
	sigemptyset(&urgent);
	sigaddset(&urgent, SIGURG);
	pthread_sigmask(SIG_BLOCK, &urgent, before);
}

// SIGURG must be blocked.
static void set_mask_after_go_does(const sigset_t *mask)
{
	vitro_keep_signal(SIGURG);
	due_mask = mask;
	pthread_kill(pthread_self(), SIGURG);
}

enum { SIGNAL_STACK_BYTES = 1 << 20, GUARD_BYTES = 64 << 10 };

// Go has the host's handlers run on a thread's alternate stack, and would make one of only 32 KiB, with no guard.
static void provide_signal_stack(void)
{
	stack_t stack;
	if (!has_key || sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
		return;
	char *start = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (start == MAP_FAILED)
		return;
	mprotect(start, GUARD_BYTES, PROT_NONE);
	pthread_setspecific(signal_stack_key, start);
	sigaltstack(&(stack_t){.ss_sp = start + GUARD_BYTES, .ss_size = SIGNAL_STACK_BYTES - GUARD_BYTES}, NULL);
}

static void free_signal_stack(void *start)
{
	block_urgent(NULL); // a later destructor may still enter Go
	stack_t stack;
	if (sigaltstack(NULL, &stack) == 0 && stack.ss_sp == (char *)start + GUARD_BYTES &&
	    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0)
		return; // the thread is ending from a handler
	munmap(start, SIGNAL_STACK_BYTES);
}

// The Go runtime has just installed its handlers, and is about to start its first thread.
static void take_over(void)
{
	create_thread = dlsym(RTLD_DEFAULT, "pthread_create");
	has_key = pthread_key_create(&signal_stack_key, free_signal_stack) == 0;
	sigfillset(&our_mask);
	allow_faults(&our_mask);
	sigdelset(&our_mask, SIGTRAP);
	sigdelset(&our_mask, SIGURG);

	for (int i = 0; i < VITRO_FAULT_COUNT; i++)
		vitro_take_signal(vitro_faults[i], &hosts[vitro_faults[i]]);
	vitro_set_filter(SIGURG, on_urgent);
	vitro_take_signal(SIGURG, &hosts[SIGURG]);
	hosts[SIGPIPE].sa_flags |= SA_ONSTACK; // as Go has added to the host's other handlers
	sigaction(SIGPIPE, &hosts[SIGPIPE], NULL);
}

struct start {
	void *(*function)(void *);
	void *argument;
};

static void *run_thread(void *allocated)
{
	struct start start = *(struct start *)allocated;
	free(allocated);
	is_our_thread = true;
	block_urgent(NULL);
	set_mask_after_go_does(&our_mask);
	return start.function(start.argument);
}

// Being hidden, this takes the place of the C library's function for the Go runtime in this library alone.
__attribute__((visibility("hidden"))) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
							 void *(*function)(void *), void *argument)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, take_over);
	struct start *start = malloc(sizeof *start);
	if (!start)
		return EAGAIN;
	*start = (struct start){function, argument};
	int error = create_thread(thread, attributes, run_thread, start);
	if (error)
		free(start);
	return error;
}

// The front calls this once on each thread, before the thread's first call of any other function.
void vitro_admit_thread(void)
{
	if (is_our_thread) // in a callback
		return;
	sigset_t mask;
	block_urgent(&mask);
	allow_faults(&mask);
	provide_signal_stack();
	set_mask_after_go_does(&mask);
	vitro_first_entry();
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	due_mask = NULL;
}
