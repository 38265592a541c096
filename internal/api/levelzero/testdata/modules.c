/* Modules, kernels and launches. */
#include "client.h"

CASE(launch_keeps_the_state_that_it_was_appended_with)
{
    int *data = counting(1000);
    uint32_t x, y, z;
    ze_kernel_handle_t add = adder(data, 1);
    OK(zeKernelSuggestGroupSize(add, 1000, 1, 1, &x, &y, &z));
    OK(zeKernelSetGroupSize(add, x, y, z));
    OK(zeCommandListAppendLaunchKernel(list, add, GROUPS(1000 / x), UNORDERED));
    SET(add, 1, 10);
    OK(zeKernelSetGroupSize(add, 100, 1, 1));
    OK(zeKernelSetGlobalOffsetExp(add, 900, 0, 0));
    OK(zeCommandListAppendLaunchKernel(list, add, GROUPS(1), UNORDERED));
    OK(zeKernelDestroy(add));
    execute();
    for (int i = 0; i < 1000; i++)
        EQ(data[i], i + (i < 900 ? 1 : 11));
}

CASE(value_of_another_size_is_taken_if_it_fits)
{
    int *data = counting(1);
    ze_kernel_handle_t add = adder(data, -1);
    SET(add, 1, (char)7);
    FAILS(zeKernelSetArgumentValue(add, 1, 8, &(long){1L << 32}), INVALID_KERNEL_ARGUMENT_SIZE);
    OK(zeCommandListAppendLaunchKernel(immediate, add, GROUPS(1), UNORDERED));
    SET(add, 1, 10L);
    OK(zeCommandListAppendLaunchKernel(immediate, add, GROUPS(1), UNORDERED));
    EQ(*data, 17);
}

CASE(local_memory_and_required_size)
{
    int *data = counting(16);
    ze_kernel_handle_t reverse = kernel_of(load(spirv("kernels.spv")), "reverse");
    FAILS(zeKernelSetGroupSize(reverse, 4, 1, 1), INVALID_GROUP_SIZE_DIMENSION);
    FAILS(zeKernelSetArgumentValue(reverse, 2, 8, &data), INVALID_KERNEL_ARGUMENT_INDEX);
    FAILS(zeKernelSetArgumentValue(reverse, 0, 4, &data), INVALID_KERNEL_ARGUMENT_SIZE);
    SET(reverse, 0, data);
    OK(zeKernelSetArgumentValue(reverse, 1, 32, NULL));
    OK(zeCommandListAppendLaunchKernel(immediate, reverse, GROUPS(2), UNORDERED));
    for (int i = 0; i < 16; i++)
        EQ(data[i], i ^ 7);
}

CASE(pointer_argument_follows_a_new_allocation)
{
    int *data = counting(1);
    ze_kernel_handle_t add = adder(data, 1);
    for (int round = 0; round < 20; round++) {
        SET(add, 0, data);
        OK(zeCommandListAppendLaunchKernel(immediate, add, GROUPS(1), UNORDERED));
        EQ(*data, 1);
        OK(zeMemFree(context, data));
        data = counting(1);
    }
}

CASE(indirect_launch_reads_its_groups_late)
{
    int *data = counting(4);
    ze_group_count_t *groups = on_device(sizeof *groups);
    ze_kernel_handle_t add = adder(data, 10), both[] = {add, add};
    ze_group_count_t wanted = {3, 1, 1};
    uint32_t *launches = (uint32_t *)counting(2) + 1;
    OK(zeCommandListAppendMemoryCopy(list, groups, &wanted, sizeof *groups, UNORDERED));
    OK(zeCommandListAppendLaunchKernelIndirect(list, add, groups, UNORDERED));
    OK(zeCommandListAppendLaunchMultipleKernelsIndirect(list, 2, both, launches, groups, UNORDERED));
    ze_event_handle_t none_launched = new_event(0, NULL);
    OK(zeCommandListAppendLaunchMultipleKernelsIndirect(list, 0, both, launches, groups, none_launched, 0, NULL));
    execute();
    OK(zeEventQueryStatus(none_launched));
    EQ(memcmp(data, (int[]){20, 21, 22, 3}, 16), 0);
}

static int variable(ze_module_handle_t module, const char *name)
{
    int *address;
    size_t size;
    OK(zeModuleGetGlobalPointer(module, name, &size, (void **)&address));
    EQ(size, sizeof *address);
    return int_at(address);
}

static int run_on(int value, ze_kernel_handle_t kernel)
{
    int *address = counting(1);
    *address = value;
    SET(kernel, 0, address);
    OK(zeCommandListAppendLaunchKernel(immediate, kernel, GROUPS(1), UNORDERED));
    return *address;
}

CASE(native_binary_keeps_constants_and_has_its_own_variables)
{
    ze_module_desc_t desc = spirv("kernels.spv");
    desc.pConstants = &(ze_module_constants_t){1, &(uint32_t){7}, &(const void *){&(int){42}}};
    ze_module_handle_t first = load(desc);
    OK(zeCommandListAppendLaunchKernel(immediate, kernel_of(first, "count"), GROUPS(10), UNORDERED));

    size_t size = 0;
    OK(zeModuleGetNativeBinary(first, &size, NULL));
    uint8_t *binary = malloc(size);
    OK(zeModuleGetNativeBinary(first, &size, binary));
    desc = *DESC(module, MODULE, NULL, ZE_MODULE_FORMAT_NATIVE, size, binary);
    ze_module_handle_t second = load(desc);
    EQ(run_on(0, kernel_of(second, "special")), 42);
    EQ(variable(first, "total"), 15);
    EQ(variable(second, "total"), 5);

    binary[size / 2]++;
    FAILS(zeModuleCreate(context, device, &desc, &second, NULL), INVALID_NATIVE_BINARY);
}

static const char *text_of(ze_module_build_log_handle_t log)
{
    static char text[1024];
    OK(zeModuleBuildLogGetString(log, &(size_t){sizeof text}, text));
    OK(zeModuleBuildLogDestroy(log));
    return text;
}

CASE(broken_module_gets_a_log)
{
    ze_module_desc_t desc = spirv("kernels.spv");
    ze_module_handle_t module;
    ze_module_build_log_handle_t log;
    desc.inputSize -= 6;
    FAILS(zeModuleCreate(context, device, &desc, &module, &log), MODULE_BUILD_FAILURE);
    TRUE(strstr(text_of(log), "error"));
}

CASE(dynamic_link_shares_variables)
{
    ze_module_handle_t all[] = {load(spirv("importer.spv")), load(spirv("exporter.spv"))};
    ze_kernel_handle_t kernel;
    ze_module_build_log_handle_t log;
    FAILS(zeKernelCreate(all[0], DESC(kernel, KERNEL, .pKernelName = "use"), &kernel), INVALID_MODULE_UNLINKED);
    FAILS(zeModuleDynamicLink(1, all, &log), MODULE_LINK_FAILURE);
    TRUE(strstr(text_of(log), "twice"));
    OK(zeModuleDynamicLink(2, all, NULL));
    EQ(run_on(21, kernel_of(all[0], "use")), 42);
    EQ(variable(all[1], "calls"), 1);

    void *function;
    OK(zeModuleGetFunctionPointer(all[1], "twice", &function));
    TRUE(function);
    FAILS(zeModuleGetFunctionPointer(all[1], "thrice", &function), INVALID_FUNCTION_NAME);
}

CASE(module_program_links_statically)
{
    ze_module_desc_t a = spirv("importer.spv"), b = spirv("exporter.spv");
    size_t sizes[] = {a.inputSize, b.inputSize};
    const uint8_t *codes[] = {a.pInputModule, b.pInputModule};
    a.pNext = DESC(module_program_exp, MODULE_PROGRAM_EXP, NULL, 2, sizes, codes);
    EQ(run_on(4, kernel_of(load(a), "use")), 8);
}
