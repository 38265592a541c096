/* Memory bandwidth of streaming kernels, beside C loops that are tuned for it: all cores, the widest
 * vectors, huge pages, staggered arrays, and the better of plain and non-temporal stores. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <immintrin.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifdef __AVX512F__
typedef __m512 Vector;
#define STREAM _mm512_stream_ps
#else
typedef __m256 Vector;
#define STREAM _mm256_stream_ps
#endif

enum { FLOATS = 1 << 26, BYTES = FLOATS * sizeof(float), VECTORS = BYTES / sizeof(Vector), ROUNDS = 10 };

/* Each case: its name, the arrays that it moves, and what it stores in a[i]. */
#define CASES(X) X(copy, 2, b[i]) X(triad, 3, b[i] + 3.0f * c[i]) X(saxpy, 3, a[i] + 3.0f * b[i])

#define LOOP(name, arrays, value)                                      \
    static void name(Vector *a, Vector *b, Vector *c, int bypass)      \
    {                                                                  \
        _Pragma("omp parallel for") for (long i = 0; i < VECTORS; i++) \
            if (bypass)                                                \
                STREAM((float *)&a[i], value);                         \
            else                                                       \
                a[i] = value;                                          \
    }
CASES(LOOP)

#define KERNEL(name, arrays, value) \
    "kernel void " #name "(global float *a, global float *b, global float *c) { size_t i = get_global_id(0); a[i] = " #value "; }"
static const char *source = CASES(KERNEL);

#define ROW(name, arrays, value) {#name, arrays, name},
static const struct {
    const char *name;
    int arrays;
    void (*loop)(Vector *, Vector *, Vector *, int);
} cases[] = {CASES(ROW)};

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "stream: %s failed with %d\n", what, status);
        exit(1);
    }
}

static Vector *new_array(int number)
{
    const size_t huge = 2 << 20;
    char *memory = aligned_alloc(huge, BYTES + huge);
    check(!memory, "an allocation");
    madvise(memory, BYTES + huge, MADV_HUGEPAGE);
    Vector *array = (Vector *)(memory + number * 1152);
#pragma omp parallel for
    for (long i = 0; i < VECTORS; i++)
        array[i] = (Vector){0} + 1.0f;
    return array;
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "finding a CPU");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "the build");

    Vector *arrays[3];
    cl_mem buffers[3];
    for (int i = 0; i < 3; i++) {
        arrays[i] = new_array(i);
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, arrays[i], &status);
        check(status, "a buffer");
    }

    puts("case\tdriver GB/s\tC GB/s\tratio");
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        cl_kernel kernel = clCreateKernel(program, cases[c].name, NULL);
        for (int i = 0; i < 3; i++)
            clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
        double driver = INFINITY, native = INFINITY;
        for (int round = 0; round < 2 * ROUNDS; round++) {
            double start = omp_get_wtime();
            check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){FLOATS}, NULL, 0, NULL, NULL), "a launch");
            check(clFinish(queue), "a launch");
            double middle = omp_get_wtime();
            cases[c].loop(arrays[0], arrays[1], arrays[2], round % 2);
            driver = fmin(driver, middle - start);
            native = fmin(native, omp_get_wtime() - middle);
        }
        double gigabytes = 1e-9 * cases[c].arrays * BYTES;
        printf("%s\t%.1f\t%.1f\t%.2f\n", cases[c].name, gigabytes / driver, gigabytes / native, native / driver);
    }
    return 0;
}
