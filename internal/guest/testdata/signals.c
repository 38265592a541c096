/* The host's masks and handlers, set before Vitro starts and after. */
#include "guest.h"

#include <setjmp.h>
#include <sys/signalfd.h>
#include <sys/time.h>

/* The Go runtime unblocks these on each thread that it meets. */
#define WANTED_BY_GO SIGCHLD, SIGPROF, SIGSTKFLT, SIGRTMIN

static sigset_t block(const int *signals)
{
    sigset_t set;
    sigemptyset(&set);
    while (*signals)
        sigaddset(&set, *signals++);
    OK(pthread_sigmask(SIG_BLOCK, &set, NULL));
    return set;
}

static void *work_and_keep_the_mask(void *unused)
{
    sigset_t before, after;
    OK(pthread_sigmask(SIG_BLOCK, NULL, &before));
    work();
    OK(pthread_sigmask(SIG_BLOCK, NULL, &after));
    for (int number = 1; number < NSIG; number++)
        EQ(number * sigismember(&after, number), number * sigismember(&before, number));
    return NULL;
}

static void on_a_thread(void *(*run)(void *))
{
    pthread_t thread;
    OK(pthread_create(&thread, NULL, run, NULL));
    OK(pthread_join(thread, NULL));
}

/* The signals wait while every thread starts, so one instant with any of them unblocked loses it. */
BARE(signals_wait_for_a_signalfd)
{
    int signals[] = {WANTED_BY_GO, SIGTERM, 0};
    sigset_t set = block(signals);
    int fd = signalfd(-1, &set, SFD_NONBLOCK);
    for (int round = 0; round < 2; round++) {
        for (int *number = signals; *number; number++)
            OK(kill(getpid(), *number));
        work_and_keep_the_mask(NULL);
        on_a_thread(work_and_keep_the_mask);
        sigset_t read_here;
        sigemptyset(&read_here);
        for (struct signalfd_siginfo info; read(fd, &info, sizeof info) > 0;)
            if (info.ssi_pid == getpid())
                sigaddset(&read_here, info.ssi_signo);
        for (int *number = signals; *number; number++)
            EQ(*number * sigismember(&read_here, *number), *number);
    }
}

static atomic_int handled;
static void count(int number) { handled += gettid() == getpid(); }

BARE(handlers_stay_the_hosts)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGURG, count);
    signal(SIGUSR1, count);
    work();
    TRUE(signal(SIGPIPE, SIG_IGN) == SIG_IGN); /* which its children inherit */
    handled = 0;
    raise(SIGURG);
    raise(SIGUSR1);
    EQ(handled, 2);
}

BARE(printing_to_a_closed_pipe_is_no_death)
{
    int ends[2];
    set_up();
    signal(SIGPIPE, SIG_IGN);
    OK(pipe(ends));
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    launch(build("kernel void k(void) { printf(\"lost\\n\"); }", NULL), 1);
    work_and_fault();
}

static void use_the_stack(int number)
{
    volatile char frame[96 << 10];
    for (size_t i = 0; i < sizeof frame; i += 32)
        frame[i] = 0x5a;
    handled++;
}

static void work_under_a_timer(void)
{
    cl_kernel k = build(add_source, NULL);
    OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL));
    for (int round = 0; handled < 3000; round++) {
        add_with(k, queue, round, 64);
        if (round % 64 == 0)
            OK(clReleaseKernel(build(add_source, NULL))); /* a deep stack, and garbage to collect */
    }
}

BARE(an_early_handler_has_room)
{
    signal(SIGALRM, use_the_stack);
    work();
    work_under_a_timer();
}

CASE(a_late_handler_has_room)
{
    work();
    signal(SIGALRM, use_the_stack);
    work_under_a_timer();
}

static sigjmp_buf recovery;
static int *volatile nowhere;
static struct sigaction replaced;

static void recover(int number) { siglongjmp(recovery, 1); }

NOISY(a_late_fault_handler_gets_only_the_hosts_faults, "^(vitro: kernel \"k\" failed: invalid memory access at 0x0\\n){20}$")
{
    work();
    cl_kernel k = NULL;
    for (int round = 0; round < 20; round++) {
        void (*before)(int) = signal(SIGSEGV, recover);
        if (!k)
            k = storer_to_null();
        else
            usleep(21000); /* past the longest tick of the clock */
        if (sigsetjmp(recovery, 1))
            TRUE(!"the host got a kernel's fault");
        fault_in_a_kernel(k);
        if (!sigsetjmp(recovery, 0)) /* which restores no mask */
            EQ(*nowhere, !*nowhere);
        sigset_t mask;
        OK(pthread_sigmask(SIG_SETMASK, &(sigset_t){0}, &mask));
        TRUE(sigismember(&mask, SIGSEGV) && !sigismember(&mask, SIGTERM));
        signal(SIGSEGV, before);
    }
}

static void report_and_chain(int number, siginfo_t *info, void *context)
{
    fputs("reported\n", stderr);
    replaced.sa_sigaction(number, info, context);
}

static void crash_under_a_reporter(void)
{
    work();
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = report_and_chain, .sa_flags = SA_SIGINFO}, &replaced);
    work();
    *nowhere = 1;
}

DEFINE_CASE(a_chain_of_fault_handlers_ends, 1, "^reported\\n$") { EQ(WTERMSIG(outcome_of(crash_under_a_reporter)), SIGSEGV); }

static void CL_CALLBACK crash(cl_event event, cl_int reached, void *unused) { *nowhere = 1; }

static void crash_in_a_callback(void)
{
    cl_event event;
    set_up();
    OK(clEnqueueMarker(queue, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, crash, NULL));
    OK(clFinish(queue));
    pause();
}

BARE(a_crash_in_a_callback_is_the_hosts_own) { EQ(WTERMSIG(outcome_of(crash_in_a_callback)), SIGSEGV); }

NOISY(a_trap_is_called_one, "^vitro: kernel \"k\" failed: it reached a trap")
{
    fault_in_a_kernel(build("kernel void k(void) { __builtin_trap(); }", NULL));
}
