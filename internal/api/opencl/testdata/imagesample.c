/* Every sampler on every kind of image, against the specification's formulas. */
#include "image.h"

enum { SAMPLERS = 16, POINTS = 203, W = 5, H = 3, D = 4 };

typedef struct {
    cl_mem_object_type type;
    const char *options;
    int dims, axes;
} Kind;

typedef struct {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
} Sampler;

static const int size[3] = {W, H, D};
static float pixels[D][H][W];

/* Only normalized coordinates repeat. Without addressing, Vitro reads the edge. */
static Sampler sampler_number(int n)
{
    int mode = n % 8;
    return (Sampler){mode >= 3, CL_ADDRESS_NONE + (mode < 3 ? mode : mode - 3), n < 8 ? CL_FILTER_NEAREST : CL_FILTER_LINEAR};
}

/* The pixel that a whole coordinate stands for, or -1 for the border. */
static int address(Sampler s, int i, int n)
{
    int place = (i % (2 * n) + 2 * n) % (2 * n);
    switch (s.addressing) {
    case CL_ADDRESS_CLAMP:
        return i < 0 || i >= n ? -1 : i;
    case CL_ADDRESS_REPEAT:
        return place % n;
    case CL_ADDRESS_MIRRORED_REPEAT:
        return place < n ? place : 2 * n - 1 - place;
    }
    return i < 0 ? 0 : i >= n ? n - 1 : i;
}

static double sample(Kind k, Sampler s, const float u[4])
{
    double sum = 0;
    for (int corner = 0; corner < (s.filter == CL_FILTER_LINEAR ? 1 << k.dims : 1); corner++) {
        int at[3] = {0};
        double weight = 1;
        for (int d = 0; d < k.dims; d++) {
            double x = u[d] - (s.filter == CL_FILTER_LINEAR ? 0.5 : 0), fraction = x - floor(x);
            at[d] = address(s, floor(x) + (corner >> d & 1), size[d]);
            weight *= at[d] < 0 ? 0 : s.filter == CL_FILTER_NEAREST ? 1 : corner >> d & 1 ? fraction : 1 - fraction;
        }
        if (k.axes > k.dims)
            at[k.dims] = fmin(fmax(rint(u[k.dims]), 0), size[k.dims] - 1);
        sum += weight ? weight * pixels[at[2]][at[1]][at[0]] : 0;
    }
    return sum;
}

static const char source[] =
    "#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15)\n"
    "#define PARAMETER(n) , sampler_t s##n\n"
    "#define READ(n) *out++ = read_imagef(image, s##n, (n % 8 < 3 ? u : u / scale).COORDINATES).x;\n"
    "kernel void k(read_only IMAGE image, global float4 *points, float4 scale, global float *out EACH(PARAMETER)) {\n"
    "    float4 u = points[get_global_id(0)];\n"
    "    out += get_global_id(0) * 16;\n"
    "    EACH(READ)\n"
    "}";

static void check_kind(Kind k)
{
    float points[POINTS][4], got[POINTS][SAMPLERS], scale[4] = {1, 1, 1, 1};
    for (int i = 0; i < D * H * W; i++)
        pixels[i / W / H][i / W % H][i % W] = rand() % 1000;
    for (int i = 0; i < POINTS * 4; i++) /* never so near a pixel's side that rounding could cross it */
        points[i / 4][i % 4] = (rand() % 160 - 60.5f) / 8;
    for (int d = 0; d < k.dims; d++)
        scale[d] = size[d];
    const float wild[] = {NAN, INFINITY, -INFINITY, 3e38f};
    for (int i = 0; i < 16; i++)
        points[i / 4][i % 4] = wild[i / 4];

    cl_kernel kernel = build(source, k.options);
    cl_mem out = new_buffer(sizeof got, NULL);
    set_buffer(kernel, 0, new_image(FORMAT(R, FLOAT), &(cl_image_desc){k.type, W, H, D, size[k.axes - 1]}, pixels));
    set_buffer(kernel, 1, new_buffer(sizeof points, points));
    OK(clSetKernelArg(kernel, 2, sizeof scale, scale));
    set_buffer(kernel, 3, out);
    for (int n = 0; n < SAMPLERS; n++) {
        Sampler s = sampler_number(n);
        cl_sampler sampler = MAKE(clCreateSampler(context, s.normalized, s.addressing, s.filter, &status));
        OK(clSetKernelArg(kernel, 4 + n, sizeof sampler, &sampler));
    }
    launch(kernel, POINTS);
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof got, got, UNORDERED));
    for (int i = 0; i < POINTS; i++)
        for (int n = 0; n < SAMPLERS; n++)
            NEAR(got[i][n], i < 4 ? 500 : sample(k, sampler_number(n), points[i]), i < 4 ? 500 : 0.01);
}

CASE(sampling_1d) { check_kind((Kind){CL_MEM_OBJECT_IMAGE1D, "-DIMAGE=image1d_t -DCOORDINATES=x", 1, 1}); }
CASE(sampling_1d_array) { check_kind((Kind){CL_MEM_OBJECT_IMAGE1D_ARRAY, "-DIMAGE=image1d_array_t -DCOORDINATES=xy", 1, 2}); }
CASE(sampling_2d) { check_kind((Kind){CL_MEM_OBJECT_IMAGE2D, "-DIMAGE=image2d_t -DCOORDINATES=xy", 2, 2}); }
CASE(sampling_2d_array) { check_kind((Kind){CL_MEM_OBJECT_IMAGE2D_ARRAY, "-DIMAGE=image2d_array_t -DCOORDINATES=xyzw", 2, 3}); }
CASE(sampling_3d) { check_kind((Kind){CL_MEM_OBJECT_IMAGE3D, "-DIMAGE=image3d_t -DCOORDINATES=xyzw", 3, 3}); }

/* The compiler keeps such coordinates as integers. The last pixels lie outside both images. */
CASE(whole_coordinates_meet_the_border)
{
    enum { WIDTH = 45 };
    cl_kernel kernel = build(
        "constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
        "kernel void k(read_only image2d_t in, write_only image2d_t out) {\n"
        "    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
        "    int2 at = (int2)(get_global_id(0), 0);\n"
        "    write_imagei(out, at, (int4)(read_imagei(in, border, at + (int2)(2, 0)).x, read_imagei(in, edge, at - (int2)(2, 9)).x,\n"
        "        read_imagei(in, border, (float2)(at.x - 1.5f, 0.5f)).x, read_imagei(in, edge, convert_float2(at) + (float2)(3.25f, 0)).x));\n"
        "    write_imagei(out, at + (int2)(0, 2), read_imagei(in, border, (float2)(get_global_id(0) - 3, 1) - (float2)(0.25f, 1)));\n"
        "}", "");
    cl_int row[WIDTH], got[3][WIDTH][4] = {0};
    for (int x = 0; x < WIDTH; x++)
        row[x] = x + 1;
    cl_mem out = new_image(FORMAT(RGBA, SIGNED_INT32), SHAPE(2D, WIDTH, 3), got);
    set_buffer(kernel, 0, new_image(FORMAT(R, SIGNED_INT32), SHAPE(2D, WIDTH, 1), row));
    set_buffer(kernel, 1, out);
    launch(kernel, 64);
    OK(clEnqueueReadImage(queue, out, CL_TRUE, SIZES(0, 0, 0), SIZES(WIDTH, 3, 1), 0, 0, got, UNORDERED));
    for (int x = 0; x < WIDTH; x++) {
        EQ(got[0][x][0], x + 2 < WIDTH ? x + 3 : 0);
        EQ(got[0][x][1], x < 2 ? 1 : x - 1);
        EQ(got[0][x][2], x < 2 ? 0 : x - 1);
        EQ(got[0][x][3], x + 3 < WIDTH ? x + 4 : WIDTH);
        EQ(got[1][x][0], 0);
        EQ(got[2][x][0], x < 4 ? 0 : x - 3);
    }
}
