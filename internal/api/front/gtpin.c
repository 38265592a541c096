/* The GTPin front. The services pass through here too, so that a forked child never enters the core. */
#include "../../../include/vitro/gtpin.h"

#include "core.h"

static struct vitro_api api = {.attached = true}; /* the core needs to be told nothing */

#define CALL_CORE(like, name, ...) \
    static vitro_slot slot; \
    VITRO_DEFAULT_MODE; \
    __typeof__(like) *function = vitro_entry(&api, &slot, "vitro_gtpin_" name); \
    GTPIN_DI_STATUS status = function ? function(__VA_ARGS__) : GTPIN_DI_FAIL

static GTPIN_DI_STATUS allocate(device_handle_t device, uint32_t size, resource_handle_t *resource)
{
    CALL_CORE(allocate, "allocate", device, size, resource);
    return status;
}

static GTPIN_DI_STATUS deallocate(device_handle_t device, resource_handle_t resource)
{
    CALL_CORE(deallocate, "deallocate", device, resource);
    return status;
}

static GTPIN_DI_STATUS map(device_handle_t device, resource_handle_t resource, uint8_t **address)
{
    CALL_CORE(map, "map", device, resource, address);
    return status;
}

/* A mapping lasts as long as its buffer, so this only checks the arguments. */
static GTPIN_DI_STATUS unmap(device_handle_t device, resource_handle_t resource)
{
    uint8_t *address;
    return map(device, resource, &address);
}

/* The core fills in the services that it is given here before any event can come. */
GTPIN_DI_STATUS vitro_gtpin_init(gtpin_events_t *, driver_services_t *, interface_version_t *, const driver_services_t *);

VITRO_EXPORT GTPIN_DI_STATUS GTPin_Init(gtpin_events_t *events, driver_services_t *services, interface_version_t *version)
{
    static const driver_services_t ours = {allocate, deallocate, map, unmap};
    CALL_CORE(vitro_gtpin_init, "init", events, services, version, &ours);
    return status;
}
