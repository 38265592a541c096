// Kernels whose counters paper_test.go works out. Each takes two buffers and a number.
#define KERNEL(name, T) kernel void name(global T *a, global T *b, int n)
#define ID ((int)get_global_id(0))
#define LID ((int)get_local_id(0))

KERNEL(copy, float) { b[ID] = a[ID]; }
KERNEL(shifted, float) { b[ID] = a[ID + n]; }
KERNEL(strided, float) { b[ID] = a[ID * n]; }
KERNEL(strided_by_2, float) { b[ID] = a[ID * 2]; }
KERNEL(reversed, float) { b[ID] = a[n - ID]; }
KERNEL(broadcast, float) { b[ID] = a[n]; }
KERNEL(scrambled, float) { b[ID] = a[ID * 5 % 32 * n]; }
KERNEL(bytes, char) { b[ID] = a[ID]; }
KERNEL(vectors, float4) { b[ID] = a[ID]; }
KERNEL(vload, float) { vstore3(vload3(ID, a), ID, b + n); }
KERNEL(even_only, float) { if (ID % 2 == 0) b[ID] = a[ID]; }
KERNEL(first_few, float) { if (ID < n) b[ID] = a[ID]; }

KERNEL(transpose, float) {
    int x = get_global_id(0), y = get_global_id(1);
    b[x * n + y] = a[y * n + x];
}

typedef struct { int field[10]; } Record;
KERNEL(structs, Record) { b[ID] = a[ID]; }

#define BANKS(name, T, index)           \
    KERNEL(name, T) {                   \
        local T tile[1100];             \
        tile[LID] = 1;                  \
        barrier(CLK_LOCAL_MEM_FENCE);   \
        b[ID] = tile[index];            \
    }
BANKS(banks, float, LID * n)
BANKS(banks_by_32, float, LID * 32)
BANKS(banks_in_pairs, float, LID / 2 * n)
BANKS(banks_of_1, char, LID * n)
BANKS(banks_of_8, long, LID * n)
BANKS(banks_of_16, float4, LID * n)

KERNEL(columns, float) {
    local float tile[16 * 18];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y * 16 + x] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    b[y * 16 + x] = tile[x * n + y];
}

KERNEL(generic_pointer, int) {
    local int shared[64];
    int own[2] = {0, 0};
    int *p = LID < 8 ? (int *)&a[LID * 8] : LID < 12 ? (int *)&shared[LID % 2 * 32 + LID / 2] : (int *)&own[n];
    *p = 1;
}

KERNEL(ragged_loop, int) {
    for (int i = 0; i < LID; i++)
        b[ID] = i;
}

KERNEL(even_loop, int) {
    for (int i = 0; i < n; i++)
        b[ID] = i;
}

KERNEL(atomics, int) {
    for (int i = 0; i < n; i++) {
        atomic_inc(a);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

KERNEL(flops, float4) {
    float4 x = a[ID];
    b[ID] = x * x + x;
    b[ID] = fma(x, x, x) / x - fmax(x, 1.0f);
    b[ID] = dot(x, x);
    b[ID] = exp(x);
}

constant float weights[32] = {1, 2, 3};
KERNEL(constants, float) { b[ID] = weights[LID]; }

float twice(global float *p) { return *p + *p; }
KERNEL(inlined, float) {
    float x = twice(a + ID);
    b[ID] = x + twice(a + ID * 8);
}

KERNEL(lock, int) {
    while (atomic_cmpxchg(a, 0, 1) != 0) {}
    b[0]++;
    atomic_xchg(a, 0);
}

KERNEL(staged, float) {
    local float tile[64];
    event_t copied = async_work_group_copy(tile, a, 64, 0);
    wait_group_events(1, &copied);
    vstore_half(tile[LID], ID, (global half *)b);
}

KERNEL(two_entries, int) {
    int round = 0;
    if (LID < 16) goto middle;
top:
    a[ID] = round;
middle:
    b[ID] = round;
    if (++round < n) goto top;
}
