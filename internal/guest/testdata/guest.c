#include "guest.h"

#include <dirent.h>

const char add_source[] = "kernel void k(global int *a, int n) { a[get_global_id(0)] += n; }";

void add_with(cl_kernel adder, cl_command_queue q, int amount, size_t items)
{
    cl_mem a = counting(items);
    int last;
    set_buffer(adder, 0, a);
    OK(clSetKernelArg(adder, 1, sizeof amount, &amount));
    OK(clEnqueueNDRangeKernel(q, adder, 1, NULL, &items, NULL, UNORDERED));
    OK(clEnqueueReadBuffer(q, a, CL_TRUE, (items - 1) * sizeof last, sizeof last, &last, UNORDERED));
    EQ(last, items - 1 + amount);
    OK(clReleaseMemObject(a));
}

void work(void)
{
    if (!context)
        set_up();
    cl_kernel k = build(add_source, NULL);
    add_with(k, queue, 2, 1 << 18);
    OK(clReleaseKernel(k));
}

void fault_in_a_kernel(cl_kernel k)
{
    cl_event event;
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, SIZES(1), NULL, 0, NULL, &event));
    EQ(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    OK(clReleaseEvent(event));
    clFinish(queue);
}

cl_kernel storer_to_null(void)
{
    cl_kernel k = build("kernel void k(global int *a) { *a = 1; }", NULL);
    set_buffer(k, 0, NULL);
    return k;
}

int outcome_of(void (*run)(void))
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

/* For hosts in other languages, which load all this as a library. */
void work_and_fault(void)
{
    work();
    fault_in_a_kernel(storer_to_null());
    work();
}

int entries_in(const char *path)
{
    DIR *folder = opendir(path);
    int n = 0;
    while (readdir(folder))
        n++;
    closedir(folder);
    return n;
}

void await_no_child(void)
{
    while (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
        usleep(10000);
}

long number_in(const char *variable)
{
    TRUE(getenv(variable));
    return atol(getenv(variable));
}

void Java_Host_workAndFault(void *environment, void *class) { work_and_fault(); }
