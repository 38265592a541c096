#include "client.h"

CASE(buffer_flags)
{
    int host[4] = {0};
    REFUSED(clCreateBuffer(context, 0, 0, NULL, &status), CL_INVALID_BUFFER_SIZE);
    REFUSED(clCreateBuffer(context, 0, (size_t)-1, NULL, &status), CL_INVALID_BUFFER_SIZE);
    REFUSED(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, &status), CL_INVALID_VALUE);
    REFUSED(clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, host, &status), CL_INVALID_VALUE);
    REFUSED(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, NULL, &status), CL_INVALID_HOST_PTR);
    REFUSED(clCreateBuffer(context, 0, 4, host, &status), CL_INVALID_HOST_PTR);
    REFUSED(clCreateBufferWithProperties(context, (cl_mem_properties[]){1, 1, 0}, 0, 4, NULL, &status), CL_INVALID_PROPERTY);

    cl_mem b = MAKE(clCreateBufferWithProperties(context, (cl_mem_properties[]){0}, CL_MEM_HOST_WRITE_ONLY, 16, NULL, &status));
    EQ(INFO(cl_mem_properties, clGetMemObjectInfo, b, CL_MEM_PROPERTIES), 0);
    EQ(INFO(size_t, clGetMemObjectInfo, b, CL_MEM_SIZE), 16);
    EQ(INFO(void *, clGetMemObjectInfo, b, CL_MEM_HOST_PTR), NULL);
    OK(clEnqueueWriteBuffer(queue, b, CL_TRUE, 0, 16, host, UNORDERED));
    EQ(clEnqueueWriteBuffer(queue, b, CL_TRUE, 4, 16, host, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueWriteBuffer(queue, b, CL_TRUE, (size_t)-4, 8, host, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueWriteBuffer(queue, b, CL_TRUE, 0, 16, NULL, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadBuffer(queue, b, CL_TRUE, 0, 16, host, UNORDERED), CL_INVALID_OPERATION);
    REFUSED(clEnqueueMapBuffer(queue, b, CL_TRUE, CL_MAP_READ, 0, 16, UNORDERED, &status), CL_INVALID_OPERATION);

    context = MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    EQ(clEnqueueReadBuffer(queue, counting(4), CL_TRUE, 0, 16, host, UNORDERED), CL_INVALID_CONTEXT);
}

CASE(host_memory_is_used_in_place)
{
    _Alignas(128) int host[64] = {5, 6};
    cl_mem b = MAKE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, &status));
    OK(clEnqueueFillBuffer(queue, b, &(int){9}, 4, 8, 8, UNORDERED));
    OK(clFinish(queue));
    if (on_gpu()) { /* which has a copy, until the buffer is mapped */
        EQ(MAKE(clEnqueueMapBuffer(queue, b, CL_TRUE, CL_MAP_READ, 0, sizeof host, UNORDERED, &status)), host);
        OK(clEnqueueUnmapMemObject(queue, b, host, UNORDERED));
    }
    TRUE(host[1] == 6 && host[2] == 9 && host[3] == 9 && host[4] == 0);
    int *mapped = MAKE(clEnqueueMapBuffer(queue, b, CL_TRUE, CL_MAP_WRITE, 4, 4, UNORDERED, &status));
    EQ(mapped, host + 1);
    EQ(INFO(cl_uint, clGetMemObjectInfo, b, CL_MEM_MAP_COUNT), 1);
    *mapped = 42;
    EQ(clEnqueueUnmapMemObject(queue, b, host, UNORDERED), CL_INVALID_VALUE);
    OK(clEnqueueUnmapMemObject(queue, b, mapped, UNORDERED));
    EQ(clEnqueueUnmapMemObject(queue, b, mapped, UNORDERED), CL_INVALID_VALUE);
    OK(clEnqueueMigrateMemObjects(queue, 1, &b, CL_MIGRATE_MEM_OBJECT_HOST, UNORDERED));
    EQ(int_at(b, 1), 42);
}

CASE(misaligned_host_memory_serves_vector_kernels)
{
    _Alignas(128) int host[260];
    for (int i = 0; i < 260; i++)
        host[i] = i;
    cl_mem b = MAKE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 1024, host + 1, &status));
    cl_kernel k = build("kernel void k(global int16 *a) { a[get_global_id(0)] *= 2; }", NULL);
    set_buffer(k, 0, b);
    launch(k, 16);
    EQ(MAKE(clEnqueueMapBuffer(queue, b, CL_TRUE, CL_MAP_READ, 0, 1024, UNORDERED, &status)), host + 1);
    TRUE(host[1] == 2 && host[256] == 512 && host[257] == 257);
}

static cl_mem part_of(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &status);
}

CASE(sub_buffers)
{
    cl_mem whole = counting(256), part = MAKE(part_of(whole, CL_MEM_READ_ONLY, 128, 256));
    REFUSED(part_of(whole, 0, 4, 16), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    REFUSED(part_of(whole, 0, 128, 0), CL_INVALID_BUFFER_SIZE);
    REFUSED(part_of(whole, 0, 128, 1024), CL_INVALID_VALUE);
    REFUSED(part_of(whole, CL_MEM_ALLOC_HOST_PTR, 0, 4), CL_INVALID_VALUE);
    REFUSED(part_of(part, 0, 0, 4), CL_INVALID_MEM_OBJECT);
    REFUSED(part_of(MAKE(clCreateBuffer(context, CL_MEM_READ_ONLY, 4, NULL, &status)), CL_MEM_READ_WRITE, 0, 4), CL_INVALID_VALUE);
    EQ(INFO(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
    EQ(INFO(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT), whole);
    EQ(INFO(size_t, clGetMemObjectInfo, part, CL_MEM_OFFSET), 128);
    EQ(clEnqueueCopyBuffer(queue, whole, part, 132, 0, 8, UNORDERED), CL_MEM_COPY_OVERLAP);
    OK(clEnqueueCopyBuffer(queue, whole, part, 136, 0, 8, UNORDERED));
    EQ(int_at(whole, 33), 35);
    OK(clReleaseMemObject(whole));
    EQ(int_at(part, 63), 95);
}

CASE(rectangles)
{
    cl_mem cube = counting(512); /* 8 ints a side */
    int box[2][3][2];
    size_t *zero = SIZES(0, 0, 0), *region = SIZES(8, 3, 2);
    OK(clEnqueueReadBufferRect(queue, cube, CL_TRUE, SIZES(4, 2, 3), zero, region, 32, 256, 0, 0, box, UNORDERED));
    TRUE(box[0][0][0] == 3 * 64 + 2 * 8 + 1 && box[1][2][1] == 4 * 64 + 4 * 8 + 2);
    OK(clEnqueueWriteBufferRect(queue, cube, CL_FALSE, zero, zero, region, 32, 256, 0, 0, box, UNORDERED));
    /* These interleave, but share no byte. */
    OK(clEnqueueCopyBufferRect(queue, cube, cube, zero, SIZES(8, 0, 0), region, 32, 256, 32, 256, UNORDERED));
    TRUE(int_at(cube, 64 + 16 + 3) == box[1][2][1] && int_at(cube, 4) == 4);
    EQ(clEnqueueCopyBufferRect(queue, cube, cube, zero, SIZES(4, 2, 1), region, 32, 256, 32, 256, UNORDERED), CL_MEM_COPY_OVERLAP);
    EQ(clEnqueueReadBufferRect(queue, cube, CL_TRUE, SIZES(0, 0, 7), zero, region, 32, 256, 0, 0, box, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadBufferRect(queue, cube, CL_TRUE, SIZES(0, 0, 1ul << 56), zero, region, 32, 256, 0, 0, box, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadBufferRect(queue, cube, CL_TRUE, zero, zero, region, 4, 256, 0, 0, box, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadBufferRect(queue, cube, CL_TRUE, zero, zero, SIZES(8, 0, 1), 0, 0, 0, 0, box, UNORDERED), CL_INVALID_VALUE);
}

CASE(fills)
{
    cl_mem b = counting(128);
    int pattern[32] = {[31] = 7};
    cl_event gate = MAKE(clCreateUserEvent(context, &status));
    OK(clEnqueueFillBuffer(queue, b, pattern, 128, 128, 256, 1, &gate, NULL));
    pattern[31] = 8; /* the call has copied it */
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    TRUE(int_at(b, 31) == 31 && int_at(b, 32) == 0 && int_at(b, 95) == 7 && int_at(b, 96) == 96);
    EQ(clEnqueueFillBuffer(queue, b, pattern, 3, 0, 6, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueFillBuffer(queue, b, pattern, 4, 2, 8, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueFillBuffer(queue, b, NULL, 4, 0, 8, UNORDERED), CL_INVALID_VALUE);
}

static atomic_int destroyed;
static void CL_CALLBACK note_buffer(cl_mem gone, void *turn) { (void)gone, EQ(destroyed++, turn); }

CASE(a_released_buffer_outlives_its_commands)
{
    cl_mem from = counting(1 << 20), to = counting(1);
    OK(clSetMemObjectDestructorCallback(from, note_buffer, (void *)1));
    OK(clSetMemObjectDestructorCallback(from, note_buffer, (void *)0));
    cl_event gate = MAKE(clCreateUserEvent(context, &status));
    OK(clEnqueueCopyBuffer(queue, from, to, 400000, 0, 4, 1, &gate, NULL));
    OK(clReleaseMemObject(from));
    EQ(destroyed, 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQ(int_at(to, 0), 100000);
    await_count(&destroyed, 2);
}
