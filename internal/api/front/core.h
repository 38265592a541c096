/* The way from libvitro.so, which is plain C, into libvitro-core.so, which
 * carries the Go runtime. Every API's entry points go through here. */
#ifndef VITRO_CORE_H
#define VITRO_CORE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <xmmintrin.h>

#define VITRO_EXPORT __attribute__((visibility("default")))

/* What a handle points to. Package handle declares the same layout. */
struct vitro_handle {
    const void *dispatch;
    void *data; /* what the core shares with the front about the object, or null */
};

/* An API whose half in the core has to be told about its half in the front. */
struct vitro_api {
    const char *attach; /* a function of the core, called once before any other of the API */
    const void *root;   /* its argument */
    const char *answered; /* the function of the core that hears of the calls that the front answers */
    struct vitro_watch *watch;
    bool attached;
};

/* The address of one of the core's functions, or null until its first use. */
typedef void *_Atomic vitro_slot;

enum vitro_state {
    VITRO_UNUSED, /* the process has no Go runtime of ours */
    VITRO_OPENED,
    VITRO_WATCHING_STACKS, /* opened, and every call goes by vitro_resolve, which notes the caller's stack */
    VITRO_FORKED, /* a copy of a process that had opened the core */
};

extern __attribute__((visibility("hidden"))) _Atomic enum vitro_state vitro_state;

/* Whether the core has prepared this thread to run Go. */
extern __attribute__((visibility("hidden"), tls_model("initial-exec"))) _Thread_local bool vitro_admitted;

/* Has the core, which must be open, do that if it has not. */
void vitro_admit(void);

/* Reports whether the core is there to be opened, and has not been yet. */
bool vitro_core_is_dormant(void);

void *vitro_resolve(struct vitro_api *api, vitro_slot *slot, const char *name);

/* Returns the core's function of that name, opening the core if need be. If the
 * core cannot be used, it returns null, and says why once on standard error. */
static inline void *vitro_entry(struct vitro_api *api, vitro_slot *slot, const char *name)
{
    void *function = *slot;
    return function && vitro_state == VITRO_OPENED && vitro_admitted ? function : vitro_resolve(api, slot, name);
}

/* Go and the compiler need the default floating-point mode. A host may have another, as one that is linked
 * with -ffast-math does, which would flush a kernel's small constants to zero, in the cache too. */
static inline bool vitro_is_default_mode(unsigned mxcsr) { return (mxcsr & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK; }

static inline unsigned vitro_leave_mode(void)
{
    unsigned hosts = _mm_getcsr();
    if (!vitro_is_default_mode(hosts))
        _mm_setcsr(_MM_MASK_MASK);
    return hosts;
}

static inline void vitro_restore_mode(const unsigned *hosts)
{
    if (!vitro_is_default_mode(*hosts))
        _mm_setcsr(*hosts);
}

/* Sets that mode until the block ends. It comes before vitro_entry, so that the core's threads inherit it. */
#define VITRO_DEFAULT_MODE const unsigned hosts_mode __attribute__((cleanup(vitro_restore_mode), unused)) = vitro_leave_mode()

/* The data of a kernel's handle; no other handle has any. The core lists there
 * the arguments that can be set by copying bytes, and gives the others size 0. */
struct vitro_arguments {
    size_t count;
    struct {
        void *value;
        size_t size;
    } arguments[];
};

/* Sets a kernel's argument, unless that is for the core to do. Programs do this far
 * more often than anything else, and entering Go takes many times longer than the copy. */
static inline bool vitro_stage_argument(const void *kernel, const void *dispatch, size_t index, size_t size,
                                        const void *value)
{
    const struct vitro_handle *handle = kernel;
    const struct vitro_arguments *data = handle && handle->dispatch == dispatch ? handle->data : NULL;
    if (!data || index >= data->count || size != data->arguments[index].size || !size || !value ||
        vitro_state != VITRO_OPENED)
        return false;
    memcpy(data->arguments[index].value, value, size);
    return true;
}

#endif
