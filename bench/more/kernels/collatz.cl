// Steps to reach 1, in 64-bit integers: a long loop that diverges.
__kernel void collatz(__global uint *out)
{
    uint steps = 0;
    for (ulong n = get_global_id(0) + 1; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    out[get_global_id(0)] = steps;
}
