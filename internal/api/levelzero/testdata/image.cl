const sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

__attribute__((noinline)) float4 fetch(read_only image2d_t in, sampler_t s, float2 at)
{
    return read_imagef(in, s, at);
}

kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = convert_float2(at) + 0.5f;
    float4 given = fetch(in, s, centre + (float2)(0.5f, 0));
    float4 literal = fetch(in, repeating, centre / convert_float2(get_image_dim(in)) - 3);
    write_imagef(out, at, (float4)(given.x, literal.x, read_imagef(in, at).zw));
}

kernel void describe(read_write image2d_array_t image, global int *out)
{
    out[0] = get_image_width(image), out[1] = get_image_height(image), out[2] = get_image_array_size(image);
    out[3] = get_image_channel_order(image) == CLK_RG, out[4] = get_image_channel_data_type(image) == CLK_SIGNED_INT16;
    write_imagei(image, (int4)(2, 1, 3, 0), (int4)(-70000, 5, 0, 0));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    vstore4(read_imagei(image, (int4)(2, 1, 3, 0)), 0, out + 5);
}

__attribute__((overloadable)) ushort2 intel_sub_group_block_read_us2(read_only image2d_t, int2);
__attribute__((overloadable)) void intel_sub_group_block_write_us2(write_only image2d_t, int2, ushort2);

kernel void skip_a_byte(read_only image2d_t in, write_only image2d_t out)
{
    int x = 2 * get_sub_group_id() * get_max_sub_group_size();
    intel_sub_group_block_write_us2(out, (int2)(x, 0), intel_sub_group_block_read_us2(in, (int2)(x + 1, 0)));
}
