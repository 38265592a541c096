/* opencl SOURCE OPTIONS KERNEL runs a job on the first device that the ICD loader finds. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "job.h"

static cl_kernel build(cl_context context, cl_device_id device, char **argv)
{
	cl_int code;
	cl_program program = clCreateProgramWithSource(context, 1, (const char **)&argv[1], NULL, &code);
	need(code == CL_SUCCESS && clBuildProgram(program, 1, &device, argv[2], NULL, NULL) == CL_SUCCESS, "build the program");
	cl_kernel kernel = clCreateKernel(program, argv[3], &code);
	need(code == CL_SUCCESS, "find the kernel");
	return kernel;
}

int main(int argc, char **argv)
{
	need(argc == 4, "understand the command line");
	read_job();
	cl_platform_id platform;
	cl_device_id device;
	cl_int code;
	need(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS, "find a platform");
	need(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS, "find a device");
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
	need(code == CL_SUCCESS, "create a context");
	cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
	need(code == CL_SUCCESS, "create a queue");
	cl_kernel kernel = build(context, device, argv);

	cl_mem buffers[MAX_ARGS] = {0};
	for (cl_uint i = 0; i < job.count; i++) {
		struct arg *a = &args[i];
		if (a->kind == BUFFER && a->size) {
			buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, a->size, a->data, &code);
			need(code == CL_SUCCESS, "create a buffer");
		}
		if (a->kind == BUFFER)
			code = clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
		else
			code = clSetKernelArg(kernel, i, a->size, a->kind == VALUE ? a->data : NULL);
		need(code == CL_SUCCESS, "set an argument");
	}
	code = clEnqueueNDRangeKernel(queue, kernel, job.dims, job.offset, job.global, job.local, 0, NULL, NULL);
	need(code == CL_SUCCESS && clFinish(queue) == CL_SUCCESS, "run the kernel");
	for (cl_uint i = 0; i < job.count; i++)
		if (buffers[i])
			need(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, args[i].size, args[i].data, 0, NULL, NULL) == CL_SUCCESS, "read a buffer");
	write_results();
	return 0;
}
