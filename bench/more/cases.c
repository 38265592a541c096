/* A second set: kernels of other kinds, with irregular access and explicit vectors. */
#include <math.h>
#include <stdlib.h>

#include "../clbench.h"

enum { GROUP = 256, MANY = 1 << 18, SOME = 1 << 12 };

static long clamp(long x, long high)
{
    return x < 0 ? 0 : x > high ? high : x;
}

static int by_word(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static float *input_floats(Job *job, size_t n)
{
    float *data = random_floats(job, n, -1, 1);
    arg_input(job, data, n * sizeof *data);
    return data;
}

static uint32_t *input_words(Job *job, size_t n)
{
    uint32_t *data = random_words(job, n);
    arg_input(job, data, n * sizeof *data);
    return data;
}

static void blur(Job *job)
{
    long side = by_size(job, 64, 2048, 8192), radius = 2;
    arg_int(job, side);
    arg_int(job, side);
    arg_int(job, radius);
    float *in = input_floats(job, side * side), *out = arg_output(job, side * side * sizeof *out);
    launch_2d(job, side, side, 16, 16);

    FOR_SAMPLES(job, i, (size_t)(side * side), MANY) {
        double sum = 0;
        for (long dy = -radius; dy <= radius; dy++)
            for (long dx = -radius; dx <= radius; dx++)
                sum += in[clamp(i / side + dy, side - 1) * side + clamp(i % side + dx, side - 1)];
        expect_near(job, i, out[i], sum, 1e-5);
    }
}

static void gemv(Job *job)
{
    size_t rows = by_size(job, 128, 8192, 65536), columns = by_size(job, 50, 2000, 4000);
    arg_int(job, columns);
    float *a = input_floats(job, rows * columns), *x = input_floats(job, columns);
    float *y = arg_output(job, rows * sizeof *y);
    launch_1d(job, rows, 64);

    FOR_SAMPLES(job, row, rows, SOME) {
        double sum = 0;
        for (size_t k = 0; k < columns; k++)
            sum += (double)a[row * columns + k] * x[k];
        expect_near(job, row, y[row], sum, 1e-6 * columns);
    }
}

static void bitonic(Job *job)
{
    size_t n = by_size(job, 4, 1 << 12, 1 << 17) * GROUP;
    uint32_t *in = input_words(job, n), *out = arg_output(job, n * sizeof *out);
    arg_local(job, GROUP * sizeof *in);
    launch_1d(job, n, GROUP);

    for (size_t i = 0; i < n; i += GROUP)
        qsort(in + i, GROUP, sizeof *in, by_word);
    FOR_SAMPLES(job, i, n, MANY)
        expect_equal(job, i, out[i], in[i]);
}

static void scan(Job *job)
{
    size_t n = by_size(job, 4, 1 << 13, 1 << 18) * 2 * GROUP;
    uint32_t *in = input_words(job, n), *out = arg_output(job, n * sizeof *out), sum = 0;
    arg_local(job, 2 * GROUP * sizeof *in);
    launch_1d(job, n / 2, GROUP);

    for (size_t i = 0; i < n; sum += in[i++]) {
        sum = i % (2 * GROUP) ? sum : 0;
        expect_equal(job, i, out[i], sum);
    }
}

static void triad4(Job *job)
{
    size_t n = by_size(job, 1 << 14, 1 << 25, 1 << 28);
    arg_float(job, 1.5f);
    float *x = input_floats(job, n), *y = input_floats(job, n), *out = arg_output(job, n * sizeof *out);
    launch_1d(job, n / 4, ANY_LOCAL);

    FOR_SAMPLES(job, i, n, MANY)
        expect_near(job, i, out[i], 1.5 * x[i] + y[i], 1e-6);
}

static void sgemm4(Job *job)
{
    size_t n = by_size(job, 64, 576, 2560);
    arg_int(job, n);
    float *a = input_floats(job, n * n), *b = input_floats(job, n * n), *c = arg_output(job, n * n * sizeof *c);
    launch_2d(job, n / 8, n / 4, 8, 8);

    FOR_SAMPLES(job, i, n * n, SOME) {
        double sum = 0;
        for (size_t k = 0; k < n; k++)
            sum += (double)a[i / n * n + k] * b[k * n + i % n];
        expect_near(job, i, c[i], sum, 1e-6 * n);
    }
}

static void sepia(Job *job)
{
    size_t n = by_size(job, 1 << 12, 1 << 23, 1 << 27);
    uint32_t *in = input_words(job, n), *out = arg_output(job, n * sizeof *out);
    launch_1d(job, n, ANY_LOCAL);

    FOR_SAMPLES(job, i, n, MANY) {
        double grey = ((in[i] & 255) + 2 * (in[i] >> 8 & 255) + (in[i] >> 16 & 255)) / 4.0;
        uint32_t red = fmin(grey * 1.25, 255), green = grey, blue = grey * 0.75;
        expect_equal(job, i, out[i], red | green << 8 | blue << 16 | (in[i] & 0xff000000u));
    }
}

static void search(Job *job)
{
    size_t entries = by_size(job, 1000, 50000, 1000000), n = by_size(job, 1 << 10, 1 << 20, 1 << 25);
    uint32_t *table = random_words(job, entries);
    qsort(table, entries, sizeof *table, by_word);
    arg_int(job, entries);
    arg_input(job, table, entries * sizeof *table);
    uint32_t *keys = input_words(job, n), *places = arg_output(job, n * sizeof *places);
    launch_1d(job, n, ANY_LOCAL);

    FOR_SAMPLES(job, i, n, MANY) {
        size_t at = places[i];
        int right = at <= entries && (at == 0 || table[at - 1] < keys[i]) && (at == entries || table[at] >= keys[i]);
        expect_equal(job, i, right, 1);
    }
}

static void dot_stride(Job *job)
{
    size_t n = by_size(job, 1 << 15, 1 << 24, 1 << 28), groups = by_size(job, 4, 128, 2048);
    arg_int(job, n);
    float *x = input_floats(job, n), *y = input_floats(job, n), *sums = arg_output(job, groups * sizeof *sums);
    arg_local(job, GROUP * sizeof *sums);
    launch_1d(job, groups * GROUP, GROUP);

    double *want = host_alloc(job, groups * sizeof *want);
    for (size_t i = 0; i < n; i++)
        want[i / GROUP % groups] += (double)x[i] * y[i];
    for (size_t group = 0; group < groups; group++)
        expect_near(job, group, sums[group], want[group], 1e-2);
}

static void collatz(Job *job)
{
    size_t n = by_size(job, 1 << 9, 1 << 19, 1 << 24);
    uint32_t *out = arg_output(job, n * sizeof *out);
    launch_1d(job, n, ANY_LOCAL);

    FOR_SAMPLES(job, i, n, SOME) {
        uint32_t steps = 0;
        for (uint64_t x = i + 1; x != 1; steps++)
            x = x % 2 ? 3 * x + 1 : x / 2;
        expect_equal(job, i, out[i], steps);
    }
}

static void median(Job *job)
{
    size_t n = by_size(job, 1 << 10, 1 << 20, 1 << 26);
    float *in = input_floats(job, n + 8), *out = arg_output(job, n * sizeof *out);
    launch_1d(job, n, ANY_LOCAL);

    FOR_SAMPLES(job, i, n, MANY) {
        int below = 0, above = 0;
        for (int k = 0; k < 9; k++)
            below += in[i + k] < out[i], above += in[i + k] > out[i];
        expect_equal(job, i, below <= 4 && above <= 4, 1);
    }
}

static void kmeans(Job *job)
{
    size_t n = by_size(job, 1 << 8, 1 << 17, 1 << 22), centres = 32, dims = 18;
    arg_int(job, centres);
    arg_int(job, dims);
    float *points = input_floats(job, n * dims), *means = input_floats(job, centres * dims);
    uint32_t *nearest = arg_output(job, n * sizeof *nearest);
    launch_1d(job, n, 128);

    FOR_SAMPLES(job, i, n, SOME) {
        double least = INFINITY, chosen = INFINITY;
        for (size_t c = 0; c < centres; c++) {
            double squared = 0;
            for (size_t d = 0; d < dims; d++)
                squared += pow(points[i * dims + d] - means[c * dims + d], 2);
            least = fmin(least, squared);
            chosen = c == nearest[i] ? squared : chosen;
        }
        expect_near(job, i, chosen, least, 1e-4);
    }
}

/* A channel of the nearest pixel of a square image. */
static double channel_at(const uint32_t *pixels, long side, long x, long y, int channel)
{
    return pixels[clamp(y, side - 1) * side + clamp(x, side - 1)] >> 8 * channel & 0xff;
}

static void image_blur(Job *job)
{
    const double taps[] = {1, 4, 6, 4, 1};
    long side = by_size(job, 64, 2048, 8192);
    uint32_t *in = random_words(job, side * side);
    arg_input_image(job, in, side);
    uint32_t *out = arg_output_image(job, side);
    launch_2d(job, side, side, 16, 16);

    FOR_SAMPLES(job, i, (size_t)(side * side), MANY) {
        long x = i % side, y = i / side, channel = random_u32(job) % 4;
        double sum = 0;
        for (long dy = -2; dy <= 2; dy++)
            for (long dx = -2; dx <= 2; dx++)
                sum += taps[dy + 2] * taps[dx + 2] / 256 * channel_at(in, side, x + dx, y + dy, channel);
        expect_near(job, i, channel_at(out, side, x, y, channel), sum, 0.61);
    }
}

static void image_warp(Job *job)
{
    const float c = 0.75f, s = 0.125f; /* which leave the coordinates exact */
    long side = by_size(job, 64, 2048, 8192);
    uint32_t *in = random_words(job, side * side);
    arg_input_image(job, in, side);
    uint32_t *out = arg_output_image(job, side);
    arg_float(job, c);
    arg_float(job, s);
    launch_2d(job, side, side, 16, 16);

    FOR_SAMPLES(job, i, (size_t)(side * side), MANY) {
        long x = i % side, y = i / side, channel = random_u32(job) % 4;
        double u = c * x - s * y - 0.5, v = s * x + c * y - 0.5, sum = 0;
        for (long row = floor(v); row <= floor(v) + 1; row++)
            for (long column = floor(u); column <= floor(u) + 1; column++)
                sum += (1 - fabs(u - column)) * (1 - fabs(v - row)) * channel_at(in, side, column, row, channel);
        expect_near(job, i, channel_at(out, side, x, y, channel), sum, 1);
    }
}

const Case cases[] = {
    {"blur", blur},
    {"gemv", gemv},
    {"bitonic", bitonic},
    {"scan", scan},
    {"triad4", triad4},
    {"sgemm4", sgemm4},
    {"sepia", sepia},
    {"search", search},
    {"dot_stride", dot_stride},
    {"collatz", collatz},
    {"median", median},
    {"kmeans", kmeans},
    {"image_blur", image_blur},
    {"image_warp", image_warp},
    {NULL, NULL},
};
