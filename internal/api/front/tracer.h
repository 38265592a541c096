/* The front's half of zetTracerExp, for levelzero.c. A callback gets the addresses
 * of a call's arguments and may change them, so it has to be reached from here. */

/* Whether a tracer has ever been created. Until then, tracing costs a call one load and one branch. */
static _Atomic bool tracing;

static bool run_prologues(int32_t callback, void **params)
{
    static vitro_slot slot;
    __typeof__(run_prologues) *f = vitro_entry(&api, &slot, "vitro_prologues");
    return f && f(callback, params);
}

static ze_result run_epilogues(void **params, ze_result result)
{
    static vitro_slot slot;
    void (*f)(void **, ze_result) = vitro_entry(&api, &slot, "vitro_epilogues");
    if (f)
        f(params, result);
    return result;
}

/* Every call into the core passes through here. What follows the call is the
 * members of its params struct: the address of each argument. */
#define AROUND(name, call, ...) \
    (CALLBACK_##name >= 0 && tracing ? ({ \
        void *params[] = {__VA_ARGS__}; \
        run_prologues(CALLBACK_##name, params) ? run_epilogues(params, call) : call; \
    }) : call)
