/* Ranges so large that a GPU's threads each run several work-items, and kernels get code for their arguments. */
#include "client.h"

enum { WIDTH = 2051, HEIGHT = 1027, ITEMS = WIDTH * HEIGHT };

static cl_uint input[ITEMS], got[ITEMS];

static cl_mem words(cl_uint *contents)
{
    return MAKE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof input, contents, &status));
}

/* Runs kernel(in, out, n) on fresh buffers, and leaves its output in got. */
static void run(cl_kernel kernel, cl_int n, cl_uint dims, const size_t *global, const size_t *local)
{
    for (size_t i = 0; i < ITEMS; i++)
        input[i] = i * 2654435761u, got[i] = 7;
    cl_mem in = words(input), out = words(got);
    set_buffer(kernel, 0, in);
    set_buffer(kernel, 1, out);
    OK(clSetKernelArg(kernel, 2, sizeof n, &n));
    OK(clEnqueueNDRangeKernel(queue, kernel, dims, NULL, global, local, UNORDERED));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof got, got, UNORDERED));
    OK(clReleaseMemObject(in));
    OK(clReleaseMemObject(out));
}

/* The guards part some neighbouring rows, and each output is added to exactly once. */
CASE(large_stencil_keeps_to_its_guards)
{
    cl_kernel kernel = build(
        "kernel void k(global const uint *in, global uint *out, int radius) {\n"
        "    int x = get_global_id(0), y = get_global_id(1);\n"
        "    if (x >= 2051 || y >= 1027) return;\n"
        "    uint sum = 0;\n"
        "    for (int d = -radius; d <= radius; d++)\n"
        "        if (y + d >= 0 && y + d < 1027) sum = 3 * sum + in[(y + d) * 2051 + x];\n"
        "    out[y * 2051 + x] += sum;\n"
        "}", "");
    for (int radius = 1; radius <= 2; radius++) {
        run(kernel, radius, 2, radius == 1 ? SIZES(WIDTH, HEIGHT) : SIZES(2064, 1040), radius == 1 ? NULL : SIZES(16, 16));
        for (int i = 0; i < ITEMS; i++) {
            cl_uint sum = 0;
            for (int at = i - radius * WIDTH; at <= i + radius * WIDTH; at += WIDTH)
                sum = at >= 0 && at < ITEMS ? 3 * sum + input[at] : sum;
            EQ(got[i], 7 + sum);
        }
    }
}

/* The second and third launches must not run the code for the first one's argument. */
CASE(large_loop_follows_its_argument)
{
    cl_kernel kernel = build(
        "kernel void k(global const uint *in, global uint *out, int n) {\n"
        "    uint i = get_global_id(0), sum = in[i];\n"
        "    for (int j = 0; j < n; j++) sum = sum * in[j] + abs_diff((uchar)sum, (uchar)j) + (uint)(float)(sum >> 8 & 255);\n"
        "    out[i] += sum;\n"
        "}", "");
    for (int launch = 0; launch < 3; launch++) {
        int n = launch == 1 ? 2 : 5;
        run(kernel, n, 1, SIZES(ITEMS - 2), NULL);
        for (int i = 0; i < ITEMS; i++) {
            cl_uint sum = input[i];
            for (int j = 0; j < n; j++)
                sum = sum * input[j] + abs((int)(sum & 255) - j) + (sum >> 8 & 255);
            EQ(got[i], i < ITEMS - 2 ? 7 + sum : 7);
        }
    }
}

/* A GPU makes one instruction of such a loop, which by itself would flush subnormal numbers. */
CASE(float_sums_keep_subnormals)
{
    cl_kernel kernel = build(
        "kernel void k(global const uint *in, volatile global uint *out, int n) {\n"
        "    int i = get_global_id(0);\n"
        "    float term = i % 2 ? 1.0f : as_float(n);\n"
        "    uint seen, old = out[i % 2];\n"
        "    do seen = old;\n"
        "    while ((old = atomic_cmpxchg(out + i % 2, seen, as_uint(as_float(seen) + term))) != seen);\n"
        "}", "");
    run(kernel, 3, 1, SIZES(2000), NULL);
    EQ(got[0], 7 + 3 * 1000);
    EQ(((float *)got)[1], 1000);
}

/* Its x is the row, so that a device does better to run its lanes along y. */
CASE(large_range_may_be_turned)
{
    cl_kernel kernel = build(
        "kernel void k(global const uint *in, global uint *out, int n) {\n"
        "    int x = get_global_id(0), y = get_global_id(1);\n"
        "    out[x * n + y] += in[x * n + y] + x * get_global_size(0) + get_global_linear_id();\n"
        "}", "-cl-std=CL3.0");
    run(kernel, WIDTH, 2, SIZES(HEIGHT, WIDTH), SIZES(13, 7));
    for (int i = 0; i < ITEMS; i++)
        EQ(got[i], 7 + input[i] + i / WIDTH * HEIGHT + i % WIDTH * HEIGHT + i / WIDTH);
}
