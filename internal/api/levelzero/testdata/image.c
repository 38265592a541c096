/* Images and samplers, with kernels from SPIR-V. */
#include "client.h"

#define FORMAT(layout, type, x, y, z, w) \
    {ZE_IMAGE_FORMAT_LAYOUT_##layout, ZE_IMAGE_FORMAT_TYPE_##type, ZE_IMAGE_FORMAT_SWIZZLE_##x, \
     ZE_IMAGE_FORMAT_SWIZZLE_##y, ZE_IMAGE_FORMAT_SWIZZLE_##z, ZE_IMAGE_FORMAT_SWIZZLE_##w}
#define IMAGE(kind, ...) DESC(image, IMAGE, NULL, ZE_IMAGE_FLAG_KERNEL_WRITE, ZE_IMAGE_TYPE_##kind, __VA_ARGS__)
#define REGION(...) (&(ze_image_region_t){__VA_ARGS__})

enum { W = 11, H = 3 };

CASE(kernels_sample_images)
{
    unsigned char bgra[H][W][4];
    float got[H][W][4];
    for (size_t i = 0; i < sizeof bgra; i++)
        ((unsigned char *)bgra)[i] = i * i;
    ze_image_handle_t in = MAKE(image, zeImageCreate, context, device, IMAGE(2D, FORMAT(8_8_8_8, UNORM, B, G, R, A), W, H));
    ze_image_handle_t out = MAKE(image, zeImageCreate, context, device, IMAGE(2D, FORMAT(32_32_32_32, FLOAT, R, G, B, A), W, H));
    ze_sampler_handle_t sampler = MAKE(sampler, zeSamplerCreate, context, device,
                                       DESC(sampler, SAMPLER, NULL, ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, ZE_SAMPLER_FILTER_MODE_LINEAR, 0));
    ze_kernel_handle_t kernel = kernel_of(load(spirv("image.spv")), "shift");
    FAILS(zeKernelSetArgumentValue(kernel, 0, sizeof sampler, &sampler), INVALID_ARGUMENT);
    FAILS(zeKernelSetArgumentValue(kernel, 0, sizeof(int *), &(int *){counting(1)}), INVALID_NULL_HANDLE);
    SET(kernel, 0, in), SET(kernel, 1, sampler), SET(kernel, 2, out);
    OK(zeKernelSetGroupSize(kernel, W, H, 1));
    OK(zeCommandListAppendImageCopyFromMemory(list, in, bgra, NULL, UNORDERED));
    OK(zeCommandListAppendLaunchKernel(list, kernel, GROUPS(1), UNORDERED));
    OK(zeCommandListAppendImageCopyToMemory(list, got, out, REGION(0, 0, 1, W, H, 0), UNORDERED)); /* z means nothing in 2D */
    OK(zeImageDestroy(in));
    OK(zeSamplerDestroy(sampler));
    execute();
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) {
            EQ(got[y][x][0] * 510 + 0.5f, bgra[y][x][2] + (x + 1 < W ? bgra[y][x + 1][2] : 0));
            EQ(got[y][x][1] * 255 + 0.5f, bgra[y][x][2]);
            EQ(got[y][x][2] * 255 + 0.5f, bgra[y][x][0]);
            EQ(got[y][x][3] * 255 + 0.5f, bgra[y][x][3]);
        }
}

static void describe_image(int indirectly)
{
    ze_image_handle_t image = MAKE(image, zeImageCreate, context, device, IMAGE(2DARRAY, FORMAT(16_16, SINT, R, G, 0, 1), W, H, 0, 5));
    ze_kernel_handle_t kernel = kernel_of(load(spirv("image.spv")), "describe");
    int *out = counting(9), want[] = {W, H, 5, 1, 1, -32768, 5, 0, 1};
    SET(kernel, 0, image), SET(kernel, 1, out);
    OK((indirectly ? zeCommandListAppendLaunchKernelIndirect : zeCommandListAppendLaunchKernel)(list, kernel, GROUPS(1), UNORDERED));
    execute();
    for (int i = 0; i < 9; i++)
        EQ(out[i], want[i]);
}

CASE(kernels_query_and_change_images) { describe_image(0); }
CASE(indirect_launch_knows_the_formats_of_its_images) { describe_image(1); }

CASE(sub_groups_move_blocks_of_images)
{
    enum { ITEMS = 32 };
    unsigned char pixels[2][2 * ITEMS + 4], got[2][2 * ITEMS];
    for (size_t i = 0; i < sizeof pixels; i++)
        ((unsigned char *)pixels)[i] = i;
    ze_image_handle_t in = MAKE(image, zeImageCreate, context, device, IMAGE(2D, FORMAT(32, FLOAT, R, 0, 0, 1), ITEMS / 2 + 1, 2));
    ze_image_handle_t out = MAKE(image, zeImageCreate, context, device, IMAGE(2D, FORMAT(8, UNORM, R, 0, 0, 1), 2 * ITEMS, 2));
    ze_kernel_handle_t kernel = kernel_of(load(spirv("image.spv")), "skip_a_byte");
    SET(kernel, 0, in), SET(kernel, 1, out);
    OK(zeKernelSetGroupSize(kernel, ITEMS, 1, 1));
    OK(zeCommandListAppendImageCopyFromMemory(list, in, pixels, NULL, UNORDERED));
    OK(zeCommandListAppendLaunchKernel(list, kernel, GROUPS(1), UNORDERED));
    OK(zeCommandListAppendImageCopyToMemory(list, got, out, NULL, UNORDERED));
    execute();
    for (int y = 0; y < 2; y++)
        EQ(memcmp(got[y], pixels[y] + 1, sizeof *got), 0);
}

CASE(image_regions_are_copied)
{
    ze_image_desc_t *desc = IMAGE(3D, FORMAT(32, UINT, R, X, X, X), 4, 3, 2);
    ze_image_handle_t a = MAKE(image, zeImageCreate, context, device, desc), b = MAKE(image, zeImageCreate, context, device, desc);
    int *values = counting(24), *got = counting(24), want[] = {17, 18, 2, 21, 22, 5};
    OK(zeCommandListAppendImageCopyFromMemory(list, a, values, NULL, UNORDERED));
    OK(zeCommandListAppendImageCopyRegion(list, b, a, REGION(2, 0, 0, 2, 2, 1), REGION(1, 1, 1, 2, 2, 1), UNORDERED));
    OK(zeCommandListAppendImageCopy(list, a, b, UNORDERED));
    OK(zeCommandListAppendImageCopyToMemoryExt(list, got, a, REGION(2, 0, 0, 2, 2, 1), 3 * sizeof *got, 0, UNORDERED));
    FAILS(zeCommandListAppendImageCopyToMemory(list, got, a, REGION(3, 0, 0, 2, 1, 1), UNORDERED), INVALID_SIZE);
    FAILS(zeCommandListAppendImageCopyRegion(list, b, a, REGION(0, 0, 0, 1, 1, 1), NULL, UNORDERED), INVALID_ARGUMENT);
    execute();
    for (int i = 0; i < 6; i++)
        EQ(got[i], want[i]);
}

CASE(unsupported_images_are_refused)
{
    ze_image_handle_t image;
    FAILS(zeImageCreate(context, device, IMAGE(2D, FORMAT(NV12, UNORM, R, G, B, A), W, H), &image), UNSUPPORTED_IMAGE_FORMAT);
    FAILS(zeImageCreate(context, device, IMAGE(2D, FORMAT(8, FLOAT, R, 0, 0, 1), W, H), &image), UNSUPPORTED_IMAGE_FORMAT);
    FAILS(zeImageCreate(context, device, IMAGE(2D, FORMAT(8_8_8_8, UINT, G, R, B, A), W, H), &image), UNSUPPORTED_IMAGE_FORMAT);
    FAILS(zeImageCreate(context, device, IMAGE(2D, FORMAT(8, UINT, R, 0, 0, 1), 1 << 20, H), &image), UNSUPPORTED_SIZE);
}
