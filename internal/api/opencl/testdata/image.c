/* Images and samplers as objects: making, describing, copying and passing them. */
#include "image.h"

#define ORIGIN SIZES(0, 0, 0)
#define INTS FORMAT(R, SIGNED_INT32)

static cl_int *count_to(int n)
{
    cl_int *values = malloc(n * sizeof *values);
    for (int i = 0; i < n; i++)
        values[i] = i;
    return values;
}

static cl_int pixel_at(cl_mem image, size_t x, size_t y, size_t z)
{
    cl_int value;
    OK(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(x, y, z), SIZES(1, 1, 1), 0, 0, &value, UNORDERED));
    return value;
}

CASE(images_keep_the_hosts_pitches)
{
    cl_int *host = count_to(120);
    cl_mem used = MAKE(clCreateImage(context, CL_MEM_USE_HOST_PTR, INTS, SHAPE(3D, 4, 3, 3, 0, 40, 160), host, &status));
    cl_mem copied = new_image(INTS, SHAPE(1D_ARRAY, 4, 0, 0, 3, 20, 40), host);
    EQ(pixel_at(used, 1, 2, 2), 101);
    EQ(pixel_at(copied, 3, 2, 0), 23);
    EQ(INFO(size_t, clGetImageInfo, used, CL_IMAGE_SLICE_PITCH), 160);
    EQ(INFO(size_t, clGetImageInfo, copied, CL_IMAGE_ARRAY_SIZE), 3);
    EQ(INFO(size_t, clGetImageInfo, copied, CL_IMAGE_HEIGHT), 0);
    EQ(INFO(cl_mem_object_type, clGetMemObjectInfo, copied, CL_MEM_TYPE), CL_MEM_OBJECT_IMAGE1D_ARRAY);

    OK(clEnqueueFillImage(queue, used, (cl_int[4]){-5}, SIZES(1, 0, 0), SIZES(2, 3, 3), UNORDERED));
    size_t row, slice;
    cl_int *mapped = MAKE(clEnqueueMapImage(queue, used, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, SIZES(0, 0, 1), SIZES(4, 3, 2), &row, &slice, UNORDERED, &status));
    TRUE(mapped == host + 40 && row == 40 && slice == 160);
    for (int i = 40; i < 120; i++)
        EQ(host[i], i % 10 >= 1 && i % 10 < 3 && i % 40 < 30 ? -5 : i);
    mapped[13] = 77;
    OK(clEnqueueUnmapMemObject(queue, used, mapped, UNORDERED));
    EQ(pixel_at(used, 3, 1, 1), 77);
}

CASE(image_regions_are_copied)
{
    cl_mem volume = new_image(INTS, SHAPE(3D, 5, 4, 3), count_to(60)), flat = new_image(INTS, SHAPE(2D, 4, 4), count_to(16)), buffer = counting(10);
    OK(clEnqueueCopyImage(queue, volume, flat, SIZES(2, 1, 2), SIZES(1, 2, 0), SIZES(3, 2, 1), UNORDERED));
    OK(clEnqueueCopyImageToBuffer(queue, flat, buffer, SIZES(0, 2, 0), SIZES(2, 2, 1), 4, UNORDERED));
    cl_int want[] = {0, 8, 47, 12, 52, 5};
    for (int i = 0; i < 6; i++)
        EQ(int_at(buffer, i), want[i]);
    OK(clEnqueueCopyBufferToImage(queue, buffer, volume, 8, SIZES(4, 3, 1), SIZES(1, 1, 2), UNORDERED));
    EQ(pixel_at(volume, 4, 3, 2), 12);
    OK(clEnqueueWriteImage(queue, flat, CL_TRUE, ORIGIN, SIZES(2, 2, 1), 12, 0, want, UNORDERED));
    EQ(pixel_at(flat, 1, 1, 0), 52);

    OK(clEnqueueCopyImage(queue, flat, flat, ORIGIN, SIZES(2, 1, 0), SIZES(2, 2, 1), UNORDERED));
    EQ(clEnqueueCopyImage(queue, flat, flat, ORIGIN, SIZES(1, 1, 0), SIZES(2, 2, 1), UNORDERED), CL_MEM_COPY_OVERLAP);
    EQ(clEnqueueCopyImage(queue, flat, new_image(FORMAT(R, FLOAT), SHAPE(2D, 4, 4), NULL), ORIGIN, ORIGIN, SIZES(1, 1, 1), UNORDERED), CL_IMAGE_FORMAT_MISMATCH);
    EQ(clEnqueueCopyImageToBuffer(queue, flat, buffer, ORIGIN, SIZES(4, 4, 1), 0, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadImage(queue, flat, CL_TRUE, SIZES(0, 0, 1), SIZES(1, 1, 1), 0, 0, want, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadImage(queue, flat, CL_TRUE, SIZES(-1, 0, 0), SIZES(2, 1, 1), 0, 0, want, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadImage(queue, flat, CL_TRUE, ORIGIN, SIZES(2, 2, 1), 4, 0, want, UNORDERED), CL_INVALID_VALUE);
    EQ(clEnqueueReadImage(queue, buffer, CL_TRUE, ORIGIN, SIZES(1, 1, 1), 0, 0, want, UNORDERED), CL_INVALID_MEM_OBJECT);
    EQ(clEnqueueReadBuffer(queue, flat, CL_TRUE, 0, 4, want, UNORDERED), CL_INVALID_MEM_OBJECT);
}

CASE(images_share_a_buffers_memory)
{
    cl_kernel kernel = build(
        "kernel void k(read_only image1d_buffer_t line, read_write image2d_t flat) {\n"
        "    int2 at = (int2)(get_global_id(0), get_image_height(flat) - 1);\n"
        "    write_imagei(flat, at, read_imagei(flat, at) + 100 * read_imagei(line, at.x + 1));\n"
        "}", "-cl-std=CL3.0");
    cl_mem buffer = counting(30), line = new_image(INTS, SHAPE(1D_BUFFER, 8, .buffer = buffer), NULL);
    cl_mem flat = new_image(INTS, SHAPE(2D, 4, 3, .image_row_pitch = 40, .buffer = buffer), NULL);
    TRUE(INFO(cl_mem, clGetImageInfo, flat, CL_IMAGE_BUFFER) == buffer);
    set_buffer(kernel, 0, line);
    set_buffer(kernel, 1, flat);
    launch(kernel, 4);
    EQ(int_at(buffer, 23), 423);
    REFUSED(clCreateImage(context, 0, INTS, SHAPE(1D_BUFFER, 31, .buffer = buffer), NULL, &status), CL_INVALID_IMAGE_SIZE);
    OK(clReleaseMemObject(buffer));
    EQ(pixel_at(flat, 1, 2, 0), 221);
}

CASE(a_kernel_follows_its_images_format)
{
    cl_kernel kernel = build(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "typedef read_only image2d_t picture;\n"
        "kernel void k(picture in, read_only image2d_depth_t depth, global int *out) {\n"
        "    *out = read_imageh(in, (int2)0).x * 255 + 0.5f + read_imagef(depth, (int2)0);\n"
        "}", "-cl-std=CL2.0");
    unsigned char bytes[] = {10, 20, 30, 40};
    cl_mem out = counting(1), bgra = new_image(FORMAT(BGRA, UNORM_INT8), SHAPE(2D, 1, 1), bytes);
    cl_mem images[] = {new_image(FORMAT(RGBA, UNORM_INT8), SHAPE(2D, 1, 1), bytes), bgra, new_image(FORMAT(sBGRA, UNORM_INT8), SHAPE(2D, 1, 1, .buffer = bgra), NULL)};
    set_buffer(kernel, 1, new_image(FORMAT(DEPTH, FLOAT), SHAPE(2D, 1, 1), &(float){1000}));
    set_buffer(kernel, 2, out);
    for (int i = 0; i < 6; i++) {
        set_buffer(kernel, 0, images[i % 3]);
        launch(kernel, 1);
        EQ(int_at(out, 0), ((int[]){1010, 1030, 1003})[i % 3]);
    }
}

CASE(unused_image_arguments_are_checked)
{
    cl_kernel kernel = build("kernel void k(write_only image2d_t image, sampler_t sampler, global int *buffer) {}", NULL);
    cl_mem buffer = counting(1), image = new_image(INTS, SHAPE(2D, 1, 1), NULL), volume = new_image(INTS, SHAPE(3D, 1, 1, 1), NULL);
    cl_mem sealed = MAKE(clCreateImage2D(context, CL_MEM_READ_ONLY, INTS, 1, 1, 0, NULL, &status));
    cl_sampler sampler = MAKE(clCreateSamplerWithProperties(context, NULL, &status));
    EQ(INFO(cl_addressing_mode, clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
    EQ(INFO(cl_kernel_arg_access_qualifier, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
    EQ(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), CL_INVALID_MEM_OBJECT);
    EQ(clSetKernelArg(kernel, 0, sizeof volume, &volume), CL_INVALID_ARG_VALUE);
    EQ(clSetKernelArg(kernel, 0, sizeof sealed, &sealed), CL_INVALID_ARG_VALUE);
    EQ(clSetKernelArg(kernel, 1, sizeof image, &image), CL_INVALID_SAMPLER);
    EQ(clSetKernelArg(kernel, 1, 4, &sampler), CL_INVALID_ARG_SIZE);
    EQ(clSetKernelArg(kernel, 2, sizeof image, &image), CL_INVALID_MEM_OBJECT);
    set_buffer(kernel, 0, image);
    set_buffer(kernel, 2, buffer);
    EQ(clEnqueueTask(queue, kernel, UNORDERED), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArg(kernel, 1, sizeof sampler, &sampler));
    OK(clEnqueueTask(queue, kernel, UNORDERED));
}

CASE(bad_images_are_refused)
{
    cl_int *host = count_to(64);
    REFUSED(clCreateImage(context, 0, FORMAT(RGB, FLOAT), SHAPE(2D, 4, 4), NULL, &status), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    REFUSED(clCreateImage(context, 0, NULL, SHAPE(2D, 4, 4), NULL, &status), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    REFUSED(clCreateImage(context, 0, FORMAT(sRGB, UNORM_INT8), SHAPE(2D, 4, 4), NULL, &status), CL_IMAGE_FORMAT_NOT_SUPPORTED);
    REFUSED(clCreateImage(context, 0, FORMAT(DEPTH, FLOAT), SHAPE(3D, 4, 4, 4), NULL, &status), CL_IMAGE_FORMAT_NOT_SUPPORTED);
    REFUSED(clCreateImage(context, 0, INTS, SHAPE(2D, 4, 0), NULL, &status), CL_INVALID_IMAGE_SIZE);
    REFUSED(clCreateImage(context, 0, INTS, SHAPE(2D, -1, 4), NULL, &status), CL_INVALID_IMAGE_SIZE);
    REFUSED(clCreateImage(context, 0, INTS, SHAPE(2D, 4, 4, .image_row_pitch = 16), NULL, &status), CL_INVALID_IMAGE_DESCRIPTOR);
    REFUSED(clCreateImage(context, CL_MEM_USE_HOST_PTR, INTS, SHAPE(2D, 4, 4, .image_row_pitch = 18), host, &status), CL_INVALID_IMAGE_DESCRIPTOR);
    REFUSED(clCreateImage(context, CL_MEM_USE_HOST_PTR, INTS, SHAPE(2D, 4, 4, .image_row_pitch = -4), host, &status), CL_INVALID_IMAGE_DESCRIPTOR);
    REFUSED(clCreateImage(context, 0, INTS, SHAPE(2D, 4, 4, .num_mip_levels = 2), NULL, &status), CL_INVALID_IMAGE_DESCRIPTOR);
    REFUSED(clCreateImage(context, 0, INTS, SHAPE(1D_BUFFER, 4), NULL, &status), CL_INVALID_IMAGE_DESCRIPTOR);
    REFUSED(clCreateImage(context, 0, INTS, SHAPE(2D, 4, 4), host, &status), CL_INVALID_HOST_PTR);
    REFUSED(clCreateSampler(context, CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR, &status), CL_INVALID_VALUE);
}
