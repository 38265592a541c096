package kernelgen

import (
	"fmt"
	"strings"
)

// values returns expressions for a value that need not be uniform. Some are all
// the same, since a uniform value under a varying branch is a trap of its own.
func (g *generator) values(c context) expressions { return expressions{g, g.oneIn(4), c.loops} }

func (g *generator) assign(c context) *stmt {
	if g.oneIn(4) {
		k := pick(g, floatKinds...)
		return line("v_%s = %s;", k.name, g.values(c).real(k, 2))
	}
	k := pick(g, intKinds...)
	return line("v_%s = %s;", k.name, g.values(c).integer(k, g.IntN(4)))
}

func (g *generator) observe(c context) *stmt {
	return line("h = mix_in(h, %s);", g.values(c).integer(pick(g, intKinds...), g.IntN(3)))
}

func (g *generator) assignUniform(c context) *stmt {
	if !c.uniform {
		return nil
	}
	return line("u%d = %s;", g.IntN(2), expressions{g, true, c.loops}.integer(uintKind, 2))
}

func (g *generator) assignVector(c context) *stmt {
	return g.values(c).statement(
		"v4 = v4.wxyz * 3u + (uint4)(X);", "v4.xz = v4.wy ^ (uint2)(X, X);", "v4 = v4 > (uint4)(X) ? v4 >> 3 : v4.yyzx + 1u;",
		"v4 += vload4(ui, in);", "v4 ^= vload4(0, in + X % 200);", "v4.lo += vload2(i, in + 1);", "v4.xyz -= vload3(si, in);",
		"v4 += ((__global const uint4 *)in)[i];", "v4 = shuffle(v4, (uint4)(X, 1, X, 2));", "v4 += as_uint4(s8);",
		"v4 /= v4.wzyx | 1u;", "v4 = rotate(v4, (uint4)(X));", "v4 = select(v4, ~v4, convert_int4(s8.hi));",
		"s8 = s8.s76543210 ^ (short8)((short)X);", "s8.odd = convert_short4(v4);", "s8 = add_sat(s8, s8.s11223344);",
		"s8.lo = s8.hi < s8.lo;", "v_uint += any(s8.hi < (short4)((short)X));",
		"f3 = f3.zxy * 0.75f + (float3)(F);", "f3.yz = convert_float2(v4.hi) - f3.xy;", "f3 = f3 < f3.yzx ? f3 : -f3.zzy;",
	)
}

func (g *generator) storePrivate(c context) *stmt {
	return g.values(c).statement(
		"array[X % 6] = X;", "array[X % 6] += X;", "array[D] = X;", "bytes[X % 5] = X;", "*p = X;", "*p += X;",
		"((uchar *)array)[X % 24] = X;", "records[X & 1].w[X % 3] = X;", "records[1].s = X;", "records[X & 1].v.y = X;",
		"records[X & 1].l ^= X;", "records[X & 1] = given;", "{ Record r = records[X & 1]; r.w[1] += X; records[0] = r; }",
	)
}

// movePointer keeps p on a private word, and q on a word of the input.
func (g *generator) movePointer(c context) *stmt {
	return g.values(c).statement(
		"p = &array[X % 6];", "p = C ? &v_uint : &array[D];", "p = &records[X & 1].w[D];", "p = C ? p : array + 5;",
		"q = in + i;", "q = C ? q : in + X % 256;", "q = in + D;",
		"if (q < in + LAST - 3) q += X % 4;", "if (q > in) h += *--q;", "if (q < in + LAST - n) q += n;",
	)
}

// storeGlobal touches only what the work-item owns in each buffer.
func (g *generator) storeGlobal(c context) *stmt {
	return g.values(c).statement(
		"straight[I] = X;", "straight[I] += X;", "if (ui >= D) (straight + D)[ui - D] ^= X;",
		"strided[I * STRIDE + D % STRIDE] = X;", "strided[I * STRIDE + X % STRIDE] += X;",
		"{ strided[I * STRIDE] = X; strided[I * STRIDE + 1] = X; }", "vstore2(v4.zx, 0, strided + I * STRIDE);",
		"reversed[n - 1 - I] = X;", "reversed[n - 1 - I] ^= X;", "scattered[order[I]] += X;",
	)
}

// guardedLoad reads at an address that is bad in the lanes that skip the read.
func (g *generator) guardedLoad(c context) *stmt {
	return g.values(c).statement(
		"if (ui >= D) h += in[ui - D];", "if (ui) h += in[ui - 1];", "if (I + D < n) h += order[I + D];",
		"if (I < n / 2) h += order[2 * I + 1];", "if (i >= D) h += order[n - 1 + D - i];", "if (I + 5 < n) v_float += reals[I + 5];",
		"if (ui == n + zero) h += *nothing;", "if (zero) h += nothing[I];", "if (I >= n) straight[0] = X;",
		"if (v_uint < n) h += order[v_uint];", "if (v_int >= 0 && v_int < n) h += order[v_int];",
		"if (gx - base - 2 < 200) h += in[gx - base - 2];", "if (zero > ui) h += u0 / zero;",
	)
}

func (g *generator) moveVector(c context) *stmt {
	return g.values(c).statement(
		"vectors[I] = ((__global const VECTOR *)in)[I] ^ (VECTOR)(X);",
		"vectors[I] = (VECTOR)(X) - ((__global const VECTOR *)in)[X % 256];",
		"{ VECTOR w = ((__global const VECTOR *)in)[n - 1 - I]; h += w.x; w.y = X; vectors[I] = w; }",
	)
}

// walk has each work-item read along a row of its own, which invites reading ahead.
func (g *generator) walk(c context) *stmt {
	return g.values(c).statement(
		"for (int d = 0, at = X % 256, end = X % 11; d < end; d++) h = h * 3 + in[at + d];",
		"for (uint d = 0; d < 9 + zero; d++) h = h * 3 + ((__global const uchar *)in)[13 * I + d];",
		"for (uint d = 0, at = X; d < 7 + zero; d++) h = h * 3 + in[(uchar)(at + d)];",
		"for (__global const uint *w = in + LAST - X % 11; w <= in + LAST; w++) { if (*w % 8 == 7) break; h = h * 3 + *w; }",
		"for (int d = order[I]; d < n && order[d] % 4; d++) h += d;",
	)
}

// largeObject fills and copies more than is worth unrolling.
func (g *generator) largeObject(c context) *stmt {
	return g.values(c).statement(
		"{ uint big[90] = {0}; big[X % 90] = X; h += big[X % 90] + big[D]; }",
		"{ struct Big { uint w[70]; } a = *(__global const struct Big *)(in + X % 256), b = a; b.w[X % 70] = X; if (C) a = b; h += a.w[X % 70]; }",
	)
}

func (g *generator) genericPointer(c context) *stmt {
	if g.kernel.Portable() {
		return nil
	}
	return g.values(c).statement(
		"{ uint *any_space = C ? (uint *)(straight + I) : p; *any_space += X; h += to_global(any_space) != 0; }",
		"{ const uint *any_space = C ? (const uint *)in : array; h += any_space[X % 6] + (to_private(any_space) != 0); }",
	)
}

// atomics commute, and each has a counter to itself.
var atomics = []string{"add", "sub", "xor", "min", "max", "or", "and"}

func (g *generator) atomic(c context) *stmt {
	op := g.IntN(len(atomics))
	return g.values(c).statement(
		fmt.Sprintf("atomic_%s(counters + %d, X);", atomics[op], op),
		fmt.Sprintf("atomic_add(counters + %d + X %% %d, X);", len(atomics), histogramLen),
		// Who gets which ticket varies, but each is given out once.
		fmt.Sprintf("atomic_inc(counters + %d + atomic_inc(counters + %d) %% %d);", len(atomics), len(atomics)+histogramLen, histogramLen),
		"h += atomic_xchg(straight + I, X);", "h += atomic_cmpxchg(straight + I, C ? straight[I] : 1, X);",
	)
}

// exchange reads only words of local memory that it has written itself, and ends
// with a barrier, so exchanges are independent of each other.
func (g *generator) exchange(c context) *stmt {
	if !c.uniform || !g.usesGroups {
		return nil
	}
	s := g.values(c).statement(
		"@[li] = X;\n#\nh += @[(li + 1) % ln];\n#",
		"@[li] = X;\n#\nv_uint += @[ln - 1 - li];\n#",
		"@[ln - 1 - li] = X;\n#\nif (li >= D) v_uint ^= @[li - D];\n#",
		"@[li] = X;\n#\nu1 += @[ln - 1];\nh += @[X % ln];\n#",
		"if (li == 0) @[0] = 0;\n#\nif (C) atomic_add(@, X);\n#\nu0 ^= @[0];\n#",
		"@[li] = X;\nfor (uint d = 1; d < ln; d *= 4) {\n  #\n  if (li % (4 * d) == 0 && li + d < ln) @[li] += @[li + d];\n}\n#\nh += @[0];\n#",
		"@[li] = X;\n#\nif (C) atomic_add(@ + X % ln, X);\n#\nh += atomic_max(@ + li, X);\n#",
		"#",
	)
	s.head = strings.NewReplacer("@", pick(g, "tile", "shared"), "#", "barrier(CLK_LOCAL_MEM_FENCE);").Replace(s.head)
	return s
}

// subgroup has whole sub-groups take part, though not always all in a work-group.
func (g *generator) subgroup(c context) *stmt {
	if !c.uniform || !g.kernel.Subgroups {
		return nil
	}
	return g.values(c).statement(
		"v_uint = sub_group_reduce_add(X);", "v_long = sub_group_reduce_min((long)(int)X);", "h += sub_group_scan_exclusive_add(X);",
		"v_int = sub_group_scan_exclusive_min((int)X);", "h += sub_group_scan_inclusive_max(X);", "h += sub_group_broadcast(X, 0);",
		"h += sub_group_broadcast(X, get_sub_group_size() - 1);", "h += get_sub_group_local_id() + 64 * get_num_sub_groups();",
		"if (sub_group_any(C)) h += sub_group_reduce_max(X);", "if (sub_group_all(C)) h++;",
		"if (get_sub_group_id() & 1) h += sub_group_reduce_add(X);",
		"for (uint d = 0; d < (get_sub_group_id() + 1) % 3; d++) v_uint += sub_group_scan_inclusive_add(v_uint);",
		"u0 += work_group_reduce_add(X);", "h += work_group_scan_inclusive_add(X);", "u1 ^= work_group_any(C) != 0;",
	)
}
