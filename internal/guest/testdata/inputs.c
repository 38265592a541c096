/* Cases that take their input from the working folder and the environment. */
#include "guest.h"

#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>

static char *contents_of(const char *path, size_t *size)
{
    struct stat about;
    FILE *file = fopen(path, "r");
    TRUE(file && fstat(fileno(file), &about) == 0);
    char *contents = calloc(about.st_size + 1, 1);
    *size = fread(contents, 1, about.st_size, file);
    fclose(file);
    return contents;
}

static char *text_of(const char *path) { return contents_of(path, &(size_t){0}); }

static void print_log(cl_program program) { puts(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG)); }

static cl_int launch_first(cl_program program)
{
    cl_kernel k = clCreateKernel(program, "k", &status);
    if (!k)
        return status;
    set_buffer(k, 0, counting(1024));
    cl_int code = clEnqueueNDRangeKernel(queue, k, 1, NULL, SIZES(64), NULL, UNORDERED) ?: clFinish(queue);
    OK(clReleaseKernel(k));
    return code;
}

static cl_program input_program(void)
{
    size_t size;
    if (access("input.spv", F_OK) == 0) {
        char *code = contents_of("input.spv", &size);
        return clCreateProgramWithIL(context, code, size, &status);
    }
    if (access("input.bin", F_OK) == 0) {
        const unsigned char *binary = (unsigned char *)contents_of("input.bin", &size);
        return clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status);
    }
    return from_source(text_of("input.cl"));
}

/* Takes the input's kernel k(buffer) as far as it goes. */
static void *try_program(void *unused)
{
    cl_program program = input_program();
    printf("status %d\n", !program ? status : clBuildProgram(program, 0, NULL, NULL, NULL, NULL) ?: launch_first(program));
    if (program) {
        print_log(program);
        OK(clReleaseProgram(program));
    }
    return NULL;
}

CASE(try_input) { try_program(NULL), work(); }

static void CL_CALLBACK print_error(const char *text, const void *data, size_t size, void *unused) { puts(text); }

/* Leaves the process ROOM more MiB of addresses than it has, in which THREADS threads try the input at once. */
CASE(try_input_in_little_room)
{
    pthread_t threads[8];
    long pages, count = number_in("THREADS");
    context = MAKE(clCreateContext(NULL, 1, &device, print_error, NULL, &status));
    queue = MAKE(clCreateCommandQueue(context, device, 0, &status));
    mallopt(M_ARENA_MAX, 1); /* or each thread would take 64 MiB of the room */
    work();
    OK(clReleaseMemObject(counting(1024))); /* small buffers come from mappings that stay */
    OK(clReleaseMemObject(counting(64)));
    FILE *file = fopen("/proc/self/statm", "r");
    EQ(fscanf(file, "%ld", &pages), 1);
    rlim_t bytes = pages * 4096 + (number_in("ROOM") << 20);
    OK(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}));
    for (int i = 0; i < count; i++)
        OK(pthread_create(&threads[i], NULL, try_program, NULL));
    for (int i = 0; i < count; i++)
        OK(pthread_join(threads[i], NULL));
    add_with(build(add_source, "-DANOTHER"), queue, 1, 64);
}

CASE(save_binary)
{
    size_t size;
    cl_program program = input_program();
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    EQ(fwrite(binary, 1, size, fopen("input.bin", "w")), size);
}

/* The system kills the process at such an event in a folder of the cache. */
static void die_at(int event)
{
    glob_t folders;
    OK(glob("cache/*", 0, NULL, &folders));
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        int folder = open(folders.gl_pathv[i], O_RDONLY);
        OK(fcntl(folder, F_SETSIG, SIGKILL));
        OK(fcntl(folder, F_NOTIFY, event));
    }
}

CASE(die_as_a_program_is_begun) { die_at(DN_CREATE), work(); }
CASE(die_as_a_program_is_written) { die_at(DN_MODIFY), work(); }
CASE(die_as_machine_code_is_written) { build(add_source, NULL), die_at(DN_MODIFY), work(); }

CASE(link_inputs)
{
    cl_program units[] = {from_source(text_of("first.cl")), from_source(text_of("second.cl"))};
    for (int i = 0; i < 2; i++)
        OK(clCompileProgram(units[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(context, 0, NULL, NULL, 2, units, NULL, NULL, &status);
    EQ(status, CL_LINK_PROGRAM_FAILURE);
    print_log(linked);
}

CASE(exhaust_memory)
{
    enum { MOST = 256, BYTES = 64 << 20 };
    cl_mem buffers[MOST];
    int n = 0;
    work();
    while (n < MOST && (buffers[n] = clCreateBuffer(context, 0, BYTES, NULL, &status)))
        n++;
    TRUE(n > 0);
    EQ(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    work();
    while (n > 0)
        OK(clReleaseMemObject(buffers[--n]));
    work();
}

BARE(try_to_start)
{
    OK(clGetPlatformIDs(1, &platform, NULL));
    cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
    printf("status %d\n", code);
    if (code == CL_SUCCESS)
        work();
}

BARE(just_work) { work(); }

BARE(survive_a_fault) { work_and_fault(); }

/* Returns whether the platform is Vitro. */
static int use_platform(cl_platform_id chosen)
{
    platform = chosen;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    queue = MAKE(clCreateCommandQueue(context, device, 0, &status));
    work();
    char *name = TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    puts(name);
    int ours = !strcmp(name, "Vitro");
    free(name);
    return ours;
}

/* Turn by turn, on every platform that the loader finds. */
BARE(work_on_each_platform)
{
    cl_platform_id platforms[8];
    cl_uint count;
    OK(clGetPlatformIDs(8, platforms, &count));
    for (cl_uint i = 0; i < 2 * count; i++)
        if (use_platform(platforms[i % count]))
            fault_in_a_kernel(storer_to_null());
}

static int has_the_core(void)
{
    char line[4096];
    int found = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        found |= !!strstr(line, "libvitro-core.so");
    fclose(maps);
    return found;
}

static cl_platform_id other_and_vitro[2];

static void use_vitro(void) { TRUE(use_platform(other_and_vitro[1])), fflush(stdout), _exit(0); }

BARE(fork_after_using_another_platform)
{
    OK(clGetPlatformIDs(2, other_and_vitro, NULL));
    TRUE(!use_platform(other_and_vitro[0]));
    TRUE(!has_the_core());
    fflush(stdout);
    EQ(outcome_of(use_vitro), 0);
}
