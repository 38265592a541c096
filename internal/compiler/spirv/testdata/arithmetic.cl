kernel void integers(global long *out, global const int *in) {
    int i = get_global_id(0), a = in[i], b = in[i + 1];
    global long *o = out + 16 * i;
    o[0] = a / (b | 1) + (uint)a % (uint)(b | 1);
    o[1] = rotate(a, b) ^ clz(a) ^ popcount(b) ^ ctz(a);
    o[2] = add_sat(a, b) - mul_hi((uint)a, (uint)b) + abs(a) + hadd(a, b);
    o[3] = upsample((short)a, (ushort)b) + mad24(a >> 12, b >> 24, 7);
    o[4] = clamp(a, -5, 99999) + (long)max((uint)a, (uint)b);
    o[5] = convert_uchar_sat(a) + convert_short_sat((uint)b) + convert_int_sat((long)a * b);
    int4 v = (int4)(a, b, i, -i), w = select(v, v.wzyx, v < 3);
    o[6] = any(v > w) + 2 * all(v >= w) + as_long(w.lo) + shuffle(v, (uint4)(3, 2, a, b)).z;
    switch (a % 17) {
    case 0: case 9: o[7] = 1; break;
    case 1: o[7] = b; break;
    case 4: o[7] = 40;
    case 5: case 12: case 13: o[7] += 2; break;
    default: o[7] = -1;
    }
    for (int k = 0; k < (a & 7); k++)
        o[8] += k * k + v[k & 3];
}

kernel void floats(global float *out, global const int *in) {
    int i = get_global_id(0), e;
    float x = in[i] / 3e8f, y = in[i + 1] / 7e8f, whole;
    global float *o = out + 32 * i;
    o[0] = sin(x), o[1] = pow(fabs(x), y), o[2] = fmod(x, y), o[3] = frexp(x, &e), o[4] = e;
    o[5] = fract(x, &whole), o[6] = whole, o[7] = dot((float3)(x, y, 1), (float3)(y, 2, x));
    o[8] = convert_int_rte(x) + convert_int_sat_rtp(y * 1e9f), o[9] = convert_float_rtn(in[i]);
    o[10] = isnan(sqrt(x)) + 2 * signbit(x) + 4 * isless(x, y) + isfinite((float2)(x, INFINITY)).y;
    o[11] = clamp(x, -1.0f, 1.0f), o[12] = ldexp(x, i), o[13] = convert_float_rtz((double)x / y);
    vstore3(cross(vload3(1, o), (float3)(1, 2, 3)), 5, o);
    vstore_half_rtp(x, 0, (global half *)(o + 20));
    vstorea_half4((float4)(x, y, 1, 2), 1, (global half *)(o + 20));
    o[24] = vload_half(0, (global half *)(o + 20)) - vloada_half4(1, (global half *)(o + 20)).y;
}
