/* Tables, devices and handles. */
#include <dlfcn.h>
#include <pthread.h>

#include "client.h"

typedef ze_result_t getter(uint32_t version, void **table);

static getter *find_getter(const char *name)
{
    getter *get = dlsym(dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW), name);
    TRUE(get);
    return get;
}

BARE(getters_keep_to_their_version_and_leave_the_core_unloaded)
{
    void *table[64] = {0};
    const char *names[] = {"zeGetGlobalProcAddrTable", "zesGetFanProcAddrTable", "zetGetTracerExpProcAddrTable"};
    for (int i = 0; i < 3; i++) {
        FAILS(find_getter(names[i])(ZE_MAKE_VERSION(1, 4), NULL), INVALID_ARGUMENT);
        FAILS(find_getter(names[i])(ZE_MAKE_VERSION(2, 0), table), UNSUPPORTED_VERSION);
    }
    getter *global = find_getter(names[0]);
    OK(global(ZE_MAKE_VERSION(1, 9), table));
    TRUE(table[0] && !table[1]);
    OK(global(ZE_MAKE_VERSION(1, 99), table));
    TRUE(table[1] && !table[2]);

    char line[4096];
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
        TRUE(!strstr(line, "libvitro-core"));
}

BARE(init_drivers_may_come_first)
{
    void *table[2];
    OK(find_getter("zeGetGlobalProcAddrTable")(ZE_MAKE_VERSION(1, 10), table));
    ze_result_t (*init_drivers)(uint32_t *, void **, const void *) = table[1];
    struct { ze_base_desc_t base; uint32_t flags; } gpu = {{0x20021}, 1}, npu = {{0x20021}, 2};
    uint32_t count = 0;
    FAILS(init_drivers(&count, NULL, &npu), UNINITIALIZED);
    OK(init_drivers(&count, NULL, &gpu));
    EQ(count, 1);
}

/* Through the driver's own table, since older loaders lack the function. */
static const char *last_error(void)
{
    void *table[64];
    ze_driver_handle_t own;
    const char *text;
    OK(find_getter("zeGetDriverProcAddrTable")(ZE_MAKE_VERSION(1, 9), table));
    OK(((__typeof__(zeDriverGet) *)table[0])(&(uint32_t){1}, &own));
    OK(((ze_result_t (*)(ze_driver_handle_t, const char **))table[6])(own, &text));
    return text;
}

static void *expect_no_error(void *unused)
{
    EQ(*last_error(), 0);
    return NULL;
}

CASE(each_thread_has_its_last_error)
{
    ze_kernel_handle_t kernel;
    FAILS(zeKernelCreate(load(spirv("kernels.spv")), DESC(kernel, KERNEL, .pKernelName = "absent"), &kernel), INVALID_KERNEL_NAME);
    pthread_t thread;
    EQ(pthread_create(&thread, NULL, expect_no_error, NULL), 0);
    EQ(pthread_join(thread, NULL), 0);
    TRUE(strstr(last_error(), "kernel"));
}

static ze_device_properties_t properties_of(ze_device_handle_t d)
{
    ze_device_properties_t p = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    OK(zeDeviceGetProperties(d, &p));
    return p;
}

CASE(device_describes_itself_past_unknown_structs)
{
    ze_eu_count_ext_t units = {ZE_STRUCTURE_TYPE_EU_COUNT_EXT};
    ze_base_properties_t unknown = {0x7654321, &units};
    ze_device_properties_t p = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, &unknown};
    OK(zeDeviceGetProperties(device, &p));
    TRUE(p.type == ZE_DEVICE_TYPE_GPU && strstr(p.name, "CPU") && p.pNext == &unknown);
    EQ(units.numTotalEUs, 2);
    EQ(p.timerResolution, 1000000000);
    EQ(properties_of(device).timerResolution, 1);

    uint32_t count = 5;
    ze_device_handle_t parts[5];
    OK(zeDeviceGetSubDevices(device, &count, parts));
    EQ(count, 2);
    TRUE(properties_of(parts[1]).flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE);
    EQ(properties_of(parts[1]).subdeviceId, 1);
    TRUE(memcmp(properties_of(parts[0]).uuid.id, properties_of(parts[1]).uuid.id, 16));
}

BARE(sysman_knows_the_device)
{
    setenv("ZES_ENABLE_SYSMAN", "1", 1);
    set_up();
    zes_device_properties_t p = {ZES_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    OK(zesDeviceGetProperties(device, &p));
    EQ(p.numSubdevices, 2);
    EQ(strcmp(p.core.name, properties_of(device).name), 0);
}

BARE(affinity_mask_picks_a_sub_device)
{
    setenv("ZE_AFFINITY_MASK", "0.1", 1);
    setenv("VITRO_ZE_DEVICE_TYPE", "cpu", 1);
    set_up();
    ze_device_properties_t p = properties_of(device);
    TRUE(p.numEUsPerSubslice == 1 && p.type == ZE_DEVICE_TYPE_CPU && !(p.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE));
}

BARE(flat_hierarchy_lists_the_sub_devices)
{
    setenv("ZE_FLAT_DEVICE_HIERARCHY", "FLAT", 1);
    set_up();
    uint32_t count = 0;
    OK(zeDeviceGet(driver, &count, NULL));
    EQ(count, 2);
}

CASE(bad_handles_and_absent_features_are_refused)
{
    FAILS(zeCommandListClose(NULL), INVALID_NULL_HANDLE);
    FAILS(zeCommandListClose((ze_command_list_handle_t)queue), INVALID_NULL_HANDLE);
    FAILS(zeDeviceGetProperties(device, NULL), INVALID_NULL_POINTER);
    OK(zeCommandListDestroy(list));
    FAILS(zeCommandListClose(list), INVALID_NULL_HANDLE);
    FAILS(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL), INVALID_NULL_HANDLE);
    FAILS(zeCommandQueueExecuteCommandLists(queue, 1, &immediate, NULL), INVALID_COMMAND_LIST_TYPE);

    ze_kernel_handle_t kernel = adder(NULL, 0);
    OK(zeKernelDestroy(kernel));
    FAILS(zeKernelSetArgumentValue(kernel, 1, sizeof(int), &(int){1}), INVALID_NULL_HANDLE);

    FAILS(zeMemGetIpcHandle(context, counting(1), &(ze_ipc_mem_handle_t){0}), UNSUPPORTED_FEATURE);
}
