#include "jump.h"

#include <stddef.h>
#include <time.h>
#include <xmmintrin.h>

#include "../../signals/chain.h"

#define HIDDEN __attribute__((visibility("hidden")))

typedef void group_fn(uintptr_t args, uintptr_t launch, uintptr_t scratch, uint64_t x, uint64_t y, uint64_t z);
typedef void body_fn(vitro_call *call, uint64_t first, uint64_t count);

// The initial-exec model makes this safe to read in a signal handler.
static __thread vitro_call *volatile running __attribute__((tls_model("initial-exec")));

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

// The host may install a handler of its own at any time. Looking costs more than a small launch,
// so it is done once for each tick of the coarse clock, of a few milliseconds, in which a kernel starts.
static void keep_guard(void)
{
	static _Atomic long looked;
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	long tick = now.tv_sec * 1000000000 + now.tv_nsec;
	if (looked < tick) {
		vitro_raise_guard();
		looked = tick;
	}
}

void vitro_run_groups(uintptr_t address, uint64_t first, uint64_t count)
{
	vitro_call *call = (vitro_call *)address;
	keep_guard();
	unsigned host_mxcsr = _mm_getcsr();
	if ((host_mxcsr & ~_MM_EXCEPT_MASK) != call->mxcsr)
		_mm_setcsr(call->mxcsr);
	running = call;
	vitro_on_stack(call, first, count, each_group, call->stack_top);
	running = NULL;
	if (_mm_getcsr() != host_mxcsr)
		_mm_setcsr(host_mxcsr);
}

// catch_fault returns to the landing instead of jumping there, so that the
// operating system restores the signal mask and no launch has to save it.
static bool catch_fault(int number, siginfo_t *info, ucontext_t *context)
{
	vitro_call *call = running;
	if (call == NULL || info->si_code <= 0) // not in a kernel, or sent by a process
		return false;
	call->signal = number;
	call->fault_address = info->si_code == SI_KERNEL ? UINTPTR_MAX : (uintptr_t)info->si_addr;
	greg_t *registers = context->uc_mcontext.gregs;
	registers[REG_RSP] = (greg_t)call->host_sp;
	registers[REG_RIP] = (greg_t)vitro_landing;
	return true;
}

// Every thread that enters Go has an alternate signal stack, the host's too,
// so the handler can run after a kernel has used up its own.
void vitro_raise_guard(void)
{
	for (int i = 0; i < VITRO_FAULT_COUNT; i++) {
		vitro_set_filter(vitro_faults[i], catch_fault);
		vitro_take_signal(vitro_faults[i], NULL);
		vitro_keep_signal(vitro_faults[i]);
	}
}
