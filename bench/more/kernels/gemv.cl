// y = A * x for a row-major matrix, one row per work-item.
__kernel void gemv(uint columns, __global const float *a, __global const float *x, __global float *y)
{
    uint row = get_global_id(0);
    float sum = 0.0f;
    for (uint k = 0; k < columns; k++)
        sum += a[row * columns + k] * x[k];
    y[row] = sum;
}
