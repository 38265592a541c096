/* The most used math functions, in float and double. Every case runs sum.cl. */
#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "clbench.h"

/* CALLS must match the kernel. */
enum { CALLS = 16, GROUP = 256, SAMPLES = 256 };

/* Numbers up to 8 on a grid, so that the kernel's steps are exact. */
static float *arguments(Job *job, size_t n)
{
    float *x = random_floats(job, n, 0.0625f, 8);
    for (size_t i = 0; i < n; i++)
        x[i] = roundf(x[i] * 0x1p16f) * 0x1p-16f;
    arg_input(job, x, n * sizeof *x);
    return x;
}

static void sum(Job *job, bool is_double, double (*f)(double x, double y))
{
    size_t n = by_size(job, 1 << 10, 1 << 15, 1 << 24);
    float *a = arguments(job, n);
    float *b = arguments(job, n);
    void *out = arg_output(job, n * (is_double ? sizeof(double) : sizeof(float)));
    launch_1d(job, n, GROUP);

    FOR_SAMPLES(job, i, n, SAMPLES) {
        double total = 0, magnitude = 0;
        for (int call = 0; call < CALLS; call++) {
            double term = f(a[i] + call * 0.0625, b[i]);
            total += term;
            magnitude += fabs(term);
        }
        double got = is_double ? ((double *)out)[i] : ((float *)out)[i];
        expect_near(job, i, got, total, 32 * magnitude * (is_double ? DBL_EPSILON : FLT_EPSILON));
    }
}

#define FUNCTIONS \
    F(exp, exp(x)) F(log, log(x)) F(pow, pow(x, y)) F(sin, sin(x)) F(cos, cos(x)) F(tan, tan(x)) \
    F(tanh, tanh(x)) F(atan2, atan2(x, y)) F(erf, erf(x)) F(cbrt, cbrt(x)) F(hypot, hypot(x, y)) \
    F(rsqrt, 1 / sqrt(x))

#define F(name, formula) \
    static double name##_of(double x, double y) { (void)y; return formula; } \
    static void name##_float(Job *job) { sum(job, false, name##_of); } \
    static void name##_double(Job *job) { sum(job, true, name##_of); }
FUNCTIONS
#undef F

#define F(name, formula) {#name "_float", name##_float}, {#name "_double", name##_double},
const Case cases[] = {FUNCTIONS {NULL, NULL}};
