// run: global=32 local=16 args=ro:128,zero:128,int:1
kernel void chosen_pointer(global const int *in, global int *out, int shift) {
  int i = get_global_id(0);
  global const int *p = i & 1 ? in + shift : out;
  if (p[i] == -5) out[i] = 1; // BUG: out-of-bounds 'in'
}

// run: global=32 local=16 args=sub:128,sub:128
kernel void walking_pointer(global int *a, global int *b) {
  if (get_global_id(0) == 0)
    for (global int *p = a; p <= a + 32; p++) *p = 0; // BUG: out-of-bounds offset 128
}

// run: global=32 local=16 args=sub:128,sub:128,int:0
kernel void pointer_in_array(global int *a, global int *b, int which) {
  global int *both[2] = {a, b};
  both[which][get_global_id(0) + 1] = 1; // BUG: out-of-bounds 'a'
}

// run: global=32 local=16 args=sub:128,sub:128,int:1
kernel void end_pointer_in_array(global int *a, global int *b, int which) {
  global int *ends[2] = {a + 31, b + 32};
  ends[which][-1 - (int)get_global_id(0)] = 1;
}

// run: global=16 local=16 args=zero:64,int:1
kernel void private_pointers_in_array(global int *out, int which) {
  int a[2] = {1, 2}, b[3];
  int *both[2] = {a, b + 3};
  for (int i = 1; i <= 3; i++) both[which][-i] = i;
  out[get_global_id(0)] = b[0] + both[1 - which][1];
  out[get_global_id(0)] += both[1 - which][2]; // BUG: out-of-bounds private 'a'
}

void put(int *p, int i) { p[i] = i; } // BUG: out-of-bounds local 'tile' in generic_pointer

// run: global=16 local=16 args=zero:256,int:1
kernel void generic_pointer(global int *out, int shift) {
  local int tile[16];
  int i = get_global_id(0);
  put(i & 1 ? (int *)tile : (int *)out, i + shift);
}

// run: global=16 local=16 args=zero:64,int:4
kernel void array_never_read(global int *out, int n) {
  int unused[4];
  unused[n] = 1; // BUG: out-of-bounds 'unused'
}

// run: global=16 local=16 args=zero:64
kernel void literal_index(global int *out) {
  int t[2] = {1, 2}, k = 2;
  out[get_global_id(0)] = t[k]; // BUG: out-of-bounds 't'
}

// run: global=16 local=16 args=ro:64
kernel void load_never_used(global const int *in) {
  int v = in[get_global_id(0) + 1]; // BUG: out-of-bounds
}

constant int weights[3] = {1, 2, 1};

// run: global=16 local=16 args=zero:64
kernel void constant_table(global int *out) {
  out[get_global_id(0)] = weights[get_global_id(0) % 4]; // BUG: out-of-bounds constant 'weights', which has 12 bytes
}

// run: global=16 local=16 args=ro:32,zero:64
kernel void constant_argument(constant int *in, global int *out) {
  out[get_global_id(0)] = in[get_global_id(0)]; // BUG: out-of-bounds constant 'in'
}

// run: global=32 local=16 args=local:60,local:64
kernel void local_argument(local int *a, local int *b) {
  a[get_local_id(0)] = 1; // BUG: out-of-bounds local 'a', which has 60 bytes
  b[get_local_id(0)] = 1;
}

// run: global=16 local=16 args=ro:252,zero:256
kernel void vector_over_the_end(global const int *in, global int *out) {
  int4 v = vload4(get_global_id(0), in); // BUG: out-of-bounds 16 bytes at offset 240
  vstore4(v, get_global_id(0), out);
}

// run: global=16 local=16 args=ro:192,zero:192
kernel void vectors_of_three(global const float *in, global float *out) {
  vstore3(vload3(get_global_id(0), in), get_global_id(0), out);
}

// run: global=16 local=16 args=zero:32
kernel void atomic_outside(global int *bins) {
  atomic_inc(&bins[get_global_id(0) % 9]); // BUG: out-of-bounds atomic
}

// run: global=32 local=16 args=ro:124,zero:128
kernel void async_copy_too_long(global const int *in, global int *out) {
  local int tile[16];
  event_t e = async_work_group_copy(tile, in + 16 * get_group_id(0), 16, 0); // BUG: out-of-bounds 'in'
  wait_group_events(1, &e);
  out[get_global_id(0)] = tile[15 - get_local_id(0)];
}

// run: global=16 local=16 args=zero:64,zero:60
kernel void second_result(global float *out, global float *whole) {
  out[get_global_id(0)] = fract(1.5f, whole + get_global_id(0)); // BUG: out-of-bounds 'whole'
}

typedef struct { int a[5]; } Five;

// run: global=16 local=16 args=ro:320,zero:316
kernel void struct_copy(global const Five *in, global Five *out) {
  out[get_global_id(0)] = in[get_global_id(0)]; // BUG: out-of-bounds 20 bytes at offset 300
}

// run: global=16 local=16 args=zero:64,int:5
kernel void copy_of_any_size(global char *out, int n) {
  char text[8] = "abcdefg";
  if (get_global_id(0) == 0) __builtin_memcpy(out + 60, text, n); // BUG: out-of-bounds 5 bytes
  __builtin_memcpy(out + 100, text, n - 5);
}

// run: global=16 local=16 args=zero:64,null
kernel void null_argument(global int *out, global const int *optional) {
  if (optional) out[0] = *optional;
  out[get_global_id(0)] = optional[1]; // BUG: out-of-bounds null pointer
}

// run: global=16 local=16 args=zero:64,int:0
kernel void pointer_left_null(global int *out, int wanted) {
  global int *p = 0;
  if (wanted) p = out;
  p[get_global_id(0)] = 1; // BUG: out-of-bounds
}

// run: global=16 local=16 args=sub:128,sub:128
kernel void through_an_integer(global int *a, global int *b) {
  *(global int *)((ulong)a + 8 * (get_global_id(0) + 1)) = 1; // BUG: out-of-bounds 'a'
}

// run: global=16 local=16 args=zero:64,zero:64
kernel void distance_between_buffers(global int *a, global int *b) {
  ulong distance = (ulong)b - (ulong)a;
  ((global int *)((ulong)a + distance))[get_global_id(0)] = 1;
}

// run: global=16 local=16 args=links:64,zero:64
kernel void pointer_from_memory(global int *global *links, global int *out) {
  out[get_global_id(0)] = links[1][get_global_id(0)];
  links[0][get_global_id(0) + 1] = 1; // BUG: out-of-bounds which has 64 bytes
}

typedef struct { int n; global int *data; } View;

// run: global=16 local=16 args=view:60
kernel void pointer_in_struct(View view) {
  view.data[get_global_id(0)] = 1; // BUG: out-of-bounds 'view.data'
}

// run: global=16 local=16 args=freed:64,zero:64
kernel void freed_argument(global int *gone, global int *out) {
  out[get_global_id(0)] = gone[get_global_id(0)]; // BUG: use-after-free 'gone'
}

// run: global=16 local=16 args=links:64
kernel void freed_pointer_from_memory(global int *global *links) {
  links[2][get_global_id(0)] = 1; // BUG: use-after-free
}

// run: global=16 local=16 args=zero:128,int:2
kernel void misaligned_word(global char *bytes, int shift) {
  *(global int *)(bytes + 4 * get_global_id(0) + shift) = 1; // BUG: misaligned multiple of 4
}

// run: global=16 local=16 args=zero:64,int:1
kernel void misaligned_local(global float *out, int shift) {
  local float tile[20];
  tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 first = *(local float4 *)(tile + 4 * shift) + vload4(1, tile + shift) + vload4(0, tile + 1);
  float4 second = *(local float4 *)(tile + shift); // BUG: misaligned
  out[get_global_id(0)] = first.x + second.y;
}

// run: global=16 local=16 args=zero:64
kernel void misaligned_private(global int *out) {
  char bytes[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  out[get_global_id(0)] = *(int *)(bytes + 1); // BUG: misaligned
}

typedef struct __attribute__((packed)) { char tag; int value; } Packed;

// run: global=16 local=16 args=zero:80
kernel void packed_struct(global Packed *items) { items[get_global_id(0)].value += 1; }

// run: global=16 local=16 args=ro:64
kernel void atomic_on_read_only(global int *in) {
  atomic_add(in, 1); // BUG: read-only-write
}

// run: global=1 local=1 args=int:1
kernel void write_to_constant(int i) {
  *(global int *)(ulong)&weights[i] = 1; // BUG: read-only-write
}

// run: global=1048576 local=64 args=zero:64
kernel void a_million_hits(global int *out) {
  out[16 + get_global_id(0)] = 1; // BUG: out-of-bounds
}

// run: global=8x8 local=8x8 args=zero:256
kernel void into_the_next_row(global int *out) {
  local int tile[9][8];
  int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = 0;
  if (y == 0) tile[8][x] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[y * 8 + x] = tile[y][x + 1]; // BUG: out-of-bounds index 8 is outside an array of 8 elements within local 'tile'
}

typedef struct { int values[4], count, more[1]; } Bag;

// run: global=4 local=4 args=zero:128,int:4
kernel void into_the_next_member(global Bag *bags, int n) {
  int i = get_global_id(0);
  bags[i].values[n] = 1; // BUG: out-of-bounds write at index 4
  bags[3].more[1 + i] = 1;
  bags[i].values[0] = ((int4)(1, 2, 3, 4))[n]; // BUG: out-of-bounds a vector of 4
}

// run: global=16 local=16 args=zero:64
kernel void pointers_over_all_rows(global int *out) {
  local int tile[4][4];
  local int *end = &tile[3][4];
  int l = get_local_id(0);
  (&tile[0][0])[l] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = end[-1] + ((local int *)tile)[l] + vload4(l / 4, tile[0]).x + *(tile[l / 8] + l / 2) + (&tile[l / 4][l % 4 + 1])[-1];
}

// run: global=16 local=16 args=sub:128,sub:128,int:1
kernel void stored_pointers_outside(global int *a, global int *b, int which) {
  global int *from[3] = {a + 40, b - 1, b + 8};
  from[which][get_global_id(0) + 1] = 1;
  from[which - 1][get_global_id(0)] = 1; // BUG: out-of-bounds 'a'
}

// run: global=4 local=4 args=rw:256,zero:256
kernel void component_of_a_misaligned_vector(global float *in, global float *out) {
  int i = get_global_id(0);
  ((global float4 *)(out + 4))[i].x = ((global float4 *)(in + 4 * i))->w + vload4(i, in + 1).z;
  out[i] = ((global float4 *)(in + 1))[i].y; // BUG: misaligned read of 16 bytes
  ((global float4 *)(out + 34))[i].z = 1; // BUG: misaligned write of 16 bytes
}

// run: global=16 local=16 args=sub:128,sub:128,int:17
kernel void rounded_down(global char *a, global char *b, int words) {
  int i = get_global_id(0);
  global int *first = (global int *)((ulong)(b + 7) & ~15ul);
  first[i] = 1;
  *(global int *)(((ulong)b & 3) + 4 * (ulong)i + (ulong)a) = 1;
  *(global int *)(4 * (ulong)(i + words) + ((ulong)a & ~3ul)) = 1; // BUG: out-of-bounds 'a'
}

constant int evens[2] = {0, 2}, odds[3] = {1, 3, 5};

// run: global=16 local=16 args=zero:64,int:2
kernel void chosen_table(global int *out, int n) {
  int i = get_global_id(0);
  out[i] = (i & 1 ? evens : odds)[n]; // BUG: out-of-bounds constant 'evens'
}

// run: global=16 local=16 args=zero:64,int:1
kernel void local_pointers_in_array(global int *out, int which) {
  local int ping[16], pong[16];
  local int *both[2] = {ping, pong};
  int l = get_local_id(0);
  both[which][l] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = both[which][l + 1]; // BUG: out-of-bounds local 'pong'
}

// run: global=16 local=16 args=view:64,zero:60
kernel void changed_struct_argument(View view, global int *other) {
  int i = get_global_id(0);
  if (i & 1) view.data = other;
  view.data[i] = 1; // BUG: out-of-bounds 'other'
}

typedef struct { int n; struct { global int *all[1]; } parts; } Nested;

// run: global=16 local=16 args=view:60
kernel void pointer_in_nested_struct(Nested nested) {
  nested.parts.all[0][get_global_id(0)] = 1; // BUG: out-of-bounds 'nested.parts.all[0]'
}

// run: global=4 local=4 args=ro:128,zero:30
kernel void unaligned_built_ins(global const char *in, global half *out) {
  int i = get_global_id(0);
  prefetch(in + 200, 8);
  float4 v = vload4(i, (global const float *)(in + 2)); // BUG: misaligned multiple of 4
  v += vloada_half4(i, (global const half *)(in + 2)); // BUG: misaligned multiple of 8
  vstore_half4(v, i, out); // BUG: out-of-bounds 'out'
}
