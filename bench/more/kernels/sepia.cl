// Recolours 8-bit pixels, with saturating conversions.
__kernel void sepia(__global const uchar4 *in, __global uchar4 *out)
{
    size_t i = get_global_id(0);
    float4 p = convert_float4(in[i]);
    float grey = dot(p.xyz, (float3)(0.25f, 0.5f, 0.25f));
    out[i] = convert_uchar4_sat((float4)(grey * 1.25f, grey, grey * 0.75f, p.w));
}
