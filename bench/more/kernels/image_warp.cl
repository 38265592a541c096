// Turns and enlarges a colour image, with bilinear filtering.
constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void image_warp(read_only image2d_t in, write_only image2d_t out, float c, float s)
{
    int x = get_global_id(0), y = get_global_id(1);
    write_imagef(out, (int2)(x, y), read_imagef(in, smooth, (float2)(c * x - s * y, s * x + c * y)));
}
