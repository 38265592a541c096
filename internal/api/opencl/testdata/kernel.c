#include "client.h"

CASE(argument_information_is_withheld_if_options_omit_it)
{
    const char *source = "kernel void k(global int *a) {}";
    SAME(TEXT(clGetKernelArgInfo, build(source, NULL), 0, CL_KERNEL_ARG_NAME), "a");
    SAME(TEXT(clGetKernelArgInfo, build(source, "-w -cl-kernel-arg-info"), 0, CL_KERNEL_ARG_NAME), "a");
    EQ(clGetKernelArgInfo(build(source, "-w"), 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

NOISY(kernel_arguments, "^vitro: .*local memory.*\\n$")
{
    cl_kernel k = build("typedef struct { char c; long l; } pair;\n"
                        "kernel void k(global int *restrict out, constant int *in, local int *tmp, int3 v, pair p, global int *none) {\n"
                        "    tmp[get_local_id(0)] = in[2]; barrier(CLK_LOCAL_MEM_FENCE);\n"
                        "    *out = tmp[0] + v.z + p.c + p.l + (none == 0); }", "-cl-kernel-arg-info");
    EQ(INFO(cl_uint, clGetKernelInfo, k, CL_KERNEL_NUM_ARGS), 6);
    SAME(TEXT(clGetKernelArgInfo, k, 2, CL_KERNEL_ARG_NAME), "tmp");
    SAME(TEXT(clGetKernelArgInfo, k, 3, CL_KERNEL_ARG_TYPE_NAME), "int3");
    EQ(INFO(cl_uint, clGetKernelArgInfo, k, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_CONSTANT);
    EQ(INFO(cl_uint, clGetKernelArgInfo, k, 4, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_PRIVATE);
    EQ(INFO(cl_ulong, clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_RESTRICT);

    cl_mem out = counting(1);
    cl_int3 v = {{0, 0, 10}};
    struct { cl_char c; cl_long l; } p = {100, 1000};
    set_buffer(k, 0, out);
    set_buffer(k, 1, counting(3));
    OK(clSetKernelArg(k, 2, 64, NULL));
    OK(clSetKernelArg(k, 3, sizeof v, &v));
    OK(clSetKernelArg(k, 4, sizeof p, &p));
    EQ(clEnqueueTask(queue, k, UNORDERED), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArg(k, 5, sizeof(cl_mem), NULL));
    EQ(clSetKernelArg(k, 6, sizeof v, &v), CL_INVALID_ARG_INDEX);
    EQ(clSetKernelArg(k, 3, 12, &v), CL_INVALID_ARG_SIZE);
    EQ(clSetKernelArg(k, 3, sizeof v, NULL), CL_INVALID_ARG_VALUE);
    EQ(clSetKernelArg(k, 2, 64, &v), CL_INVALID_ARG_VALUE);
    EQ(clSetKernelArg(k, 2, 0, NULL), CL_INVALID_ARG_SIZE);
    EQ(clSetKernelArg(k, 0, 0, &out), CL_INVALID_ARG_SIZE);
    TRUE(INFO(cl_ulong, clGetKernelWorkGroupInfo, k, NULL, CL_KERNEL_LOCAL_MEM_SIZE) >= 64);

    /* A launch and a clone each keep the values of their moment. */
    cl_event gate = MAKE(clCreateUserEvent(context, &status));
    OK(clEnqueueTask(queue, k, 1, &gate, NULL));
    cl_kernel clone = MAKE(clCloneKernel(k, &status));
    v.z = 20;
    OK(clSetKernelArg(k, 3, sizeof v, &v));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQ(int_at(out, 0), 1113);
    launch(k, 1);
    EQ(int_at(out, 0), 1123);
    OK(clReleaseKernel(k));
    launch(clone, 1);
    EQ(int_at(out, 0), 1113);

    OK(clSetKernelArg(clone, 2, (size_t)-1, NULL));
    EQ(clEnqueueTask(queue, clone, UNORDERED), CL_OUT_OF_RESOURCES);
}

static const char shape[] = "kernel void k(global int *a) {\n"
                            "    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);\n"
                            "    a[y * get_global_size(0) + x] = 10000 * get_global_id(0) + 100 * get_global_id(1) + get_local_size(0); }";

CASE(as_many_arguments_as_are_stated)
{
    long count = INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_PARAMETER_SIZE) / sizeof count - 1;
    TRUE(count < 2048); /* or else a source that grows with its square would be over the limit */
    char *source;
    size_t length;
    FILE *text = open_memstream(&source, &length);
    fputs("#define ALL(T) T a0", text);
    for (long i = 1; i < count; i++)
        fprintf(text, ", T a%ld", i);
    fprintf(text, "\nint last(ALL(long)) { return a%ld; }\nkernel void k(ALL(long), global int *out) { *out = last(ALL()); }", count - 1);
    fclose(text);
    cl_kernel k = build(source, NULL);
    for (long i = 0; i < count; i++)
        OK(clSetKernelArg(k, i, sizeof i, &i));
    cl_mem out = counting(1);
    set_buffer(k, count, out);
    launch(k, 1);
    EQ(int_at(out, 0), count - 1);
}

CASE(ranges)
{
    cl_kernel k = build(shape, NULL);
    cl_mem a = counting(64);
    set_buffer(k, 0, a);
    cl_event nothing;
    OK(clEnqueueNDRangeKernel(queue, k, 2, NULL, SIZES(8, 0), NULL, 0, NULL, &nothing));
    OK(clWaitForEvents(1, &nothing));
    EQ(int_at(a, 1), 1);
    OK(clEnqueueNDRangeKernel(queue, k, 2, SIZES(3, 5), SIZES(8, 6), SIZES(4, 3), UNORDERED));
    TRUE(int_at(a, 0) == 30504 && int_at(a, 47) == 101004 && int_at(a, 48) == 48);
    EQ(clEnqueueNDRangeKernel(queue, k, 0, NULL, SIZES(1), NULL, UNORDERED), CL_INVALID_WORK_DIMENSION);
    EQ(clEnqueueNDRangeKernel(queue, k, 4, NULL, SIZES(1, 1, 1, 1), NULL, UNORDERED), CL_INVALID_WORK_DIMENSION);
    EQ(clEnqueueNDRangeKernel(queue, k, 1, SIZES(-2), SIZES(8), NULL, UNORDERED), CL_INVALID_GLOBAL_OFFSET);
    EQ(clEnqueueNDRangeKernel(queue, k, 1, NULL, SIZES(10), SIZES(4), UNORDERED), CL_INVALID_WORK_GROUP_SIZE);
    EQ(clEnqueueNDRangeKernel(queue, k, 2, NULL, SIZES(1024, 1024), SIZES(1024, 1024), UNORDERED), CL_INVALID_WORK_GROUP_SIZE);

    k = build(shape, "-cl-std=CL3.0");
    set_buffer(k, 0, a);
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, SIZES(10), SIZES(4), UNORDERED));
    TRUE(int_at(a, 7) == 70004 && int_at(a, 9) == 90002);
}

CASE(required_sizes)
{
    cl_kernel k = build("__attribute__((reqd_work_group_size(24, 1, 1), intel_reqd_sub_group_size(16)))\n"
                        "kernel void k(global int *a) { a[get_global_id(0)] = sub_group_reduce_add(1); }", "-cl-std=CL3.0");
    cl_mem a = counting(48);
    set_buffer(k, 0, a);
    size_t local[3], value;
    OK(clGetKernelWorkGroupInfo(k, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof local, local, NULL));
    TRUE(local[0] == 24 && local[1] == 1 && local[2] == 1);
    TRUE(strstr(TEXT(clGetKernelInfo, k, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(24,1,1)"));
    OK(clGetKernelSubGroupInfo(k, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, local, sizeof value, &value, NULL));
    EQ(value, 16);
    OK(clGetKernelSubGroupInfo(k, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof local, local, sizeof value, &value, NULL));
    EQ(value, 2);
    EQ(clGetKernelSubGroupInfo(k, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0, NULL, sizeof value, &value, NULL), CL_INVALID_VALUE);
    EQ(clEnqueueNDRangeKernel(queue, k, 1, NULL, SIZES(48), SIZES(12), UNORDERED), CL_INVALID_WORK_GROUP_SIZE);
    launch(k, 48);
    TRUE(int_at(a, 15) == 16 && int_at(a, 16) == 8 && int_at(a, 24) == 16);
}

CASE(a_released_argument_is_refused)
{
    cl_kernel k = build(shape, NULL);
    cl_mem a = counting(1);
    set_buffer(k, 0, a);
    OK(clReleaseMemObject(a));
    EQ(clEnqueueTask(queue, k, UNORDERED), CL_INVALID_MEM_OBJECT);
}

static atomic_int reports;
static void CL_CALLBACK note_error(const char *text, const void *detail, size_t size, void *name)
{
    TRUE(strstr(text, name));
    (void)detail, (void)size, reports++;
}

NOISY(a_faulting_kernel_fails_its_event, "scribble")
{
    context = MAKE(clCreateContext(NULL, 1, &device, note_error, "scribble", &status));
    queue = MAKE(clCreateCommandQueue(context, device, 0, &status));
    cl_program p = from_source("kernel void scribble(global int *a) { a[get_global_id(0)] = 1; }");
    OK(clBuildProgram(p, 0, NULL, NULL, NULL, NULL));
    cl_kernel k = MAKE(clCreateKernel(p, "scribble", &status));
    set_buffer(k, 0, NULL);
    cl_event done;
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, SIZES(512), NULL, 0, NULL, &done));
    EQ(clWaitForEvents(1, &done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EQ(status_of(done), CL_OUT_OF_RESOURCES);
    await_count(&reports, 1);
    if (on_gpu()) { /* which is lost */
        REFUSED(clCreateBuffer(context, 0, 4, NULL, &status), CL_OUT_OF_RESOURCES);
        return;
    }
    cl_mem a = counting(512);
    set_buffer(k, 0, a);
    launch(k, 512);
    EQ(int_at(a, 511), 1);
}

CASE(suggested_local_size_is_the_one_chosen)
{
    EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR_fn, clGetKernelSuggestedLocalWorkSizeKHR);
    cl_kernel k = build("kernel void k(global int *a) { a[0] = get_local_size(0); a[1] = get_local_size(1); }", NULL);
    cl_mem a = counting(2);
    size_t local[2];
    set_buffer(k, 0, a);
    OK(clGetKernelSuggestedLocalWorkSizeKHR(queue, k, 2, NULL, SIZES(96, 10), local));
    OK(clEnqueueNDRangeKernel(queue, k, 2, NULL, SIZES(96, 10), NULL, UNORDERED));
    EQ(int_at(a, 0), local[0]);
    EQ(int_at(a, 1), local[1]);
    EQ(clGetKernelSuggestedLocalWorkSizeKHR(queue, k, 2, NULL, SIZES(96, 0), local), CL_INVALID_GLOBAL_WORK_SIZE);
}

struct native_arguments {
    int addend;
    int *values;
};

static void CL_CALLBACK add_natively(void *given)
{
    struct native_arguments *arguments = given;
    arguments->values[1] += arguments->addend;
}

CASE(native_kernel)
{
    cl_mem a = counting(2);
    cl_event gate = MAKE(clCreateUserEvent(context, &status));
    struct native_arguments arguments = {5, NULL};
    const void *place = &arguments.values, *outside = &arguments + 1;
    cl_int enqueued = clEnqueueNativeKernel(queue, add_natively, &arguments, sizeof arguments, 1, &a, &place, 1, &gate, NULL);
    EQ(enqueued, on_gpu() ? CL_INVALID_OPERATION : CL_SUCCESS);
    if (on_gpu())
        return;
    arguments.addend = 0;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQ(int_at(a, 1), 6);
    EQ(clEnqueueNativeKernel(queue, add_natively, &arguments, sizeof arguments, 1, &a, &outside, UNORDERED), CL_INVALID_VALUE);
}

CASE(lock_is_handed_over_within_a_sub_group)
{
    if (!on_gpu())
        return; /* the CPU's lanes cannot wait for each other */
    cl_kernel kernel = build("kernel void k(global int *a) {"
                             "    while (atomic_cmpxchg(a, 0, 1)) {}"
                             "    int turn = atomic_or(a + 1, 0);"
                             "    atomic_xchg(a + 1, turn + 1);"
                             "    mem_fence(CLK_GLOBAL_MEM_FENCE);"
                             "    atomic_xchg(a, 0);"
                             "    atomic_add(a + 2, sub_group_reduce_add(1)); }", "-cl-std=CL3.0");
    cl_mem buffer = counting(3);
    set_buffer(kernel, 0, buffer);
    launch(kernel, 256);
    EQ(int_at(buffer, 1), 1 + 256);
    EQ(int_at(buffer, 2), 2 + 256 * 32);
}

/* A GPU makes code for numbers that stay the same, while the launches go on. */
CASE(numbers_may_change_after_many_launches)
{
    enum { ITEMS = 1 << 15 };
    cl_kernel kernel = build("kernel void k(global int *a, int n, char step) {"
                             "    int sum = 0;"
                             "    for (int i = 1; i <= n; i++) sum += 1000 / i * step;"
                             "    a[get_global_id(0)] = sum; }", NULL);
    cl_mem buffer = counting(ITEMS);
    set_buffer(kernel, 0, buffer);
    const struct { cl_int n; cl_char step; cl_int want; } rows[] = {{2, -1, -1500}, {2, 3, 4500}, {1, 3, 3000}, {2, -1, -1500}};
    for (int row = 0; row < 4; row++) {
        OK(clSetKernelArg(kernel, 1, sizeof(cl_int), &rows[row].n));
        OK(clSetKernelArg(kernel, 2, sizeof(cl_char), &rows[row].step));
        for (int i = 0; i < (on_gpu() ? 100 : 1); i++, usleep(10000)) {
            launch(kernel, ITEMS);
            EQ(int_at(buffer, ITEMS - 1), rows[row].want);
        }
    }
}
