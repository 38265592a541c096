// Exclusive prefix sums of each group's 2n values, by a sweep up a tree and down again.
__kernel void scan(__global const uint *in, __global uint *out, __local uint *tree)
{
    int lid = get_local_id(0), gid = get_global_id(0), n = 2 * get_local_size(0), step = 1;
    tree[2 * lid] = in[2 * gid];
    tree[2 * lid + 1] = in[2 * gid + 1];
    for (int active = n / 2; active > 0; active /= 2, step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active)
            tree[step * (2 * lid + 2) - 1] += tree[step * (2 * lid + 1) - 1];
    }
    if (lid == 0)
        tree[n - 1] = 0;
    for (int active = 1; active < n; active *= 2) {
        step /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active) {
            int left = step * (2 * lid + 1) - 1, right = left + step;
            uint sum = tree[left];
            tree[left] = tree[right];
            tree[right] += sum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2 * gid] = tree[2 * lid];
    out[2 * gid + 1] = tree[2 * lid + 1];
}
