// A 5x5 binomial filter over a colour image, whose sampler clamps at the edges.
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant float taps[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

kernel void image_blur(read_only image2d_t in, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += taps[dy + 2] * taps[dx + 2] * read_imagef(in, edge, at + (int2)(dx, dy));
    write_imagef(out, at, sum);
}
