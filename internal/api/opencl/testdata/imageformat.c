/* Every format that is advertised, against the specification's rules of conversion. */
#include "image.h"

enum { PIXELS = 37, TOGETHER = 12 };

typedef union {
    float f;
    cl_int i;
    cl_uint u;
} Component;

typedef struct {
    char number; /* normalized: n or, with a sign, s; integer: u or i; floating-point: f */
    int bits[4]; /* of each channel; if there are several, the last is lowest */
} Type;

static Type type_of(cl_image_format f)
{
    static const Type types[] = {
        {'s', {8}}, {'s', {16}}, {'n', {8}}, {'n', {16}}, {'n', {5, 6, 5}}, {'n', {5, 5, 5}}, {'n', {10, 10, 10}},
        {'i', {8}}, {'i', {16}}, {'i', {32}}, {'u', {8}}, {'u', {16}}, {'u', {32}}, {'f', {16}}, {'f', {32}}, {0}, {'n', {10, 10, 10, 2}},
    };
    return types[f.image_channel_data_type - CL_SNORM_INT8];
}

/* The component that each channel holds. */
static const char *channels_of(cl_image_format f)
{
    static const char *const orders[] = {"0", "3", "01", "03", "012", "0123", "2103", "3012", "0", "0", [13] = "0", [17] = "0123", "2103", "3210"};
    return orders[f.image_channel_order - CL_R];
}

static int is_curved(cl_image_format f, int channel)
{
    return (f.image_channel_order == CL_sRGBA || f.image_channel_order == CL_sBGRA) && channel < 3;
}

static int is_integer(Type t) { return t.number == 'u' || t.number == 'i'; }
static int bits_of(Type t, int channel) { return t.bits[t.bits[1] ? channel : 0]; }
static double greatest(Type t, int channel) { return (1ll << (bits_of(t, channel) - (t.number == 's' || t.number == 'i'))) - 1; }

/* The number that a channel stores. */
static double stored(cl_image_format f, const unsigned char *pixel, int channel)
{
    Type t = type_of(f);
    int bits = bits_of(t, channel), at = t.bits[1] ? 0 : channel * bits;
    for (int later = channel + 1; t.bits[1] && later < 4; later++)
        at += t.bits[later];
    long long n = 0;
    for (int i = 0; i < bits; i++)
        n |= (long long)(pixel[(at + i) / 8] >> (at + i) % 8 & 1) << i;
    if (t.number == 'f')
        return bits == 32 ? (Component){.u = n}.f : (union { cl_ushort u; _Float16 h; }){n}.h;
    return n > greatest(t, channel) ? n - (1ll << bits) : n;
}

static void check_read(cl_image_format f, const unsigned char *pixel, const Component got[4])
{
    Type t = type_of(f);
    double want[4] = {0, 0, 0, 1};
    for (int c = 0; channels_of(f)[c]; c++) {
        double x = stored(f, pixel, c);
        if (t.number == 'n' || t.number == 's')
            x = x < -greatest(t, c) ? -1 : x / greatest(t, c);
        if (is_curved(f, c))
            x = x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
        want[channels_of(f)[c] - '0'] = x;
    }
    int copies = f.image_channel_order == CL_INTENSITY ? 4 : f.image_channel_order == CL_LUMINANCE ? 3 : 1;
    for (int i = 0; i < 4; i++) {
        double x = want[i < copies ? 0 : i], tolerance = is_integer(t) || fabs(x) == 1 ? 0 : fabs(x) * (is_curved(f, i) ? 2e-6 : 1.8e-7);
        if (isnan(x))
            TRUE(isnan(got[i].f));
        else
            NEAR(t.number == 'u' ? (double)got[i].u : t.number == 'i' ? (double)got[i].i : got[i].f, x, tolerance);
    }
}

static void check_written(cl_image_format f, const unsigned char *pixel, const Component colour[4])
{
    Type t = type_of(f);
    for (int c = 0; channels_of(f)[c]; c++) {
        Component given = colour[channels_of(f)[c] - '0'];
        double x = t.number == 'u' ? (double)given.u : t.number == 'i' ? (double)given.i : given.f, most = greatest(t, c);
        if (t.number == 'f') {
            TRUE(isnan(x) ? isnan(stored(f, pixel, c)) : stored(f, pixel, c) == (t.bits[0] == 16 ? (_Float16)x : x));
            continue;
        }
        if (is_curved(f, c))
            x = x < 0.0031308 ? x * 12.92 : 1.055 * pow(x, 1 / 2.4) - 0.055;
        x = isnan(x) ? 0 : is_integer(t) ? x : x * most;
        NEAR(stored(f, pixel, c), fmin(fmax(x, t.number == 's' || t.number == 'i' ? -most - 1 : 0), most), 0.505);
    }
}

/* Several formats share a kernel, which spares the compiler. */
static const char source[] =
    "#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11)\n"
    "#define PARAMETERS(n) , read_only image2d_t in##n, write_only image2d_t out##n\n"
    "#define COPY(n) copy(in##n, out##n, got + n * get_global_size(0), colours);\n"
    "void copy(read_only image2d_t in, write_only image2d_t out, global uint4 *got, global uint4 *colours) {\n"
    "    int2 at = (int2)(get_global_id(0), 0);\n"
    "    int type = get_image_channel_data_type(in);\n"
    "    uint4 colour = colours[at.x];\n"
    "    if (type >= CLK_SIGNED_INT8 && type <= CLK_SIGNED_INT32)\n"
    "        got[at.x] = as_uint4(read_imagei(in, at)), write_imagei(out, at, as_int4(colour));\n"
    "    else if (type >= CLK_UNSIGNED_INT8 && type <= CLK_UNSIGNED_INT32)\n"
    "        got[at.x] = read_imageui(in, at), write_imageui(out, at, colour);\n"
    "    else\n"
    "        got[at.x] = as_uint4(read_imagef(in, at)), write_imagef(out, at, as_float4(colour));\n"
    "}\n"
    "kernel void k(global uint4 *got, global uint4 *colours EACH(PARAMETERS)) { EACH(COPY) }";

static unsigned char pixels[PIXELS * 16];
static Component colours[PIXELS][4];

static void make_inputs(void)
{
    const Component edges[] = {{NAN}, {INFINITY}, {-INFINITY}, {1}, {-1}, {0.001f}, {1e30f}, {.i = 0}, {.i = -129}, {.i = 100}, {.i = 40000}, {.i = -7}};
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = i < 32 ? "\xff\x80\x7f\x00"[i / 8] : rand();
    for (size_t i = 0; i < PIXELS * 4; i++)
        colours[i / 4][i % 4] = i < 48 ? edges[(i + i / 12) % 12] : (Component){rand() * 2.4f / RAND_MAX - 1.2f};
}

static void check_format(cl_image_format f, cl_mem out, Component got[PIXELS][4])
{
    printf("format %#x, %#x\n", f.image_channel_order, f.image_channel_data_type);
    size_t bytes = INFO(size_t, clGetImageInfo, out, CL_IMAGE_ELEMENT_SIZE);
    unsigned char written[PIXELS * 16], filled[PIXELS * 16];
    OK(clEnqueueReadImage(queue, out, CL_TRUE, SIZES(0, 0, 0), SIZES(PIXELS, 1, 1), 0, 0, written, UNORDERED));
    for (size_t x = 0; x < PIXELS; x++)
        OK(clEnqueueFillImage(queue, out, colours[PIXELS - 1 - x], SIZES(x, 0, 0), SIZES(1, 1, 1), UNORDERED));
    OK(clEnqueueReadImage(queue, out, CL_TRUE, SIZES(0, 0, 0), SIZES(PIXELS, 1, 1), 0, 0, filled, UNORDERED));
    for (size_t x = 0; x < PIXELS; x++) {
        check_read(f, pixels + x * bytes, got[x]);
        check_written(f, written + x * bytes, colours[x]);
        check_written(f, filled + x * bytes, colours[PIXELS - 1 - x]);
    }
}

CASE(every_image_format_is_read_written_and_filled)
{
    cl_image_format formats[256];
    cl_uint count;
    OK(clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 256, formats, &count));
    TRUE(count > 90);
    make_inputs();
    Component got[TOGETHER][PIXELS][4];
    cl_kernel kernel = build(source, "");
    cl_mem results = new_buffer(sizeof got, NULL), out[TOGETHER];
    set_buffer(kernel, 0, results);
    set_buffer(kernel, 1, new_buffer(sizeof colours, colours));
    for (cl_uint first = 0; first < count; first += TOGETHER) {
        for (int i = 0; i < TOGETHER; i++) {
            set_buffer(kernel, 2 + 2 * i, new_image(&formats[(first + i) % count], SHAPE(2D, PIXELS, 1), pixels));
            set_buffer(kernel, 3 + 2 * i, out[i] = new_image(&formats[(first + i) % count], SHAPE(2D, PIXELS, 1), NULL));
        }
        launch(kernel, PIXELS);
        OK(clEnqueueReadBuffer(queue, results, CL_TRUE, 0, sizeof got, got, UNORDERED));
        for (int i = 0; i < TOGETHER; i++)
            check_format(formats[(first + i) % count], out[i], got[i]);
    }
}
