int scale(int v, int by) {
    int product = v * by;
    return product + 1;
}

kernel void k(global int *out) {
    int id = get_global_id(0);
    int sum = 5;
    for (int i = 0; i < out[id] + 3; i++)
        sum = scale(sum, id);
    out[id] = sum;
}
