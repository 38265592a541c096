int twice(int x);

kernel void use(global int *data) { *data = twice(*data); }
