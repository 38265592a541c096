// Each work-item runs N independent chains of multiply-adds. The best N hides the latency of the
// arithmetic units and still fits in registers, so it depends on the device.
#define CHAINS(N)                                                              \
    kernel void chains##N(global float *out, int steps) {                      \
        size_t id = get_global_id(0);                                          \
        float x[N], sum = 0;                                                   \
        _Pragma("unroll") for (int i = 0; i < N; i++) x[i] = id + i;           \
        for (int step = 0; step < steps; step++) {                             \
            _Pragma("unroll") for (int i = 0; i < N; i++)                      \
                x[i] = mad(x[i], 0.75f, 1.5f);                                 \
        }                                                                      \
        _Pragma("unroll") for (int i = 0; i < N; i++) sum += x[i];             \
        out[id] = sum;                                                         \
    }

CHAINS(3)
CHAINS(6)
CHAINS(12)

// An update in place moves no byte that the source does not ask for. A copy would: a cache reads
// each line before it lets it be overwritten.
kernel void update(global int *data, int step) { data[get_global_id(0)] += step; }
