// A dot product as it is written for a GPU: a grid-stride loop, then a sum in the group.
__kernel void dot_stride(int n, __global const float *x, __global const float *y,
                         __global float *sums, __local float *scratch)
{
    int lid = get_local_id(0);
    float sum = 0.0f;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += x[i] * y[i];
    scratch[lid] = sum;
    for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active)
            scratch[lid] += scratch[lid + active];
    }
    if (lid == 0)
        sums[get_group_id(0)] = scratch[0];
}
