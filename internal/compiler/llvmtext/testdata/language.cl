// Each CHECK that fails appends its line to the output, after a count of checks.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CHECK(x) note(out, (x), __LINE__)

static void note(global int *out, bool holds, int line) {
  out[0]++;
  if (!holds)
    out[2 + out[1]++] = line;
}

// These keep clang from folding what is tested.
static int n(int x) { return x; }
static uint u(uint x) { return x; }
static long l(long x) { return x; }
static float f(float x) { return x; }
static double d(double x) { return x; }

typedef struct {
  char c;
  float3 v;
  short a[3][2];
  union { int i; float f; } u;
} Mixed;
typedef struct __attribute__((packed)) { char c; long l; short s; } Packed;
typedef struct { char c; long long w; char e; } Long;
typedef struct Node { int value; constant struct Node *next; } Node;

constant int table[40] = {1, -2, 3};
constant int *constant third = &table[2];
constant Mixed mixed = {'x', (float3)(1, 2, 3), {{4}, {5, 6}}, {.f = 0.5f}};
constant Packed packed[2] = {{1, -2, 3}, {4, 1L << 40, -6}};
constant Long longs[2] = {{1, -2, 3}, {4, 5, 6}};
constant Node last = {2, 0}, first = {1, &last};
constant char text[] = "a\"b\\c, !dbg !1, align 3\xff";
constant char *constant words[] = {"one", "two"};
constant half small = 1.5h;
constant double3 doubles[2] = {(double3)(0.1), (double3)(1e300, -0.0, 3)};
constant ulong address = (ulong)&table[1];
global int counter = 7;
int *global toCounter = &counter;

static void initializers(global int *out) {
  CHECK(table[n(1)] == -2 && table[n(39)] == 0 && *third == 3);
  CHECK(mixed.v[n(2)] == 3 && mixed.a[n(1)][n(1)] == 6 && (&mixed)[n(0)].u.i == 0x3f000000);
  CHECK(packed[n(1)].l == 1L << 40 && packed[n(1)].s == -6 && packed[n(0)].l == -2);
  CHECK(longs[n(0)].w == -2 && longs[n(1)].w == 5 && longs[n(1)].e == 6);
  CHECK((&first)[n(0)].next->value == 2 && !(&last)[n(0)].next);
  CHECK(text[n(1)] == '"' && text[n(3)] == '\\' && text[n(23)] == -1 && words[n(1)][1] == 'w');
  CHECK((&small)[n(0)] * 2.0h == 3.0h && doubles[n(1)].x == 1e300 && doubles[n(0)].z == 0.1);
  CHECK((&address)[n(0)] == (ulong)&table[n(1)]);
  CHECK(++*toCounter == 8 && counter == 8);
  int a[100] = {1, 2}, b[3] = {4, 5, 6};
  CHECK(a[n(1)] == 2 && a[n(99)] == 0 && b[n(2)] == 6);
  CHECK(as_uint(f(__builtin_nansf("1"))) == 0x7f800001 && as_uint(f(1e-45f)) == 1);
}

inline Mixed bumped(Mixed m) {
  m.c++;
  m.v.y = 9;
  return m;
}

static bool isOdd(int x) {
  if (x & 1)
    return true;
  return false;
}

static int choose(int x) {
  switch (x) {
  case -5: return 1;
  case 0: case 1: x += 10; // falls through
  case 7: return x;
  case 100: case 101: case 102: break;
  case INT_MIN: return 2;
  default: return -1;
  }
  return 3;
}

static int jump(int x) {
  goto second;
first:
  return x;
second:
  x *= 2;
  goto first;
}

static void control(global int *out) {
  Mixed m = mixed, changed = bumped(m);
  CHECK(m.c == 'x' && m.v.y == 2 && changed.c == 'y' && changed.v.y == 9 && changed.a[1][0] == 5);
  CHECK(isOdd(3) && !isOdd(4) && jump(4) == 8);
  CHECK(choose(-5) == 1 && choose(1) == 11 && choose(7) == 7 && choose(101) == 3 && choose(INT_MIN) == 2 && choose(8) == -1);
  CHECK(*(n(1) ? &table[1] : third + n(0)) == -2);
  CHECK(f(NAN) != f(NAN) && !(f(NAN) < 0) && (uchar)n(300) == 44 && n(1) << n(33) == 2);
  int4 v = (int4)(n(1), 2, 3, 4);
  v.hi = v.yx * 10;
  v[n(0)] = -v[n(3)];
  CHECK(v.x == -10 && v.z == 20 && (v > 2).z == -1 && (v < 0 ? v : 7).y == 7 && as_long2(v).y == (10L << 32 | 20));
  _Complex float z = f(2);
  CHECK(__real__(z + z) == 4);
}

static void integers(global int *out) {
  int s;
  uint w;
  long big;
  CHECK(__builtin_add_overflow(n(INT_MAX), 1, &s) && s == INT_MIN && !__builtin_add_overflow(n(-1), 1, &s));
  CHECK(__builtin_sub_overflow(n(INT_MIN), 1, &s) && !__builtin_sub_overflow(n(0), 1, &s));
  CHECK(__builtin_add_overflow(u(~0u), 1u, &w) && __builtin_sub_overflow(u(0), 1u, &w) && !__builtin_sub_overflow(u(1), 1u, &w));
  CHECK(__builtin_mul_overflow(u(65536), 65536u, &w) && !__builtin_mul_overflow(n(-65536), 32768, &s));
  CHECK(__builtin_mul_overflow(l(1L << 32), 1L << 31, &big) && !__builtin_mul_overflow(l(-(1L << 32)), 1L << 31, &big));
  CHECK(__builtin_bswap32(u(0x11223344)) == 0x44332211 && __builtin_bswap64(l(0x0102)) == 0x0201L << 48);
  CHECK(__builtin_bitreverse32(u(6)) == 0x60000000 && __builtin_bitreverse8(n(1)) == 128);
  CHECK(__builtin_rotateleft32(u(0x80000001), n(1)) == 3 && __builtin_rotateright32(u(3), n(33)) == 0x80000001);
  CHECK(__builtin_clz(u(1)) == 31 && __builtin_ctzl(l(8)) == 3 && __builtin_popcount(u(7)) == 3 && __builtin_ffs(n(4)) == 3);
  CHECK(__builtin_popcountll(l(-1)) == 128 && __builtin_clzll(l(1)) == 127 && __builtin_ctzll((long long)l(1) << 70) == 70);
  CHECK(__builtin_abs(n(-3)) == 3 && __builtin_elementwise_abs(n(-3)) == 3 && __builtin_expect(n(5), 1) == 5);
  CHECK(__builtin_elementwise_add_sat(n(INT_MAX), 5) == INT_MAX && __builtin_elementwise_sub_sat(n(-5), INT_MAX) == INT_MIN);
  CHECK(__builtin_elementwise_add_sat(u(~0u), 5u) == ~0u && __builtin_elementwise_sub_sat(u(1), 5u) == 0);
  CHECK(__builtin_reduce_add((int4)(n(1), 2, 3, 4)) == 10 && __builtin_reduce_max((int3)(n(1), 5, -3)) == 5);
  CHECK(!__builtin_constant_p(s) && __builtin_object_size((void *)(out + n(0)), 0) == (size_t)-1);
  __builtin_assume(out != 0);
  __builtin_prefetch((void *)out);
  __builtin_nontemporal_store(n(4), &s);
  char bytes[4] = {1, 2, 3, 4};
  __builtin_memmove(bytes + 1, bytes, n(3));
  __builtin_memset(bytes, 9, n(1));
  CHECK(s == 4 && bytes[0] == 9 && bytes[3] == 3);
  CHECK((ulong)(l(3) * 6364136223846793005ULL + 1) == 645664597830827400UL);
}

static void floats(global int *out) {
  int exponent;
  float whole;
  CHECK(__builtin_fabsf(f(-2)) == 2 && __builtin_sqrtf(f(9)) == 3 && __builtin_floor(d(-0.5)) == -1 && __builtin_rintf(f(2.5f)) == 2);
  CHECK(__builtin_fmodf(f(7), 4) == 3 && __builtin_roundf(f(2.5f)) == 3 && __builtin_lroundf(f(-2.5f)) == -3 && __builtin_lrint(d(3.5)) == 4);
  CHECK(__builtin_sinf(f(0)) == 0 && __builtin_tanf(f(0)) == 0 && __builtin_exp2(d(3)) == 8 && __builtin_hypotf(f(0), 4) == 4);
  CHECK(__builtin_powif(f(2), n(3)) == 8 && __builtin_ldexpf(f(3), n(2)) == 12 && __builtin_fminf(f(NAN), 1) == 1);
  CHECK(__builtin_isnan(f(NAN)) && !__builtin_isnan(f(INFINITY)) && __builtin_isinf(d(-INFINITY)) && __builtin_isfinite(f(0)));
  CHECK(__builtin_isnormal(f(-FLT_MIN)) && !__builtin_isnormal(f(FLT_MIN / 2)) && __builtin_signbit(f(-0.0f)));
#if __clang_major__ >= 19
  CHECK(__builtin_frexpf(f(12), &exponent) == 0.75f && exponent == 4 && __builtin_frexpf(f(0), &exponent) == 0 && exponent == 0);
#endif
#if __clang_major__ >= 22
  CHECK(__builtin_modff(f(-2.25f), &whole) == -0.25f && whole == -2);
  CHECK(__builtin_isnan(__builtin_elementwise_maximum(f(NAN), 1.0f)) && __builtin_signbit(__builtin_elementwise_minimum(f(0), -0.0f)));
  CHECK(__builtin_elementwise_fshl(u(1), 0x80000000u, u(1)) == 3 && __builtin_elementwise_fshr(u(1), 2u, u(32)) == 2);
#endif
}

static void atomics(global int *out) {
  counter = 1;
  CHECK(__sync_fetch_and_add(&counter, 2) == 1 && __sync_val_compare_and_swap(&counter, 3, 5) == 3);
  CHECK(!__sync_bool_compare_and_swap(&counter, 3, 6) && __sync_fetch_and_max(&counter, 9) == 5);
  __sync_synchronize();
#if __clang_major__ >= 19
  __atomic_store_n(&counter, 4, __ATOMIC_RELEASE);
  CHECK(__atomic_load_n(&counter, __ATOMIC_ACQUIRE) == 4 && __atomic_exchange_n(&counter, 0, __ATOMIC_RELAXED) == 4);
#endif
}

kernel void inner(global int *out, Packed p) {
  local int shared[2];
  shared[n(1)] = p.s++;
  CHECK(shared[1] == 3);
}

kernel void run(global int *out) {
  initializers(out);
  control(out);
  integers(out);
  floats(out);
  atomics(out);
  Packed p = packed[0];
  inner(out, p);
  CHECK(p.s == 3);
}
