/* A client of the ICD loader, made of cases that each run in a process of their own. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A case writes nothing on standard error unless it is NOISY, and then it must match the pattern.
 * A BARE case starts with no call made; the others start with a context and an in-order queue. */
#define DEFINE_CASE(name, bare, pattern) \
    static void name(void); \
    __attribute__((constructor)) static void add_##name(void) { add_case(#name, name, bare, pattern); } \
    static void name(void)
#define CASE(name) DEFINE_CASE(name, 0, "^$")
#define BARE(name) DEFINE_CASE(name, 1, "^$")
#define NOISY(name, pattern) DEFINE_CASE(name, 0, pattern)

#define EQ(got, want) expect(__FILE__, __LINE__, #got, (long long)(got), (long long)(want))
#define TRUE(condition) EQ(!!(condition), 1)
#define OK(call) EQ(call, CL_SUCCESS)

/* For calls that end with &status. */
#define MAKE(call) ({ status = 1; __typeof__(call) made = call; OK(status); TRUE(made); made; })
#define REFUSED(call, code) ({ status = 1; TRUE(!(call)); EQ(status, code); })

/* The answer of a Get*Info function, which must have exactly the size of the type. */
#define INFO(type, function, ...) ({ \
    type value; size_t size; \
    OK(function(__VA_ARGS__, sizeof value, &value, &size)); EQ(size, sizeof value); value; })
#define TEXT(function, ...) ({ \
    size_t size; OK(function(__VA_ARGS__, 0, NULL, &size)); \
    char *text = malloc(size); OK(function(__VA_ARGS__, size, text, NULL)); EQ(strlen(text) + 1, size); text; })
#define SAME(got, want) ({ const char *text_ = got; if (strcmp(text_, want)) puts(text_); EQ(strcmp(text_, want), 0); })

#define EXTENSION(type, name) type name = (type)clGetExtensionFunctionAddressForPlatform(platform, #name); TRUE(name)
#define SIZES(...) (size_t[]){__VA_ARGS__}
#define UNORDERED 0, NULL, NULL

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern _Thread_local cl_int status;

void add_case(const char *name, void (*run)(void), int bare, const char *pattern);
void expect(const char *file, int line, const char *what, long long got, long long want);
void set_up(void);

int on_gpu(void);
cl_program from_source(const char *source);
cl_kernel build(const char *source, const char *options); /* the kernel named k */
cl_mem counting(size_t n);                                /* n ints: 0, 1, 2… */
void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer);
void launch(cl_kernel kernel, size_t items);
cl_int int_at(cl_mem buffer, size_t index);
cl_int step_of(cl_program program);             /* what its kernel k leaves in an int that was 0 */
cl_int status_of(cl_event event);
void await_count(atomic_int *count, int want); /* for callbacks, which may come late */
