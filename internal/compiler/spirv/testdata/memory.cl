typedef struct { char c; float3 v; short s[3]; long l; } Padded;
typedef struct __attribute__((packed)) { char c; int i; long l; } Packed;
typedef struct Node { int n; global struct Node *next; } Node;

constant int primes[] = {2, 3, 5, 7};
constant int *constant third = &primes[2];
global Node last = {30, 0}, list[2] = {{10, &last}, {20, &last}};
global Packed packed = {1, 2, 3};

__attribute__((noinline)) Padded bump(Padded p, int n) {
    p.s[n % 3] += n, p.l = p.c + p.v.z;
    return p;
}

kernel void structs(global long *out, global const int *in) {
    int i = get_global_id(0);
    Padded p = {in[i], {1, 2, i}, {4, 5, 6}, 7}, q = bump(p, i);
    global Packed *row = (global Packed *)(out + 8 * i + 4);
    row[1] = packed;
    row[0].i = row[1].l + in[i];
    out[8 * i] = p.s[i % 3] + 100 * q.s[i % 3] + q.l;
    out[8 * i + 1] = list[i & 1].n * list[i & 1].next->n + *third + primes[i & 3];
}

__attribute__((noinline)) int where(int *p) { return *p + 2 * !!to_global(p) + 4 * !!to_local(p) + 8 * !!to_private(p); }

kernel void spaces(global int *out, global int *in) {
    local int shared[8];
    int i = get_global_id(0), own = 16, l = get_local_id(0);
    event_t e = async_work_group_strided_copy(shared, in + get_group_id(0), 8, 2, 0);
    wait_group_events(1, &e);
    out[i] = where(i % 3 == 0 ? (int *)&own : i % 3 == 1 ? (int *)&shared[7 - l] : (int *)&in[i]);
}

kernel void atomics(global int *out, global const int *in) {
    local int count;
    int i = get_global_id(0), expected = i;
    count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[16 + i] = atomic_inc(&count) + atomic_cmpxchg(out, i, i + 1);
    atomic_min(out + 1, in[i]), atomic_max((global uint *)out + 2, (uint)in[i]), atomic_xor(out + 3, in[i]);
    atomic_sub(out + 4, i), atomic_dec(out + 5), atomic_xchg(out + 6, i);
    global atomic_int *a = (global atomic_int *)out + 8;
    out[32 + i] = atomic_compare_exchange_strong(a, &expected, i + 2) + 2 * expected;
    atomic_store_explicit(a + 1, atomic_load_explicit(a + 1, memory_order_acquire) + i, memory_order_release);
    out[48 + i] = atomic_flag_test_and_set((global atomic_flag *)out + 10);
}
