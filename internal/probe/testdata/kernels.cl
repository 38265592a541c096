constant int weights[4] = {3, 1, 4, 1};
global int total;
typedef struct { int v[6]; } row;

int steps(int n) {
    int count = 0;
    for (; n > 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return count;
}

kernel void diverge(global int *a) {
    int i = get_global_id(0);
    a[i] = i % 3 ? steps(i) : weights[i % 4];
}

kernel void reduce(global int *a) {
    local int sums[64];
    int i = get_local_id(0);
    row own = ((global row *)a)[i];
    generic int *either = i & 1 ? (generic int *)&sums[i] : &a[i + 500];
    sums[i] = own.v[i % 6];
    sums[i] += *either;
    for (int active = 32; barrier(CLK_LOCAL_MEM_FENCE), active > 0; active /= 2)
        if (i < active)
            sums[i] += sums[i + active];
    if (i == 0)
        atomic_add(&total, sums[0]);
}

kernel void finish(global int *a) { a[0] = total + dot(convert_float4(vload4(1, a)) * 2, (float4)1); }

kernel void spoil(global float *a) {
    int i = get_global_id(0);
    float2 x = (float2)(1, i - 37.5f) * (i - 40);
    float2 root = sqrt(x);
    a[i] = length(root * 2);
}

kernel void reuse(global float *a) { a[100] = a[39] + 1; }

kernel void stray(global int *a) { a[1] = 1; *(volatile global int *)(ulong)(a[2] + 16) = 1; }
