#include "chain.h"

#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

// A host's handler may call, or put back, the one that it replaced, which was ours. So each of the
// host's gets a link of its own in front of it, and the chain leads back in time and never in a circle.
#define LINKS(each) each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7) \
	each(8) each(9) each(10) each(11) each(12) each(13) each(14) each(15)
enum { MAX_LINKS = 16 };

typedef void handler(int, siginfo_t *, void *);

static struct chain {
	vitro_filter *_Atomic filter;
	handler *go;
	int length;
	struct sigaction next[MAX_LINKS]; // where each link leads
} chains[SIGURG + 1];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// The linker's marks around the code of this library or program.
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _etext[] __attribute__((visibility("hidden")));

// A process that sends a signal leaves a code of zero or less.
static bool is_fault(int number, const siginfo_t *info) { return number != SIGURG && info->si_code > 0; }

static bool is_our_code(const ucontext_t *context)
{
	uintptr_t at = context->uc_mcontext.gregs[REG_RIP];
	return at >= (uintptr_t)__ehdr_start && at < (uintptr_t)_etext;
}

// Blocks what the operating system would have, since a handler that jumps out keeps that mask.
static void block_for(const struct sigaction *action, int number, const ucontext_t *context)
{
	sigset_t mask;
	sigorset(&mask, &context->uc_sigmask, &action->sa_mask);
	if (!(action->sa_flags & SA_NODEFER))
		sigaddset(&mask, number);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// A fault happens again on return, so a core dump shows the instruction and address at fault.
static void die(int number, const siginfo_t *info)
{
	signal(number, SIG_DFL);
	if (!is_fault(number, info))
		raise(number);
}

// Does with a signal what the operating system would, were that the action installed.
static void act(struct sigaction *installed, int number, siginfo_t *info, ucontext_t *context)
{
	struct sigaction action = *installed;
	if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
		if (is_fault(number, info) || (number != SIGURG && action.sa_handler == SIG_DFL))
			die(number, info);
		return;
	}
	if (action.sa_flags & SA_RESETHAND)
		installed->sa_handler = SIG_DFL;
	block_for(&action, number, context);
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(number, info, context);
	else
		action.sa_handler(number);
}

void vitro_signal_go(int number, siginfo_t *info, ucontext_t *context) { chains[number].go(number, info, context); }

static void dispatch(int link, int number, siginfo_t *info, ucontext_t *context)
{
	struct chain *chain = &chains[number];
	vitro_filter *filter = chain->filter;
	int error = errno;
	bool ended = filter && filter(number, info, context);
	errno = error;
	if (ended)
		return;
	if (is_fault(number, info) && is_our_code(context))
		vitro_signal_go(number, info, context);
	else
		act(&chain->next[link], number, info, context);
}

#define DEFINE(n) static void link##n(int number, siginfo_t *info, void *context) { dispatch(n, number, info, context); }
#define NAME(n) link##n,
LINKS(DEFINE)
static handler *const links[MAX_LINKS] = {LINKS(NAME)};

static void install(int number, int link)
{
	struct sigaction action = {.sa_sigaction = links[link], .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	sigfillset(&action.sa_mask);
	sigaction(number, &action, NULL);
}

// Installs the link that leads to an action. With none left, the host's handler stays first.
static void stand_before(int number, const struct sigaction *action)
{
	struct chain *chain = &chains[number];
	int link = 0;
	while (link < chain->length && chain->next[link].sa_handler != action->sa_handler)
		link++;
	if (link == MAX_LINKS)
		return;
	chain->length += link == chain->length;
	chain->next[link] = *action;
	install(number, link);
}

void vitro_take_signal(int number, const struct sigaction *hosts)
{
	struct sigaction gos;
	pthread_mutex_lock(&lock);
	if (!chains[number].go && sigaction(number, NULL, &gos) == 0) {
		chains[number].go = gos.sa_sigaction;
		stand_before(number, hosts ? hosts : &gos);
	}
	pthread_mutex_unlock(&lock);
}

void vitro_set_filter(int number, vitro_filter *filter) { chains[number].filter = filter; }

// Returns the link that an action calls, or -1 if it is the host's.
static int link_of(const struct sigaction *action)
{
	int link = MAX_LINKS - 1;
	while (link >= 0 && action->sa_sigaction != links[link])
		link--;
	return link;
}

void vitro_keep_signal(int number)
{
	struct sigaction current;
	pthread_mutex_lock(&lock);
	if (chains[number].go && sigaction(number, NULL, &current) == 0) {
		int link = link_of(&current);
		if (link < 0)
			stand_before(number, &current);
		else if (!(current.sa_flags & SA_ONSTACK)) // the host put it back with signal(), which loses the flags
			install(number, link);
	}
	pthread_mutex_unlock(&lock);
}
