/* What else of a process is the host's: its floating-point mode, standard descriptors and thread-local storage. */
#include "guest.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <xmmintrin.h>

/* The cache starts empty, so the constants pass through the compiler in this process. */
static void work_in_mode(unsigned mxcsr)
{
    _mm_setcsr(mxcsr);
    if (!context)
        set_up();
    cl_kernel k = build("kernel void k(global float *a) {"
                        "  float one = 1, zero = 0, small = 0x1p-120f;"
                        "  a[0] += 0x1p-140f, a[1] = small * 0x1p-20f, a[2] = one / 3, a[3] = one / zero; }", NULL);
    cl_mem a = counting(4);
    set_buffer(k, 0, a);
    launch(k, 1);
    EQ(int_at(a, 0), 0x200);
    EQ(int_at(a, 1), 0x200);
    EQ(int_at(a, 2), 0x3eaaaaab);
    EQ(int_at(a, 3), 0x7f800000);
    EQ(_mm_getcsr() & ~_MM_EXCEPT_MASK, mxcsr);
}

enum { FAST_MATH = _MM_MASK_MASK | 0x8040, ALL_TRAPS = 0 };

BARE(a_host_flushes_denormals) { work_in_mode(FAST_MATH); }
CASE(a_host_flushes_denormals_later) { work_in_mode(FAST_MATH); }
BARE(a_host_rounds_down) { work_in_mode(_MM_MASK_MASK | _MM_ROUND_DOWN); }
BARE(a_host_traps_every_exception) { work_in_mode(ALL_TRAPS); }

BARE(closed_standard_descriptors_stay_free)
{
    int messages = dup(STDERR_FILENO), taken = 0;
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
    work();
    await_no_child();
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        taken += fcntl(fd, F_GETFD) >= 0;
        dup2(messages, fd);
    }
    EQ(taken, 0);
    add_with(build(add_source, "-DANOTHER"), queue, 1, 64);
}

/* As an OpenMP runtime, an allocator and a GL library would between them. */
BARE(other_libraries_take_most_static_tls)
{
    OK(system("echo '__thread char pad[1024]; char *use(void) { return pad; }' |"
              "cc -shared -fPIC -ftls-model=initial-exec -o libpad.so -x c -"));
    TRUE(dlopen("./libpad.so", RTLD_NOW));
    work();
}
