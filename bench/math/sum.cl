// `run` defines NAME, REAL and CALL. Sixteen calls make the arithmetic count, and not the memory.
__kernel void NAME(__global const float *a, __global const float *b, __global REAL *out)
{
    size_t i = get_global_id(0);
    REAL x = a[i], y = b[i], total = 0;
    for (int call = 0; call < 16; call++, x += 0.0625f)
        total += CALL;
    out[i] = total;
}
