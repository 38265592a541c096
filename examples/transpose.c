/* Runs both kernels of transpose.cl at two sizes, and checks their results. It is an ordinary
 * OpenCL program, which knows nothing of Vitro.
 *
 *     cc -O2 -o transpose transpose.c -lOpenCL
 *     vitro profile ./transpose transpose.cl
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 16, LAUNCHES = 20 };

static void check(cl_int error, const char *call) {
    if (error == CL_SUCCESS) return;
    fprintf(stderr, "transpose: %s failed with error %d\n", call, error);
    exit(EXIT_FAILURE);
}

static cl_program build(cl_context context, cl_device_id device, const char *path) {
    static char source[1 << 16], log[1 << 16];
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t length = fread(source, 1, sizeof source - 1, file);
    fclose(file);

    cl_int error;
    const char *text = source;
    cl_program program = clCreateProgramWithSource(context, 1, &text, &length, &error);
    check(error, "clCreateProgramWithSource");
    error = clBuildProgram(program, 1, &device, "", NULL, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    fputs(log, stderr);
    check(error, "clBuildProgram");
    return program;
}

/* Transposes a matrix with the named kernel, and returns whether the result is right. */
static int run(cl_context context, cl_command_queue queue, cl_program program, const char *name, cl_int side) {
    size_t cells = (size_t)side * side, bytes = cells * sizeof(float);
    float *matrix = malloc(bytes);
    check(matrix ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "malloc");
    for (size_t i = 0; i < cells; i++) matrix[i] = i;

    cl_int error;
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, NULL, &error);
    check(error, "clCreateBuffer");
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, &error);
    check(error, "clCreateBuffer");
    cl_kernel kernel = clCreateKernel(program, name, &error);
    check(error, "clCreateKernel");
    check(clSetKernelArg(kernel, 0, sizeof in, &in), "clSetKernelArg");
    check(clSetKernelArg(kernel, 1, sizeof out, &out), "clSetKernelArg");
    check(clSetKernelArg(kernel, 2, sizeof side, &side), "clSetKernelArg");

    size_t global[] = {side, side}, local[] = {TILE, TILE};
    check(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, bytes, matrix, 0, NULL, NULL), "clEnqueueWriteBuffer");
    for (int i = 0; i < LAUNCHES; i++)
        check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL), "clEnqueueNDRangeKernel");
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes, matrix, 0, NULL, NULL), "clEnqueueReadBuffer");

    int right = 1;
    for (size_t i = 0; i < cells; i++) right &= matrix[i] == i % side * side + i / side;
    printf("%s %dx%d: %s\n", name, side, side, right ? "ok" : "WRONG");

    clReleaseKernel(kernel);
    clReleaseMemObject(in);
    clReleaseMemObject(out);
    free(matrix);
    return right;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: transpose transpose.cl\n", stderr);
        return EXIT_FAILURE;
    }
    cl_int error;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "clGetDeviceIDs");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "clCreateCommandQueue");
    cl_program program = build(context, device, argv[1]);

    int right = 1;
    for (cl_int side = 512; side <= 2048; side *= 4) {
        right &= run(context, queue, program, "transpose_naive", side);
        right &= run(context, queue, program, "transpose_tiled", side);
    }

    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
