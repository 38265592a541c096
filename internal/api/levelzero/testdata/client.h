/* A client of the Level Zero loader, made of cases that each run in a process of their own. */
#include <level_zero/ze_api.h>
#include <level_zero/zes_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A BARE case starts with no call made; the others start with the objects below. */
#define DEFINE_CASE(name, bare) \
    static void name(void); \
    static struct test_case case_##name = {#name, name, bare}; \
    __attribute__((constructor)) static void add_##name(void) { case_##name.next = cases, cases = &case_##name; } \
    static void name(void)
#define CASE(name) DEFINE_CASE(name, 0)
#define BARE(name) DEFINE_CASE(name, 1)

extern struct test_case {
    const char *name;
    void (*run)(void);
    int bare;
    struct test_case *next;
} *cases;

#define EQ(got, want) ({ \
    long long got_ = (long long)(got), want_ = (long long)(want); \
    if (got_ != want_) \
        printf("%s:%d: %s is %#llx, want %#llx\n", __FILE__, __LINE__, #got, got_, want_), exit(1); })
#define TRUE(condition) EQ(!!(condition), 1)
#define OK(call) EQ(call, ZE_RESULT_SUCCESS)
#define FAILS(call, code) EQ(call, ZE_RESULT_ERROR_##code)
#define PENDING(call) EQ(call, ZE_RESULT_NOT_READY)

/* MAKE(fence, zeFenceCreate, queue, DESC(fence, FENCE)) returns the new handle. */
#define DESC(type, TYPE, ...) (&(ze_##type##_desc_t){ZE_STRUCTURE_TYPE_##TYPE##_DESC, __VA_ARGS__})
#define MAKE(type, function, ...) ({ ze_##type##_handle_t made; OK(function(__VA_ARGS__, &made)); made; })
#define SET(kernel, index, value) ({ __typeof__(value) v = value; OK(zeKernelSetArgumentValue(kernel, index, sizeof v, &v)); })
#define GROUPS(n) (&(ze_group_count_t){n, 1, 1})
#define UNORDERED NULL, 0, NULL
#define FOREVER UINT64_MAX

extern ze_driver_handle_t driver;
extern ze_device_handle_t device;
extern ze_context_handle_t context;
extern ze_command_queue_handle_t queue;
extern ze_command_list_handle_t list, immediate;

void set_up(void);
void execute(void);                      /* closes the list, runs it and waits */
ze_command_list_handle_t new_immediate(void);
int *counting(int n);                    /* n shared ints: 0, 1, 2… */
void *on_device(size_t size);
int int_at(const void *address);         /* in any memory */
ze_module_desc_t spirv(const char *path);
ze_module_handle_t load(ze_module_desc_t desc);
ze_kernel_handle_t kernel_of(ze_module_handle_t module, const char *name);
ze_kernel_handle_t adder(int *data, int amount);
ze_event_handle_t new_event(ze_event_pool_flags_t flags, const void *chain);
