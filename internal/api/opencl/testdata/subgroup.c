/* The sub-group extensions, as far as they involve the host or images. */
#include "image.h"

enum { ROW_BYTES = 208, ROWS = 6, ITEMS = 32, BLOCK_ROWS = 4 };

/* Each sub-group has a block of its own, so a work-item's bytes are 4 * id from the start. */
static const char blocks[] =
    "kernel void k(read_only image2d_t in, write_only image2d_t out, global uint4 *read, int2 start) {\n"
    "    int2 at = start + (int2)(4 * get_sub_group_id() * get_max_sub_group_size(), 0);\n"
    "    uint4 rows = intel_sub_group_block_read4(in, at);\n"
    "    read[get_local_id(0)] = rows;\n"
    "    intel_sub_group_block_write4(out, (int2)(at.x & ~3, at.y), ~rows); }";

static long long clamped(long long x, int size) { return x < 0 ? 0 : x < size ? x : size - 1; }

static void check_block(cl_kernel k, const cl_image_format *format, int pixel_bytes, cl_int x, cl_int y)
{
    unsigned char pixels[ROWS][ROW_BYTES], written[ROWS][ROW_BYTES] = {0}, want[ROWS][ROW_BYTES] = {0}, read[ITEMS][BLOCK_ROWS][4];
    for (size_t i = 0; i < sizeof pixels; i++)
        ((unsigned char *)pixels)[i] = i * 7 + i / 251;
    int width = ROW_BYTES / pixel_bytes;
    cl_mem out = new_image(format, SHAPE(2D, width, ROWS), written), buffer = new_buffer(sizeof read, NULL);
    set_buffer(k, 0, new_image(format, SHAPE(2D, width, ROWS), pixels));
    set_buffer(k, 1, out);
    set_buffer(k, 2, buffer);
    OK(clSetKernelArg(k, 3, sizeof(cl_int2), &(cl_int2){{x, y}}));
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, SIZES(ITEMS), SIZES(ITEMS), UNORDERED));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof read, read, UNORDERED));
    OK(clEnqueueReadImage(queue, out, CL_TRUE, SIZES(0, 0, 0), SIZES(width, ROWS, 1), 0, 0, written, UNORDERED));
    for (long long row = 0; row < BLOCK_ROWS; row++)
        for (long long i = 0; i < 4 * ITEMS; i++) {
            long long within = (x + i) & (pixel_bytes - 1), to = (x & ~3) + i;
            unsigned char byte = pixels[clamped(y + row, ROWS)][clamped((x + i - within) / pixel_bytes, width) * pixel_bytes + within];
            EQ(read[i / 4][row][i % 4], byte);
            if (to == clamped(to, ROW_BYTES) && y + row == clamped(y + row, ROWS))
                want[y + row][to] = ~byte;
        }
    EQ(memcmp(written, want, sizeof want), 0);
}

CASE(sub_groups_move_blocks_of_images)
{
    const cl_int starts[][2] = {{0, 0}, {16, 1}, {5, 2}, {-10, -1}, {151, 4}, {CL_INT_MAX - 255, 0}, {CL_INT_MIN, CL_INT_MAX}};
    cl_kernel k = build(blocks, NULL);
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        check_block(k, FORMAT(R, UNORM_INT8), 1, starts[i][0], starts[i][1]);
        check_block(k, FORMAT(R, HALF_FLOAT), 2, starts[i][0], starts[i][1]);
        check_block(k, FORMAT(BGRA, SNORM_INT8), 4, starts[i][0], starts[i][1]);
    }
    check_block(k, FORMAT(RGBA, FLOAT), 16, 6, 1);
}

CASE(sources_for_cl_khr_subgroups_build)
{
    const char *source = "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n"
                         "#if __OPENCL_C_VERSION__ >= 200\n"
                         "void copy(read_write image2d_t m) { intel_sub_group_block_write(m, 0, intel_sub_group_block_read(m, 4)); }\n"
                         "#endif\n"
                         "kernel void k(global int *a) { sub_group_barrier(CLK_GLOBAL_MEM_FENCE); *a = sub_group_reduce_add(7); }";
    const char *options[] = {"", "-Werror -cl-std=CL2.0", "-Werror -cl-std=CL3.0"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        cl_program program = from_source(source);
        OK(clBuildProgram(program, 0, NULL, options[i], NULL, NULL));
        EQ(step_of(program), 7);
    }
    cl_program unknown = from_source("#pragma OPENCL EXTENSION cl_unheard_of : enable\nkernel void k(void) {}");
    EQ(clBuildProgram(unknown, 0, NULL, "-Werror", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
}
