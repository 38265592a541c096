// A binary search of a sorted table for each key.
__kernel void search(int n, __global const uint *table, __global const uint *keys, __global int *places)
{
    uint key = keys[get_global_id(0)];
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[get_global_id(0)] = low;
}
