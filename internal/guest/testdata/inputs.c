/* Cases that take their input from the working folder and the environment. */
#include "guest.h"

static char *text_of(const char *path)
{
    char *text = NULL;
    FILE *file = fopen(path, "r");
    TRUE(file && getdelim(&text, &(size_t){0}, 0, file) > 0);
    fclose(file);
    return text;
}

static void print_log(cl_program program) { puts(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG)); }

static cl_int launch_first(cl_program program)
{
    cl_kernel k = clCreateKernel(program, "k", &status);
    if (!k)
        return status;
    set_buffer(k, 0, counting(1024));
    return clEnqueueNDRangeKernel(queue, k, 1, NULL, SIZES(64), NULL, UNORDERED) ?: clFinish(queue);
}

/* Takes the kernel k(buffer) of input.cl as far as it goes, and then shows that the driver still works. */
CASE(try_input)
{
    cl_program program = from_source(text_of("input.cl"));
    cl_int code = clBuildProgram(program, 0, NULL, NULL, NULL, NULL) ?: launch_first(program);
    printf("status %d\n", code);
    print_log(program);
    work();
}

CASE(link_inputs)
{
    cl_program units[] = {from_source(text_of("first.cl")), from_source(text_of("second.cl"))};
    for (int i = 0; i < 2; i++)
        OK(clCompileProgram(units[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(context, 0, NULL, NULL, 2, units, NULL, NULL, &status);
    EQ(status, CL_LINK_PROGRAM_FAILURE);
    print_log(linked);
}

CASE(exhaust_memory)
{
    enum { MOST = 256, BYTES = 64 << 20 };
    cl_mem buffers[MOST];
    int n = 0;
    work();
    while (n < MOST && (buffers[n] = clCreateBuffer(context, 0, BYTES, NULL, &status)))
        n++;
    TRUE(n > 0);
    EQ(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    work();
    while (n > 0)
        OK(clReleaseMemObject(buffers[--n]));
    work();
}

BARE(try_to_start)
{
    OK(clGetPlatformIDs(1, &platform, NULL));
    cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
    printf("status %d\n", code);
    if (code == CL_SUCCESS)
        work();
}

BARE(just_work) { work(); }

BARE(survive_a_fault) { work_and_fault(); }

/* Turn by turn, on every platform that the loader finds. */
BARE(work_on_each_platform)
{
    cl_platform_id platforms[8];
    cl_uint count;
    OK(clGetPlatformIDs(8, platforms, &count));
    for (cl_uint i = 0; i < 2 * count; i++) {
        platform = platforms[i % count];
        OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
        context = MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
        queue = MAKE(clCreateCommandQueue(context, device, 0, &status));
        work();
        char *name = TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
        puts(name);
        if (!strcmp(name, "Vitro"))
            fault_in_a_kernel(storer_to_null());
        free(name);
    }
}
