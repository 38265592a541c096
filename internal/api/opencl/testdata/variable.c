/* Intel's calls for program-scope variables, which no Khronos header declares. */
#include "client.h"

typedef cl_int (*transfer_fn)(cl_command_queue, cl_program, const char *, cl_bool, size_t size, size_t offset, void *,
                              cl_uint, const cl_event *, cl_event *);
typedef cl_int (*pointer_fn)(cl_device_id, cl_program, const char *, size_t *, void **);

static const char table[] = "global int table[3] = {1, 2, 3}; kernel void k(void) { table[0] += table[1] * table[2]; }";

CASE(the_host_shares_variables_with_kernels)
{
    EXTENSION(transfer_fn, clEnqueueReadGlobalVariableINTEL);
    EXTENSION(transfer_fn, clEnqueueWriteGlobalVariableINTEL);
    EXTENSION(pointer_fn, clGetDeviceGlobalVariablePointerINTEL);
    cl_kernel k = build(table, "-cl-std=CL2.0");
    cl_program program = INFO(cl_program, clGetKernelInfo, k, CL_KERNEL_PROGRAM);
    int value = 10;
    OK(clEnqueueWriteGlobalVariableINTEL(queue, program, "table", CL_FALSE, 4, 8, &value, UNORDERED));
    launch(k, 1);
    OK(clEnqueueReadGlobalVariableINTEL(queue, program, "table", CL_TRUE, 4, 0, &value, UNORDERED));
    EQ(value, 21);

    size_t size;
    void *address;
    OK(clGetDeviceGlobalVariablePointerINTEL(device, program, "table", &size, &address));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, &value, (int *)address + 2, 4, UNORDERED));
    TRUE(size == 12 && value == 10);

    EQ(clEnqueueWriteGlobalVariableINTEL(queue, program, "table", CL_TRUE, 4, 9, &value, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadGlobalVariableINTEL(queue, program, NULL, CL_TRUE, 4, 0, &value, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadGlobalVariableINTEL(queue, program, "chair", CL_TRUE, 4, 0, &value, UNORDERED), CL_INVALID_ARG_VALUE);
}

CASE(a_pending_read_keeps_its_variable)
{
    EXTENSION(transfer_fn, clEnqueueReadGlobalVariableINTEL);
    cl_program program = MAKE(clCreateProgramWithSource(context, 1, (const char *[]){table}, NULL, &status));
    cl_event gate = MAKE(clCreateUserEvent(context, &status));
    int value = 0;
    EQ(clEnqueueReadGlobalVariableINTEL(queue, program, "table", CL_TRUE, 4, 4, &value, UNORDERED), CL_INVALID_PROGRAM_EXECUTABLE);
    OK(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    OK(clEnqueueReadGlobalVariableINTEL(queue, program, "table", CL_FALSE, 4, 4, &value, 1, &gate, NULL));
    OK(clReleaseProgram(program));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    EQ(value, 2);
}
