// Kernels whose results, printed text and counters must be the same on every device.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL(name, ...) __attribute__((intel_reqd_sub_group_size(32))) \
    kernel void name(global uint *out, global const uint *in, ##__VA_ARGS__)
#define I get_global_id(0)
#define L get_local_id(0)

KERNEL(prints) { if (L == 1) printf("%s %u %v2d %.2f\n", "item", in[I], (int2)(1, -2), 1.5f); }

KERNEL(aliased) { uint before = in[I]; out[I] = before + 1; out[I] = in[I] * 3 + before; }

KERNEL(tall_grid)
{
    size_t y = get_global_id(1);
    atomic_add(&out[y / 4], y + I + 7 * get_group_id(1) + get_local_size(0) * get_local_size(1) + get_num_groups(1) + get_global_id(2));
}

KERNEL(brief) { if (I % 7) atomic_add(&out[I], get_group_id(0) * get_global_id(1) + L + get_num_groups(0)); }

KERNEL(blind) { out[(get_global_id(1) - 9) * 251 + I - 5] += I * get_global_id(1) + get_global_size(0); }

KERNEL(much_local_memory, local uint *given)
{
    local uint big[15000];
    for (uint i = L; i < 15000; i += 128)
        big[i] = in[i], given[i % 128 + 4800] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = big[in[I] % 15000] + given[4800 + (L + 1) % 128];
}

constant uint table[4] = {3, 1, 4, 1};
global uint cells[128] = {7, 8};
global uint *global second = &cells[1];

KERNEL(variables) { out[I] = table[in[I] % 4] + *second + cells[0]; atomic_inc(&cells[2]); }

uint space_of(uint *p) { return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0) + 8 * *p; }

KERNEL(generic_pointers, local uint *given)
{
    uint own = 5;
    given[L] = L;
    uint *p = in[I] % 3 == 0 ? (uint *)&out[I] : in[I] % 3 == 1 ? (uint *)&given[L] : &own;
    out[I] = space_of(p);
}

KERNEL(halves)
{
    half x = in[I] % 1000, y = vload_half(0, (half *)&(ushort){0x3000 + I % 0x2000});
    half2 pair = (half2)(x, y) * (half2)(y, 3);
    out[I] = as_uint(pair) + as_ushort(fmax(x / y, sqrt(x))) + as_ushort(fma(x, y, y)) + as_ushort((half)((double)in[I] / 99999));
}

KERNEL(atomics, local atomic_uint *given)
{
    if (L == 0)
        atomic_store(given, 1000);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_sub_explicit(given, L, memory_order_acq_rel, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_xor((global atomic_uint *)&out[L], atomic_load(given) * in[I]);
    atom_add((global ulong *)out + 100, (ulong)in[I] << 9);
    atomic_fetch_max_explicit((global atomic_float *)out + 300, 1e30f * I, memory_order_relaxed, memory_scope_device);
    local float total;
    total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add((local atomic_float *)&total, (float)L);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[301], total);
}

KERNEL(collectives)
{
    uint x = in[I], sum = work_group_scan_exclusive_add(x) + work_group_broadcast(x, 77) + sub_group_reduce_max((ulong)x << 20);
    for (uint i = 0; i < x % 5; i++)
        if (x >> i & 64)
            sum += sub_group_non_uniform_scan_inclusive_add(x) + sub_group_ballot(x & 1).x;
    out[I] = sum + as_uint(sub_group_reduce_add((float)x)) + sub_group_shuffle_xor((uchar)x, 3);
}

typedef struct { uint words[37]; } record;

KERNEL(wide_accesses, local uint *given)
{
    for (uint i = L; i < 5000; i += 128)
        given[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    record r = ((global const record *)in)[in[I] % 1000];
    uint4 v = vload4(0, in + in[I] % 999) + vload4(L, given + 1) + ((local uint4 *)given)[in[I] % 64];
    out[I] = r.words[in[I] % 37] + v.x + v.w + vload3(L, given).z + ((local uchar *)given)[in[I] % 777] + ((local ulong *)given)[L * 2];
}

// Reports whether a float is further from the truth than some units in the last place.
bool strays(float got, double want, double ulps)
{
    if (isnan(want) || isinf((float)want))
        return isnan(want) ? !isnan(got) : got != (float)want;
    return !(fabs(got - want) <= ulps * ldexp(1.0, max(ilogb(want), -126) - 23));
}

KERNEL(math_is_within_its_bounds)
{
    uint bad = 0;
    for (uint i = 0; i < 16; i++) {
        float x = as_float(in[I] + i * 40503), y = as_float(in[I ^ (i * 77)] * 31), small = (int)in[I] * 0x1p-24f / (1 + i * i * i);
        bad |= strays(x / y, (double)x / y, 2.5) | strays(sqrt(x), sqrt((double)x), 3) << 1 | strays(rsqrt(x), rsqrt((double)x), 2) << 2 |
               strays(exp2(small), exp2((double)small), 3) << 3 | strays(exp(small), exp((double)small), 3) << 4 |
               strays(log(x), log((double)x), 3) << 5 | strays(sin(x), sin((double)x), 4) << 6 |
               strays(pow(fabs(small), 1.5f), pow(fabs((double)small), 1.5), 16) << 7 |
               (fabs(native_sin(small / 64) - sin(small / 64)) > 0x1p-11f) << 8;
    }
    out[I] = bad;
}

// So many groups that a block runs several, with their loads made ahead.
KERNEL(brief_tree, local uint *tree)
{
    size_t group = get_global_id(1) * get_num_groups(0) + get_group_id(0);
    tree[L] = in[in[(group + L) % 65536] % 65536];
    for (uint active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (L < active)
            tree[L] += tree[L + active];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (L == 63)
        atomic_add(&out[group % 65536], tree[0]);
}
