// Two ways to transpose a square matrix whose side is a multiple of TILE.

#define TILE 16

// Neighbouring work-items read neighbouring floats, but write a whole row apart.
kernel void transpose_naive(global const float *in, global float *out, int side) {
    int x = get_global_id(0), y = get_global_id(1);
    out[x * side + y] = in[y * side + x];
}

// Each group turns its tile over in local memory, so that both reads and writes go along rows.
kernel void transpose_tiled(global const float *in, global float *out, int side) {
    local float tile[TILE][TILE + 1]; // the extra column spreads a column over the banks
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    tile[y][x] = in[(top + y) * side + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * side + top + x] = tile[x][y];
}
