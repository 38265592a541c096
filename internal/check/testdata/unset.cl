// run: global=16 local=16 args=ro:64,zero:64
kernel void set_on_one_path(global const int *in, global int *out) {
  int x;
  if (in[get_global_id(0)] > 3) x = 1;
  out[get_global_id(0)] = x; // BUG: uninitialized private 'x'
}

// run: global=16 local=16 args=ro:64,zero:64
kernel void used_only_where_set(global const int *in, global int *out) {
  int x, v = in[get_global_id(0)];
  global int *p;
  if (v > 3) x = 1, p = out;
  int copy = x + 1;
  if (v > 5) p[get_global_id(0)] = copy;
  out[get_global_id(0)] += v > 3 && x ? x : 0;
}

// run: global=16 local=16 args=ro:64,zero:64
kernel void accumulator(global const float *in, global float *out) {
  float sum;
  for (int i = 0; i < 16; i++) sum += in[i];
  out[get_global_id(0)] = sqrt(sum); // BUG: uninitialized 'sum'
}

// run: global=16 local=16 args=zero:64
kernel void decides_a_branch(global int *out) {
  bool found;
  if (get_global_id(0) == 3) found = true;
  if (found) // BUG: uninitialized 'found' that was never written decides a branch
    out[get_global_id(0)] = 1;
}

// run: global=16 local=16 args=ro:64,zero:64
kernel void decides_an_address(global const int *in, global int *out) {
  char best;
  if (get_global_id(0) > 0) best = 2;
  int v = in[best & 7]; // BUG: uninitialized 'best' that was never written decides an address
  out[get_global_id(0)] = v;
}

// run: global=16 local=16 args=zero:64
kernel void pointer_never_set(global int *out) {
  global int *p;
  if (get_global_id(0) > 0) p = out;
  p[get_global_id(0)] = 1; // BUG: uninitialized 'p'
}

// run: global=16 local=16 args=zero:64,int:3
kernel void each_round_anew(global int *out, int rounds) {
  for (int r = 0; r < rounds; r++) {
    int x;
    if (r == 0) x = 1;
    out[get_global_id(0)] += x; // BUG: uninitialized 'x'
  }
}

// run: global=16 local=16 args=zero:64,int:7
kernel void array_partly_set(global int *out, int n) {
  int table[8];
  for (int i = 0; i < n; i++) table[i] = i;
  out[get_global_id(0)] = table[get_global_id(0) % 7];
  out[get_global_id(0)] += table[get_global_id(0) % 8]; // BUG: uninitialized 'table'
}

void find(int key, int *result) { if (key > 2) *result = key; }

// run: global=16 local=16 args=zero:64
kernel void result_not_set(global int *out) {
  int result;
  find(get_global_id(0), &result);
  out[get_global_id(0)] = result; // BUG: uninitialized 'result'
}

// run: global=16 local=16 args=raw:64,zero:64
kernel void buffer_never_written(global const int *in, global int *out) {
  out[get_global_id(0)] = in[get_global_id(0)] * 2; // BUG: uninitialized global 'in'
}

// run: global=16 local=16 args=raw:64
kernel void adds_to_its_output(global float *out) {
  out[get_global_id(0)] += 1; // BUG: uninitialized 'out'
}

// run: global=16 local=16 args=raw:16
kernel void bins_never_cleared(global int *bins) {
  atomic_inc(&bins[get_global_id(0) % 4]); // BUG: uninitialized 'bins'
}

// run: global=16 local=16 args=zero:16
kernel void local_bins_never_cleared(global int *out) {
  local int bins[4];
  int l = get_local_id(0);
  atomic_inc(&bins[l % 4]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < 4) out[l] = bins[l]; // BUG: uninitialized 'bins'
}

// run: global=32 local=16 args=zero:128,local:64
kernel void left_by_another_group(global int *out, local int *tile) {
  if (get_group_id(0) == 0) tile[get_local_id(0)] = 1;
  out[get_global_id(0)] = tile[get_local_id(0)]; // BUG: uninitialized local 'tile'
}

// run: global=16 local=16 args=raw:64,raw:128,int:10
kernel void copied_but_not_used(global const int *in, global int *out, int n) {
  local int tile[16];
  int l = get_local_id(0), unused;
  tile[l] = l < n ? l : in[l] + unused;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = tile[l % n];
  out[l + 16] = out[l] + 1;
}

// run: global=16 local=16 args=zero:64
kernel void through_local_memory(global int *out) {
  local int tile[16];
  int l = get_local_id(0), forgotten;
  tile[l] = l ? l : forgotten;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = tile[15 - l]; // BUG: uninitialized 'forgotten'
}

typedef struct { char tag; double value; short small; float3 at; } Padded;

Padded make(int i) {
  Padded p;
  p.tag = i, p.value = i, p.small = i;
  p.at.x = p.at.y = p.at.z = i;
  return p;
}

// run: global=16 local=16 args=raw:768,raw:768
kernel void padding(global Padded *out, global Padded *copies) {
  local Padded staged[16];
  int i = get_global_id(0);
  out[i].tag = 1, out[i].value = 2, out[i].small = 3, out[i].at = (float3)(4);
  copies[i] = out[i];
  staged[i] = make(i);
  out[i] = staged[i];
}

// run: global=16 local=16 args=zero:768
kernel void field_not_set(global Padded *out) {
  Padded p;
  p.tag = 1, p.value = 2, p.at = 0;
  out[get_global_id(0)] = p; // BUG: uninitialized 'p'
}

typedef struct { int kind; union { char small; long large; } as; } Tagged;

// run: global=16 local=16 args=zero:256
kernel void smaller_member(global Tagged *out) {
  Tagged t;
  t.kind = 0, t.as.small = 1;
  out[get_global_id(0)] = t;
}

// run: global=16 local=16 args=raw:256,raw:256
kernel void components(global float3 *threes, global float4 *fours) {
  int i = get_global_id(0);
  float3 v;
  float4 w;
  v.x = 1, v.yz = (float2)(2, i);
  w.xyz = v;
  threes[i] = v;
  threes[i].y = dot(w.xyz, threes[i]);
  fours[i] = cross(w, w);
  fours[i].lo = select(w, (float4)(0), (int4)(0, 0, 0, -1)).zw + shuffle(w, (uint2)(0, 2));
}

// run: global=16 local=16 args=zero:256
kernel void component_not_set(global float4 *out) {
  float4 w;
  w.xyz = 1;
  out[get_global_id(0)] = w * 2; // BUG: uninitialized 'w'
}

// run: global=16 local=16 args=zero:64,int:0
kernel void masked_away(global int *out, int mask) {
  int junk;
  union { int all; uchar first; } u;
  u.first = 7;
  out[get_global_id(0)] = (junk & mask) + (u.all & 0xff) + (uchar)u.all + (u.all << 24) + bitselect(1, junk, mask);
}

// run: global=32 local=32 args=zero:128
kernel void shuffled(global int *out) {
  int x;
  if (get_sub_group_local_id() == 0) x = 1;
  out[get_global_id(0)] = sub_group_broadcast(x, 0);
  out[get_global_id(0)] += sub_group_reduce_add(x); // BUG: uninitialized 'x'
}

// run: global=32 local=32 args=zero:128
kernel void across_the_group(global int *out) {
  int x;
  if (get_local_id(0) == 0) x = 1;
  out[get_global_id(0)] = work_group_broadcast(x, 0) + work_group_scan_exclusive_add(get_local_id(0) == 31 ? x : 1.0f);
  out[get_global_id(0)] += work_group_reduce_add(x); // BUG: uninitialized 'x'
}

// run: global=16 local=16 args=links:64,zero:64
kernel void written_through_a_pointer_from_memory(global int *global *links, global int *out) {
  int i = get_global_id(0);
  if (i < 8) links[3][i] = i;
  if (i < 8) out[i] = links[3][i];
  out[i] += links[3][i]; // BUG: uninitialized
}

// run: global=16 local=16 args=zero:64
kernel void branch_without_effect(global int *out) {
  int x, unused = 0;
  if (x > 3) unused = 1; // BUG: uninitialized decides a branch
}

// run: global=16 local=16 args=zero:64
kernel void jump_past_an_initialiser(global int *out) {
  int i = get_global_id(0);
  if (i == 3) goto store;
  int scale = 2;
store:
  out[i] = scale; // BUG: uninitialized 'scale'
  switch (i & 1) {
  case 0:;
    int step = 4;
  default:
    out[i] += step; // BUG: uninitialized 'step'
  }
}

// run: global=16 local=16 args=ro:64,raw:64,zero:64
kernel void one_of_two_buffers(global int *ping, global int *pong, global int *out) {
  int i = get_global_id(0);
  out[i] = (i & 1 ? ping : pong)[i]; // BUG: uninitialized 'pong'
}

// run: global=16 local=16 args=zero:64,int:4
kernel void built_byte_by_byte(global uint *out, int n) {
  uint word;
  for (int k = 0; k < n; k++) {
    if (k == 3) out[get_global_id(0)] = word; // BUG: uninitialized 'word'
    word = (word & ~(0xffu << 8 * k)) | k << 8 * k;
  }
  out[get_global_id(0)] = word;
}

int sign_of(int x) {
  if (x > 0) return 1;
  if (x < 0) return -1;
}

// run: global=16 local=16 args=zero:64
kernel void missing_return(global int *out) {
  out[get_global_id(0)] = sign_of(get_global_id(0)); // BUG: uninitialized
}

// run: global=16 local=16 args=zero:64
kernel void decides_a_switch(global int *out) {
  int i = get_global_id(0), mode;
  if (i) mode = i % 3;
  switch (mode) { // BUG: uninitialized 'mode' that was never written decides a branch
  case 1: out[i] = 5; break;
  case 2: out[i] = 9; break;
  }
}

typedef struct { char tag; int value; } Pair;
typedef struct { long serial; Pair pairs[2]; int count[2]; } Shelf;

// run: global=4 local=4 args=raw:128
kernel void padding_of_a_member(global Shelf *out) {
  Shelf s;
  int i = get_global_id(0);
  s.pairs[0].tag = s.pairs[1].tag = 1, s.pairs[0].value = i;
  out[i].pairs[0] = s.pairs[0];
  out[i].pairs[1] = s.pairs[1]; // BUG: uninitialized 's'
}

// run: global=16 local=16 args=raw:64
kernel void low_bits_of_a_sum(global uint *out) {
  union { uint all; uchar first; } u;
  u.first = 7;
  out[get_global_id(0)] = (u.all + 1) & 0xff;
}

// run: global=16 local=16 args=raw:256
kernel void unset_lane_through_built_ins(global float4 *out) {
  float4 v, c;
  v.xyz = get_global_id(0);
  v = sincos(clamp(v, 0.f, 1.f), &c) + convert_float4(convert_int4_sat(mix(v, v, 0.5f))) + pow(v, 2);
  v += c;
  out[get_global_id(0)] = (float4)(v.xyz, length(v.xyz));
}
