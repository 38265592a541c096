/* Misuses both APIs. A line that must be noted ends in the note's words. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <level_zero/ze_api.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static cl_context context;

static inline __attribute__((always_inline)) cl_mem make_buffer(void) {
    return clCreateBuffer(context, 0, 64, NULL, NULL); // 3x leak: a buffer from clCreateBuffer
}

static void opencl(int rounds) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    for (volatile int i = 0; i < rounds; i++) {
        cl_mem buffer = make_buffer();
        if (i >= 3) clReleaseMemObject(buffer);
        clCreateBuffer(context, 0, 0, NULL, NULL); // 100000x api-error: CL_INVALID_BUFFER_SIZE: 
    }
    cl_event event;
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &event); // 1x leak: an event from clEnqueueMarkerWithWaitList
    clRetainEvent(event);
    clReleaseEvent(event);
    clFinish((cl_command_queue)event); // 1x api-error: CL_INVALID_COMMAND_QUEUE: the handle is not a queue
    cl_program broken = clCreateProgramWithSource(context, 1, &(const char *){"kernel void k() { x; }"}, NULL, NULL);
    clBuildProgram(broken, 0, NULL, "-w", NULL, NULL); // 1x api-error: 1:19: error: use of undeclared identifier 'x'
    clReleaseProgram(broken);
    void *shared[] = {clSVMAlloc(context, 0, 8, 0), clSVMAlloc(context, 0, 8, 0), clSVMAlloc(context, 0, 8, 0)};
    clEnqueueSVMFree(queue, 2, shared, NULL, NULL, 0, NULL, NULL);
    clSVMFree(context, shared[2]);
    /* The leaked objects keep these two alive, which is not the program's fault. */
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void level_zero(void) {
    uint32_t one = 1;
    ze_driver_handle_t driver;
    ze_context_handle_t context;
    zeInit(0);
    zeDriverGet(&one, &driver);
    zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context); // 1x leak: a context from zeContextCreate
    ze_host_mem_alloc_desc_t host = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void *memory;
    zeMemAllocHost(context, &host, 64, 3, &memory); // 1x api-error: 3 is not a power of two
    zeMemAllocHost(context, &host, 64, 4, &memory);
    zeMemFree(context, memory);
    zeMemAllocHost(context, &host, 64, 4, &memory); // 1x leak: an allocation from zeMemAllocHost
}

int main(int argc, char **argv) {
    opencl(argc > 1 ? 3 : 100000);
    level_zero();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (argc > 1 && !strcmp(argv[1], "crash") && getchar() == EOF) raise(SIGABRT);
    return 0;
}
