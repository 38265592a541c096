/* A GPU's hardware counters. The cases named hardware_ need a card to themselves, and those named mock_ its stand-in. */
#include <unistd.h>

#include "metrics.h"

/* Far more ints than any card's cache holds. */
enum { ITEMS = 1 << 27, GROUP = 256 };
static const uint64_t BYTES = ITEMS * sizeof(int);

static ze_kernel_handle_t big_adder(void)
{
    ze_kernel_handle_t add = adder(on_device(BYTES), 1);
    OK(zeKernelSetGroupSize(add, GROUP, 1, 1));
    return add;
}

static void run(ze_kernel_handle_t add) { OK(zeCommandListAppendLaunchKernel(immediate, add, GROUPS(ITEMS / GROUP), UNORDERED)); }

static struct raw query_twice(zet_metric_group_handle_t group, ze_kernel_handle_t add)
{
    zet_metric_query_handle_t query = new_query(group, ZET_METRIC_QUERY_POOL_TYPE_PERFORMANCE);
    struct raw raw = {0};
    run(add); /* this one is outside */
    OK(zetCommandListAppendMetricQueryBegin(immediate, query));
    run(add), run(add);
    OK(zetCommandListAppendMetricQueryEnd(immediate, query, NO_EVENTS));
    OK(zetMetricQueryGetData(query, &raw.size, NULL));
    OK(zetMetricQueryGetData(query, &raw.size, raw.bytes = malloc(raw.size)));
    return raw;
}

static zet_metric_streamer_handle_t open_streamer(zet_metric_group_handle_t group, uint32_t period)
{
    zet_metric_streamer_handle_t streamer;
    OK(zetMetricStreamerOpen(context, device, group, &(zet_metric_streamer_desc_t){ZET_STRUCTURE_TYPE_METRIC_STREAMER_DESC, NULL, 1, period}, NULL, &streamer));
    return streamer;
}

/* Returns the reports up to a marker that it sets, which come late. */
static struct raw read_and_close(zet_metric_group_handle_t group, zet_metric_streamer_handle_t streamer)
{
    enum { ROOM = 1 << 24 };
    struct raw raw = {0, malloc(ROOM)};
    OK(zetCommandListAppendMetricStreamerMarker(immediate, streamer, 42));
    for (int tries = 0; !raw.size || total_of(group, "StreamMarker", raw) != 42; tries++, usleep(10000)) {
        size_t size = ROOM - raw.size;
        TRUE(tries < 1000);
        OK(zetMetricStreamerReadData(streamer, UINT32_MAX, &size, raw.bytes + raw.size));
        raw.size += size;
    }
    OK(zetMetricStreamerClose(streamer));
    return raw;
}

#define NEAR(got, want) ({ double n_ = got; if (n_ < 0.9 * (want) || n_ > 1.1 * (want)) EQ(n_, want); })

METRICS_CASE(hardware_query_counts_its_own_launches)
{
    ze_kernel_handle_t add = big_adder();
    zet_metric_group_handle_t group = activate("Memory", EVENT_BASED);
    struct raw raw = query_twice(group, add);
    EQ(total_of(group, "MeasuredLaunches", raw), 2);
    EQ(total_of(group, "GlobalSectors", raw), 2 * 2 * BYTES / 32);
    NEAR(total_of(group, "GPU_MEMORY_BYTE_READ", raw), 2 * BYTES);
    NEAR(total_of(group, "GPU_MEMORY_BYTE_WRITE", raw), 2 * BYTES);

    group = activate("ComputeBasic", EVENT_BASED);
    raw = query_twice(group, add);
    double active = ratio_of(group, "XVE_ACTIVE", raw), stalled = ratio_of(group, "XVE_STALL", raw);
    TRUE(active > 0 && stalled > active && active + stalled <= 100.01 && ratio_of(group, "GPU_BUSY", raw) > 50);
    group = activate("Stalls", EVENT_BASED);
    TRUE(ratio_of(group, "GlobalMemoryStall", query_twice(group, add)) > 50);
}

METRICS_CASE(hardware_groups_all_collect)
{
    ze_kernel_handle_t add = big_adder();
    zet_metric_group_handle_t groups[32];
    uint32_t count = 32, found = 0;
    OK(zetMetricGroupGet(device, &count, groups));
    for (uint32_t i = 0; i < count; i++) {
        zet_metric_group_properties_t p = {ZET_STRUCTURE_TYPE_METRIC_GROUP_PROPERTIES};
        OK(zetMetricGroupGetProperties(groups[i], &p));
        if (p.domain != 4)
            continue;
        found++;
        OK(zetContextActivateMetricGroups(context, device, 1, &groups[i]));
        if (p.samplingType == EVENT_BASED) {
            EQ(total_of(groups[i], "MeasuredLaunches", query_twice(groups[i], add)), 2);
            continue;
        }
        zet_metric_streamer_handle_t streamer = open_streamer(groups[i], 1000000);
        run(add);
        EQ(total_of(groups[i], "Launches", read_and_close(groups[i], streamer)), 1);
    }
    TRUE(found >= 6);
}

METRICS_CASE(hardware_streamer_sees_all_traffic)
{
    enum { LAUNCHES = 100 };
    ze_kernel_handle_t add = big_adder();
    zet_metric_group_handle_t group = activate("ComputeBasic", TIME_BASED);
    run(add);
    zet_metric_streamer_handle_t streamer = open_streamer(group, 100000);
    for (int i = 0; i < LAUNCHES; i++)
        run(add);
    struct raw raw = read_and_close(group, streamer);
    EQ(total_of(group, "Launches", raw), LAUNCHES);
    NEAR(total_of(group, "GPU_MEMORY_BYTE_READ", raw), LAUNCHES * BYTES);
    TRUE(ratio_of(group, "GPU_BUSY", raw) > 50);

    /* The multiprocessors report apart from the memory, and this takes long enough to fill the decoded data. */
    group = activate("Compute", EVENT_BASED);
    uint64_t each = total_of(group, "MachineInstructions", query_twice(group, add)) / 2;
    streamer = open_streamer(group = activate("Compute", TIME_BASED), 1000000);
    for (int i = 0; i < 30 * LAUNCHES; i++)
        run(add);
    uint64_t all = total_of(group, "MachineInstructions", read_and_close(group, streamer));
    EQ((all + 15 * each) / (30 * each), LAUNCHES);
    open_streamer(group, 100000); /* the process ends while it samples */
}

/* Makes a group of the card's counter with that name. */
static zet_metric_group_handle_t custom_group(const char *counter)
{
    struct value_info { ze_base_properties_t base; uint64_t value[2]; char description[128]; } *infos = calloc(1 << 14, sizeof *infos);
    void *programmables[4];
    uint32_t count = 1 << 14;
    uint64_t chosen = 0;
    zet_metric_handle_t metric;
    zet_metric_group_handle_t group;
    OK(SLOT(MetricProgrammableExp, 0)(device, &(uint32_t){4}, programmables));
    OK(SLOT(MetricProgrammableExp, 3)(programmables[2], 0, &count, infos));
    while (strcmp(infos[chosen].description, counter))
        TRUE(++chosen < count);
    OK(SLOT(MetricExp, 0)(programmables[2], &infos[chosen].value, 1, "Mine", "", &(uint32_t){1}, &metric));
    OK(SLOT(MetricGroupExp, 4)(device, "Custom", "", EVENT_BASED, &group));
    OK(SLOT(MetricGroupExp, 5)(group, metric, NULL, NULL));
    OK(SLOT(MetricGroupExp, 7)(group));
    OK(zetContextActivateMetricGroups(context, device, 1, &group));
    return group;
}

METRICS_CASE(hardware_counter_is_programmable)
{
    zet_metric_group_handle_t group = custom_group("smsp__inst_executed_op_global_st");
    EQ(total_of(group, "Mine", query_twice(group, big_adder())), 2 * ITEMS / 32);
}

METRICS_CASE(mock_query_and_streamer_take_turns)
{
    ze_kernel_handle_t add = big_adder();
    zet_metric_group_handle_t memory = activate("Memory", EVENT_BASED);
    struct raw raw = query_twice(memory, add);
    EQ(total_of(memory, "GPU_MEMORY_BYTE_READ", raw), 2 * 24000);
    EQ(total_of(memory, "GpuTime", raw), 2 * 1000);
    EQ(ratio_of(memory, "L2HitRate", raw), 60);

    zet_metric_group_handle_t sampled = activate("Memory", TIME_BASED);
    zet_metric_streamer_handle_t streamer = open_streamer(sampled, 1700000);
    EQ(total_of(memory, "MeasuredLaunches", query_twice(memory, add)), 0);
    usleep(50000);
    raw = read_and_close(sampled, streamer);
    EQ(total_of(sampled, "Launches", raw), 3);
    NEAR(total_of(sampled, "GPU_MEMORY_BYTE_READ", raw), 24000e-6 * total_of(sampled, "GpuTime", raw));

    zet_metric_group_handle_t custom = custom_group("dram__bytes_write");
    EQ(total_of(custom, "Mine", query_twice(custom, add)), 2 * 8000);
}
