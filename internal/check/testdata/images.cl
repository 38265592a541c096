constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

// run: global=8x8 local=4x4 args=image:8,rawimage:8
kernel void blur(read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, border, convert_float2(at - 3)) + read_imagef(in, at));
}

// run: global=8x8 local=4x4 args=image:8,rawimage:8
kernel void read_without_a_sampler(read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, (int2)(at.x + 1, 2))); // BUG: out-of-bounds read at (8, 2) is outside the image 'in'
}

// run: global=8x8 local=4x4 args=rawimage:8
kernel void write_outside(write_only image2d_t out) {
  write_imagef(out, (int2)(get_global_id(0), get_global_id(1) - 1), 1); // BUG: out-of-bounds write at (0, -1)
}

// run: global=8x8 local=4x4 args=rawimage:8,rawimage:8
kernel void pixels_never_written(read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, at)); // BUG: uninitialized 'in'
}

// run: global=8x8 local=4x4 args=rawimage:8
kernel void one_pixel_twice(write_only image2d_t out) {
  write_imagef(out, (int2)(get_global_id(0), 0), get_global_id(1) / 8.0f); // BUG: data-race
}
