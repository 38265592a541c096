/* A stand-in for CUPTI, which refuses calls that are out of order. Parameters are taken as
 * words, after their header of two. MOCK_CUPTI_RESULT is what the card's first use gives. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { INVALID_OPERATION = 7, BUSY = 26, PASS = 10, TICK = 1000000, ROOM = 16, DATA_FULL = 1 };
typedef uintptr_t word;

extern _Atomic int mock_grids;
int cuCtxSynchronize(void);

static enum { IDLE, ENABLED, CONFIGURED, STARTED } state;
static int grids_before;
static int64_t sampled_until;

/* What is kept in a data image. */
struct data { word count; int64_t start; };

static const struct { const char *name; double value; } counters[] = {
    {"gpu__time_duration", 1000}, {"dram__bytes_read", 24000}, {"dram__bytes_write", 8000},
    {"l1tex__t_sectors_lookup_hit", 1}, {"l1tex__t_sectors_lookup_miss", 3}, {"lts__t_requests_srcunit_tex_lookup_hit", 6},
    {"lts__t_requests_srcunit_tex_lookup_miss", 4}, {"sm__warps_active", 1600}, {"sm__cycles_active", 50}};

#define FUNCTION(name) int name(word *all) { word *p = all + 2; (void)p;
#define STEP(name, from, to) FUNCTION(name) return step(from, to); }

static int step(unsigned from, unsigned to)
{
    return state != from || cuCtxSynchronize() ? INVALID_OPERATION : (state = to, 0);
}

static int64_t now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_REALTIME, &t);
    return t.tv_sec * 1000000000 + t.tv_nsec;
}

int cuptiGetResultString(int result, const char **text) { return *text = "CUPTI_ERROR_OF_THE_MOCK", 0; }
FUNCTION(cuptiProfilerInitialize) return 0; }
FUNCTION(cuptiDeviceGetChipName) return p[1] = (word)"mock", 0; }
FUNCTION(cuptiProfilerGetCounterAvailability) return p[1] = 8, atoi(getenv("MOCK_CUPTI_RESULT") ?: "0"); }
FUNCTION(cuptiPmSamplingGetCounterAvailability) return p[1] = 8, 0; }

/* A host object and a configuration's image each hold the number of their counters. */
FUNCTION(cuptiProfilerHostInitialize) return p[3] = (word)calloc(1, sizeof(word)), 0; }
FUNCTION(cuptiProfilerHostDeinitialize) return free((void *)p[0]), 0; }
FUNCTION(cuptiProfilerHostConfigAddMetrics) return *(word *)p[0] = p[2], 0; }
FUNCTION(cuptiProfilerHostGetConfigImageSize) return p[1] = sizeof(word), 0; }
FUNCTION(cuptiProfilerHostGetConfigImage) return *(word *)p[2] = *(word *)p[0], 0; }
FUNCTION(cuptiProfilerHostGetNumOfPasses) return p[2] = (*(word *)p[1] + PASS - 1) / PASS, 0; }
FUNCTION(cuptiProfilerHostGetMetricProperties) return p[4] = (word)"byte", 0; }
FUNCTION(cuptiProfilerHostGetBaseMetrics)
    static const char *names[] = {"dram__bytes_read", "dram__bytes_write"};
    return p[2] = (word)names, p[3] = 2, 0;
}
FUNCTION(cuptiProfilerHostEvaluateToGpuValues)
    for (word i = 0; i < p[5]; i++) {
        ((double *)p[6])[i] = 0;
        for (size_t k = 0; k < sizeof counters / sizeof *counters; k++)
            if (!strncmp(((char **)p[4])[i], counters[k].name, strlen(counters[k].name)))
                ((double *)p[6])[i] = counters[k].value;
    }
    return p[3] < ((struct data *)p[1])->count ? 0 : INVALID_OPERATION;
}

static struct data *ranges;
FUNCTION(cuptiRangeProfilerEnable) return state == IDLE ? step(IDLE, ENABLED) : BUSY; }
STEP(cuptiRangeProfilerDisable, ENABLED, IDLE)
FUNCTION(cuptiRangeProfilerGetCounterDataSize) return p[5] = sizeof(struct data), 0; }
FUNCTION(cuptiRangeProfilerCounterDataImageInitialize) return memset((void *)p[2], 0, p[1]), 0; }
FUNCTION(cuptiRangeProfilerSetConfig) return ranges = (struct data *)p[4], step(ENABLED, CONFIGURED); }
FUNCTION(cuptiRangeProfilerStart) return grids_before = mock_grids, step(CONFIGURED, STARTED); }
STEP(cuptiRangeProfilerStop, STARTED, ENABLED)
FUNCTION(cuptiRangeProfilerDecodeData) return ranges->count += mock_grids - grids_before, 0; }
FUNCTION(cuptiRangeProfilerGetCounterDataInfo) return p[2] = ((struct data *)p[0])->count, 0; }

FUNCTION(cuptiPmSamplingEnable) return state == IDLE ? step(IDLE, ENABLED) : BUSY; }
STEP(cuptiPmSamplingDisable, ENABLED, IDLE)
FUNCTION(cuptiPmSamplingGetCounterDataSize) return p[4] = sizeof(struct data), 0; }
FUNCTION(cuptiPmSamplingCounterDataImageInitialize) return memset((void *)p[2], 0, p[1]), 0; }
STEP(cuptiPmSamplingSetConfig, ENABLED, CONFIGURED)
FUNCTION(cuptiPmSamplingStart) return sampled_until = now(), step(CONFIGURED, STARTED); }
STEP(cuptiPmSamplingStop, STARTED, ENABLED)
FUNCTION(cuptiPmSamplingDecodeData)
    struct data *data = (struct data *)p[1];
    data->start = data->start ?: sampled_until;
    data->count = (now() - data->start) / TICK;
    if (data->count >= ROOM)
        data->count = ROOM, p[3] = DATA_FULL;
    return sampled_until = data->start + data->count * TICK, 0;
}
FUNCTION(cuptiPmSamplingGetCounterDataInfo) return p[4] = ((struct data *)p[0])->count, 0; }
FUNCTION(cuptiPmSamplingCounterDataGetSampleInfo) return p[4] = ((struct data *)p[1])->start + p[3] * TICK, p[5] = p[4] + TICK, 0; }
