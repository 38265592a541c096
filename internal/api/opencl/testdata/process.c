/* The driver as a guest: signals, forks, threads and the end of the process. */
#include "client.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

static const char add[] = "kernel void k(global int *a, int n) { a[get_global_id(0)] += n; }";

static void use_the_device(void)
{
    cl_kernel k = build(add, NULL);
    cl_mem a = counting(1 << 16);
    set_buffer(k, 0, a);
    OK(clSetKernelArg(k, 1, sizeof(int), &(int){2}));
    launch(k, 1 << 16);
    EQ(int_at(a, 40), 42);
}

static int in_child(void (*run)(void))
{
    pid_t child = fork();
    if (!child) {
        run();
        exit(0);
    }
    int outcome;
    EQ(waitpid(child, &outcome, 0), child);
    return outcome;
}

static void start_and_use(void) { set_up(), use_the_device(); }

BARE(listing_platforms_leaves_fork_usable)
{
    OK(clGetPlatformIDs(1, &platform, NULL));
    TEXT(clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS);
    TRUE(clGetExtensionFunctionAddressForPlatform(platform, "clSVMAllocARM"));
    TRUE(!dlopen("libvitro-core.so", RTLD_NOW | RTLD_NOLOAD));
    EQ(in_child(start_and_use), 0);
}

static cl_kernel inherited;

static void be_refused(void)
{
    EQ(clSetKernelArg(inherited, 1, sizeof(int), &(int){2}), CL_OUT_OF_RESOURCES);
    EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
    REFUSED(clCreateContext(NULL, 1, &device, NULL, NULL, &status), CL_OUT_OF_RESOURCES);
    SAME(TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "Vitro");
}

NOISY(a_child_forked_after_use_is_refused, "^vitro: .*forked.*spawn.*\\n$")
{
    inherited = build(add, NULL);
    OK(clSetKernelArg(inherited, 1, sizeof(int), &(int){2}));
    EQ(in_child(be_refused), 0);
    use_the_device();
}

CASE(signalfd_gets_the_signals)
{
    use_the_device();
    int signals[] = {SIGTERM, SIGINT, SIGUSR1, SIGHUP, SIGALRM};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        sigaddset(&set, signals[i]);
        OK(sigprocmask(SIG_BLOCK, &set, NULL));
        int fd = signalfd(-1, &set, 0);
        OK(kill(getpid(), signals[i]));
        use_the_device();
        struct signalfd_siginfo info;
        EQ(read(fd, &info, sizeof info), sizeof info);
        EQ(info.ssi_signo, signals[i]);
    }
}

static sigjmp_buf recovery;
static void recover(int signal) { siglongjmp(recovery, signal); }
static int *volatile nowhere;

BARE(the_host_keeps_its_fault_handler)
{
    signal(SIGSEGV, recover);
    start_and_use();
    if (!sigsetjmp(recovery, 1))
        EQ(*nowhere, !*nowhere);
    use_the_device();
}

static void use_and_crash(void) { start_and_use(), *nowhere = 1; }
static void use_and_break_a_pipe(void) { start_and_use(), raise(SIGPIPE); }

BARE(the_host_dies_of_its_own_signals)
{
    EQ(WTERMSIG(in_child(use_and_crash)), SIGSEGV);
    signal(SIGPIPE, SIG_DFL);
    EQ(WTERMSIG(in_child(use_and_break_a_pipe)), SIGPIPE);
}

static void release_all(void)
{
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
}

BARE(exit_with_work_in_flight)
{
    atexit(release_all);
    set_up();
    cl_kernel k = build("kernel void k(volatile global int *a) { while (*a == 0); }", NULL);
    set_buffer(k, 0, counting(1));
    launch(k, 64);
    OK(clFlush(queue));
}

BARE(unloading_the_loader_s_drivers)
{
    char path[4096];
    EQ(fscanf(fopen(getenv("OCL_ICD_VENDORS"), "r"), "%4095[^\n]", path), 1);
    start_and_use();
    void *library = dlopen(path, RTLD_NOW);
    OK(dlclose(library));
    dlclose(library); /* the loader's own reference */
    use_the_device();
}

static atomic_int completions;

static void CL_CALLBACK release_later(cl_event event, cl_int reached, void *buffer)
{
    OK(reached);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseEvent(event));
    completions++;
}

enum { THREADS = 16, ROUNDS = 100 };

static void *churn(void *shared)
{
    cl_command_queue q = shared ? shared : MAKE(clCreateCommandQueue(context, device, 0, &status));
    cl_kernel k = build(add, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        cl_mem a = counting(256);
        cl_event done;
        int last;
        set_buffer(k, 0, a);
        OK(clSetKernelArg(k, 1, sizeof round, &round));
        OK(clEnqueueNDRangeKernel(q, k, 1, NULL, SIZES(256), NULL, UNORDERED));
        OK(clEnqueueReadBuffer(q, a, round % 2, 255 * 4, 4, &last, 0, NULL, &done));
        OK(clSetEventCallback(done, CL_COMPLETE, release_later, a));
        OK(clFinish(q));
        EQ(last, 255 + round);
    }
    OK(clReleaseKernel(k));
    if (!shared)
        OK(clReleaseCommandQueue(q));
    return NULL;
}

CASE(many_threads)
{
    use_the_device();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, churn, i % 2 ? queue : NULL));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
    await_count(&completions, THREADS * ROUNDS);
}
