/* The clang that waits between builds, and the child processes of the host. The cache starts empty. */
#include "guest.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

/* Whatever a child leaves running, or unreaped, then becomes this process's child. */
static int outcome_with_orphans(void (*run)(void))
{
    OK(prctl(PR_SET_CHILD_SUBREAPER, 1));
    return outcome_of(run);
}

static void reap_all(void)
{
    while (wait(NULL) > 0)
        ;
    EQ(errno, ECHILD);
}

BARE(exit_leaves_no_orphan)
{
    OK(outcome_with_orphans(work));
    EQ(waitpid(-1, NULL, WNOHANG), -1);
}

static void *include_a_pipe(void *unused) { return build("#include \"pipe\"", NULL); }

/* A child feeds the pipe for as long as clang reads it. */
static void start_an_endless_build(void)
{
    pthread_t thread;
    work();
    OK(mkfifo("pipe", 0600));
    OK(pthread_create(&thread, NULL, include_a_pipe, NULL));
    int end = open("pipe", O_WRONLY);
    TRUE(end >= 0);
    if (!fork()) {
        while (write(end, " ", 1) == 1)
            usleep(10000);
        _exit(0);
    }
}

static void be_killed_in_a_build(void) { start_an_endless_build(), raise(SIGKILL); }
static void exec_in_a_build(void) { start_an_endless_build(), execlp("true", "true", NULL); }

BARE(exit_ends_a_build) { OK(outcome_with_orphans(start_an_endless_build)), reap_all(); }
BARE(death_ends_a_build) { EQ(outcome_with_orphans(be_killed_in_a_build), SIGKILL), reap_all(); }
BARE(exec_ends_a_build) { OK(outcome_with_orphans(exec_in_a_build)), reap_all(); }

static volatile sig_atomic_t failed_children;

static void note_child(int number, siginfo_t *info, void *context) { failed_children += info->si_status != 0; }

/* A child of the host has copies of all descriptors meanwhile. */
CASE(an_idle_clang_ends_well_and_leaves_nothing)
{
    int ends[2];
    OK(sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = note_child, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART}, NULL));
    work();
    await_no_child();
    int descriptors = entries_in("/proc/self/fd");
    OK(clReleaseKernel(build(add_source, "-DANOTHER")));
    OK(pipe(ends));
    if (!fork()) {
        if (!fork() && !close(ends[1]))
            EQ(read(ends[0], &(char){0}, 1), 0);
        _exit(0);
    }
    TRUE(wait(NULL) > 0);
    await_no_child();
    close(ends[0]), close(ends[1]);
    while (entries_in("/proc/self/fd") > descriptors)
        usleep(1000);
    EQ(failed_children, 0);
}

CASE(a_host_can_wait_for_all_its_children)
{
    work();
    reap_all();
    add_with(build(add_source, "-DANOTHER"), queue, 3, 64);
}

DEFINE_CASE(a_child_forked_after_level_zero_is_refused, 1, "^vitro: .*forked.*spawn.*\\n$")
{
    ze_set_up();
    ze_work(1);
    OK(outcome_of(ze_be_refused));
    ze_work(2);
}
