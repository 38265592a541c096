/* Launches the kernels of the file that its first argument names, in the scenes that the others name. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_int error;

#define MUST(call) ({ __auto_type result = call; if (error) fprintf(stderr, "line %d: error %d\n", __LINE__, error), exit(99); result; })
#define DO(call) MUST(error = call)
#define SET(k, i, value) ({ __auto_type v = value; DO(clSetKernelArg(k, i, sizeof v, &v)); })

static cl_kernel kernel(const char *name) { return MUST(clCreateKernel(program, name, &error)); }

static cl_mem buffer(cl_mem_flags flags, size_t size, void *data) { return MUST(clCreateBuffer(context, flags, size, data, &error)); }

static cl_mem counting(size_t n) {
    int *data = malloc(n * sizeof *data);
    for (size_t i = 0; i < n; i++) data[i] = i;
    return buffer(CL_MEM_COPY_HOST_PTR, n * sizeof *data, data);
}

static cl_mem part(cl_mem whole, size_t origin, size_t size) {
    return MUST(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &error));
}

static void run(cl_kernel k, size_t offset, size_t global, size_t local) {
    DO(clEnqueueNDRangeKernel(queue, k, 1, &offset, &global, local ? &local : NULL, 0, NULL, NULL));
    clFinish(queue);
}

static void saxpy(size_t n, int launches) {
    float *data = malloc(n * sizeof *data);
    for (size_t i = 0; i < n; i++) data[i] = i % 1000;
    cl_kernel k = kernel("saxpy");
    SET(k, 0, buffer(CL_MEM_COPY_HOST_PTR, n * sizeof *data, data));
    SET(k, 1, buffer(CL_MEM_COPY_HOST_PTR | CL_MEM_READ_ONLY, n * sizeof *data, data));
    SET(k, 2, 2.0f);
    free(data);
    while (launches--) run(k, 0, n, 0);
}

static void parts(void) {
    cl_kernel k = kernel("reverse");
    cl_mem whole = counting(1024);
    SET(k, 0, part(whole, 2048, 256));
    SET(k, 1, part(whole, 1024, 256));
    DO(clSetKernelArg(k, 2, 16 * sizeof(int), NULL));
    SET(k, 3, (cl_mem)NULL);
    run(k, 5, 64, 16);
}

static void aliases(void) {
    cl_kernel k = kernel("chain");
    cl_mem one = counting(4);
    SET(k, 0, one);
    SET(k, 1, one);
    run(k, 0, 1, 1);

    static int host[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    SET(k, 0, buffer(CL_MEM_USE_HOST_PTR, 16, host + 1));
    SET(k, 1, buffer(CL_MEM_USE_HOST_PTR, 16, host + 2));
    run(k, 0, 1, 1);
}

static void variables(void) {
    cl_kernel k = kernel("count");
    SET(k, 0, counting(1));
    for (int i = 0; i < 3; i++) run(k, 0, 1, 1);
}

static void *shared(size_t size) { return clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0); }

static void pointers(void) {
    struct node { struct node *next; int value; } *list = NULL;
    int *filled = shared(128);
    shared(128); /* nothing leads to this */
    for (int i = 1; i <= 3; i++) {
        struct node *pair = shared(2 * sizeof *pair);
        pair[1] = (struct node){list, i};
        list = &pair[1];
    }
    struct { int scale, *begin, *end; } span = {7, filled + 2, filled + 32};
    cl_kernel k = kernel("walk");
    DO(clSetKernelArgSVMPointer(k, 0, list));
    SET(k, 1, span);
    run(k, 0, 1, 1);
}

static void images(void) {
    unsigned char pixels[4][8][4];
    for (size_t i = 0; i < sizeof pixels; i++) ((unsigned char *)pixels)[i] = i;
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    cl_kernel k = kernel("shift");
    SET(k, 0, MUST(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &desc, pixels, &error)));
    cl_sampler_properties edge[] = {CL_SAMPLER_NORMALIZED_COORDS, 0, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP_TO_EDGE, 0};
    SET(k, 1, MUST(clCreateSamplerWithProperties(context, edge, &error)));
    SET(k, 2, MUST(clCreateImage(context, 0, &(cl_image_format){CL_BGRA, CL_UNORM_INT8}, &desc, NULL, &error)));
    DO(clEnqueueNDRangeKernel(queue, k, 2, NULL, (size_t[]){8, 4}, NULL, 0, NULL, NULL));
    clFinish(queue);
}

static void stray(void) {
    cl_kernel k = kernel("stray");
    SET(k, 0, counting(1));
    SET(k, 1, 1L << 50);
    run(k, 0, 1, 1);
}

static void spin(void) {
    cl_kernel k = kernel("spin");
    SET(k, 0, counting(1));
    run(k, 0, 1, 1);
}

int main(int argc, char **argv) {
    static char text[1 << 12];
    const char *source = text;
    FILE *file = fopen(argv[1], "r");
    if (!file || !fread(text, 1, sizeof text - 1, file)) return 98;
    cl_platform_id platform;
    cl_device_id device;
    DO(clGetPlatformIDs(1, &platform, NULL));
    DO(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = MUST(clCreateContext(NULL, 1, &device, NULL, NULL, &error));
    queue = MUST(clCreateCommandQueueWithProperties(context, device, NULL, &error));
    program = MUST(clCreateProgramWithSource(context, 1, &source, NULL, &error));
    DO(clBuildProgram(program, 1, &device, "-cl-std=CL3.0", NULL, NULL));
    for (int i = 2; i < argc; i++) {
        if (!strcmp(argv[i], "saxpy")) saxpy(atol(argv[i + 1]), atoi(argv[i + 2])), i += 2;
        else if (!strcmp(argv[i], "parts")) parts();
        else if (!strcmp(argv[i], "aliases")) aliases();
        else if (!strcmp(argv[i], "variables")) variables();
        else if (!strcmp(argv[i], "pointers")) pointers();
        else if (!strcmp(argv[i], "images")) images();
        else if (!strcmp(argv[i], "stray")) stray();
        else if (!strcmp(argv[i], "spin")) spin();
        else return 97;
    }
    return 0;
}
