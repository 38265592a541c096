/* Runs one kernel on a 4x4 image of each of two formats, and prints what its last work-item read. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char *source =
    "constant sampler_t wrap = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;\n"
    "kernel void peek(read_only image2d_t in, global float *out, char scale) {\n"
    "    int x = get_global_id(0);\n"
    "    out[x] = scale * read_imagef(in, wrap, (float2)(x * 0.25f + 1.125f, 0)).x;\n"
    "}\n";

int main(void)
{
    cl_device_id device;
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "peek", NULL);
    cl_mem out = clCreateBuffer(context, 0, 16, NULL, NULL);
    float floats[16] = {[3] = 7}, got;
    unsigned char bytes[16] = {[3] = 255};
    for (int i = 0; i < 2; i++) {
        cl_image_format format = {CL_R, i ? CL_UNORM_INT8 : CL_FLOAT};
        cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
        cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, i ? (void *)bytes : floats, NULL);
        if (clSetKernelArg(kernel, 0, sizeof image, &image) || clSetKernelArg(kernel, 1, sizeof out, &out) ||
            clSetKernelArg(kernel, 2, 1, &(char){2}) || clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){4}, NULL, 0, NULL, NULL) ||
            clEnqueueReadBuffer(queue, out, CL_TRUE, 12, 4, &got, 0, NULL, NULL))
            return 1;
        printf("%g\n", got);
    }
    return 0;
}
