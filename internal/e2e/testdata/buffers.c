/* Writes three quarters of a buffer, each in another way, and has a kernel copy all of it. Then it
 * writes to a read-only sub-buffer, and to shared virtual memory that was freed after it was set. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <string.h>

static const char *source =
    "kernel void copy(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }\n"
    "kernel void set(global int *out) { out[get_global_id(0)] = 1; }\n"
    "kernel void stale(global int *out) { out[get_global_id(0)] = 2; }\n";

static cl_command_queue queue;

static cl_int launch(cl_kernel kernel, size_t items) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  cl_int failed = clBuildProgram(program, 1, &device, NULL, NULL, NULL);

  int words[16] = {0};
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_WRITE, 256, NULL, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, 256, NULL, NULL);
  failed |= clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, 64, words, 0, NULL, NULL);
  failed |= clEnqueueFillBuffer(queue, in, words, 4, 64, 64, 0, NULL, NULL);
  void *mapped = clEnqueueMapBuffer(queue, in, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 128, 64, 0, NULL, NULL, NULL);
  memset(mapped, 1, 64);
  failed |= clEnqueueUnmapMemObject(queue, in, mapped, 0, NULL, NULL);
  mapped = clEnqueueMapBuffer(queue, in, CL_TRUE, CL_MAP_READ, 0, 256, 0, NULL, NULL, NULL);
  failed |= clEnqueueUnmapMemObject(queue, in, mapped, 0, NULL, NULL);
  cl_kernel copy = clCreateKernel(program, "copy", NULL);
  failed |= clSetKernelArg(copy, 0, sizeof in, &in) | clSetKernelArg(copy, 1, sizeof out, &out);
  failed |= launch(copy, 64);

  cl_buffer_region region = {128, 128};
  cl_mem part = clCreateSubBuffer(out, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
  cl_kernel set = clCreateKernel(program, "set", NULL);
  failed |= clSetKernelArg(set, 0, sizeof part, &part);
  failed |= launch(set, 8);

  void *gone = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  cl_kernel stale = clCreateKernel(program, "stale", NULL);
  failed |= clSetKernelArgSVMPointer(stale, 0, gone);
  clSVMFree(context, gone);
  clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0); /* must not take its place */
  failed |= launch(stale, 4);
  return (failed | clFinish(queue)) ? 3 : 0;
}
