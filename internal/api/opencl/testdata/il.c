#include "client.h"

#define OP(code, ...) (1 + sizeof((cl_uint[]){__VA_ARGS__}) / 4) << 16 | (code), __VA_ARGS__

/* kernel void k(global int *a) { *a = the specialisation constant 7, by default 5; } */
enum { VOID = 1, INT, POINTER, SIGNATURE, CONSTANT, KERNEL, A, ENTRY, BOUND };
static const cl_uint module[] = {
    0x07230203, 0x10000, 0, BOUND, 0,
    OP(17, 4), OP(17, 6),                /* Capability Addresses, Kernel */
    OP(14, 2, 2),                        /* MemoryModel Physical64 OpenCL */
    OP(15, 6, KERNEL, 'k'),              /* EntryPoint */
    OP(71, CONSTANT, 1, 7),              /* Decorate SpecId */
    OP(19, VOID), OP(21, INT, 32, 0), OP(32, POINTER, 5, INT), OP(33, SIGNATURE, VOID, POINTER),
    OP(50, INT, CONSTANT, 5),            /* SpecConstant */
    OP(54, VOID, KERNEL, 0, SIGNATURE), OP(55, POINTER, A), OP(248, ENTRY),
    OP(62, A, CONSTANT),                 /* Store */
    1 << 16 | 253, 1 << 16 | 56,         /* Return, FunctionEnd */
};

CASE(spirv_programs)
{
    EXTENSION(clCreateProgramWithILKHR_fn, clCreateProgramWithILKHR);
    TRUE(strstr(TEXT(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION), "SPIR-V_1.0 "));
    REFUSED(clCreateProgramWithIL(context, module, sizeof module - 12, &status), CL_INVALID_VALUE);
    REFUSED(clCreateProgramWithIL(context, "kernel void k(void) {}", 20, &status), CL_INVALID_VALUE);
    cl_program p = MAKE(clCreateProgramWithILKHR(context, module, sizeof module, &status));
    char kept[sizeof module];
    OK(clGetProgramInfo(p, CL_PROGRAM_IL, sizeof kept, kept, NULL));
    EQ(memcmp(kept, module, sizeof kept), 0);
    OK(clBuildProgram(p, 0, NULL, NULL, NULL, NULL));
    EQ(step_of(p), 5);

    cl_int value = 42;
    EQ(clSetProgramSpecializationConstant(p, 8, 4, &value), CL_INVALID_SPEC_ID);
    EQ(clSetProgramSpecializationConstant(p, 7, 2, &value), CL_INVALID_VALUE);
    EQ(clSetProgramSpecializationConstant(from_source(""), 7, 4, &value), CL_INVALID_PROGRAM);
    OK(clSetProgramSpecializationConstant(p, 7, 4, &value));
    OK(clCompileProgram(p, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    EQ(step_of(MAKE(clLinkProgram(context, 0, NULL, NULL, 1, &p, NULL, NULL, &status))), 42);
}
