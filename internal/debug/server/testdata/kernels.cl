// Tests find lines by the words in their comments.
constant int table[4] = {2, 3, 5, 7};

int twice(int v) {
    int doubled = v * 2; // twice:first
    return doubled; // twice:return
}

int both(int a) {
    int sum = twice(a) + twice(a + 1); // both:calls
    return sum; // both:return
}

kernel void calls(global int *out) {
    int id = get_global_id(0); // calls:first
    int r = both(id); // calls:call
    {
        int id = table[r % 4]; // calls:inner
        r += id; // calls:shadow
    }
    out[id] = r; // calls:store
} // calls:end

kernel void reduce(global int *out) {
    local int partial[8];
    int lid = get_local_id(0); // reduce:first
    partial[lid] = get_global_id(0); // reduce:fill
    barrier(CLK_LOCAL_MEM_FENCE); // reduce:barrier
    for (int active = 4; active > 0; active /= 2) { // reduce:loop
        if (lid < active) // reduce:if
            partial[lid] += partial[lid + active]; // reduce:add
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        out[get_group_id(0)] = partial[0]; // reduce:store
}

kernel void collatz(global int *out) {
    int n = get_global_id(0) + 1, steps = 0;
    while (n != 1) {
        n = n % 2 ? 3 * n + 1 : n / 2; // collatz:body
        steps++; // collatz:count
    }
    out[get_global_id(0)] = steps;
}

kernel void crash(global int *out) {
    global int *p = get_global_id(0) == 5 ? 0 : out;
    out[get_global_id(0)] = 1;
    p[0] = 1; // crash:store
    out[get_global_id(0)] = 2;
}

kernel void spin(volatile global int *out) {
    out[1] = 1;
    while (out[0] == 0) // spin:loop
        ;
}

kernel void lanes(global int *out) {
    int id = get_global_id(0); // lanes:first
    int total = sub_group_reduce_add(id); // lanes:reduce
    out[id] = total; // lanes:store
}

kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i]; // saxpy:store
}
