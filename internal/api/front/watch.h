/* How tools see the calls that never reach the core. Whether a tool is on is known
 * only once the core is open, so the first calls before that are kept for it. */
#ifndef VITRO_WATCH_H
#define VITRO_WATCH_H

#include <stdint.h>

#include "core.h"

/* Package glue declares the same layout. */
struct vitro_call {
    const char *name;
    int64_t start, end;
    void *value;
    int32_t process, thread, status;
    bool returns_value;
    char arguments[160];
};

enum { VITRO_EARLY_CALLS = 64 };

/* One API's state. It starts as zero. */
struct vitro_watch {
    _Atomic bool off;
    void (*_Atomic tell)(const struct vitro_call *);
    _Atomic size_t early_count;
    _Atomic bool written[VITRO_EARLY_CALLS];
    struct vitro_call early[VITRO_EARLY_CALLS];
};

int64_t vitro_now(void);

/* Ends a call, of which the name, the start and the outcome are filled in. The rest describes its arguments. */
__attribute__((format(printf, 3, 4))) void vitro_answered(struct vitro_watch *, struct vitro_call, const char *, ...);

/* Says which function of the core is to be told of calls, or that none is. */
void vitro_settle_watch(struct vitro_watch *watch, void (*tell)(const struct vitro_call *));

/* The body of an entry point, which returns what the expression gives. Outcome
 * initialises members of the call from that, under the name answer. */
#define VITRO_WATCHED(watch, entry, expression, outcome, ...) \
    if ((watch)->off) \
        return expression; \
    int64_t start = vitro_now(); \
    __auto_type answer = expression; \
    vitro_answered(watch, (struct vitro_call){.name = #entry, .start = start, outcome}, __VA_ARGS__); \
    return answer

#define VITRO_STATUS .status = answer
#define VITRO_VALUE .value = answer, .returns_value = true

#endif
