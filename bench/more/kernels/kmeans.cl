// The nearest centre to each point, whose coordinates lie together.
__kernel void kmeans(int centres, int dims, __global const float *points, __global const float *means,
                     __global int *nearest)
{
    int i = get_global_id(0), best = 0;
    float least = INFINITY;
    for (int c = 0; c < centres; c++) {
        float squared = 0.0f;
        for (int d = 0; d < dims; d++) {
            float gap = points[i * dims + d] - means[c * dims + d];
            squared += gap * gap;
        }
        if (squared < least) {
            least = squared;
            best = c;
        }
    }
    nearest[i] = best;
}
