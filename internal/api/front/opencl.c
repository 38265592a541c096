/* The OpenCL front. It answers by itself what an ICD loader asks of every
 * installed driver, so that a process which uses another one starts no Go runtime. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"
#include "watch.h"

typedef void context_notify(const char *, const void *, size_t, void *);
typedef void context_callback(cl_context, void *);
typedef void mem_callback(cl_mem, void *);
typedef void program_callback(cl_program, void *);
typedef void event_callback(cl_event, cl_int, void *);
typedef void svm_callback(cl_command_queue, cl_uint, void **, void *);
typedef void native_kernel(void *);

static const cl_icd_dispatch dispatch;
static const struct vitro_handle platform = {&dispatch, NULL};
static struct vitro_watch watch;
static struct vitro_api api = {
    .attach = "vitro_attach_opencl", .root = &platform, .answered = "vitro_answered_opencl", .watch = &watch};

#include "opencl_entries.h"

static bool is_ours(cl_platform_id id) { return (const void *)id == &platform; }

static cl_int platform_ids(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    if (ids ? room == 0 : !count)
        return CL_INVALID_VALUE;
    if (ids)
        *ids = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int get_platform_ids(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    VITRO_WATCHED(&watch, clGetPlatformIDs, platform_ids(room, ids, count), VITRO_STATUS, "%u, %#zx, %#zx", room,
                  (size_t)ids, (size_t)count);
}

#define EXTENSION_WORD(name, version) " " name
#define EXTENSION_RECORD(name, version) {version, name},
static const char extension_words[] = PLATFORM_EXTENSIONS(EXTENSION_WORD);
static const cl_name_version extension_records[] = {PLATFORM_EXTENSIONS(EXTENSION_RECORD)};

#define OBJECT(object) &(object), sizeof(object)
static const struct {
    cl_platform_info name;
    const void *value;
    size_t size;
} platform_facts[] = {
    {CL_PLATFORM_NAME, OBJECT("Vitro")},
    {CL_PLATFORM_VENDOR, OBJECT("Vitro")},
    {CL_PLATFORM_PROFILE, OBJECT("FULL_PROFILE")},
    {CL_PLATFORM_VERSION, OBJECT("OpenCL 3.0 Vitro")},
    {CL_PLATFORM_NUMERIC_VERSION, OBJECT((const cl_version){CL_MAKE_VERSION(3, 0, 0)})},
    {CL_PLATFORM_HOST_TIMER_RESOLUTION, OBJECT((const cl_ulong){1})},
    {CL_PLATFORM_ICD_SUFFIX_KHR, OBJECT("VITRO")},
    {CL_PLATFORM_EXTENSIONS, extension_words + 1, sizeof extension_words - 1},
    {CL_PLATFORM_EXTENSIONS_WITH_VERSION, OBJECT(extension_records)},
};

static cl_int platform_info(cl_platform_id id, cl_platform_info name, size_t room, void *value, size_t *size)
{
    if (id && !is_ours(id))
        return CL_INVALID_PLATFORM;
    for (size_t i = 0; i < sizeof platform_facts / sizeof *platform_facts; i++) {
        if (platform_facts[i].name != name || (value && room < platform_facts[i].size))
            continue;
        if (value)
            memcpy(value, platform_facts[i].value, platform_facts[i].size);
        if (size)
            *size = platform_facts[i].size;
        return CL_SUCCESS;
    }
    return CL_INVALID_VALUE;
}

static cl_int get_platform_info(cl_platform_id id, cl_platform_info name, size_t room, void *value, size_t *size)
{
    VITRO_WATCHED(&watch, clGetPlatformInfo, platform_info(id, name, room, value, size), VITRO_STATUS,
                  "%#zx, %#x, %zu, %#zx, %#zx", (size_t)id, name, room, (size_t)value, (size_t)size);
}

/* Unless a setting chooses Vitro, the ranking finds no CPU here. A tie with another driver would
 * be settled by the order of a folder's entries, and many programs take the first platform.
 * The ranking asks for GPUs and then, from another place, for CPUs. A loader that passes on a
 * program's calls asks everything from one place, and gets the truth. */
static cl_int count_devices(cl_device_type type, cl_uint *count, void *caller)
{
    static _Thread_local void *asked_for_gpus;
    bool ranks_cpus = type == CL_DEVICE_TYPE_CPU && asked_for_gpus && asked_for_gpus != caller;
    asked_for_gpus = type == CL_DEVICE_TYPE_GPU ? caller : NULL;
    const char *chosen = getenv(DEVICE_SETTING);
    *count = (type != CL_DEVICE_TYPE_GPU && !ranks_cpus) || (chosen && *chosen);
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

/* Reports whether code is the loader's own business, and not one of its entry points passing on a call. */
static bool is_inside_loader(void *code)
{
    Dl_info place;
    return dladdr(code, &place) && !place.dli_sname && strstr(place.dli_fname, "libOpenCL");
}

/* The ocl-icd loader ranks drivers by counting their CPUs, GPUs and devices. Those
 * three questions are answered here: there is the CPU device, or else the one that
 * a setting chooses, which answers to any type. Only the core can count GPUs, by
 * starting their driver, so it does that for a program and not for the loader. */
static cl_int get_device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count)
{
    bool census = is_ours(id) && !ids && count &&
                  (type == CL_DEVICE_TYPE_CPU || type == CL_DEVICE_TYPE_GPU || type == CL_DEVICE_TYPE_ALL);
    void *caller = __builtin_return_address(0);
    if (!census || !vitro_core_is_dormant() || !is_inside_loader(caller))
        return core_clGetDeviceIDs(id, type, room, ids, count);
    VITRO_WATCHED(&watch, clGetDeviceIDs, count_devices(type, count, caller), VITRO_STATUS,
                  "%#zx, %#zx, %u, NULL, [%u]", (size_t)id, (size_t)type, room, *count);
}

static cl_int set_kernel_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (vitro_stage_argument(kernel, &dispatch, index, size, value))
        return CL_SUCCESS;
    return core_clSetKernelArg(kernel, index, size, value);
}

/* The compiler runs in other processes, so there is nothing to unload. */
static cl_int unload_compiler(void) { VITRO_WATCHED(&watch, clUnloadCompiler, CL_SUCCESS, VITRO_STATUS, "%s", ""); }

static cl_int unload_platform_compiler(cl_platform_id id)
{
    VITRO_WATCHED(&watch, clUnloadPlatformCompiler, is_ours(id) ? CL_SUCCESS : CL_INVALID_PLATFORM, VITRO_STATUS,
                  "%#zx", (size_t)id);
}

static void *find_extension(const char *wanted)
{
#define NAMED(name, function) {#name, (void *)function},
    static const struct {
        const char *name;
        void *function;
    } functions[] = {EXTENSIONS(NAMED)};
    for (size_t i = 0; wanted && i < sizeof functions / sizeof *functions; i++)
        if (!strcmp(functions[i].name, wanted))
            return functions[i].function;
    return NULL;
}

static void *get_extension(const char *name)
{
    VITRO_WATCHED(&watch, clGetExtensionFunctionAddress, find_extension(name), VITRO_VALUE, "\"%s\"", name ? name : "");
}

static void *find_platform_extension(cl_platform_id id, const char *name)
{
    VITRO_WATCHED(&watch, clGetExtensionFunctionAddressForPlatform, is_ours(id) ? find_extension(name) : NULL,
                  VITRO_VALUE, "%#zx, \"%s\"", (size_t)id, name ? name : "");
}

#define SLOT(name, function) .name = function,
static const cl_icd_dispatch dispatch = {DISPATCH(SLOT)};

/* Loaders look these up by name. Nothing here refers to them, so it does not
 * matter that the loader exports three of the same names. */
#define EXPORT_AS(name, function) VITRO_EXPORT __typeof__(function) name __attribute__((alias(#function)))
EXPORT_AS(clIcdGetPlatformIDsKHR, get_platform_ids);
EXPORT_AS(clGetPlatformInfo, get_platform_info);
EXPORT_AS(clGetExtensionFunctionAddress, get_extension);
EXPORT_AS(clGetExtensionFunctionAddressForPlatform, find_platform_extension);
