global int calls = 0;

int twice(int x)
{
    calls++;
    return 2 * x;
}
