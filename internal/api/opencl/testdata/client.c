#include "client.h"

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
_Thread_local cl_int status;

static struct {
    const char *name, *pattern;
    void (*run)(void);
    int bare;
} cases[256];
static size_t case_count;

void add_case(const char *name, void (*run)(void), int bare, const char *pattern)
{
    cases[case_count++] = (__typeof__(cases[0])){name, pattern, run, bare};
}

void expect(const char *file, int line, const char *what, long long got, long long want)
{
    if (got != want) {
        printf("%s:%d: %s is %lld, want %lld\n", file, line, what, got, want);
        exit(1);
    }
}

void set_up(void)
{
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    context = MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    queue = MAKE(clCreateCommandQueueWithProperties(context, device, NULL, &status));
}

int on_gpu(void)
{
    return INFO(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
}

cl_program from_source(const char *source)
{
    return MAKE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
}

cl_kernel build(const char *source, const char *options)
{
    cl_program program = from_source(source);
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS)
        puts(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
    cl_kernel kernel = MAKE(clCreateKernel(program, "k", &status));
    OK(clReleaseProgram(program));
    return kernel;
}

cl_mem counting(size_t n)
{
    cl_int *values = malloc(n * sizeof *values);
    for (size_t i = 0; i < n; i++)
        values[i] = i;
    cl_mem buffer = MAKE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, n * sizeof *values, values, &status));
    free(values);
    return buffer;
}

void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
    OK(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
}

void launch(cl_kernel kernel, size_t items)
{
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, UNORDERED));
}

cl_int int_at(cl_mem buffer, size_t index)
{
    cl_int value;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, UNORDERED));
    return value;
}

cl_int status_of(cl_event event)
{
    return INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void await_count(atomic_int *count, int want)
{
    while (*count < want)
        usleep(100);
    EQ(*count, want);
}

/* Runs the named case, or lists them all. */
int main(int argc, char **argv)
{
    for (size_t i = 0; i < case_count; i++) {
        if (argc < 2) {
            printf("%s\t%s\n", cases[i].name, cases[i].pattern);
        } else if (!strcmp(argv[1], cases[i].name)) {
            if (!cases[i].bare)
                set_up();
            cases[i].run();
            return 0;
        }
    }
    return argc > 1;
}
