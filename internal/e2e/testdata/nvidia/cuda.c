/* A stand-in for libcuda.so.1, with one card whose memory is the host's and whose kernels do nothing. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, INVALID_CONTEXT = 201, MAX_BLOCKS = 4096 };

static _Thread_local uintptr_t contexts[8];
static _Thread_local int depth;
static struct { char *start; size_t size; } blocks[MAX_BLOCKS];
static _Atomic int block_count;

_Atomic int mock_grids;

#define SUCCEEDS(name) int name() { return 0; }
#define IN_CONTEXT(name) int name() { return depth ? 0 : INVALID_CONTEXT; }
#define MAKES(name) int name(uintptr_t *made) { return *made = 1, 0; }
#define ALLOCATES(name) int name(void **made, size_t size) { return allocate(made, size); }

static int allocate(void **made, size_t size)
{
    int i = block_count++ % MAX_BLOCKS;
    *made = blocks[i].start = aligned_alloc(256, blocks[i].size = size);
    return 0;
}

SUCCEEDS(cuInit) SUCCEEDS(cuMemFree_v2) SUCCEEDS(cuMemFreeHost) SUCCEEDS(cuModuleUnload) SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuMemcpy2DAsync_v2) SUCCEEDS(cuMemsetD16Async)
SUCCEEDS(cuMemAddressReserve) SUCCEEDS(cuMemAddressFree) SUCCEEDS(cuMemCreate) SUCCEEDS(cuMemRelease)
SUCCEEDS(cuMemMap) SUCCEEDS(cuMemUnmap) SUCCEEDS(cuMemSetAccess) SUCCEEDS(cuMemsetD8Async)
IN_CONTEXT(cuCtxSynchronize) IN_CONTEXT(cuStreamQuery) IN_CONTEXT(cuStreamSynchronize)
IN_CONTEXT(cuEventRecord) IN_CONTEXT(cuEventQuery) IN_CONTEXT(cuEventSynchronize)
MAKES(cuDevicePrimaryCtxRetain) MAKES(cuModuleLoadDataEx) MAKES(cuModuleGetFunction) MAKES(cuStreamCreate) MAKES(cuEventCreate)
MAKES(cuTexObjectCreate) SUCCEEDS(cuTexObjectDestroy)
ALLOCATES(cuMemAlloc_v2) ALLOCATES(cuMemAllocManaged) ALLOCATES(cuMemHostAlloc)

int cuDriverGetVersion(int *version) { return *version = 13000, 0; }
int cuGetErrorString(int error, const char **text) { return *text = "an error of the mock", 0; }
int cuCtxGetCurrent(uintptr_t *context) { return *context = contexts[depth], 0; }
int cuCtxPushCurrent_v2(uintptr_t context) { return contexts[++depth] = context, 0; }
int cuCtxPopCurrent_v2(uintptr_t *context) { return *context = contexts[depth--], 0; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGet(int *card) { return *card = 0; }
int cuDeviceGetName(char *name) { return strcpy(name, "Mock GPU"), 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { return *bytes = 1 << 30, 0; }
int cuFuncGetAttribute(int *value, int attribute) { return *value = attribute == 4 ? 40 : 0, 0; }
int cuEventElapsedTime(float *milliseconds) { return *milliseconds = 0.001f, 0; }
int cuLaunchKernel(void) { return mock_grids++, 0; }
int cuMemcpyAsync(void *to, const void *from, size_t size) { return memmove(to, from, size), 0; }

int cuMemsetD32Async(uint32_t *to, uint32_t value, size_t count)
{
    while (count--)
        *to++ = value;
    return 0;
}

/* It peaks at 1.024 TFLOP/s and 128 GB/s. */
int cuDeviceGetAttribute(int *value, int attribute)
{
    static const int values[128] = {
        [2] = 1024, 1024, 64, INT32_MAX, 65535, 65535, [13] = 1000000, [16] = 4, [36] = 1000000, 512, 1 << 20, 2048,
        [75] = 9, [81] = 228 << 10, 64 << 10, [97] = 227 << 10, [106] = 32, [111] = 1024};
    return *value = values[attribute], 0;
}

int cuPointerGetAttribute(int *type, int attribute, char *address)
{
    for (int i = 0; i < MAX_BLOCKS; i++)
        if ((size_t)(address - blocks[i].start) < blocks[i].size)
            return *type = 2, 0;
    return INVALID_VALUE;
}
