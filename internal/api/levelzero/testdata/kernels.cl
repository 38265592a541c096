global int total = 5;
int __attribute__((overloadable)) __spirv_SpecConstant(int id, int by_default);

kernel void add(global int *data, int amount) { data[get_global_id(0)] += amount; }

kernel void count(void) { atomic_inc(&total); }

kernel void special(global int *out) { *out = __spirv_SpecConstant(7, 100); }

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void reverse(global int *data, local int *tile)
{
    size_t i = get_local_id(0);
    tile[i] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[7 - i];
}
