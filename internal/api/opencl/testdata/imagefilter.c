/* Linear filters on images whose rows a GPU's texture units can take, and on some that they cannot. */
#include "image.h"

enum { POINTS = 256, ROWS = 4, WIDE = 32, NARROW = 31 };

/* It compares each filtered read with a blend of four unfiltered ones, at a place that 8-bit weights can name. */
static const char source[] =
    "kernel void k(read_only IMAGE image, sampler_t linear, sampler_t nearest, int normalized, global float *errors) {\n"
    "    int i = get_global_id(0);\n"
    "    float2 u = (float2)(i * 37 % 400 - 70, i * 11 % 90 - 30) / 8, size = (float2)(get_image_width(image), ROWS);\n"
    "    float2 scale = normalized ? size : 1, corner = floor(u - 0.5f) + 0.5f, weight = u - corner;\n"
    "#define AT(sampler, place) read_imagef(image, sampler, ((place) / scale).COORDINATES)\n"
    "#define ROW(y) mix(AT(nearest, corner + (float2)(0, y)), AT(nearest, corner + (float2)(1, y)), weight.x)\n"
    "    errors[i] = distance(AT(linear, u), mix(ROW(0), ROW(1), weight.y));\n"
    "}";

static void check_filter(cl_kernel kernel, cl_mem image, cl_addressing_mode addressing, cl_int normalized)
{
    const cl_filter_mode filters[] = {CL_FILTER_LINEAR, CL_FILTER_NEAREST};
    for (int i = 0; i < 2; i++) {
        cl_sampler sampler = MAKE(clCreateSampler(context, normalized, addressing, filters[i], &status));
        OK(clSetKernelArg(kernel, 1 + i, sizeof sampler, &sampler));
    }
    float errors[POINTS];
    cl_mem out = new_buffer(sizeof errors, NULL);
    set_buffer(kernel, 0, image);
    OK(clSetKernelArg(kernel, 3, sizeof normalized, &normalized));
    set_buffer(kernel, 4, out);
    launch(kernel, POINTS);
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof errors, errors, UNORDERED));
    for (int i = 0; i < POINTS; i++)
        NEAR(errors[i], 0, on_gpu() ? 0x1p-7 : 1e-4);
    OK(clReleaseMemObject(image));
}

/* Each byte is below 0x3c, so that floats and halves are below 1. */
static cl_mem random_image(const cl_image_format *format, const cl_image_desc *shape)
{
    static unsigned char bytes[WIDE * ROWS * 16];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = rand() % 0x3c;
    return new_image(format, shape, bytes);
}

CASE(filters_blend_the_nearest_pixels)
{
    cl_kernel kernel = build(source, "-DIMAGE=image2d_t -DCOORDINATES=xy -DROWS=4");
    const size_t widths[] = {WIDE, NARROW, WIDE}; /* one kernel changes between the units and code */
    for (int i = 0; i < 3; i++)
        check_filter(kernel, random_image(FORMAT(BGRA, UNORM_INT8), SHAPE(2D, widths[i], ROWS)), CL_ADDRESS_CLAMP, 0);
    check_filter(kernel, random_image(FORMAT(RA, HALF_FLOAT), SHAPE(2D, WIDE, ROWS)), CL_ADDRESS_REPEAT, 1);
    check_filter(kernel, random_image(FORMAT(LUMINANCE, SNORM_INT16), SHAPE(2D, WIDE, ROWS)), CL_ADDRESS_MIRRORED_REPEAT, 1);

    kernel = build(source, "-DIMAGE=image1d_t -DCOORDINATES=x -DROWS=1");
    check_filter(kernel, random_image(FORMAT(RGBA, UNORM_INT16), SHAPE(1D, NARROW)), CL_ADDRESS_CLAMP, 1);
}
