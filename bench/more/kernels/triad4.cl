// Streaming, with explicit vectors.
__kernel void triad4(float a, __global const float4 *x, __global const float4 *y, __global float4 *out)
{
    size_t i = get_global_id(0);
    out[i] = a * x[i] + y[i];
}
