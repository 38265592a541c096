// The median of nine neighbours, by an insertion sort of a private array.
__kernel void median(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    float sorted[9];
    for (int k = 0; k < 9; k++) {
        float x = in[i + k];
        int place = k;
        for (; place > 0 && sorted[place - 1] > x; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = x;
    }
    out[i] = sorted[4];
}
