/* Long runs. Each prints what the process holds after every tenth of its rounds. */
#include "guest.h"

static void print_holdings(void)
{
    long pages, shared, mappings = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    EQ(fscanf(file, "%*d %ld %ld", &pages, &shared), 2);
    fclose(file);
    file = fopen("/proc/self/maps", "r");
    for (int c; (c = getc(file)) != EOF;)
        mappings += c == '\n';
    fclose(file);
    printf("%ld %d %d %ld\n", (pages - shared) * 4096, entries_in("/proc/self/task"), entries_in("/proc/self/fd"), mappings);
}

static void repeat(void (*round)(long))
{
    long tenth = number_in("ROUNDS") / 10;
    for (long i = 1; i <= 10 * tenth; i++) {
        round(i);
        if (i % tenth == 0)
            print_holdings();
    }
    await_no_child();
}

static cl_kernel adder;

static void CL_CALLBACK release(cl_event event, cl_int reached, void *unused) { OK(clReleaseEvent(event)); }

static void launch_once(long i)
{
    cl_event event;
    if (i % 4) {
        launch(adder, 64);
    } else {
        OK(clEnqueueNDRangeKernel(queue, adder, 1, NULL, SIZES(64), NULL, 0, NULL, &event));
        OK(clSetEventCallback(event, CL_COMPLETE, release, NULL));
    }
    if (i % 100 == 0)
        OK(clFinish(queue));
}

CASE(launches)
{
    cl_mem a = counting(64);
    adder = build(add_source, NULL);
    set_buffer(adder, 0, a);
    OK(clSetKernelArg(adder, 1, sizeof(int), &(int){1}));
    repeat(launch_once);
    EQ(int_at(a, 0), number_in("ROUNDS"));
}

/* The programs come round again, so that most builds are from the cache. Each is an object of its own. */
static void use_a_program(long i)
{
    char options[32];
    sprintf(options, "-DVARIANT=%ld", i % 2);
    cl_kernel k = build(add_source, options);
    add_with(k, queue, i, 64);
    OK(clReleaseKernel(k));
    ze_work(i);
}

CASE(programs) { ze_set_up(), repeat(use_a_program); }

static void use_a_new_program(long i)
{
    char source[100];
    sprintf(source, "kernel void k(global int *a, int n) { a[get_global_id(0)] += n > 0 ? %ld : 0; }", i);
    cl_kernel k = build(source, NULL);
    add_with(k, queue, i, 64);
    OK(clReleaseKernel(k));
}

CASE(new_programs) { repeat(use_a_new_program); }

static void *use_a_context(void *unused)
{
    set_up();
    work();
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    return NULL;
}

static void use_a_thread(long i)
{
    pthread_t thread;
    OK(pthread_create(&thread, NULL, use_a_context, NULL));
    OK(pthread_join(thread, NULL));
}

BARE(contexts_on_threads) { repeat(use_a_thread); }
