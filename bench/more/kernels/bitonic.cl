// Each work-group sorts its keys in local memory.
__kernel void bitonic(__global const uint *in, __global uint *out, __local uint *keys)
{
    uint lid = get_local_id(0), n = get_local_size(0);
    keys[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = 2; size <= n; size *= 2)
        for (uint gap = size / 2; gap > 0; gap /= 2) {
            uint other = lid ^ gap;
            if (other > lid) {
                uint a = keys[lid], b = keys[other];
                if ((a > b) == ((lid & size) == 0)) {
                    keys[lid] = b;
                    keys[other] = a;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    out[get_global_id(0)] = keys[lid];
}
