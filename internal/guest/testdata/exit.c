/* Ways to end a process. The test then looks for what it has left. */
#include "guest.h"

#include <stdbool.h>

static cl_kernel global_kernel;
static cl_mem global_buffer;

__attribute__((destructor)) static void release_globals(void)
{
    if (!global_kernel)
        return;
    add_with(global_kernel, queue, 1, 64);
    OK(clReleaseKernel(global_kernel));
    OK(clReleaseMemObject(global_buffer));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
}

CASE(exit_releases_from_a_destructor)
{
    global_kernel = build(add_source, NULL);
    global_buffer = counting(1);
}

/* The test's clang makes this file, and then never ends, when it is run while the file "stall" exists. */
static bool clang_has_stalled(void) { return access("stalled", F_OK) == 0; }
static void stall_clang(void) { fclose(fopen("stall", "w")); }

static void *build_something(void *unused) { return build("kernel void k(void) { /* never built */ }", NULL); }

CASE(exit_during_a_build)
{
    pthread_t thread;
    stall_clang();
    OK(pthread_create(&thread, NULL, build_something, NULL));
    while (!clang_has_stalled())
        usleep(1000);
}

static cl_kernel run_until_a_rival_is_compiled(void)
{
    cl_kernel k = build("kernel void k(global int *a) {"
                        "  int i = get_global_id(0), x = a[i];"
                        "  for (int n = 0; n < i % 61; n++) x = x * 3 + n;"
                        "  a[i] = x; }", NULL);
    set_buffer(k, 0, counting(1 << 18));
    launch(k, 1 << 18);
    stall_clang();
    while (!clang_has_stalled()) {
        launch(k, 1 << 18);
        OK(clFinish(queue));
    }
    return k;
}

CASE(exit_while_a_rival_is_compiled) { run_until_a_rival_is_compiled(); }

CASE(exit_after_a_release_while_a_rival_is_compiled)
{
    OK(clReleaseKernel(run_until_a_rival_is_compiled()));
    OK(unlink("stall"));
    while (clang_has_stalled())
        usleep(1000);
    work();
}

static void CL_CALLBACK leave(cl_event event, cl_int reached, void *unused) { exit(0); }

CASE(exit_from_a_callback)
{
    cl_event event;
    work();
    OK(clEnqueueMarker(queue, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, leave, NULL));
    OK(clFlush(queue));
    for (;;)
        pause();
}

static void *keep_launching(void *kernel)
{
    for (;;)
        add_with(kernel, queue, 1, 1 << 16);
}

CASE(exit_while_a_thread_launches)
{
    pthread_t thread;
    work();
    OK(pthread_create(&thread, NULL, keep_launching, build(add_source, NULL)));
    work();
}

BARE(exit_with_level_zero_open) { ze_set_up(), ze_work(1); }
