/* A GTPin tool that counts how many work-items run each block of each kernel.
 *
 *   make build/blockcount.so
 *   VITRO_GTPIN_TOOL=$PWD/build/blockcount.so build/vitro run ./program
 *
 * It adds an atomic increment to each block of the kernel's text, gives each launch
 * a buffer of counters, and prints the totals on standard error when the program ends. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vitro/gtpin.h>

struct block {
    unsigned instructions;
    uint64_t runs;
};

struct kernel {
    struct kernel *next;
    device_handle_t context;
    char *name, *text;
    struct block *blocks;
    size_t count;
    uint64_t launches;
};

struct launch {
    struct launch *next;
    command_buffer_handle_t handle;
    struct kernel *kernel;
    resource_handle_t resource;
    uint64_t *counters;
};

static driver_services_t services;

/* Events come on whichever threads the program uses. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kernel *kernels, **kernels_end = &kernels;
static struct launch *launches, **launches_end = &launches;

static void need(bool success, const char *what)
{
    if (!success) {
        fprintf(stderr, "blockcount: cannot %s\n", what);
        abort();
    }
}

/* An instruction is "  %name: type = operation ..." or "  operation ...". A name may be in quotes. */
static bool has_operation(const char *line, const char *operation)
{
    const char *at = line + strspn(line, " ");
    if (at[0] == '%' && at[1] == '"')
        for (at += 2; *at != '"'; at++)
            at += *at == '\\';
    if (*at == '%' || *at == '"')
        at = strstr(at, " = ") + 3;
    size_t length = strlen(operation);
    return !strncmp(at, operation, length) && (at[length] == ' ' || at[length] == '\0');
}

/* Copies a kernel's text, which has one function, with an increment after each block's phis. */
static void rewrite(struct kernel *k, char *text, FILE *out)
{
    bool in_body = false, counted = false;
    for (char *line; (line = strsep(&text, "\n")); fprintf(out, "%s\n", line)) {
        if (!in_body || *line == '}') {
            in_body = !strncmp(line, "kernel @", 8);
        } else if (*line != ' ') { /* a label */
            k->blocks = realloc(k->blocks, (k->count + 1) * sizeof *k->blocks);
            need(k->blocks, "list a kernel's blocks");
            k->blocks[k->count++] = (struct block){0};
            counted = false;
        } else if (!has_operation(line, "phi")) {
            size_t n = k->count - 1;
            if (!counted)
                fprintf(out,
                        "  %%blockcount.at%zu = index %%gtpin_resource, %zu\n"
                        "  %%blockcount.old%zu: i64 = atomic add %%blockcount.at%zu, i64 1 scope=device\n",
                        n, n * sizeof(uint64_t), n, n);
            counted = true;
            k->blocks[n].instructions += !has_operation(line, "alloca") && !has_operation(line, "declare");
        }
    }
}

static void on_kernel_create(device_handle_t context, const instrument_params_in_t *in, instrument_params_out_t *out)
{
    struct kernel *k = calloc(1, sizeof *k);
    char *text = strndup((const char *)in->orig_kernel_binary, in->orig_kernel_size);
    size_t size;
    FILE *stream = k ? open_memstream(&k->text, &size) : NULL;
    need(stream && text && (k->name = strdup(in->kernel_name)), "copy a kernel");
    k->context = context;
    rewrite(k, text, stream);
    need(!fclose(stream), "rewrite a kernel");
    free(text);
    *out = (instrument_params_out_t){(uint8_t *)k->text, size, (uintptr_t)k};

    pthread_mutex_lock(&lock);
    *kernels_end = k;
    kernels_end = &k->next;
    pthread_mutex_unlock(&lock);
}

static void on_kernel_submit(command_buffer_handle_t handle, uint64_t id, uint32_t *entry_offset, resource_handle_t *resource)
{
    struct kernel *k = (struct kernel *)(uintptr_t)id;
    struct launch *l = malloc(sizeof *l);
    size_t size = k->count * sizeof(uint64_t);
    uint8_t *memory;
    need(l && !services.bufferAllocate(k->context, size, resource) && !services.bufferMap(k->context, *resource, &memory),
         "allocate counters");
    *l = (struct launch){NULL, handle, k, *resource, memset(memory, 0, size)};
    *entry_offset = 0;

    pthread_mutex_lock(&lock);
    *launches_end = l;
    launches_end = &l->next;
    pthread_mutex_unlock(&lock);
}

static void on_complete(command_buffer_handle_t handle)
{
    pthread_mutex_lock(&lock);
    struct launch **link = &launches;
    while ((*link)->handle != handle)
        link = &(*link)->next;
    struct launch *l = *link;
    if (!(*link = l->next))
        launches_end = link;
    for (size_t i = 0; i < l->kernel->count; i++)
        l->kernel->blocks[i].runs += l->counters[i];
    l->kernel->launches++;
    pthread_mutex_unlock(&lock);

    services.bufferUnMap(l->kernel->context, l->resource);
    services.bufferDeallocate(l->kernel->context, l->resource);
    free(l);
}

static void on_context_create(device_handle_t context, platform_info_t *platform, igc_init_t **ignored) {}
static void on_context_destroy(device_handle_t context) {}
static void on_buffer_create(device_handle_t context, command_buffer_handle_t handle) {}

__attribute__((destructor)) static void report(void)
{
    pthread_mutex_lock(&lock);
    for (const struct kernel *k = kernels; k; k = k->next) {
        uint64_t instructions = 0;
        for (size_t i = 0; i < k->count; i++)
            instructions += k->blocks[i].runs * k->blocks[i].instructions;
        fprintf(stderr, "blockcount: %s: %" PRIu64 " launches, %" PRIu64 " work-items, %" PRIu64 " instructions\n", k->name,
                k->launches, k->blocks[0].runs, instructions);
        for (size_t i = 0; i < k->count; i++)
            fprintf(stderr, "  b%-4zu %12" PRIu64 " runs of %u\n", i, k->blocks[i].runs, k->blocks[i].instructions);
    }
    pthread_mutex_unlock(&lock);
}

uint32_t OpenGTPinOCL(void *unused)
{
    gtpin_events_t events = {
        .onContextCreate = on_context_create,
        .onContextDestroy = on_context_destroy,
        .onKernelCreate = on_kernel_create,
        .onKernelSubmit = on_kernel_submit,
        .onCommandBufferCreate = on_buffer_create,
        .onCommandBufferComplete = on_complete,
    };
    void *driver = dlopen("libvitro.so", RTLD_NOW | RTLD_NOLOAD);
    __typeof__(GTPin_Init) *init = driver ? dlsym(driver, "GTPin_Init") : NULL;
    return init ? init(&events, &services, NULL) : GTPIN_DI_ERROR_NO_INSTANCE;
}
