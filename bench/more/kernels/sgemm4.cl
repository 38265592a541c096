// C = A * B with explicit vectors: a block of 4 rows by 8 columns per work-item.
__kernel void sgemm4(int n, __global const float *a, __global const float8 *b, __global float8 *c)
{
    int col = get_global_id(0), row = 4 * get_global_id(1);
    float8 sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int k = 0; k < n; k++) {
        float8 v = b[k * (n / 8) + col];
        for (int r = 0; r < 4; r++)
            sums[r] += a[(row + r) * n + k] * v;
    }
    for (int r = 0; r < 4; r++)
        c[(row + r) * (n / 8) + col] = sums[r];
}
