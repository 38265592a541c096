/* The float operations that a GPU gives to its hardware's approximations keep OpenCL's bounds. */
#include "client.h"

/* It computes F in floats and in doubles, and leaves the greatest error in hundredths of an ulp. */
static const char source[] =
    "kernel void k(uint step, global uint *worst) {\n"
    "    uint most = 0;\n"
    "    for (uint i = 0; i < 256; i++) {\n"
    "        float narrow = as_float(((uint)get_global_id(0) * 256 + i) * step), x = narrow, got = F;\n"
    "        {\n"
    "            double x = narrow, want = F, ulp = ldexp(1.0, clamp(ilogb(want), -126, 127) - 23);\n"
    "            double error = fabs(clamp((double)got, -0x1p128, 0x1p128) - clamp(want, -0x1p128, 0x1p128)) / ulp;\n"
    "            bool isZeroWrong = want == 0 && (got != 0 || signbit(got) != signbit(want));\n"
    "            if (isnan(got) != isnan(want) || isZeroWrong) most = UINT_MAX;\n"
    "            else if (!isnan(want)) most = max(most, convert_uint_sat(100 * error));\n"
    "        }\n"
    "    }\n"
    "    atomic_max(worst, most);\n"
    "}";

/* A GPU tries every float. */
static void check_bound(const char *formula, double ulps)
{
    char options[80];
    snprintf(options, sizeof options, "-DF=%s", formula);
    cl_kernel kernel = build(source, options);
    cl_uint step = on_gpu() ? 1 : 16411, worst = 0;
    cl_mem out = MAKE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof worst, &worst, &status));
    OK(clSetKernelArg(kernel, 0, sizeof step, &step));
    set_buffer(kernel, 1, out);
    launch(kernel, (1 << 24) / step);
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof worst, &worst, UNORDERED));
    printf("%s is within %.2f ulps\n", formula, worst / 100.0);
    TRUE(worst <= 100 * ulps);
}

CASE(exponentials_keep_their_bounds)
{
    check_bound("exp(x)", 3);
    check_bound("exp10(x)", 3);
    check_bound("cosh(x)", 4);
    check_bound("sinh(x)", 4);
    check_bound("tanh(x)", 5);
}

CASE(quotients_keep_their_bounds)
{
    check_bound("1/x", 2.5);
    check_bound("3/sqrt(x)", 2.5 + 3);
}

CASE(functions_with_quotients_and_roots_keep_their_bounds)
{
    check_bound("acos(x)", 4);
    check_bound("acosh(x)", 4);
    check_bound("asin(x)", 4);
    check_bound("asinh(x)", 4);
    check_bound("atan(x)", 5);
    check_bound("atanh(x)", 5);
    check_bound("cbrt(x)", 2);
    check_bound("erfc(x)", 16);
    check_bound("tan(x)", 5);
}
