/* The GTPin driver interface as Vitro implements it, for tools in C or C++.
 * Layouts and values are those of Intel's interface 0x0102, common version 6.
 * docs/gtpin.md says when each event comes. */
#ifndef VITRO_GTPIN_H
#define VITRO_GTPIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GTPIN_OCL_INTERFACE_VERSION 0x0102
#define GTPIN_COMMON_INTERFACE_VERSION 6

typedef void *device_handle_t; /* a cl_context */
typedef void *resource_handle_t;
typedef void *command_buffer_handle_t; /* a launch's number in the process, from 1 */
typedef struct igc_init_s igc_init_t;
typedef struct igc_info_s igc_info_t;

typedef enum {
    GTPIN_DI_SUCCESS,
    GTPIN_DI_ERROR_INVALID_ARGUMENT,
    GTPIN_DI_ERROR_NO_INSTANCE,
    GTPIN_DI_ERROR_INSTANCE_ALREADY_CREATED,
    GTPIN_DI_ERROR_ALLOCATION_FAILED,
    GTPIN_DI_ERROR_NO_VIRTUAL_ADDRESS_TO_BUFFER,
    GTPIN_DI_FAIL
} GTPIN_DI_STATUS;

/* Of these three, Vitro passes only the value that is named. */
enum { GTPIN_GEN_INVALID = 0, GTPIN_KERNEL_TYPE_CS = 5, GTPIN_BUFFER_BINDFULL = 0 };

typedef struct {
    uint16_t specific;
    uint16_t common;
} interface_version_t;

typedef struct {
    uint32_t gen_version; /* GTPIN_GEN_INVALID: no device is one of Intel's GPUs */
    uint32_t device_id;   /* 0 */
} platform_info_t;

typedef struct {
    uint32_t reg_offset;
    uint32_t size;
} reg_desc_t;

typedef union {
    uint32_t BTI; /* the index of the hidden argument, which is how many the kernel has of its own */
    reg_desc_t reg_desc;
} buffer_desc_t;

/* What it points to lasts until onKernelCreate has returned and its output has been read. */
typedef struct {
    uint32_t kernel_type;              /* GTPIN_KERNEL_TYPE_CS */
    uint32_t simd;                     /* the sub-group size */
    const uint8_t *orig_kernel_binary; /* Vitro's IR as text; a zero byte follows it */
    uint32_t orig_kernel_size;
    uint32_t buffer_type; /* GTPIN_BUFFER_BINDFULL */
    buffer_desc_t buffer_desc;
    uint64_t igc_hash_id; /* a hash of the text */
    char *kernel_name;
    const igc_info_t *igc_info; /* null */
    const void *debug_data;     /* null: the text has the source positions */
    uint32_t debug_data_size;
} instrument_params_in_t;

typedef struct {
    uint8_t *inst_kernel_binary; /* the text to run; it is copied once the event returns, and stays the tool's */
    uint32_t inst_kernel_size;
    uint64_t kernel_id; /* any number, which comes back in onKernelSubmit */
} instrument_params_out_t;

/* These may be called on any thread, and from within any event. */
typedef struct {
    GTPIN_DI_STATUS (*bufferAllocate)(device_handle_t device, uint32_t size, resource_handle_t *resource);
    GTPIN_DI_STATUS (*bufferDeallocate)(device_handle_t device, resource_handle_t resource);
    GTPIN_DI_STATUS (*bufferMap)(device_handle_t device, resource_handle_t resource, uint8_t **address);
    GTPIN_DI_STATUS (*bufferUnMap)(device_handle_t device, resource_handle_t resource);
} driver_services_t;

typedef struct {
    void (*onContextCreate)(device_handle_t device, platform_info_t *platform, igc_init_t **ignored);
    void (*onContextDestroy)(device_handle_t device);
    void (*onKernelCreate)(device_handle_t device, const instrument_params_in_t *in, instrument_params_out_t *out);
    void (*onKernelSubmit)(command_buffer_handle_t launch, uint64_t kernel_id, uint32_t *entry_offset,
                           resource_handle_t *resource);
    void (*onCommandBufferCreate)(device_handle_t device, command_buffer_handle_t launch);
    void (*onCommandBufferComplete)(command_buffer_handle_t launch);
} gtpin_events_t;

/* An export of libvitro.so. It registers the process's one tool and fills in the
 * services or, given only a version to fill in, does just that. */
GTPIN_DI_STATUS GTPin_Init(gtpin_events_t *events, driver_services_t *services, interface_version_t *version);

/* The exports of a tool that Vitro loads. Each is passed null, and returns 0 for success. */
uint32_t OpenGTPinOCL(void *unused);
uint32_t OpenGTPin(void *unused);

#ifdef __cplusplus
}
#endif

#endif
