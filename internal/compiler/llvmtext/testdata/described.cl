typedef struct Link { struct Link *next; const float3 v; short grid[3][2]; } Link;
enum Sign { MINUS = -1, PLUS = 1 };
int elsewhere(int), unused(int);

static float scale(float x) { return x * 2 + 1; }

kernel __attribute__((reqd_work_group_size(4, 2, 1), work_group_size_hint(8, 1, 1), vec_type_hint(uint4)))
void described(global const float4 *restrict in, local volatile int *tmp, uint count, read_only image2d_t image, sampler_t sampler) {
  local int tile[4];
  Link link;
  enum Sign sign = MINUS;
#pragma unroll 4
  for (int i = 0; i < count; i++)
    tile[i] = scale(in[i].x) + elsewhere(i);
#pragma nounroll
  while (*tmp)
    printf("%d", sign);
}
