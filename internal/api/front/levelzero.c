/* The Level Zero front. It fills a loader's tables by itself, so that a process
 * which never initialises the driver starts no Go runtime. */
#include <stdint.h>

#include "core.h"
#include "watch.h"

typedef int32_t ze_result;

enum {
    SUCCESS = 0,
    UNINITIALIZED = 0x78000001,
    UNSUPPORTED_VERSION = 0x78000002,
    UNSUPPORTED_FEATURE = 0x78000003,
    INVALID_ARGUMENT = 0x78000004,
};

static struct vitro_watch watch;

/* Every handle's cell begins with this object's address. */
static struct vitro_api api = {
    .attach = "vitro_attach_levelzero", .root = &api, .answered = "vitro_answered_levelzero", .watch = &watch};

#include "tracer.h"

#include "levelzero_entries.h"

/* Callers clean up after themselves on x86-64, so this can stand for any entry point.
 * Tables get a twin of it for each, which knows its name. The compiler drops the other twins. */
static ze_result unsupported(void) { return UNSUPPORTED_FEATURE; }

#define TWIN(name, ...) \
    static ze_result refuse_##name(void) { VITRO_WATCHED(&watch, name, unsupported(), VITRO_STATUS, "..."); }
#define TWINS(list) list(TWIN)
LISTS(TWINS)

static ze_result set_argument(void *kernel, uint32_t index, uint64_t size, void *value)
{
    if (!tracing && vitro_stage_argument(kernel, &api, index, size, value))
        return SUCCESS;
    return core_zeKernelSetArgumentValue(kernel, index, size, value);
}

static ze_result create_tracer(void *context, void *desc, void *tracer)
{
    ze_result result = core_zetTracerExpCreate(context, desc, tracer);
    if (result == SUCCESS)
        tracing = true;
    return result;
}

/* A loader's table ends with the last slot of the loader's own version, and may
 * lie on its stack. A minor version is the lower half of the number. */
#define FILL(name, function, slot, since) \
    if ((int)(version & 0xffff) >= since) \
        table[slot] = (void *)function == (void *)unsupported ? (void *)refuse_##name : (void *)function;

#define GETTER(list) \
    VITRO_EXPORT ze_result list##ProcAddrTable(uint32_t version, void **table) \
    { \
        if (!table) \
            return INVALID_ARGUMENT; \
        if (version >> 16 != 1) \
            return UNSUPPORTED_VERSION; \
        list(FILL) return SUCCESS; \
    }

LISTS(GETTER)

/* The metrics functions of version 1.0 can also be called without a loader. */
#define PLAIN(name, function, ...) VITRO_EXPORT extern __typeof__(function) name __attribute__((alias(#function)));

zetGetContext(PLAIN)
zetGetCommandList(PLAIN)
zetGetMetric(PLAIN)
zetGetMetricGroup(PLAIN)
zetGetMetricQuery(PLAIN)
zetGetMetricQueryPool(PLAIN)
zetGetMetricStreamer(PLAIN)
