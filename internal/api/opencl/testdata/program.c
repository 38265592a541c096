#include "client.h"

static const char increment[] = "kernel void k(global int *a) { a[get_global_id(0)] += STEP; }";

cl_int step_of(cl_program program)
{
    cl_kernel k = MAKE(clCreateKernel(program, "k", &status));
    cl_mem a = counting(1);
    set_buffer(k, 0, a);
    OK(clEnqueueTask(queue, k, UNORDERED));
    OK(clReleaseKernel(k));
    return int_at(a, 0);
}

static cl_program through_binary(cl_program program)
{
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), half = size / 2;
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_int loaded;
    REFUSED(clCreateProgramWithBinary(context, 1, &device, &half, &binary, &loaded, &status), CL_INVALID_BINARY);
    EQ(loaded, CL_INVALID_BINARY);
    cl_program copy = MAKE(clCreateProgramWithBinary(context, 1, &device, &size, &binary, &loaded, &status));
    OK(loaded);
    return copy;
}

static cl_program_binary_type type_of(cl_program program)
{
    return INFO(cl_program_binary_type, clGetProgramBuildInfo, program, device, CL_PROGRAM_BINARY_TYPE);
}

static atomic_int notified;

static void CL_CALLBACK note_build(cl_program program, void *want)
{
    EQ(INFO(cl_build_status, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS), want);
    notified++;
}

CASE(build_and_rebuild)
{
    const char *pieces[] = {increment, increment + 10};
    cl_program p = MAKE(clCreateProgramWithSource(context, 2, pieces, SIZES(10, 0), &status));
    SAME(TEXT(clGetProgramInfo, p, CL_PROGRAM_SOURCE), increment);
    EQ(INFO(cl_build_status, clGetProgramBuildInfo, p, device, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
    REFUSED(clCreateKernel(p, "k", &status), CL_INVALID_PROGRAM_EXECUTABLE);
    OK(clBuildProgram(p, 1, &device, "-DSTEP=3", note_build, (void *)CL_BUILD_SUCCESS));
    await_count(&notified, 1);
    SAME(TEXT(clGetProgramBuildInfo, p, device, CL_PROGRAM_BUILD_OPTIONS), "-DSTEP=3");
    SAME(TEXT(clGetProgramInfo, p, CL_PROGRAM_KERNEL_NAMES), "k");
    EQ(step_of(p), 3);
    OK(clBuildProgram(p, 0, NULL, "-D STEP=4", NULL, NULL));
    EQ(step_of(p), 4);

    cl_program copy = through_binary(p);
    OK(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    EQ(step_of(copy), 4);
    REFUSED(clCreateKernel(p, "other", &status), CL_INVALID_KERNEL_NAME);
    cl_kernel k;
    cl_uint count;
    OK(clCreateKernelsInProgram(p, 1, &k, &count));
    EQ(count, 1);
    EQ(clBuildProgram(p, 0, NULL, "-DSTEP=5", NULL, NULL), CL_INVALID_OPERATION);
}

CASE(source_from_several_files)
{
    const char *files[] = {"\xef\xbb\xbf/* caf\xe9 */\r\nenum { A = 1 };", "\xef\xbb\xbf enum { STEP = A + B };ignored", increment};
    cl_program p = MAKE(clCreateProgramWithSource(context, 3, files, SIZES(0, strlen(files[1]) - 7, sizeof increment), &status));
    OK(clBuildProgram(p, 0, NULL, "-Werror -D B=\"2 * 3\" -cl-nv-maxrregcount 32", NULL, NULL));
    EQ(step_of(p), 7);
}

CASE(build_errors)
{
    cl_program p = from_source("kernel void k(global int *a)\n{\n    a[0] = missing;\n}");
    EQ(clBuildProgram(p, 0, NULL, NULL, note_build, (void *)CL_BUILD_ERROR), CL_BUILD_PROGRAM_FAILURE);
    await_count(&notified, 1);
    const char *log = TEXT(clGetProgramBuildInfo, p, device, CL_PROGRAM_BUILD_LOG);
    TRUE(strstr(log, ":3:12: error") && strstr(log, "missing"));
    EQ(type_of(p), CL_PROGRAM_BINARY_TYPE_NONE);
    EQ(clBuildProgram(p, 0, NULL, "-cl-std=CL9.9", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    EQ(clBuildProgram(p, 1, NULL, NULL, NULL, NULL), CL_INVALID_VALUE);
    EQ(clCompileProgram(p, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL), CL_COMPILE_PROGRAM_FAILURE);
}

BARE(missing_clang_is_named)
{
    setenv("VITRO_CLANG", "/nonexistent/clang", 1);
    set_up();
    cl_program p = from_source("kernel void k(void) {}");
    TRUE(clBuildProgram(p, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS);
    TRUE(strstr(TEXT(clGetProgramBuildInfo, p, device, CL_PROGRAM_BUILD_LOG), "clang"));
}

CASE(compile_and_link)
{
    cl_program header = from_source("int step_size(void);"), helper = from_source("int step_size(void) { return 7; }");
    cl_program user = from_source("#include \"lib/step.h\"\nkernel void k(global int *a) { *a += step_size(); }");
    OK(clCompileProgram(helper, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    OK(clCompileProgram(user, 0, NULL, NULL, 1, &header, (const char *[]){"lib/step.h"}, NULL, NULL));
    EQ(type_of(user), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cl_program library = through_binary(MAKE(clLinkProgram(context, 0, NULL, "-create-library", 1, &helper, NULL, NULL, &status)));
    EQ(type_of(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program whole = MAKE(clLinkProgram(context, 0, NULL, NULL, 2, (cl_program[]){through_binary(user), library}, NULL, NULL, &status));
    EQ(type_of(whole), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    EQ(step_of(whole), 7);

    REFUSED(clLinkProgram(context, 0, NULL, NULL, 1, &header, NULL, NULL, &status), CL_INVALID_OPERATION);
    cl_program broken = clLinkProgram(context, 0, NULL, NULL, 1, &user, NULL, NULL, &status);
    EQ(status, CL_LINK_PROGRAM_FAILURE);
    TRUE(strstr(TEXT(clGetProgramBuildInfo, broken, device, CL_PROGRAM_BUILD_LOG), "step_size"));
}

CASE(advertised_features_are_defined)
{
    cl_name_version features[64];
    size_t size;
    OK(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, sizeof features, features, &size));
    char source[16384] = "kernel void k(void) {}\n#if defined __opencl_c_pipes || !defined __IMAGE_SUPPORT__\n#error\n#endif\n";
    for (size_t i = 0; i < size / sizeof *features; i++)
        sprintf(source + strlen(source), "#ifndef %s\n#error %s\n#endif\n", features[i].name, features[i].name);
    build(source, "-cl-std=CL3.0");
}
