// run: global=32 local=16 args=zero:128,zero:128
kernel void wrong_fence_for_global(global int *stage, global int *out) {
  int i = get_global_id(0);
  stage[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = stage[i ^ 1]; // BUG: data-race
}

// run: global=32 local=16 args=zero:128
kernel void wrong_fence_for_local(global int *out) {
  local int tile[16];
  tile[get_local_id(0)] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)] = tile[get_local_id(0) ^ 1]; // BUG: data-race
}

// run: global=32 local=16 args=zero:128,int:3
kernel void no_barrier_before_reuse(global int *out, int rounds) {
  local int tile[16];
  int l = get_local_id(0), v = l;
  for (int r = 0; r < rounds; r++) {
    tile[l] = v; // BUG: data-race
    barrier(CLK_LOCAL_MEM_FENCE);
    v += tile[15 - l];
  }
  out[get_global_id(0)] = v;
}

// run: global=256 local=128 args=ro:1024,zero:8,local:512
kernel void scan_in_place(global const int *in, global int *out, local int *s) {
  int l = get_local_id(0);
  s[l] = in[get_global_id(0)];
  for (int d = 1; d < 128; d *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l >= d) s[l] += s[l - d]; // BUG: data-race
  }
}

// run: global=200 local=100 args=ro:800,zero:8,local:400
kernel void reduction(global const int *in, global int *out, local int *s) {
  int l = get_local_id(0);
  s[l] = in[get_global_id(0)];
  for (int d = 64; d > 0; d /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < d && l + d < 100) s[l] += s[l + d];
  }
  if (l == 0) out[get_group_id(0)] = s[0];
}

// run: global=16 local=16 args=zero:64
kernel void lanes_write_one_word(global int *out) {
  out[get_global_id(0) / 2] = get_global_id(0); // BUG: data-race
}

// run: global=64 local=16 args=zero:64
kernel void groups_write_one_word(global int *out) {
  out[get_local_id(0)] = get_global_id(0); // BUG: data-race
}

// run: global=65536 local=64 args=zero:4
kernel void same_value(global int *changed) {
  *changed = 1; // NOTE: data-race
}

// run: global=16 local=16 args=zero:128
kernel void reader_then_writes(global int *data) {
  int v = data[0];
  if (get_global_id(0) == 15) data[0] = v + 1; // BUG: data-race
}

// run: global=64 local=16 args=zero:512
kernel void all_read_then_last_group_writes(global int *data) {
  int v = data[0];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_global_id(0) == 63) data[0] = v + 1; // BUG: data-race
}

// run: global=16 local=16 args=zero:512
kernel void all_read_then_one_writes(global int *data) {
  int v = data[0];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_global_id(0) == 3) data[0] = v + 1;
}

// run: global=64 local=16 args=zero:64,ro:256
kernel void neighbouring_bytes(global char *out, global const int *in) { out[get_global_id(0)] += in[get_global_id(0)]; }

// run: global=16 local=16 args=zero:128
kernel void byte_within_a_word(global int *out) {
  int i = get_global_id(0);
  out[i] = i + 1;
  ((global char *)out)[4 * i + 6] = 9; // BUG: data-race
}

// run: global=16 local=16 args=zero:512
kernel void overlapping_vectors(global int *out) {
  vstore4((int4)(get_global_id(0)), 0, out + 3 * get_global_id(0)); // BUG: data-race
}

// run: global=16 local=16 args=zero:128
kernel void components_of_one_vector(global int4 *out) {
  int i = get_global_id(0);
  if (i & 1) out[i / 2].x += i;
  else out[i / 2].yz = (int2)(i);
}

// run: global=16 local=16 args=rw:128,again
kernel void one_buffer_twice(global const int *in, global int *out) {
  out[get_global_id(0)] = in[get_global_id(0) + 1]; // BUG: data-race
}

// run: global=16 local=16 args=rw:128,again
kernel void in_place(global const int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)] + 1; }

// run: global=8x8 local=4x4 args=rw:256
kernel void transpose_in_place(global int *m) {
  int x = get_global_id(0), y = get_global_id(1);
  m[y * 8 + x] = m[x * 8 + y]; // BUG: data-race
}

// run: global=6x5x3 local=4x2x2 args=rw:360
kernel void uneven_groups(global int *m) {
  local int tile[16];
  tile[get_local_linear_id()] = m[get_global_linear_id()];
  barrier(CLK_LOCAL_MEM_FENCE);
  m[get_global_linear_id()] = tile[0];
}

// run: global=32 local=16 args=zero:8
kernel void cleared_without_a_barrier(global int *out) {
  local int count;
  if (get_local_id(0) == 0) count = 0;
  atomic_inc(&count); // BUG: data-race
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) out[get_group_id(0)] = count;
}

// run: global=32 local=16 args=zero:8,zero:128
kernel void read_while_counting(global int *count, global int *out) {
  int mine = atomic_inc(count);
  out[mine] = *count; // BUG: data-race
}

// run: global=64 local=16 args=zero:64
kernel void cleared_by_the_first_group(global int *bins) {
  if (get_group_id(0) == 0) bins[get_local_id(0)] = 0; // BUG: data-race
  barrier(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(&bins[get_local_id(0)]);
}

// run: global=64 local=16 args=zero:4,zero:256
kernel void append(global int *count, global int *list) { list[atomic_inc(count)] = get_global_id(0); }

// run: global=64 local=16 args=zero:4
kernel void float_sum(global float *sum) {
  union { uint bits; float value; } old, next;
  do {
    old.value = *sum;
    next.value = old.value + 1;
  } while (atomic_cmpxchg((volatile global uint *)sum, old.bits, next.bits) != old.bits);
}

#define LOCK(l) while (atomic_exchange_explicit(l, 1, memory_order_acquire)) {}
#define UNLOCK(l) atomic_store_explicit(l, 0, memory_order_release)

// run: global=256 local=16 args=zero:8,zero:4
kernel void lock(global atomic_int *locks, global int *total) {
  LOCK(locks);
  *total += get_global_id(0);
  UNLOCK(locks);
}

// run: global=32 local=16 args=zero:8,zero:4
kernel void two_locks(global atomic_int *locks, global int *total) {
  global atomic_int *own = locks + get_global_id(0) % 2;
  LOCK(own);
  *total += get_global_id(0); // BUG: data-race
  UNLOCK(own);
}

// run: global=32 local=16 args=zero:8,zero:4
kernel void after_unlocking(global atomic_int *locks, global int *total) {
  LOCK(locks);
  int v = *total;
  UNLOCK(locks);
  *total = v + 1; // BUG: data-race
}

// run: global=32 local=16 args=zero:8,zero:4
kernel void relaxed_lock(global atomic_int *locks, global int *total) {
  while (atomic_exchange_explicit(locks, 1, memory_order_relaxed)) {}
  *total += 1; // BUG: data-race
  atomic_store_explicit(locks, 0, memory_order_relaxed);
}

// run: global=128 local=16 args=zero:8,zero:4
kernel void lock_with_fences(volatile global int *lock, global int *total) {
  for (bool done = false; !done;)
    if (atomic_cmpxchg(lock, 0, 1) == 0) {
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      *total += 1;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      *lock = 0;
      done = true;
    }
}

// run: global=32 local=16 args=zero:8
kernel void local_lock(global int *out) {
  local atomic_int lock;
  local int total;
  if (get_local_id(0) == 0) total = 0, atomic_init(&lock, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  LOCK(&lock);
  total++;
  UNLOCK(&lock);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) out[get_group_id(0)] = total;
}

// run: global=256 local=16 args=zero:4,raw:1024,zero:64
kernel void last_group(global int *done, global int *partial, global int *out) {
  local bool last;
  int l = get_local_id(0);
  partial[get_global_id(0)] = l;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 0) last = atomic_inc(done) == get_num_groups(0) - 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!last) return;
  for (int g = 0; g < get_num_groups(0); g++) out[l] += partial[g * 16 + 15 - l];
  if (l == 0) *done = 0;
}

// run: global=64 local=16 args=zero:4,zero:16,zero:4
kernel void last_group_without_a_fence(global int *done, global int *partial, global int *out) {
  if (get_local_id(0) != 0) return;
  partial[get_group_id(0)] = 1; // BUG: data-race
  if (atomic_inc(done) == 3) *out = partial[0] + partial[1] + partial[2] + partial[3];
}

// run: global=64 local=16 args=zero:4,zero:16,zero:4
kernel void written_after_the_fence(global int *done, global int *partial, global int *out) {
  if (get_local_id(0) != 0) return;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  partial[get_group_id(0)] = 1; // BUG: data-race
  if (atomic_inc(done) == 3) *out = partial[0] + partial[1] + partial[2] + partial[3];
}

// run: global=8 local=1 args=zero:32,zero:32
kernel void chain_of_flags(global atomic_int *ready, global int *data) {
  int g = get_group_id(0), sum = 1;
  if (g > 0) {
    while (!atomic_load_explicit(&ready[g - 1], memory_order_relaxed)) {}
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    for (int i = 0; i < g; i++) sum += data[i];
  }
  data[g] = sum;
  atomic_store(&ready[g], 1);
}

// run: global=2 local=1 args=zero:32,zero:32
kernel void flag_read_relaxed(global atomic_int *ready, global int *data) {
  if (get_group_id(0) == 0) {
    data[0] = 1;
    atomic_store(ready, 1);
  } else {
    while (!atomic_load_explicit(ready, memory_order_relaxed)) {}
    data[1] = data[0]; // BUG: data-race
  }
}

// run: global=128 local=64 args=zero:512,int:3
kernel void subgroup_barrier(global int *out, int rounds) {
  local int tile[64];
  int l = get_local_id(0), v = l;
  for (int r = 0; r < rounds; r++) {
    tile[l] = v;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    v += tile[l ^ 1] + tile[l & ~3];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = v;
}

// run: global=128 local=64 args=zero:512
kernel void across_subgroups(global int *out) {
  local int tile[64];
  tile[get_local_id(0)] = 1;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[63 - get_local_id(0)]; // BUG: data-race
}

// run: global=64 local=32 args=rw:256
kernel void collectives(global int *data) {
  int v = data[get_global_id(0)];
  data[get_global_id(0)] = work_group_reduce_add(v) + work_group_scan_inclusive_add(v) + work_group_broadcast(v, 3) + sub_group_reduce_max(v);
}

// run: global=16 local=16 args=ro:64,zero:64
kernel void async_copy_not_awaited(global const int *in, global int *out) {
  local int tile[16];
  event_t e = async_work_group_copy(tile, in, 16, 0);
  out[get_global_id(0)] = tile[15 - get_local_id(0)]; // BUG: data-race
  wait_group_events(1, &e);
}

// run: global=16 local=16 args=zero:64
kernel void async_copy_without_a_barrier(global int *out) {
  local int tile[16];
  tile[get_local_id(0)] = 1; // BUG: data-race
  event_t e = async_work_group_copy(out, tile, 16, 0);
  wait_group_events(1, &e);
}

// run: global=32 local=16 args=ro:320,raw:160
kernel void async_copies(global const int *in, global int *out) {
  local int tile[20];
  event_t e = async_work_group_strided_copy(tile, in + 40 * get_group_id(0), 20, 2, 0);
  wait_group_events(1, &e);
  tile[get_local_id(0)] += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  e = async_work_group_copy(out + 20 * get_group_id(0), tile, 20, 0);
  wait_group_events(1, &e);
}

global int launches;

// run: global=16 local=16 args=int:0
kernel void program_variable(int unused) {
  launches++; // BUG: data-race 'launches'
}

typedef struct { int a, b, c; } Triple;

// run: global=16 local=16 args=rw:256
kernel void struct_copies(global Triple *items) {
  items[get_global_id(0)] = items[get_global_id(0) + 1]; // BUG: data-race
}

// run: global=16 local=16 args=links:64
kernel void through_pointers_from_memory(global int *global *links) {
  links[get_global_id(0) % 2][get_global_id(0) / 4] = get_global_id(0); // BUG: data-race
}

// run: global=2 local=2 args=zero:8,int:1100000
kernel void more_barriers_than_a_stamp_counts(global int *out, int rounds) {
  for (int r = 0; r < rounds; r++) {
    out[(get_local_id(0) + r) % 2] += 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

// run: global=16 local=16 args=zero:64
kernel void same_struct(global Triple *items) {
  Triple t = {1, 2, 3};
  items[0] = t; // NOTE: data-race
  __builtin_memset(items + 1, 7, sizeof t); // NOTE: data-race
  t.c = get_global_id(0);
  items[2] = t; // BUG: data-race
}

// run: global=8 local=8 args=zero:4,zero:64
kernel void reset_while_counting(global int *count, global int *list) {
  list[atomic_inc(count)] = 1;
  if (get_local_id(0) == 7) *count = 0; // BUG: data-race
}

// run: global=8 local=8 args=zero:4,zero:64,zero:4
kernel void unrelated_counter(global int *count, global int *list, global int *base) {
  list[atomic_inc(count) + *base] = 1;
  if (get_local_id(0) == 7) *base = 7; // BUG: data-race
}

// run: global=16 local=16 args=rw:256,zero:256
kernel void swizzle_beside_a_write(global int4 *points, global int3 *out) {
  int i = get_global_id(0), next = (i + 1) % 16;
  points[i].w = 99;
  out[i] = points[next].xyz + points[next].lo.y;
  out[i].xy += points[next].hi; // BUG: data-race
}

// run: global=48 local=12 args=rw:192,rw:256,int:4
kernel void components_by_subscript(global int4 *fours, global float3 *threes, int n) {
  local short4 shared[3];
  int i = get_global_id(0), l = get_local_id(0);
  shared[l / n][l % n] = i;
  fours[i / n][i % n] += shared[l / n][l % n];
  threes[i / 3][i % 3] = i;
  if (i == 0) threes[0][n - 1] = 1; // BUG: out-of-bounds write at index 3
}

// run: global=8 local=8 args=zero:32,int:3
kernel void one_component_by_subscript(global int4 *out, int n) {
  out[0][get_global_id(0) % n] = get_global_id(0); // BUG: data-race
}
