/* Opens the core on first use, and keeps forked children out of it. */
#define _GNU_SOURCE
#include "core.h"

#include <dlfcn.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "watch.h"

_Atomic enum vitro_state vitro_state;
_Thread_local bool vitro_admitted __attribute__((tls_model("initial-exec")));

static char core_path[PATH_MAX + NAME_MAX];
static void *core;
static void (*admit_thread)(void);
static void (*_Atomic note_stack)(void);
static pthread_once_t core_once = PTHREAD_ONCE_INIT;
static pthread_mutex_t attach_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_flag complained = ATOMIC_FLAG_INIT;

/* Writes past the host's stderr stream, whose lock a forked child may find taken. */
static void complain(const char *problem, const char *detail)
{
    if (!atomic_flag_test_and_set(&complained))
        dprintf(STDERR_FILENO, "vitro: %s: %s\n", problem, detail);
}

/* A fork copies the Go runtime's memory but not its threads, so the child would
 * hang at its first collection. */
static void in_forked_child(void)
{
    if (vitro_state != VITRO_UNUSED) {
        vitro_state = VITRO_FORKED;
        atomic_flag_clear(&complained);
    }
}

/* Runs at load time, because the name that we were loaded by may be relative to
 * a directory that the host later leaves. */
__attribute__((constructor)) static void prepare(void)
{
    Dl_info self;
    char *slash = NULL;
    if (dladdr(core_path, &self) && realpath(self.dli_fname, core_path))
        slash = strrchr(core_path, '/');
    strcpy(slash ? slash + 1 : core_path, "libvitro-core.so");
    pthread_atfork(NULL, NULL, in_forked_child);
}

static void *find(const char *name)
{
    void *function = dlsym(core, name);
    if (!function)
        complain("libvitro.so and libvitro-core.so come from different builds", dlerror());
    return function;
}

static bool can_map(size_t mebibytes, int protection)
{
    void *room = mmap(NULL, mebibytes << 20, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, mebibytes << 20) == 0;
}

/* In MiB. It follows ulimit -s. */
static size_t thread_stack_size(void)
{
    size_t bytes = 0;
    pthread_attr_t defaults;
    if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &bytes);
        pthread_attr_destroy(&defaults);
    }
    return bytes >> 20;
}

/* The Go runtime ends the process if it cannot reserve its addresses or start its threads, as under a low ulimit. */
static bool make_room(void)
{
    enum { THREADS = 8, ADDRESSES = 1536, WRITABLE = 96, AMPLE = 3072 }; /* MiB, beside the threads' stacks */
    size_t stacks = THREADS * thread_stack_size();
    char problem[96];
    if (!can_map(ADDRESSES + stacks, PROT_NONE)) {
        snprintf(problem, sizeof problem, "starting takes %zu MiB of free addresses, which this process lacks", ADDRESSES + stacks);
        complain(problem, stacks > ADDRESSES ? "raise ulimit -v, or lower ulimit -s" : "raise ulimit -v");
        return false;
    }
    if (!can_map(WRITABLE + stacks, PROT_READ | PROT_WRITE)) {
        snprintf(problem, sizeof problem, "starting takes %zu MiB of writable memory, which this process lacks", WRITABLE + stacks);
        complain(problem, "raise ulimit -d");
        return false;
    }
    /* The C library would give each new thread a heap of 64 MiB of addresses, and so leave none for buffers. */
    if (!can_map(AMPLE + stacks, PROT_NONE))
        mallopt(M_ARENA_MAX, 1);
    return true;
}

/* The Go runtime's threads inherit the signal mask of the thread that loads it.
 * With everything blocked, they never take a signal that the host means to
 * collect itself. */
static void open_core(void)
{
    if (!make_room())
        return;
    sigset_t all, before;
    sigfillset(&all);
    vitro_state = VITRO_OPENED;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    core = dlopen(core_path, RTLD_NOW | RTLD_LOCAL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!core)
        complain("libvitro-core.so must be installed beside libvitro.so", dlerror());
    else
        admit_thread = find("vitro_admit_thread");
}

bool vitro_core_is_dormant(void)
{
    return vitro_state == VITRO_UNUSED && access(core_path, R_OK) == 0;
}

void vitro_admit(void)
{
    if (!vitro_admitted)
        admit_thread();
    vitro_admitted = true;
}

static bool attach(struct vitro_api *api)
{
    pthread_mutex_lock(&attach_lock);
    void (*function)(const void *) = api->attached ? NULL : find(api->attach);
    if (function) {
        function(api->root);
        bool (*observed)(void) = find("vitro_calls_observed");
        vitro_settle_watch(api->watch, observed && observed() ? find(api->answered) : NULL);
        bool (*stacks_wanted)(void) = find("vitro_stacks_wanted");
        if (stacks_wanted && stacks_wanted() && (note_stack = find("vitro_note_stack")))
            vitro_state = VITRO_WATCHING_STACKS;
        api->attached = true;
    }
    bool attached = api->attached;
    pthread_mutex_unlock(&attach_lock);
    return attached;
}

void *vitro_resolve(struct vitro_api *api, vitro_slot *slot, const char *name)
{
    if (vitro_state == VITRO_FORKED) {
        complain("this process was forked after its parent had used Vitro, and cannot use it",
                 "fork before the first call that needs a device, or exec in the child "
                 "(in Python, use multiprocessing's \"spawn\" start method)");
        return NULL;
    }
    pthread_once(&core_once, open_core);
    if (!admit_thread)
        return NULL;
    vitro_admit();
    if (!*slot && attach(api))
        *slot = find(name);
    if (note_stack)
        note_stack();
    return *slot;
}
