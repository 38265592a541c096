/* Tells the core's observers of the calls that the front answers by itself. */
#define _GNU_SOURCE
#include "watch.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int64_t vitro_now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC_RAW, &t);
    return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}

void vitro_answered(struct vitro_watch *watch, struct vitro_call call, const char *format, ...)
{
    call.end = vitro_now();
    call.process = getpid();
    call.thread = gettid();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call.arguments, sizeof call.arguments, format, arguments);
    va_end(arguments);

    void (*tell)(const struct vitro_call *) = watch->tell;
    if (tell) {
        if (vitro_state != VITRO_FORKED) {
            vitro_admit();
            tell(&call);
        }
    } else if (watch->early_count < VITRO_EARLY_CALLS) {
        size_t place = watch->early_count++;
        if (place < VITRO_EARLY_CALLS) {
            watch->early[place] = call;
            watch->written[place] = true;
        }
    }
}

void vitro_settle_watch(struct vitro_watch *watch, void (*tell)(const struct vitro_call *))
{
    watch->off = !tell;
    watch->tell = tell;
    for (size_t i = 0; tell && i < VITRO_EARLY_CALLS; i++)
        if (watch->written[i] && watch->early[i].process == getpid()) /* not a parent's, from before a fork */
            tell(&watch->early[i]);
}
