// Tests name a line by the word after its "@".
#define WIDTH 2
#define IS_LAST(id) ((id) == 2 * WIDTH - 1)
typedef struct { int count; float scale; } settings;
typedef float real;
enum phase { SOLID, LIQUID = 5, GAS };
struct body { float3 at; real mass; enum phase phase; short grid[2][2]; union { uint bits; float f; } both; };

constant int primes[4] = {2, 3, 5, 7};

kernel void reduce(global int *data, local int *scratch, settings s) {
    int lid = get_local_id(0); // @first
    scratch[lid] = data[get_global_id(0)]; // @load
    barrier(CLK_LOCAL_MEM_FENCE); // @barrier
    for (int active = get_local_size(0) / 2; active > 0; active /= 2) { // @loop
        if (lid < active) // @test
            scratch[lid] += scratch[lid + active]; // @add
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        data[get_group_id(0)] = scratch[0]; // @store
}

kernel void collatz(global int *data, local int *scratch, settings s) {
    int id = get_global_id(1) * get_global_size(0) + get_global_id(0);
    int n = id + 1, steps = 0;
    while (n != 1) {
        n = n % 2 ? 3 * n + 1 : n / 2; // @turn
        steps++; // @count
    }
    data[id] = steps; // @steps
}

int square(int x) {
    int product = x * x; // @square
    return product;
}

int norm(int x, int y) {
    int sum = square(x); // @inner
    sum += square(y);
    return sum;
}

kernel void calls(global int *data, local int *scratch, settings s) {
    int x = get_global_id(0) + 3;
    int length = norm(x, s.count); // @outer
    data[get_global_id(0)] = length; // @length
}

kernel void relay(global int *data, local int *scratch, settings s) {
    calls(data, scratch, s);
}

kernel void types(global int *data, local int *scratch, settings s) {
    local float tile[2][2];
    int id = get_global_id(0);
    tile[id / 2][id % 2] = id * s.scale;
    scratch[id] = -id;
    barrier(CLK_LOCAL_MEM_FENCE);
    uchar byte = 200;
    long big = -5000000000;
    bool odd = id % 2;
    double third = 1.0 / 3;
    float4 v = (float4)(1.5f, 2, 3, id);
    struct body b = {(float3)(1, 2, 3), 2.5f, LIQUID, {{1, 2}, {3, 4}}, {0x3f800000}};
    private struct body *own = &b;
    constant int *prime = primes + id;
    local float *corner = &tile[1][1];
    int *any = data + 9;
    {
        int id = 77;
        data[1] = id + byte + big + odd + third + v.w + own->mass + *prime + *corner + *any; // @types
    }
}

kernel void fault(global int *data, local int *scratch, settings s) {
    int id = get_global_id(0);
    global int *target = id == 5 ? 0 : data + id;
    *target = id; // @fault
}

kernel void endless(global int *data, local int *scratch, settings s) {
    volatile int spinning = get_global_id(0) == 2;
    while (spinning) {} // @spin
    data[0] = 42;
}

kernel void overrun(global int *data, local int *scratch, settings s) {
    int index = get_global_id(0) * 64;
    data[index] = 1; // @overrun
}
