typedef float real;

kernel void saxpy(global real *y, global const real *x, float a) {
    int i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void reverse(global int *to, global const int *from, local int *scratch, global int *unused) {
    int i = get_global_id(0) - get_global_offset(0), lid = get_local_id(0);
    scratch[lid] = from[i];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    to[i] = scratch[get_local_size(0) - 1 - lid] + get_global_offset(0) + (unused != 0);
}

kernel void chain(global int *first, global int *second) {
    first[1] = 77;
    second[3] = second[0] + second[1];
}

global int calls = 10;
global int *global counter = &calls;

kernel void count(global int *out) { out[0] = ++*counter; }

struct node { global struct node *next; int value; };
struct span { int scale; ulong begin, end; }; // clang 16 allows no pointer in an argument

kernel void walk(global struct node *n, struct span s) {
    int sum = 0;
    for (global struct node *at = n; at; at = at->next) sum += at->value;
    for (global int *p = (global int *)s.begin; (uintptr_t)p != s.end; p++) *p = sum * s.scale;
    n->next = n->next->next;
}

kernel void shift(read_only image2d_t from, sampler_t s, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, s, at + 1));
}

kernel void stray(global int *a, long far) { a[far] = 1; }

kernel void spin(volatile global int *a) {
    while (a[0] == 0) {}
}
