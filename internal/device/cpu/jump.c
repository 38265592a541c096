#include "jump.h"

#include <signal.h>
#include <stddef.h>
#include <ucontext.h>
#include <xmmintrin.h>

#define HIDDEN __attribute__((visibility("hidden")))

typedef void group_fn(uintptr_t args, uintptr_t launch, uintptr_t scratch, uint64_t x, uint64_t y, uint64_t z);
typedef void body_fn(vitro_call *call, uint64_t first, uint64_t count);

// The initial-exec model makes this safe to read in a signal handler.
static __thread vitro_call *volatile running __attribute__((tls_model("initial-exec")));
static struct sigaction previous[NSIG];

// vitro_on_stack calls body on another stack. A fault resumes at vitro_landing,
// with the stack pointer that was left in call->host_sp.
HIDDEN void vitro_on_stack(vitro_call *call, uint64_t first, uint64_t count, body_fn *body, uintptr_t top);
HIDDEN void vitro_landing(void);
__asm__(".pushsection .text\n"
	".globl vitro_on_stack, vitro_landing\n"
	".hidden vitro_on_stack, vitro_landing\n"
	".type vitro_on_stack, @function\n"
	"vitro_on_stack:\n"
	"	push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
	"	mov %rsp, (%rdi)\n"
	"	mov %rsp, %rbx\n"
	"	mov %r8, %rsp\n"
	"	call *%rcx\n"
	"	mov %rbx, %rsp\n"
	"vitro_landing:\n"
	"	pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
	"	ret\n"
	".size vitro_on_stack, . - vitro_on_stack\n"
	".popsection");

static void each_group(vitro_call *call, uint64_t first, uint64_t count)
{
	uint64_t row = first / call->groups_x;
	uint64_t x = first % call->groups_x, y = row % call->groups_y, z = row / call->groups_y;
	while (count--) {
		((group_fn *)call->code)(call->args, call->launch, call->scratch, x, y, z);
		if (++x == call->groups_x) {
			x = 0;
			if (++y == call->groups_y) {
				y = 0;
				z++;
			}
		}
	}
}

void vitro_run_groups(uintptr_t address, uint64_t first, uint64_t count)
{
	vitro_call *call = (vitro_call *)address;
	unsigned host_mxcsr = _mm_getcsr();
	if ((host_mxcsr & ~_MM_EXCEPT_MASK) != call->mxcsr)
		_mm_setcsr(call->mxcsr);
	running = call;
	vitro_on_stack(call, first, count, each_group, call->stack_top);
	running = NULL;
	if (_mm_getcsr() != host_mxcsr)
		_mm_setcsr(host_mxcsr);
}

static void pass_on(int number, siginfo_t *info, void *context)
{
	const struct sigaction *before = &previous[number];
	if (before->sa_handler == SIG_DFL || before->sa_handler == SIG_IGN) {
		sigaction(number, before, NULL);
		raise(number);
	} else if (before->sa_flags & SA_SIGINFO) {
		before->sa_sigaction(number, info, context);
	} else {
		before->sa_handler(number);
	}
}

// on_fault returns to the landing instead of jumping there, so that the
// operating system restores the signal mask and no launch has to save it.
static void on_fault(int number, siginfo_t *info, void *context)
{
	vitro_call *call = running;
	if (call == NULL || info->si_code <= 0) { // not in a kernel, or sent by a process
		pass_on(number, info, context);
		return;
	}
	call->signal = number;
	call->fault_address = info->si_code == SI_KERNEL ? UINTPTR_MAX : (uintptr_t)info->si_addr;
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	registers[REG_RSP] = (greg_t)call->host_sp;
	registers[REG_RIP] = (greg_t)vitro_landing;
}

// Go gives an alternate signal stack to every thread that enters it, the host's
// too, so the handler can run after a kernel has used up its own.
void vitro_install_guard(void)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
	struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
		sigaction(faults[i], NULL, &previous[faults[i]]);
		sigaction(faults[i], &action, NULL);
	}
}
