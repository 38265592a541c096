/* An OpenCL program that does what its arguments say, in order, and releases nothing.
 *
 *   build FILE OPTIONS                 builds a program; after a failure it prints "failed" and goes on
 *   log                                prints the log of the latest build
 *   launch KERNEL GLOBAL LOCAL COUNT   launches a kernel on the buffer, and waits; LOCAL 0 is left open
 *   sweep KERNEL COUNT                 launches a kernel at every global size from 1 to COUNT
 *   print                              reads the whole buffer, and prints its first int
 *   gpu                                prints how many devices answer when a GPU is asked for
 *   raise SIGNAL
 *   listen SIGNAL                      prints "ready", then "signal" for each one, until a SIGTERM
 *   exit STATUS                        ends at once, without exit handlers
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static cl_program program;
static cl_int data[4096];

static void check(cl_int error, const char *what) {
    if (error == CL_SUCCESS) return;
    fprintf(stderr, "client: %s: error %d\n", what, error);
    exit(99);
}

static void open_device(void) {
    cl_int error;
    check(clGetPlatformIDs(1, &platform, NULL), "platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "context");
    queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "queue");
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, &error);
    check(error, "buffer");
}

static void build(const char *path, const char *options) {
    static char source[1 << 12];
    FILE *file = fopen(path, "r");
    check(!file, path);
    size_t length = fread(source, 1, sizeof source, file);
    fclose(file);
    cl_int error;
    const char *text = source;
    program = clCreateProgramWithSource(context, 1, &text, &length, &error);
    check(error, "program");
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) puts("failed");
}

static void print_log(void) {
    static char log[1 << 12];
    check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL), "log");
    fputs(log, stdout);
}

static void launch(const char *name, size_t global, size_t step, size_t local, int count) {
    cl_int error;
    cl_kernel kernel = clCreateKernel(program, name, &error);
    check(error, name);
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "argument");
    for (int i = 0; i < count; i++, global += step)
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL), "launch");
    check(clFinish(queue), "finish");
}

static void print_first(void) {
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL), "read");
    printf("%d\n", data[0]);
}

static void count_gpus(void) {
    cl_uint count = 0;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count);
    printf("%u\n", count);
}

static void listen_for(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigaddset(&set, SIGTERM);
    sigprocmask(SIG_BLOCK, &set, NULL);
    puts("ready");
    for (int got; sigwait(&set, &got) == 0 && got == number;) puts("signal");
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    open_device();
    for (char **a = argv + 1; a < argv + argc; a++) {
        if (!strcmp(*a, "build")) build(a[1], a[2]), a += 2;
        else if (!strcmp(*a, "log")) print_log();
        else if (!strcmp(*a, "launch")) launch(a[1], atoi(a[2]), 0, atoi(a[3]), atoi(a[4])), a += 4;
        else if (!strcmp(*a, "sweep")) launch(a[1], 1, 1, 0, atoi(a[2])), a += 2;
        else if (!strcmp(*a, "print")) print_first();
        else if (!strcmp(*a, "gpu")) count_gpus();
        else if (!strcmp(*a, "raise")) raise(atoi(*++a));
        else if (!strcmp(*a, "listen")) listen_for(atoi(*++a));
        else if (!strcmp(*a, "exit")) _exit(atoi(a[1]));
        else check(1, *a);
    }
    return 0;
}
