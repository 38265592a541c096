/* What a launch costs through OpenCL and through Level Zero: the same SPIR-V kernel, in
 * alternating rounds of one process. Prints the best round of each, in microseconds a launch. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LAUNCHES = 200, ROUNDS = 1000 };

#define CHECK(call) ((call) ? (fprintf(stderr, "line %d: %s failed\n", __LINE__, #call), exit(2)) : (void)0)

static cl_command_queue cl_queue;
static cl_kernel cl_empty;
static ze_command_list_handle_t ze_list;
static ze_kernel_handle_t ze_empty;

static void open_opencl(const void *code, size_t size)
{
    cl_platform_id platform;
    cl_device_id device;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithIL(context, code, size, NULL);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_empty = clCreateKernel(program, "empty", NULL);
}

static void open_level_zero(const void *code, size_t size)
{
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_module_handle_t module;
    ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, .inputSize = size, .pInputModule = code};
    CHECK(zeInit(0));
    CHECK(zeDriverGet(&(uint32_t){1}, &driver));
    CHECK(zeDeviceGet(driver, &(uint32_t){1}, &device));
    CHECK(zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    CHECK(zeCommandListCreateImmediate(context, device, &(ze_command_queue_desc_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC}, &ze_list));
    CHECK(zeModuleCreate(context, device, &desc, &module, NULL));
    CHECK(zeKernelCreate(module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "empty"}, &ze_empty));
}

static void through_opencl(int argument, int wait)
{
    const size_t one = 1;
    CHECK(clSetKernelArg(cl_empty, 0, sizeof argument, &argument));
    CHECK(clEnqueueNDRangeKernel(cl_queue, cl_empty, 1, NULL, &one, &one, 0, NULL, NULL));
    if (wait)
        CHECK(clFinish(cl_queue));
}

/* Headers before version 1.6 lack this, and so do their loaders. */
ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t, uint64_t);

static void through_level_zero(int argument, int wait)
{
    CHECK(zeKernelSetArgumentValue(ze_empty, 0, sizeof argument, &argument));
    CHECK(zeCommandListAppendLaunchKernel(ze_list, ze_empty, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
    if (wait)
        CHECK(zeCommandListHostSynchronize(ze_list, UINT64_MAX));
}

static double microseconds(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static void compare(const char *name, int batch)
{
    void (*const apis[])(int, int) = {through_opencl, through_level_zero};
    double best[] = {1e9, 1e9};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        double start = microseconds();
        for (int i = 1; i <= LAUNCHES; i++)
            apis[round % 2](i, i % batch == 0);
        double each = (microseconds() - start) / LAUNCHES;
        if (each < best[round % 2])
            best[round % 2] = each;
    }
    printf("%s\t%.3f\t%.3f\n", name, best[0], best[1]);
}

int main(void)
{
    static char code[1 << 16];
    size_t size = fread(code, 1, sizeof code, stdin);
    open_opencl(code, size);
    open_level_zero(code, size);
    puts("\tOpenCL\tLevel Zero");
    compare("launch-sync", 1);
    compare("launch-batch", LAUNCHES);
}
