#include <level_zero/zet_api.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <unistd.h>

#include "client.h"

static char story[256];

static void set_up_tracing(void)
{
    setenv("ZET_ENABLE_API_TRACING_EXP", "1", 1);
    set_up();
}

static zet_tracer_exp_handle_t new_tracer(const char *name, zet_core_callbacks_t before, zet_core_callbacks_t after)
{
    zet_tracer_exp_handle_t tracer;
    OK(zetTracerExpCreate(context, &(zet_tracer_exp_desc_t){ZET_STRUCTURE_TYPE_TRACER_EXP_DESC, NULL, (void *)name}, &tracer));
    OK(zetTracerExpSetPrologues(tracer, &before));
    OK(zetTracerExpSetEpilogues(tracer, &after));
    return tracer;
}

CASE(tracer_needs_its_switch)
{
    zet_tracer_exp_handle_t tracer;
    FAILS(zetTracerExpCreate(context, &(zet_tracer_exp_desc_t){ZET_STRUCTURE_TYPE_TRACER_EXP_DESC, NULL, story}, &tracer), UNINITIALIZED);
}

static void before_query(ze_event_query_status_params_t *params, ze_result_t result, void *name, void **instance)
{
    EQ(*instance, NULL);
    *instance = (char *)name + 1;
    PENDING(zeEventQueryStatus(*params->phEvent)); /* which is not traced */
    sprintf(story + strlen(story), "<%s", (char *)name);
}

static void after_query(ze_event_query_status_params_t *params, ze_result_t result, void *name, void **instance)
{
    EQ(*instance, (char *)name + 1);
    PENDING(result);
    PENDING(zeEventQueryStatus(*params->phEvent));
    sprintf(story + strlen(story), "%s>", (char *)name);
}

BARE(tracers_have_states_and_their_own_data)
{
    set_up_tracing();
    zet_core_callbacks_t before = {.Event.pfnQueryStatusCb = before_query}, after = {.Event.pfnQueryStatusCb = after_query};
    zet_tracer_exp_handle_t a = new_tracer("a", before, after), b = new_tracer("b", before, after);
    ze_event_handle_t event = new_event(0, NULL);
    PENDING(zeEventQueryStatus(event));
    OK(zetTracerExpSetEnabled(a, 1));
    OK(zetTracerExpSetEnabled(a, 1));
    PENDING(zeEventQueryStatus(event));
    FAILS(zetTracerExpSetPrologues(a, &before), INVALID_ARGUMENT);
    FAILS(zetTracerExpSetEpilogues(a, &after), INVALID_ARGUMENT);
    FAILS(zetTracerExpSetPrologues(b, NULL), INVALID_NULL_POINTER);
    FAILS(zetTracerExpDestroy(a), HANDLE_OBJECT_IN_USE);
    OK(zetTracerExpSetEnabled(b, 1));
    PENDING(zeEventQueryStatus(event));
    OK(zetTracerExpSetEnabled(a, 0));
    OK(zetTracerExpDestroy(a));
    PENDING(zeEventQueryStatus(event));
    if (strcmp(story, "<aa><a<ba>b><bb>"))
        puts(story), exit(1);
}

static void replace_amount(ze_kernel_set_argument_value_params_t *params, ze_result_t result, void *name, void **instance)
{
    static const int amount = 100;
    if (*params->pargIndex == 1)
        *params->ppArgValue = &amount;
}

BARE(prologue_changes_even_a_staged_argument)
{
    set_up_tracing();
    int *data = counting(4);
    ze_kernel_handle_t kernel = adder(data, 1);
    OK(zeKernelSetGroupSize(kernel, 1, 1, 1));
    zet_core_callbacks_t before = {.Kernel.pfnSetArgumentValueCb = replace_amount};
    OK(zetTracerExpSetEnabled(new_tracer("", before, (zet_core_callbacks_t){}), 1));
    SET(kernel, 1, 2);
    OK(zeCommandListAppendLaunchKernel(list, kernel, GROUPS(4), UNORDERED));
    execute();
    EQ(data[3], 103);
}

static zet_tracer_exp_handle_t slow;
static sem_t entered;
static _Atomic int finished;

static void disable_self(ze_context_get_status_params_t *params, ze_result_t result, void *name, void **instance)
{
    OK(zetTracerExpSetEnabled(slow, 0));
    FAILS(zetTracerExpDestroy(slow), HANDLE_OBJECT_IN_USE);
    sem_post(&entered);
}

static void linger(ze_context_get_status_params_t *params, ze_result_t result, void *name, void **instance)
{
    usleep(50000);
    finished = 1;
}

static void *ask_status(void *unused) { return (void *)(intptr_t)zeContextGetStatus(context); }

BARE(destroying_a_tracer_waits_for_its_callbacks)
{
    set_up_tracing();
    slow = new_tracer("", (zet_core_callbacks_t){.Context.pfnGetStatusCb = disable_self},
                      (zet_core_callbacks_t){.Context.pfnGetStatusCb = linger});
    OK(zetTracerExpSetEnabled(slow, 1));
    pthread_t thread;
    sem_init(&entered, 0, 0);
    pthread_create(&thread, NULL, ask_status, NULL);
    sem_wait(&entered);
    OK(zetTracerExpDestroy(slow));
    TRUE(finished);
    pthread_join(thread, NULL);
}
