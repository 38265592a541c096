/* The metrics API. Debian's loader and headers end at version 1.4, so later
 * functions are taken from the driver's own tables, and declared here. */
#include <level_zero/zet_api.h>

#include "client.h"

#define EVENT_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED
#define TIME_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED
#define VALUES ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES
/* Old validation layers want a list of events, even an empty one. */
#define NO_EVENTS NULL, 0, (ze_event_handle_t[1]){0}
#define METRICS_CASE(name) \
    static void run_##name(void); \
    BARE(name) { turn_on(), set_up(), run_##name(); } \
    static void run_##name(void)

typedef ze_result_t (*function)();
struct raw { size_t size; uint8_t *bytes; };

#define SLOT(table, index) ({ \
    function slots[16] = {0}; \
    OK(symbol("zetGet" #table "ProcAddrTable")(ZE_MAKE_VERSION(1, 9), slots)); \
    slots[index]; })

void turn_on(void);
function symbol(const char *name);
zet_metric_group_handle_t activate(const char *name, uint32_t sampling);
zet_metric_query_handle_t new_query(zet_metric_group_handle_t group, zet_metric_query_pool_type_t type);
uint64_t total_of(zet_metric_group_handle_t group, const char *name, struct raw raw); /* of a whole number */
float ratio_of(zet_metric_group_handle_t group, const char *name, struct raw raw);    /* its highest */
