#define _GNU_SOURCE
#include "reference.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef long double real;

static bool is_odd(real n) { return fabsl(fmodl(n, 2)) == 1; }

static real sin_pi(real x)
{
    real r = remainderl(x, 2);
    if (fabsl(r) > 0.5)
        r = copysignl(1, r) - r;
    return r == 0 ? copysignl(0, x) : sinl(r * M_PIl);
}

static real cos_pi(real x) { return sinl((0.5 - fabsl(remainderl(x, 2))) * M_PIl); }

static real tan_pi(real x)
{
    if (isfinite(x) && x == floorl(x))
        return copysignl(0, is_odd(x) ? -x : x);
    if (fabsl(fmodl(x, 1)) == 0.5)
        return is_odd(floorl(x)) ? -INFINITY : INFINITY;
    return sin_pi(x) / cos_pi(x);
}

static real pow_r(real x, real y)
{
    bool undefined = x < 0 || isnan(x) || isnan(y) || (x == 1 && isinf(y)) || (y == 0 && (x == 0 || isinf(x)));
    return undefined ? NAN : powl(fabsl(x), y);
}

static real root_n(real x, real n)
{
    if (n == 0 || (x < 0 && !is_odd(n)))
        return NAN;
    return copysignl(powl(fabsl(x), 1 / n), is_odd(n) ? x : 1);
}

static real pick(real x, real y, real order, real tie) { return order > 0 ? x : order < 0 ? y : tie; }

static real exponent_of(real x) { return x == 0 ? INT_MIN : isfinite(x) ? ilogbl(x) : INT_MAX; }

static real gamma_sign(real x)
{
    int sign;
    lgammal_r(x, &sign);
    return x <= 0 && x == floorl(x) ? 0 : sign;
}

// remquol keeps only three bits of the quotient; OpenCL C wants seven.
static real quotient(real x, real y)
{
    if (isnan(remainderl(x, y)) || isinf(y))
        return 0;
    real a = fmodl(fabsl(x), 128 * fabsl(y));
    int q = (int)rintl((a - remainderl(a, y)) / fabsl(y)) % 128;
    return signbit(x) == signbit(y) ? q : -q;
}

#define SAME(name) F(name, name##l(x))
#define SAME2(name) F(name, name##l(x, y))
#define FUNCTIONS \
    SAME(acos) SAME(acosh) SAME(asin) SAME(asinh) SAME(atan) SAME(atanh) SAME(cbrt) SAME(ceil) \
    SAME(cos) SAME(cosh) SAME(erf) SAME(erfc) SAME(exp) SAME(exp10) SAME(exp2) SAME(expm1) \
    SAME(fabs) SAME(floor) SAME(lgamma) SAME(log) SAME(log10) SAME(log1p) SAME(log2) SAME(logb) \
    SAME(rint) SAME(round) SAME(sin) SAME(sinh) SAME(sqrt) SAME(tan) SAME(tanh) SAME(tgamma) \
    SAME(trunc) SAME2(atan2) SAME2(copysign) SAME2(fdim) SAME2(fmax) SAME2(fmin) SAME2(fmod) \
    SAME2(hypot) SAME2(pow) SAME2(remainder) \
    F(acospi, acosl(x) / M_PIl) \
    F(asinpi, asinl(x) / M_PIl) \
    F(atan2pi, atan2l(x, y) / M_PIl) \
    F(atanpi, atanl(x) / M_PIl) \
    F(cospi, cos_pi(x)) \
    F(divide, x / y) \
    F(fma, fmal(x, y, z)) \
    F(fract, x == 0 || isinf(x) ? copysignl(0, x) : x - floorl(x)) \
    F(frexp, frexpl(x, &(int){0})) \
    F(frexp_exponent, x == 0 || !isfinite(x) ? 0 : ilogbl(x) + 1) \
    F(gamma_sign, gamma_sign(x)) \
    F(ilogb, exponent_of(x)) \
    F(ldexp, ldexpl(x, (int)y)) \
    F(maxmag, pick(x, y, fabsl(x) - fabsl(y), fmaxl(x, y))) \
    F(minmag, pick(x, y, fabsl(y) - fabsl(x), fminl(x, y))) \
    F(modf, modfl(x, &(real){0})) \
    F(powr, pow_r(x, y)) \
    F(quotient, quotient(x, y)) \
    F(recip, 1 / x) \
    F(rootn, root_n(x, y)) \
    F(rsqrt, 1 / sqrtl(x)) \
    F(sinpi, sin_pi(x)) \
    F(tanpi, tan_pi(x))

#define F(name, formula) \
    static real of_##name(real x, real y, real z) { (void)y, (void)z; return formula; }
FUNCTIONS
#undef F

static const struct {
    const char *name;
    real (*apply)(real, real, real);
} functions[] = {
#define F(name, formula) {#name, of_##name},
    FUNCTIONS
};

int reference_find(const char *name)
{
    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++)
        if (strcmp(functions[i].name, name) == 0)
            return (int)i;
    return -1;
}

void reference_apply(int function, const double *args, reference_real *results, long count)
{
    for (long i = 0; i < count; i++, args += 3) {
        real y = functions[function].apply(args[0], args[1], args[2]);
        reference_real result = {.hi = (double)y};
        if (isfinite(y)) {
            real m = frexpl(y, &result.exponent);
            result.hi = (double)m;
            result.lo = (double)(m - result.hi);
        }
        results[i] = result;
    }
}
