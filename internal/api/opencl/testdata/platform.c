#include "client.h"

BARE(platform_queries)
{
    cl_uint count;
    OK(clGetPlatformIDs(1, &platform, &count));
    EQ(count, 1);
    SAME(TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "Vitro");
    SAME(TEXT(clGetPlatformInfo, platform, CL_PLATFORM_PROFILE), "FULL_PROFILE");
    EQ(INFO(cl_version, clGetPlatformInfo, platform, CL_PLATFORM_NUMERIC_VERSION), CL_MAKE_VERSION(3, 0, 0));
    char small[2];
    EQ(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof small, small, NULL), CL_INVALID_VALUE);
    EQ(clGetPlatformInfo(platform, CL_DEVICE_NAME, 0, NULL, NULL), CL_INVALID_VALUE);
    TRUE(clGetExtensionFunctionAddressForPlatform(platform, "clIcdGetPlatformIDsKHR"));
    TRUE(!clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunctionKHR"));
    OK(clUnloadPlatformCompiler(platform));
}

static void check_device_counts(void)
{
    cl_uint count;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
    EQ(count, 1);
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, 0, NULL, &count));
    EQ(count, 1);
    EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count), CL_DEVICE_NOT_FOUND);
    EQ(count, 0);
    EQ(clGetDeviceIDs(platform, 0, 0, NULL, &count), CL_INVALID_DEVICE_TYPE);
    EQ(clGetDeviceIDs(platform, 1 << 20, 0, NULL, &count), CL_INVALID_DEVICE_TYPE);
    EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL), CL_INVALID_VALUE);
}

BARE(front_and_core_count_the_same_devices)
{
    OK(clGetPlatformIDs(1, &platform, NULL));
    check_device_counts();
    set_up();
    check_device_counts();
}

CASE(device_queries)
{
    EQ(INFO(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM), platform);
    EQ(INFO(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
    EQ(INFO(cl_bool, clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT), CL_TRUE);
    EQ(INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_IMAGE2D_MAX_WIDTH), 16384);
    SAME(TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), TEXT(clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS));
    cl_name_version mine[64], platforms[64];
    size_t size;
    OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof mine, mine, &size));
    OK(clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS_WITH_VERSION, size, platforms, NULL));
    EQ(memcmp(mine, platforms, size), 0);
    EQ(clGetDeviceInfo(device, CL_DEVICE_TYPE, 4, mine, NULL), CL_INVALID_VALUE);
    EQ(clGetDeviceInfo(device, CL_PLATFORM_NAME, 0, NULL, &size), CL_INVALID_VALUE);

    cl_ulong on_device, before, after;
    OK(clGetDeviceAndHostTimer(device, &on_device, &before));
    OK(clGetHostTimer(device, &after));
    TRUE(before && before <= after);
    EQ(clGetHostTimer(device, NULL), CL_INVALID_VALUE);
}

CASE(partitions)
{
    cl_uint units = INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS), count;
    if (units == 1) {
        EQ(INFO(cl_device_partition_property, clGetDeviceInfo, device, CL_DEVICE_PARTITION_PROPERTIES), 0);
        return;
    }
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    OK(clCreateSubDevices(device, equally, 0, NULL, &count));
    EQ(count, units);
    equally[1] = units;
    EQ(clCreateSubDevices(device, equally, 0, NULL, &count), CL_DEVICE_PARTITION_FAILED);
    cl_device_id parts[2];
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, units, 0, 0}, kept[5];
    EQ(clCreateSubDevices(device, counts, 2, parts, NULL), CL_INVALID_DEVICE_PARTITION_COUNT);
    counts[2]--;
    EQ(clCreateSubDevices(device, counts, 1, parts, NULL), CL_INVALID_VALUE);
    OK(clCreateSubDevices(device, counts, 2, parts, NULL));
    EQ(INFO(cl_uint, clGetDeviceInfo, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), units - 1);
    EQ(INFO(cl_device_id, clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE), device);
    OK(clGetDeviceInfo(parts[0], CL_DEVICE_PARTITION_TYPE, sizeof kept, kept, NULL));
    EQ(memcmp(kept, counts, sizeof kept), 0);

    context = MAKE(clCreateContext(NULL, 2, parts, NULL, NULL, &status));
    REFUSED(clCreateCommandQueue(context, device, 0, &status), CL_INVALID_DEVICE);
    cl_kernel k = build("kernel void k(global int *a) { a[get_global_id(0)] += 10; }", NULL);
    cl_mem a = counting(64);
    set_buffer(k, 0, a);
    for (int i = 0; i < 2; i++) {
        queue = MAKE(clCreateCommandQueue(context, parts[i], 0, &status));
        OK(clReleaseDevice(parts[i]));
        launch(k, 64);
        EQ(int_at(a, 63), 73 + 10 * i);
    }
}

static int order_of_calls;
static void CL_CALLBACK note_context(cl_context gone, void *digit) { (void)gone, order_of_calls = 10 * order_of_calls + (size_t)digit; }

CASE(contexts)
{
    cl_context_properties good[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0}, kept[3];
    cl_context_properties twice[] = {good[0], good[1], good[0], good[1], 0}, unknown[] = {good[0], good[1], 1234, 1, 0};
    REFUSED(clCreateContext(twice, 1, &device, NULL, NULL, &status), CL_INVALID_PROPERTY);
    REFUSED(clCreateContext(unknown, 1, &device, NULL, NULL, &status), CL_INVALID_PROPERTY);
    REFUSED(clCreateContext(good, 0, NULL, NULL, NULL, &status), CL_INVALID_VALUE);
    REFUSED(clCreateContext(good, 1, &device, NULL, good, &status), CL_INVALID_VALUE);
    REFUSED(clCreateContextFromType(good, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, &status), CL_DEVICE_NOT_FOUND);

    cl_context c = MAKE(clCreateContext(good, 2, (cl_device_id[]){device, device}, NULL, NULL, &status));
    EQ(INFO(cl_device_id, clGetContextInfo, c, CL_CONTEXT_DEVICES), device);
    OK(clGetContextInfo(c, CL_CONTEXT_PROPERTIES, sizeof kept, kept, NULL));
    EQ(memcmp(kept, good, sizeof kept), 0);
    OK(clSetContextDestructorCallback(c, note_context, (void *)1));
    OK(clSetContextDestructorCallback(c, note_context, (void *)2));
    cl_command_queue q = MAKE(clCreateCommandQueue(c, device, 0, &status));
    OK(clReleaseContext(c));
    EQ(INFO(cl_uint, clGetContextInfo, c, CL_CONTEXT_NUM_DEVICES), 1); /* the queue keeps it */
    EQ(order_of_calls, 0);
    OK(clReleaseCommandQueue(q));
    EQ(order_of_calls, 21);
}

CASE(bad_handles)
{
    cl_mem stale = counting(1), live = counting(1);
    OK(clReleaseMemObject(stale));
    void *forged[8] = {*(void **)live};
    void *bad[] = {NULL, stale, forged, platform, context};
    cl_kernel k = build("kernel void k(global int *a, int b) {}", NULL);
    int one = 1;
    OK(clSetKernelArg(k, 1, sizeof one, &one));
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        EQ(clRetainMemObject(bad[i]), CL_INVALID_MEM_OBJECT);
        EQ(clReleaseEvent(bad[i]), CL_INVALID_EVENT);
        EQ(clFinish(bad[i]), CL_INVALID_COMMAND_QUEUE);
        EQ(clRetainDevice(bad[i]), CL_INVALID_DEVICE);
        EQ(clRetainProgram(bad[i]), CL_INVALID_PROGRAM);
        EQ(clSetKernelArg(bad[i], 1, sizeof one, &one), CL_INVALID_KERNEL);
        EQ(clEnqueueMarkerWithWaitList(queue, 1, (cl_event *)&bad[i], NULL), CL_INVALID_EVENT_WAIT_LIST);
    }
    cl_mem wild = (cl_mem)0x1234;
    EQ(clSetKernelArg(k, 0, sizeof wild, &wild), CL_INVALID_MEM_OBJECT);
    EQ(clEnqueueCopyBuffer(queue, live, wild, 0, 0, 4, UNORDERED), CL_INVALID_MEM_OBJECT);
    OK(clReleaseKernel(k));
    EQ(clSetKernelArg(k, 1, sizeof one, &one), CL_INVALID_KERNEL);
}

NOISY(wild_pointer, "^vitro: clGetDeviceInfo: cannot access address 0x10000\\n$")
{
    EQ(clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, 4, (void *)0x10000, NULL), CL_OUT_OF_RESOURCES);
    EQ(int_at(counting(2), 1), 1);
}

CASE(absent_features)
{
    REFUSED(clCreatePipe(context, 0, 4, 4, NULL, &status), CL_INVALID_OPERATION);
    REFUSED(clCreateFromGLBuffer(context, 0, 1, &status), CL_INVALID_CONTEXT);
    REFUSED(clCreateProgramWithBuiltInKernels(context, 1, &device, "k", &status), CL_INVALID_VALUE);
    EQ(clGetPipeInfo(counting(1), CL_PIPE_MAX_PACKETS, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    EQ(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_OPERATION);
    cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    REFUSED(clCreateCommandQueueWithProperties(context, device, on_device, &status), CL_INVALID_QUEUE_PROPERTIES);
    EQ(clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
}

CASE(uuids)
{
    typedef struct { cl_uchar bytes[CL_UUID_SIZE_KHR]; } uuid;
    uuid own = INFO(uuid, clGetDeviceInfo, device, CL_DEVICE_UUID_KHR), again = INFO(uuid, clGetDeviceInfo, device, CL_DEVICE_UUID_KHR);
    uuid driver = INFO(uuid, clGetDeviceInfo, device, CL_DRIVER_UUID_KHR);
    EQ(memcmp(&own, &again, sizeof own), 0);
    TRUE(memcmp(&own, &driver, sizeof own));
    EQ(INFO(cl_bool, clGetDeviceInfo, device, CL_DEVICE_LUID_VALID_KHR), CL_FALSE);
}
