kernel void hold(volatile global int *words)
{
    volatile local int shared[4];
    shared[2] = 77;
    words[1] = 1;
    while (words[0] == 0)
        ;
    words[1] = shared[2];
}

kernel void stray(global int *nowhere) { nowhere[get_global_id(0)] = 1; }
