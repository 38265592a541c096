/* host FILE KERNEL WIDTH HEIGHT GROUP-WIDTH GROUP-HEIGHT
 *
 * Builds FILE, which is SPIR-V if its name ends in "v", and launches a kernel on a buffer that counts
 * from 0. It does so again for each line of its input. After each launch it prints the buffer's first two
 * ints, or "failed". Its exit status is 3.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(cl_int error, const char *what) {
    if (error == CL_SUCCESS) return;
    fprintf(stderr, "host: %s: error %d\n", what, error);
    exit(99);
}

static cl_kernel build(cl_context context, const char *path, const char *name) {
    static char contents[1 << 18];
    FILE *file = fopen(path, "r");
    check(!file, path);
    size_t length = fread(contents, 1, sizeof contents, file);
    const char *text = contents;
    cl_int error;
    cl_program program = path[strlen(path) - 1] == 'v' ? clCreateProgramWithIL(context, text, length, &error)
                                                       : clCreateProgramWithSource(context, 1, &text, &length, &error);
    check(error, "program");
    check(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL), "build");
    cl_kernel kernel = clCreateKernel(program, name, &error);
    check(error, name);
    return kernel;
}

int main(int argc, char **argv) {
    check(argc != 7, "usage");
    setvbuf(stdout, NULL, _IOLBF, 0);
    cl_platform_id platform;
    cl_device_id device;
    cl_int error, data[256];
    for (int i = 0; i < 256; i++) data[i] = i;
    check(clGetPlatformIDs(1, &platform, NULL), "platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, &error);
    check(error, "buffer");

    cl_kernel kernel = build(context, argv[1], argv[2]);
    struct { cl_int count; cl_float scale; } settings = {6, 0.5f};
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "data");
    check(clSetKernelArg(kernel, 1, sizeof data, NULL), "scratch");
    check(clSetKernelArg(kernel, 2, sizeof settings, &settings), "settings");
    size_t global[] = {atoi(argv[3]), atoi(argv[4])}, local[] = {atoi(argv[5]), atoi(argv[6])};
    char line[80];
    do {
        cl_event event;
        check(clEnqueueNDRangeKernel(queue, kernel, global[1] > 1 ? 2 : 1, NULL, global, local, 0, NULL, &event), "launch");
        if (clWaitForEvents(1, &event) || clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL))
            puts("failed");
        else
            printf("result %d %d\n", data[0], data[1]);
    } while (fgets(line, sizeof line, stdin));
    return 3;
}
