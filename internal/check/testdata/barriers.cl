// run: global=256 local=256 args=zero:1024
kernel void before_a_proper_one(global int *out) {
  if (get_local_id(0) < 128) {
    barrier(CLK_LOCAL_MEM_FENCE); // BUG: barrier-divergence
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = 1;
}

// run: global=256 local=256 args=zero:1024,int:3
kernel void after_a_proper_one_in_a_loop(global int *out, int rounds) {
  for (int r = 0; r < rounds; r++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 128) {
      barrier(CLK_LOCAL_MEM_FENCE); // BUG: barrier-divergence
    }
  }
}

// run: global=256 local=256 args=zero:1024
kernel void one_in_each_arm(global int *out) {
  if (get_local_id(0) < 128) {
    barrier(CLK_LOCAL_MEM_FENCE); // BUG: barrier-divergence
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// run: global=64 local=32 args=zero:256,int:60
kernel void early_return(global int *out, int n) {
  local int tile[32];
  if (get_global_id(0) >= n) return;
  tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE); // BUG: barrier-divergence
  out[get_global_id(0)] = tile[31 - get_local_id(0)];
}

// run: global=64 local=64 args=zero:256,int:100
kernel void trips_differ(global int *out, int n) {
  for (int i = get_local_id(0); i < n; i += 64)
    barrier(CLK_LOCAL_MEM_FENCE); // BUG: barrier-divergence
  barrier(CLK_LOCAL_MEM_FENCE);
}

void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); } // BUG: barrier-divergence in two_calls

// run: global=16 local=16 args=zero:64
kernel void two_calls(global int *out) {
  if (get_local_id(0) & 1) meet();
  else out[get_global_id(0)] = 1, meet();
}

// run: global=256 local=128 args=rw:1024
kernel void uniform_by_data(global int *data) {
  local int more;
  int i = get_global_id(0);
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) more = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (data[i] /= 2) atomic_or(&more, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (more);
  if (i / 128 == 1) meet();
}

// run: global=32 local=32 args=zero:256
kernel void collective_in_a_branch(global int *out) {
  if (get_local_id(0) < 20) out[get_global_id(0)] = work_group_reduce_add(1); // BUG: barrier-divergence
}

// run: global=40 local=40 args=zero:256
kernel void subgroups_apart(global int *out) {
  if (get_sub_group_id() != 1) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_local_id() < 3) sub_group_barrier(CLK_LOCAL_MEM_FENCE); // BUG: barrier-divergence
}

// run: global=128 local=128 args=zero:4
kernel void in_different_iterations(global int *out) {
  for (int i = 0; i < 2; i++)
    if (i == get_local_id(0) / 64) barrier(CLK_LOCAL_MEM_FENCE); // BUG: barrier-divergence
}

// run: global=16 local=16 args=zero:4
kernel void nested_loops_of_one_product(global int *out) {
  int outer = get_local_id(0) ? 4 : 1;
  for (int i = 0; i < outer; i++)
    for (int j = 0; j < 4 / outer; j++) barrier(CLK_LOCAL_MEM_FENCE); // BUG: barrier-divergence
}

// run: global=64 local=64 args=rw:256
kernel void inner_loop_differs(global int *data) {
  for (int rounds = 0;;) {
    do data[get_global_id(0)] /= 2; while (data[get_global_id(0)] > 9);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++rounds == 3) break;
  }
}

// run: global=16 local=16 args=ro:64,zero:64
kernel void async_copy_by_one(global const int *in, global int *out) {
  local int tile[16];
  event_t e = 0;
  if (get_local_id(0) == 0) e = async_work_group_copy(tile, in, 16, 0); // BUG: barrier-divergence
  wait_group_events(1, &e);
  out[get_local_id(0)] = tile[get_local_id(0)];
}
