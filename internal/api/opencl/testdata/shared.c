#include "client.h"

static const char twice[] = "kernel void k(global int *a) { a[get_global_id(0)] *= 2; }";

static cl_command_type finished_type(cl_event event)
{
    OK(clWaitForEvents(1, &event));
    return INFO(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE);
}

CASE(svm_pointers_inside_allocations)
{
    const cl_svm_mem_flags atomic = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    TRUE(!on_gpu() || !clSVMAlloc(context, atomic, 64, 0));
    struct node { struct node *next; int value; } *nodes = clSVMAlloc(context, on_gpu() ? CL_MEM_SVM_FINE_GRAIN_BUFFER : atomic, 64, 0);
    struct node *far = clSVMAlloc(context, 0, sizeof *far, 128);
    TRUE(nodes && far && (size_t)far % 128 == 0);
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, far, &(struct node){NULL, 30}, sizeof *far, UNORDERED));
    nodes[1] = (struct node){far, 12};
    cl_kernel k = build("typedef struct node { global struct node *next; int value; } node;\n"
                        "kernel void k(global node *n) { n->value += n->next->value; }", "-cl-std=CL2.0");
    OK(clSetKernelArgSVMPointer(k, 0, nodes + 1));
    OK(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof far, &far));
    OK(clEnqueueSVMMigrateMem(queue, 1, (const void **)&far, NULL, 0, UNORDERED));
    launch(k, 1);
    OK(clFinish(queue));
    EQ(nodes[1].value, 42);

    cl_mem view = MAKE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof *far, far, &status));
    EQ(INFO(cl_bool, clGetMemObjectInfo, view, CL_MEM_USES_SVM_POINTER), CL_TRUE);
    EQ(int_at(view, 2), 30);
    OK(clReleaseMemObject(view));
    REFUSED(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof *far + 1, far, &status), CL_INVALID_BUFFER_SIZE);

    TRUE(!clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0) && !clSVMAlloc(context, 0, 0, 0) && !clSVMAlloc(context, 0, 4, 3));
    EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, nodes, nodes + 1, 32, UNORDERED), CL_MEM_COPY_OVERLAP);
    EQ(clEnqueueSVMMemFill(queue, nodes, "abcd", 4, 1 << 20, UNORDERED), CL_INVALID_VALUE);
    EQ(clSetKernelExecInfo(k, 1, sizeof far, &far), CL_INVALID_VALUE);
    OK(clEnqueueSVMFree(queue, 1, (void **)&far, NULL, NULL, UNORDERED));
    clSVMFree(context, nodes);
    clSVMFree(context, NULL);
    OK(clFinish(queue));
}

static atomic_int freed;

static void CL_CALLBACK note_free(cl_command_queue q, cl_uint count, void **pointers, void *want)
{
    TRUE(q == queue && count == 1 && pointers[0] == want);
    freed++;
}

CASE(arm_svm)
{
    EXTENSION(__typeof__(&clSVMAlloc), clSVMAllocARM);
    EXTENSION(__typeof__(&clSVMFree), clSVMFreeARM);
    EXTENSION(__typeof__(&clEnqueueSVMFree), clEnqueueSVMFreeARM);
    EXTENSION(__typeof__(&clEnqueueSVMMemcpy), clEnqueueSVMMemcpyARM);
    EXTENSION(__typeof__(&clEnqueueSVMMemFill), clEnqueueSVMMemFillARM);
    EXTENSION(__typeof__(&clEnqueueSVMMap), clEnqueueSVMMapARM);
    EXTENSION(__typeof__(&clEnqueueSVMUnmap), clEnqueueSVMUnmapARM);
    EXTENSION(__typeof__(&clSetKernelArgSVMPointer), clSetKernelArgSVMPointerARM);
    EXTENSION(__typeof__(&clSetKernelExecInfo), clSetKernelExecInfoARM);
    TRUE(INFO(cl_bitfield, clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES_ARM) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER_ARM);

    int *a = clSVMAllocARM(context, CL_MEM_READ_WRITE, 64, 0), out[16];
    cl_event e;
    OK(clEnqueueSVMMemFillARM(queue, a, &(int){3}, 4, 64, 0, NULL, &e));
    EQ(finished_type(e), CL_COMMAND_SVM_MEMFILL_ARM);
    OK(clEnqueueSVMMapARM(queue, CL_TRUE, CL_MAP_WRITE, a, 64, 0, NULL, &e));
    EQ(finished_type(e), CL_COMMAND_SVM_MAP_ARM);
    a[15] = 4;
    OK(clEnqueueSVMUnmapARM(queue, a, 0, NULL, &e));
    EQ(finished_type(e), CL_COMMAND_SVM_UNMAP_ARM);
    cl_kernel k = build(twice, NULL);
    OK(clSetKernelArgSVMPointerARM(k, 0, a));
    OK(clSetKernelExecInfoARM(k, CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM, sizeof a, &a));
    launch(k, 16);
    OK(clEnqueueSVMMemcpyARM(queue, CL_FALSE, out, a, 64, 0, NULL, &e));
    EQ(finished_type(e), CL_COMMAND_SVM_MEMCPY_ARM);
    TRUE(out[0] == 6 && out[15] == 8);
    OK(clEnqueueSVMFreeARM(queue, 1, (void **)&a, note_free, a, 0, NULL, &e));
    EQ(finished_type(e), CL_COMMAND_SVM_FREE_ARM);
    EQ(freed, 1);
    clSVMFreeARM(context, a);
}

CASE(intel_usm)
{
    EXTENSION(clHostMemAllocINTEL_fn, clHostMemAllocINTEL);
    EXTENSION(clDeviceMemAllocINTEL_fn, clDeviceMemAllocINTEL);
    EXTENSION(clSharedMemAllocINTEL_fn, clSharedMemAllocINTEL);
    EXTENSION(clMemFreeINTEL_fn, clMemFreeINTEL);
    EXTENSION(clMemBlockingFreeINTEL_fn, clMemBlockingFreeINTEL);
    EXTENSION(clGetMemAllocInfoINTEL_fn, clGetMemAllocInfoINTEL);
    EXTENSION(clSetKernelArgMemPointerINTEL_fn, clSetKernelArgMemPointerINTEL);
    EXTENSION(clEnqueueMemcpyINTEL_fn, clEnqueueMemcpyINTEL);
    EXTENSION(clEnqueueMemFillINTEL_fn, clEnqueueMemFillINTEL);
    EXTENSION(clEnqueueMemsetINTEL_fn, clEnqueueMemsetINTEL);
    EXTENSION(clEnqueueMigrateMemINTEL_fn, clEnqueueMigrateMemINTEL);
    EXTENSION(clEnqueueMemAdviseINTEL_fn, clEnqueueMemAdviseINTEL);

    cl_mem_properties_intel combined[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
    int *host = MAKE(clHostMemAllocINTEL(context, combined, 64, 0, &status));
    int *own = MAKE(clDeviceMemAllocINTEL(context, device, NULL, 64, 64, &status));
    int *shared = MAKE(clSharedMemAllocINTEL(context, NULL, NULL, 64, 0, &status));
    REFUSED(clHostMemAllocINTEL(context, NULL, 0, 0, &status), CL_INVALID_BUFFER_SIZE);
    REFUSED(clHostMemAllocINTEL(context, NULL, 4, 3, &status), CL_INVALID_VALUE);
    REFUSED(clHostMemAllocINTEL(context, (cl_mem_properties_intel[]){1, 1, 0}, 4, 0, &status), CL_INVALID_PROPERTY);
    REFUSED(clHostMemAllocINTEL(NULL, NULL, 4, 0, &status), CL_INVALID_CONTEXT);
    EQ(INFO(cl_uint, clGetMemAllocInfoINTEL, context, own + 3, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_DEVICE_INTEL);
    EQ(INFO(void *, clGetMemAllocInfoINTEL, context, own + 3, CL_MEM_ALLOC_BASE_PTR_INTEL), own);
    EQ(INFO(size_t, clGetMemAllocInfoINTEL, context, own + 3, CL_MEM_ALLOC_SIZE_INTEL), 64);
    EQ(INFO(cl_device_id, clGetMemAllocInfoINTEL, context, own, CL_MEM_ALLOC_DEVICE_INTEL), device);
    EQ(INFO(cl_device_id, clGetMemAllocInfoINTEL, context, shared, CL_MEM_ALLOC_DEVICE_INTEL), NULL);
    EQ(INFO(cl_bitfield, clGetMemAllocInfoINTEL, context, host, CL_MEM_ALLOC_FLAGS_INTEL), combined[1]);
    EQ(INFO(cl_uint, clGetMemAllocInfoINTEL, context, combined, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);

    cl_event e;
    OK(clEnqueueMemFillINTEL(queue, own, &(int){5}, 4, 64, 0, NULL, &e));
    EQ(finished_type(e), CL_COMMAND_MEMFILL_INTEL);
    OK(clEnqueueMemsetINTEL(queue, own, 1, 4, UNORDERED));
    OK(clEnqueueMigrateMemINTEL(queue, shared, 64, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, &e));
    EQ(finished_type(e), CL_COMMAND_MIGRATEMEM_INTEL);
    OK(clEnqueueMemAdviseINTEL(queue, shared, 64, 0, 0, NULL, &e));
    EQ(finished_type(e), CL_COMMAND_MEMADVISE_INTEL);
    cl_kernel k = build(twice, NULL);
    OK(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    OK(clSetKernelArgMemPointerINTEL(k, 0, own));
    launch(k, 16);
    OK(clEnqueueMemcpyINTEL(queue, CL_FALSE, host, own, 64, UNORDERED));
    OK(clMemBlockingFreeINTEL(context, own));
    TRUE(host[0] == 0x02020202 && host[15] == 10);
    EQ(clMemFreeINTEL(context, own), CL_INVALID_VALUE);
    EQ(clMemFreeINTEL(context, host + 1), CL_INVALID_VALUE);
    OK(clMemFreeINTEL(context, host));
    OK(clMemFreeINTEL(context, NULL));
}
