/* The metrics that need no hardware counters. */
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "metrics.h"

extern char **environ;
static char folder[] = "metricsXXXXXX";

void turn_on(void)
{
    TRUE(mkdtemp(folder));
    setenv("VITRO_METRICS_DIR", folder, 1);
    setenv("ZET_ENABLE_METRICS", "1", 1);
}

function symbol(const char *name) { return (function)dlsym(dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW), name); }

zet_metric_group_handle_t activate(const char *name, uint32_t sampling)
{
    zet_metric_group_handle_t groups[32];
    uint32_t count = 32;
    OK(zetMetricGroupGet(device, &count, groups));
    for (uint32_t i = 0;; i++) {
        zet_metric_group_properties_t p = {ZET_STRUCTURE_TYPE_METRIC_GROUP_PROPERTIES};
        TRUE(i < count);
        OK(zetMetricGroupGetProperties(groups[i], &p));
        if (!strcmp(p.name, name) && p.samplingType == sampling) {
            OK(zetContextActivateMetricGroups(context, device, 1, &groups[i]));
            return groups[i];
        }
    }
}

/* Sums a whole-number metric over some values, or finds the highest of a ratio. */
static zet_value_t fold(zet_metric_group_handle_t group, const char *name, const zet_typed_value_t *values, uint32_t count)
{
    zet_metric_handle_t metrics[32];
    uint32_t width = 32;
    zet_value_t result = {.ui64 = 0};
    OK(zetMetricGet(group, &width, metrics));
    for (uint32_t i = 0; i < count; i++) {
        zet_metric_properties_t p = {ZET_STRUCTURE_TYPE_METRIC_PROPERTIES};
        OK(zetMetricGetProperties(metrics[i % width], &p));
        EQ(values[i].type, p.resultType);
        if (strcmp(p.name, name))
            continue;
        if (p.resultType == ZET_VALUE_TYPE_UINT64)
            result.ui64 += values[i].value.ui64;
        else if (values[i].value.fp32 > result.fp32)
            result.fp32 = values[i].value.fp32;
    }
    return result;
}

static uint64_t sum_of(zet_metric_group_handle_t group, const char *name, const zet_typed_value_t *values, uint32_t count)
{
    return fold(group, name, values, count).ui64;
}

static zet_value_t fold_raw(zet_metric_group_handle_t group, const char *name, struct raw raw)
{
    uint32_t count = 0;
    OK(zetMetricGroupCalculateMetricValues(group, VALUES, raw.size, raw.bytes, &count, NULL));
    zet_typed_value_t *values = calloc(count, sizeof *values);
    OK(zetMetricGroupCalculateMetricValues(group, VALUES, raw.size, raw.bytes, &count, values));
    return fold(group, name, values, count);
}

uint64_t total_of(zet_metric_group_handle_t group, const char *name, struct raw raw) { return fold_raw(group, name, raw).ui64; }

float ratio_of(zet_metric_group_handle_t group, const char *name, struct raw raw) { return fold_raw(group, name, raw).fp32; }

zet_metric_query_handle_t new_query(zet_metric_group_handle_t group, zet_metric_query_pool_type_t type)
{
    zet_metric_query_pool_desc_t desc = {ZET_STRUCTURE_TYPE_METRIC_QUERY_POOL_DESC, NULL, type, 2};
    zet_metric_query_pool_handle_t pool;
    zet_metric_query_handle_t query;
    OK(zetMetricQueryPoolCreate(context, device, group, &desc, &pool));
    FAILS(zetMetricQueryCreate(pool, 2, &query), INVALID_ARGUMENT);
    OK(zetMetricQueryCreate(pool, 1, &query));
    return query;
}

/* Runs 64 work-items that each load and store an int. */
static void add_to(ze_command_list_handle_t to, int *data, ze_event_handle_t signal)
{
    ze_kernel_handle_t add = adder(data, 1);
    OK(zeKernelSetGroupSize(add, 32, 1, 1));
    OK(zeCommandListAppendLaunchKernel(to, add, GROUPS(2), signal, 0, NULL));
}

static struct raw measure(zet_metric_group_handle_t group, ze_event_handle_t signal)
{
    zet_metric_query_handle_t query = new_query(group, ZET_METRIC_QUERY_POOL_TYPE_PERFORMANCE);
    struct raw raw = {0};
    OK(zetCommandListAppendMetricQueryBegin(list, query));
    add_to(list, counting(64), signal);
    OK(zetCommandListAppendMetricMemoryBarrier(list));
    OK(zetCommandListAppendMetricQueryEnd(list, query, NO_EVENTS));
    OK(zetMetricQueryGetData(query, &raw.size, NULL));
    PENDING(zetMetricQueryGetData(query, &raw.size, raw.bytes = malloc(raw.size)));
    execute();
    execute(); /* a replay starts the query afresh */
    FAILS(zetMetricQueryGetData(query, &(size_t){raw.size - 1}, raw.bytes), INVALID_SIZE);
    OK(zetMetricQueryGetData(query, &raw.size, raw.bytes));
    OK(zetMetricQueryDestroy(query));
    FAILS(zetMetricQueryReset(query), INVALID_NULL_HANDLE);
    return raw;
}

CASE(metrics_are_off_unless_asked_for)
{
    uint32_t count = 5;
    FAILS(symbol("zetMetricGroupGet")(device, &count, NULL), DEPENDENCY_UNAVAILABLE);
    EQ(count, 0);
}

BARE(tools_tables_are_filled_by_version)
{
    static const char *const tables[] = {"Context", "CommandList", "Debug", "Device", "Kernel", "Module", "Metric", "MetricExp",
        "MetricGroup", "MetricGroupExp", "MetricProgrammableExp", "MetricQuery", "MetricQueryPool", "MetricStreamer", "TracerExp"};
    static const int lengths[] = {1, 4, 12, 1, 1, 1, 2, 2, 3, 9, 4, 4, 2, 3, 5}; /* at version 1.9 */
    void *slots[16];
    char name[64];
    for (int i = 0; i < 15; i++) {
        sprintf(name, "zetGet%sProcAddrTable", tables[i]);
        FAILS(symbol(name)(ZE_MAKE_VERSION(1, 9), NULL), INVALID_ARGUMENT);
        FAILS(symbol(name)(ZE_MAKE_VERSION(2, 0), slots), UNSUPPORTED_VERSION);
        memset(slots, 0, sizeof slots);
        OK(symbol(name)(ZE_MAKE_VERSION(1, 9), slots));
        for (int slot = 0; slot < 16; slot++)
            EQ(slots[slot] != NULL, slot < lengths[i]);
    }
    for (int minor = 0; minor < 10; minor++) {
        memset(slots, 0, sizeof slots);
        OK(symbol("zetGetMetricGroupExpProcAddrTable")(ZE_MAKE_VERSION(1, minor), slots));
        for (int i = 0; i < 16; i++)
            EQ(slots[i] != NULL, i < ((int[]){0, 0, 1, 1, 1, 2, 4, 4, 4, 9})[minor]);
    }
}

METRICS_CASE(query_gives_a_set_for_each_sub_device)
{
    zet_metric_group_handle_t group = activate("MemoryAccess", EVENT_BASED);
    struct raw raw = measure(group, NULL);
    uint32_t sets = 9, count = 64, sizes[9];
    zet_typed_value_t values[64];
    OK(zetMetricGroupCalculateMultipleMetricValuesExp(group, VALUES, raw.size, raw.bytes, &sets, &count, sizes, values));
    EQ(sets, 2);
    EQ(sizes[0] + sizes[1], count);
    EQ(sum_of(group, "GlobalStoreBytes", values, sizes[0]), 128);
    EQ(sum_of(group, "GlobalStoreBytes", values + sizes[0], sizes[1]), 128);
    EQ(total_of(group, "GlobalStoreBytes", raw), 256);

    FAILS(zetMetricGroupCalculateMetricValues(group, VALUES, raw.size - 1, raw.bytes, &count, values), INVALID_SIZE);
    raw.bytes[20] ^= 1;
    FAILS(zetMetricGroupCalculateMetricValues(group, VALUES, raw.size, raw.bytes, &count, values), INVALID_ARGUMENT);
}

METRICS_CASE(query_is_on_the_clock_of_kernel_timestamps)
{
    zet_metric_group_handle_t group = activate("Transfers", EVENT_BASED);
    ze_event_handle_t event = new_event(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, NULL);
    struct raw raw = measure(group, event);
    ze_kernel_timestamp_result_t times;
    uint64_t host, ticks, later_host, later_ticks;
    OK(zeEventQueryKernelTimestamp(event, &times));
    EQ(total_of(group, "QueryBeginTime", raw), times.global.kernelStart);
    EQ(total_of(group, "GpuTime", raw), times.global.kernelEnd - times.global.kernelStart);
    OK(zeDeviceGetGlobalTimestamps(device, &host, &ticks));
    OK(SLOT(MetricGroupExp, 1)(group, 1, &later_host, &later_ticks));
    EQ(later_host - later_ticks, host - ticks);
    TRUE(ticks >= times.global.kernelEnd);
}

METRICS_CASE(exported_data_is_calculated_without_its_group)
{
    zet_metric_group_handle_t group = activate("Execution", EVENT_BASED);
    struct raw raw = measure(group, NULL), exported = {0};
    struct { uint32_t stype; void *next; uint32_t skip; } desc = {0x10002};
    uint32_t sets = 2, count = 64, sizes[2];
    zet_typed_value_t values[64];
    OK(SLOT(MetricGroupExp, 2)(group, raw.bytes, raw.size, &exported.size, NULL));
    exported.bytes = malloc(exported.size);
    FAILS(SLOT(MetricGroupExp, 2)(group, raw.bytes, raw.size, &(size_t){raw.size}, exported.bytes), INVALID_SIZE);
    OK(SLOT(MetricGroupExp, 2)(group, raw.bytes, raw.size, &exported.size, exported.bytes));
    function calculate = SLOT(MetricGroupExp, 3);
    FAILS(calculate(driver, VALUES, raw.size, raw.bytes, &desc, &sets, &count, sizes, values), INVALID_ARGUMENT);
    OK(calculate(driver, VALUES, exported.size, exported.bytes, &desc, &sets, &count, sizes, values));
    EQ(sum_of(group, "WorkItems", values, count), 64);
    desc.skip = 1;
    OK(calculate(driver, VALUES, exported.size, exported.bytes, &desc, &sets, &count, sizes, values));
    EQ(count, 0);
}

METRICS_CASE(custom_group_counts_what_its_parameters_say)
{
    void *programmables[2];
    uint64_t bytes_of_global_stores[] = {2, 0, 2, 4};
    zet_metric_handle_t metric;
    zet_metric_group_handle_t group;
    OK(SLOT(MetricProgrammableExp, 0)(device, &(uint32_t){2}, programmables));
    OK(SLOT(MetricExp, 0)(programmables[1], bytes_of_global_stores, 4, "Stored", "", &(uint32_t){1}, &metric));
    OK(SLOT(MetricGroupExp, 4)(device, "Mine", "", EVENT_BASED, &group));
    OK(SLOT(MetricGroupExp, 5)(group, metric, NULL, NULL));
    OK(SLOT(MetricGroupExp, 7)(group));
    OK(zetContextActivateMetricGroups(context, device, 1, &group));
    EQ(total_of(group, "Stored", measure(group, NULL)), 256);
    FAILS(SLOT(MetricGroupExp, 8)(group), HANDLE_OBJECT_IN_USE);
    OK(zetContextActivateMetricGroups(context, device, 0, NULL));
    FAILS(SLOT(MetricExp, 1)(metric), HANDLE_OBJECT_IN_USE);
    OK(SLOT(MetricGroupExp, 8)(group));
    OK(SLOT(MetricExp, 1)(metric));
}

METRICS_CASE(skipped_work_still_signals)
{
    zet_metric_query_handle_t query = new_query(activate("Transfers", EVENT_BASED), ZET_METRIC_QUERY_POOL_TYPE_EXECUTION);
    ze_event_handle_t event = new_event(0, NULL);
    int *data = counting(64);
    OK(zetCommandListAppendMetricQueryBegin(immediate, query));
    add_to(immediate, data, event);
    OK(zetCommandListAppendMetricQueryEnd(immediate, query, NO_EVENTS));
    OK(zeEventQueryStatus(event));
    EQ(data[5], 5);
    add_to(immediate, data, NULL);
    EQ(data[5], 6);
}

/* It is also the other process of the next case. */
CASE(launch_of_64_work_items)
{
    int *data = counting(64);
    add_to(immediate, data, NULL);
    EQ(data[63], 64);
}

static void run_child(void)
{
    pid_t child;
    int status;
    EQ(posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *[]){"client", "launch_of_64_work_items", NULL}, environ), 0);
    EQ(waitpid(child, &status, 0), child);
    EQ(status, 0);
}

METRICS_CASE(streamer_sees_another_process)
{
    zet_metric_group_handle_t group = activate("ComputeBasic", TIME_BASED);
    zet_metric_streamer_desc_t desc = {ZET_STRUCTURE_TYPE_METRIC_STREAMER_DESC, NULL, 0, 10000000};
    ze_event_handle_t event = new_event(0, NULL);
    zet_metric_streamer_handle_t streamer;
    struct raw raw = {0};
    OK(zetMetricStreamerOpen(context, device, group, &desc, event, &streamer));
    EQ(desc.notifyEveryNReports, 1);
    run_child();
    OK(zetCommandListAppendMetricStreamerMarker(immediate, streamer, 42));
    OK(zeEventHostSynchronize(event, FOREVER));
    OK(zetMetricStreamerReadData(streamer, UINT32_MAX, &raw.size, NULL));
    OK(zetMetricStreamerReadData(streamer, UINT32_MAX, &raw.size, raw.bytes = malloc(raw.size)));
    OK(zetMetricStreamerClose(streamer));
    EQ(total_of(group, "Launches", raw), 1);
    EQ(total_of(group, "StreamMarker", raw), 42);
    TRUE(total_of(group, "ThreadTime", raw) > 0);
}

BARE(metrics_leave_no_file)
{
    turn_on();
    run_child();
    EQ(rmdir(folder), 0);
}

CASE(profile_flags_come_back)
{
    static const struct { const char *options; uint32_t flags; } rows[] = {
        {"", 0}, {"-zet-profile-flags 2", 2}, {"-g -zet-profile-flags 0x3 -w", 3}, {"-zet-profile-flags", 0},
        {"-zet-profile-flags -g", 0}, {"-zet-profile-flags nonsense", 0}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        ze_module_desc_t desc = spirv("kernels.spv");
        zet_profile_properties_t p = {ZET_STRUCTURE_TYPE_PROFILE_PROPERTIES, NULL, 9, 9};
        desc.pBuildFlags = rows[i].options;
        OK(zetKernelGetProfileInfo(kernel_of(load(desc), "add"), &p));
        EQ(p.flags, rows[i].flags);
        EQ(p.numTokens, 0);
    }
}
