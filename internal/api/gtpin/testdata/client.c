/* An OpenCL program that is its own GTPin tool. It runs the case that its argument names. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vitro/gtpin.h>

#define AT(type, field, offset) _Static_assert(offsetof(type, field) == offset, #field)
#define IN(field, offset) AT(instrument_params_in_t, field, offset)
IN(simd, 4); IN(orig_kernel_binary, 8); IN(orig_kernel_size, 16); IN(buffer_type, 20); IN(buffer_desc, 24);
IN(igc_hash_id, 32); IN(kernel_name, 40); IN(igc_info, 48); IN(debug_data, 56); IN(debug_data_size, 64);
AT(instrument_params_out_t, inst_kernel_size, 8); AT(instrument_params_out_t, kernel_id, 16);
AT(interface_version_t, common, 2); AT(platform_info_t, device_id, 4);
AT(driver_services_t, bufferDeallocate, 8); AT(driver_services_t, bufferMap, 16); AT(driver_services_t, bufferUnMap, 24);
AT(gtpin_events_t, onContextDestroy, 8); AT(gtpin_events_t, onKernelCreate, 16); AT(gtpin_events_t, onKernelSubmit, 24);
AT(gtpin_events_t, onCommandBufferCreate, 32); AT(gtpin_events_t, onCommandBufferComplete, 40);
_Static_assert(sizeof(instrument_params_in_t) == 72 && sizeof(instrument_params_out_t) == 24, "sizes");

#define CHECK(fact) ((fact) ? (void)0 : (fprintf(stderr, "line %d: %s (events: %s)\n", __LINE__, #fact, seen), exit(1)))
#define SAW(events) (CHECK(!strcmp(seen, events)), seen[0] = 0)

static char seen[1 << 14];
static pthread_mutex_t seen_lock = PTHREAD_MUTEX_INITIALIZER;
static __typeof__(GTPin_Init) *init;
static driver_services_t services;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_mem buffer;

/* What the tool is to answer. */
static enum { SAME, APPEND, REPLACE, NOTHING } answer;
static const char *extra = "";
static char returned[1 << 14];
static uint32_t next_offset;
static resource_handle_t next_resource;
static int wait_within_event;
static atomic_char completed[1024];
static _Thread_local size_t own_launch;

static void note(const char *event, size_t number, device_handle_t handle)
{
    resource_handle_t r;
    uint8_t *memory;
    CHECK(!services.bufferAllocate(handle, 1, &r) && !services.bufferMap(handle, r, &memory));
    memset(memory, 1, 64);
    CHECK(!services.bufferUnMap(handle, r) && !services.bufferDeallocate(handle, r));
    pthread_mutex_lock(&seen_lock);
    sprintf(seen + strlen(seen), "%s%.0zu ", event, number);
    pthread_mutex_unlock(&seen_lock);
}

static void on_context(device_handle_t handle, platform_info_t *platform, igc_init_t **igc)
{
    cl_uint devices;
    CHECK(platform->gen_version == 0 && !clGetContextInfo(handle, CL_CONTEXT_NUM_DEVICES, 4, &devices, NULL));
    *igc = (igc_init_t *)8;
    note("context", 0, handle);
}

static void on_destroy(device_handle_t handle) { note("destroy", 0, handle); }

static void on_kernel(device_handle_t handle, const instrument_params_in_t *in, instrument_params_out_t *out)
{
    const char *text = (const char *)in->orig_kernel_binary;
    CHECK(handle == context && in->kernel_type == 5 && in->buffer_type == 0 && in->buffer_desc.BTI == 1 && in->igc_hash_id);
    CHECK(strlen(text) == in->orig_kernel_size && !strncmp(text, "vitro-ir 1\n", 11) && strstr(text, ", %gtpin_resource: ptr.global"));
    CHECK(strcmp(in->kernel_name, "eight") || in->simd == 8);
    note(in->kernel_name, 0, handle);
    snprintf(returned, sizeof returned, "%s%s", answer == APPEND ? text : "", extra);
    if (answer == SAME)
        *out = (instrument_params_out_t){(uint8_t *)text, in->orig_kernel_size};
    else if (answer != NOTHING)
        *out = (instrument_params_out_t){(uint8_t *)returned, strlen(returned) + 1};
    out->kernel_id = 0x1234567890;
}

static void on_submit(command_buffer_handle_t launch, uint64_t id, uint32_t *offset, resource_handle_t *resource)
{
    CHECK(id == 0x1234567890 && !*offset && !*resource);
    *offset = next_offset, *resource = next_resource;
    note("submit", own_launch = (size_t)launch, context);
}

static void on_buffer(device_handle_t handle, command_buffer_handle_t launch) { note("create", (size_t)launch, handle); }

static void on_complete(command_buffer_handle_t launch)
{
    CHECK(!wait_within_event || !clFinish(queue));
    note("complete", (size_t)launch, context);
    CHECK(!completed[(size_t)launch]++);
}

static gtpin_events_t events = {on_context, on_destroy, on_kernel, on_submit, on_buffer, on_complete};

static void open_context(void)
{
    const char *source = "global int stride = 1;\n"
                         "kernel void add(global int *a) { a[get_global_id(0)] += stride; }\n"
                         "__attribute__((intel_reqd_sub_group_size(8))) kernel void eight(global int *a) { stride = 8; }\n";
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 256, (int[64]){0}, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(!clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
}

static void start(void)
{
    CHECK(init(&events, &services, NULL) == 0);
    open_context();
    SAW("context ");
}

static cl_kernel kernel_named(const char *name) { return clCreateKernel(program, name, NULL); }

static cl_event launch(cl_kernel k, cl_event after)
{
    cl_event done;
    CHECK(!clSetKernelArg(k, 0, sizeof buffer, &buffer));
    CHECK(!clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){64}, NULL, after != NULL, after ? &after : NULL, &done));
    return done;
}

static int last_element(void)
{
    int value;
    CHECK(!clEnqueueReadBuffer(queue, buffer, CL_TRUE, 252, 4, &value, 0, NULL, NULL));
    return value;
}

static void handshake(void)
{
    interface_version_t v = {0};
    CHECK(init(NULL, NULL, NULL) == 1 && init(&events, NULL, NULL) == 1 && init(NULL, &services, NULL) == 1);
    CHECK(init(NULL, &services, &v) == 0 && v.specific == 0x0102 && v.common == 6 && !services.bufferMap);
    for (int i = 0; i < 6; i++) {
        gtpin_events_t lacking = events;
        memset((char *)&lacking + 8 * i, 0, 8);
        v.common = 0;
        CHECK(init(&lacking, &services, &v) == 1 && v.common == 6 && !services.bufferMap);
    }
    gtpin_events_t copied = events;
    CHECK(init(&copied, &services, &v) == 0);
    memset(&copied, 0, sizeof copied);
    v.common = 0;
    CHECK(init(&events, &services, &v) == 3 && init(NULL, NULL, &v) == 3 && v.common == 0);
    open_context();
    SAW("context ");
}

static void order(void)
{
    start();
    cl_kernel all[2], add = kernel_named("add"), clone = clCloneKernel(add, NULL);
    CHECK(!clCreateKernelsInProgram(program, 2, all, NULL));
    SAW("add eight ");
    CHECK(clEnqueueNDRangeKernel(queue, add, 1, NULL, &(size_t){64}, NULL, 0, NULL, NULL) == CL_INVALID_KERNEL_ARGS);
    CHECK(last_element() == 0);
    SAW("");
    cl_event done[] = {launch(add, NULL), launch(all[1], NULL), launch(clone, NULL)};
    SAW("create1 submit1 create2 submit2 create3 submit3 ");
    wait_within_event = 1;
    CHECK(last_element() == 9);
    SAW("complete1 complete2 complete3 ");
    wait_within_event = 0;

    cl_event unwaited = launch(add, NULL);
    for (cl_int state = CL_QUEUED; state != CL_COMPLETE;)
        CHECK(!clGetEventInfo(unwaited, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, &state, NULL));
    CHECK(!(clReleaseEvent(unwaited) | clReleaseEvent(done[0]) | clReleaseEvent(done[1]) | clReleaseEvent(done[2])));
    CHECK(!(clReleaseKernel(add) | clReleaseKernel(clone) | clReleaseKernel(all[0]) | clReleaseKernel(all[1])));
    CHECK(!(clReleaseProgram(program) | clReleaseMemObject(buffer) | clReleaseCommandQueue(queue) | clReleaseContext(context)));
    SAW("create4 submit4 complete4 destroy ");
}

static void bad_service_arguments(void)
{
    start();
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    resource_handle_t r;
    uint8_t *memory, *again;
    CHECK(services.bufferAllocate(NULL, 8, &r) == 1 && services.bufferAllocate(queue, 8, &r) == 1);
    CHECK(services.bufferAllocate(context, 8, NULL) == 1 && services.bufferAllocate(context, 0, &r) == 0);
    CHECK(services.bufferMap(other, r, &memory) == 1 && services.bufferMap(context, r, NULL) == 1);
    CHECK(services.bufferMap(context, NULL, &memory) == 1 && services.bufferUnMap(context, buffer) == 1);
    CHECK(!services.bufferMap(context, r, &memory) && !services.bufferMap(context, r, &again) && memory == again);
    CHECK(services.bufferDeallocate(other, r) == 1 && services.bufferDeallocate(context, r) == 0);
    CHECK(services.bufferDeallocate(context, r) == 1 && services.bufferMap(context, r, &memory) == 1);
}

static void entries(void)
{
    start();
    answer = APPEND;
    extra = "func @\"and mark\"(%a: ptr.global, %r: ptr.global) {\n  call @add(%a, %r)\n"
            "  %v = alloca size=4 align=4\n  store %v, i32 42 volatile\n  %n: i32 = load %v volatile\n  store %r, %n\n  return\n}\n"
            "kernel @nothing(%a: ptr.global) {\n  return\n}\n";
    cl_kernel add = kernel_named("add");
    uint8_t *memory;
    CHECK(!services.bufferAllocate(context, 4, &next_resource) && !services.bufferMap(context, next_resource, &memory));
    *memory = 0;
    launch(add, NULL);
    next_offset = strstr(returned, "kernel @nothing") - returned;
    launch(add, NULL);
    CHECK(last_element() == 1 && *memory == 0);
    next_offset = strstr(returned, "func @") - returned;
    launch(add, NULL);
    CHECK(last_element() == 2 && *memory == 42);

    cl_event gate = clCreateUserEvent(context, NULL);
    launch(add, gate);
    CHECK(!services.bufferDeallocate(context, next_resource) && !clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(last_element() == 3);
}

static void bad_submissions(void)
{
    start();
    cl_kernel add = kernel_named("add");
    cl_event done[3];
    next_offset = 3, done[0] = launch(add, NULL);
    next_offset = -1, done[1] = launch(add, NULL);
    next_offset = 0, next_resource = buffer, done[2] = launch(add, NULL);
    for (int i = 0; i < 3; i++)
        CHECK(clWaitForEvents(1, &done[i]) && completed[i + 1]);
    next_resource = NULL, launch(add, NULL);
    CHECK(last_element() == 1);
}

static void bad_kernels(void)
{
    const char *texts[] = {
        NULL,
        "\x7f" "ELF",
        "kernel @other(%a: ptr.global) {\n  return\n}\n",
        "kernel @add(%a: i32) {\n  return\n}\n",
        "kernel @add(%a: ptr.global) {\n  %x = add %x, i32 1\n  return\n}\n",
        "func @f()\nkernel @add(%a: ptr.global) {\n  call @f()\n  return\n}\n",
    };
    start();
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        cl_int error;
        answer = texts[i] ? REPLACE : NOTHING, extra = texts[i] ? texts[i] : "";
        CHECK(!clCreateKernel(program, "add", &error) && error == CL_OUT_OF_RESOURCES);
        CHECK(!clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    }
    answer = SAME;
    launch(kernel_named("add"), NULL);
    CHECK(last_element() == 1);
}

static void late_tool(void)
{
    open_context();
    cl_kernel early = kernel_named("eight");
    CHECK(init(&events, &services, NULL) == 0);
    cl_kernel late = kernel_named("add");
    launch(early, NULL), launch(late, NULL);
    CHECK(last_element() == 8);
    SAW("add create1 submit1 complete1 ");
}

static void *launch_and_wait(void *unused)
{
    cl_kernel k = kernel_named("add");
    for (int i = 0; i < 50; i++) {
        cl_event done = launch(k, NULL);
        CHECK(!clWaitForEvents(1, &done) && completed[own_launch]);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t all[4];
    start();
    for (int i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, launch_and_wait, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
    CHECK(last_element() == 200 && !strncmp(seen, "add ", 4) && !strstr(seen + 4, "add"));
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    CHECK(argc == 2 && !clGetPlatformIDs(1, &platform, NULL));
    CHECK((init = dlsym(dlopen("libvitro.so", RTLD_NOW | RTLD_NOLOAD), "GTPin_Init")));
    CHECK(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
#define CASE(name) if (!strcmp(argv[1], #name)) return name(), 0;
    CASE(handshake) CASE(order) CASE(bad_service_arguments) CASE(entries) CASE(bad_submissions) CASE(bad_kernels)
    CASE(late_tool) CASE(threads)
    return 2;
}
