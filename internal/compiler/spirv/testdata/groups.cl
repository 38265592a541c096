kernel void ids(global long *out, global const int *in) {
    global long *o = out + 16 * get_global_linear_id();
    o[0] = get_global_id(0), o[1] = get_local_id(0), o[2] = get_group_id(0), o[3] = get_global_size(0);
    o[4] = get_local_size(0), o[5] = get_num_groups(0), o[6] = get_global_offset(0), o[7] = get_work_dim();
    o[8] = get_enqueued_local_size(1), o[9] = get_local_linear_id(), o[10] = get_sub_group_id();
    o[11] = get_sub_group_local_id(), o[12] = get_sub_group_size(), o[13] = get_num_sub_groups();
    o[14] = get_sub_group_lt_mask().x, o[15] = get_max_sub_group_size();
}

kernel void collectives(global int *out, global const int *in) {
    int i = get_global_id(0), x = in[i] >> 8;
    global int *o = out + 32 * i;
    o[0] = work_group_reduce_add(x), o[1] = work_group_scan_exclusive_min(x), o[2] = work_group_broadcast(x, 5);
    o[3] = work_group_scan_inclusive_max((uint)x), o[4] = work_group_any(x & 1) + 2 * work_group_all(x & 1);
    o[5] = sub_group_reduce_max((float)x), o[6] = sub_group_scan_exclusive_add(x), o[7] = sub_group_broadcast(x, 2);
    o[8] = sub_group_shuffle(x, i * 3 & 3), o[9] = sub_group_shuffle_xor(x, 1), o[10] = sub_group_rotate(x, 1);
    o[11] = intel_sub_group_shuffle_down(x, -x, 3), o[12] = intel_sub_group_shuffle_up(-x, x, 1);
    o[13] = intel_sub_group_block_read2((global const uint *)in).y, o[14] = sub_group_clustered_reduce_add(x, 2);
    if (x & 2) {
        uint4 set = sub_group_ballot(x & 4);
        o[15] = set.x, o[16] = sub_group_ballot_bit_count(set), o[17] = sub_group_ballot_exclusive_scan(set);
        o[18] = sub_group_elect(), o[19] = sub_group_broadcast_first(x), o[20] = sub_group_non_uniform_all_equal(x & 8);
        o[21] = sub_group_non_uniform_reduce_xor(x), o[22] = sub_group_non_uniform_scan_inclusive_logical_or(x & 4);
        o[23] = sub_group_inverse_ballot(set), o[24] = sub_group_non_uniform_reduce_mul(x);
    }
}
