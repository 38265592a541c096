package kernelgen

import (
	"fmt"
	"strings"
)

const recordBytes = 32

const preamble = `#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef struct { char c; ushort s; uint w[3]; long l; uint2 v; } Record;`

var library = []string{
	"__constant uint table[8] = {3, 1, 4, 1, 5, 9, 2, 0xfffffffa};",
	"ulong mix_in(ulong h, ulong x) { return (h ^ (h >> 29)) * 0x9e3779b1u + x; }",
	"ulong bits_of(double x) { return x != x ? 1 : as_ulong(x); }",
	"int whole(double x) { return fabs(x) < 2e9 ? (int)x : 7; }",
}

// Every function has these variables, so any statement can be in any function.
var (
	identity = []string{
		"const uint gx = get_global_id(0);",
		"const size_t si = LINEAR;",
		"const uint ui = si;",
		"const int i = si;",
	}
	groupIdentity = []string{
		"const uint li = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);",
		"const uint ln = get_local_size(0) * get_local_size(1) * get_local_size(2);",
	}
	variables = []string{
		"ulong h = seed;",
		"uint u0 = given.w[0], u1 = 3;", // the same across a work-group
		"uint k0 = 0, k1 = 0, k2 = 0, k3 = 0;",
		"char v_char = given.c;", "uchar v_uchar = ui;", "short v_short = -5;", "ushort v_ushort = seed;",
		"int v_int = i;", "uint v_uint = in[i];", "long v_long = given.l;", "ulong v_ulong = si;",
		"float v_float = reals[i];", "double v_double = 0.1;",
		"uint4 v4 = (uint4)(1, 2, ui, 4);", "short8 s8 = (short8)((short)i);", "float3 f3 = (float3)(0.5f, (float)i, -2.0f);",
		"uint array[6] = {1, 2, 3};", "uchar bytes[5] = {9, 8, 7, 6, 5};",
		"Record records[2] = {given, given};",
		"uint *p = array;", "__global const uint *q = in;",
	}
	// observed is folded into the result at the end of a function.
	observed = []string{
		"u0 + u1", "k0 + 8 * k1 + 64 * k2", "v_char", "v_uchar", "v_short", "v_ushort", "v_int", "v_uint", "v_long", "v_ulong",
		"bits_of(v_float)", "bits_of(v_double)", "as_ulong(v4.lo) + 3 * as_ulong(v4.hi)", "as_ulong(s8.even) + 3 * as_ulong(s8.odd)",
		"bits_of(f3.x + f3.y + f3.z)", "array[0] + 3 * array[1] + 5 * array[5]", "array[ui % 6]", "bytes[ui % 5]",
		"records[0].w[1] + records[1].v.y", "records[ui & 1].l", "*p", "q - in",
	}
)

// helper is a function that the kernel, and later helpers, may call.
type helper struct {
	name    string
	uniform bool // it may hold barriers, so all of a group must call it
}

func (g *generator) prologue() *stmt {
	root := &stmt{body: []*stmt{{head: preamble, fixed: true}}}
	for _, text := range library {
		root.body = append(root.body, &stmt{head: text})
	}
	return root
}

func (g *generator) program() *stmt {
	root := g.prologue()
	g.chooseWeights(statementKinds())
	for i := range g.IntN(3) {
		h := helper{fmt.Sprintf("helper%d", i), g.oneIn(2)}
		root.body = append(root.body, g.helperFunc(h))
		g.helpers = append(g.helpers, h)
	}
	root.body = append(root.body, g.kernelFunc(6+g.IntN(30)))
	return root
}

func (g *generator) helperFunc(h helper) *stmt {
	params := append([]string{"uint seed", "uint *extra"}, g.params...)
	if g.usesGroups {
		params = append(params, "__local uint *tile")
	}
	g.budget = 2 + g.IntN(5)
	c := context{uniform: h.uniform, trips: maxTrips / 6, leave: "{ *extra += 1; return h; }"}
	f := g.function(fmt.Sprintf("ulong %s(%s) {", h.name, strings.Join(params, ", ")), c, 6)
	f.tail = "  *extra ^= h;\n  return h;\n}"
	return f
}

func (g *generator) helperArgs() string {
	var names []string
	for _, arg := range g.kernel.Args {
		names = append(names, arg.Name)
	}
	if g.usesGroups {
		names = append(names, "tile")
	}
	return strings.Join(names, ", ")
}

func (g *generator) kernelFunc(budget int) *stmt {
	head := fmt.Sprintf("__kernel void %s(%s) {\n  const uint seed = 1;", Name, strings.Join(g.params, ", "))
	if g.usesGroups {
		head += fmt.Sprintf("\n  __local uint tile[%d];", tileLen)
	}
	g.budget = budget
	f := g.function(head, context{uniform: true, trips: 1, leave: "{ result[si] = h; return; }"}, 2)
	f.tail, f.fixed = "  result[si] = h;\n}", true
	return f
}

// function observes one in every so many of its variables. What is not observed
// may die early, and that varies which values are live where.
func (g *generator) function(head string, c context, every int) *stmt {
	f := &stmt{head: head}
	declare := func(lines []string) {
		for _, text := range lines {
			f.body = append(f.body, &stmt{head: strings.Replace(text, "LINEAR", g.linearID(), 1)})
		}
	}
	if declare(identity); g.usesGroups {
		declare(groupIdentity)
	}
	declare(variables)

	// After the last barrier, work-items may return on their own.
	last := g.IntN(g.budget)
	c.returnsTogether = c.uniform
	for g.budget > 0 {
		if g.budget <= last {
			c.uniform, c.returnsTogether = false, false
		}
		f.body = append(f.body, g.statement(c))
	}
	for _, text := range observed {
		if g.oneIn(every) {
			f.body = append(f.body, line("h = mix_in(h, %s);", text))
		}
	}
	return f
}

func (g *generator) linearID() string {
	coordinate := func(d int) string {
		if g.kernel.Offset[d] == 0 {
			return fmt.Sprintf("get_global_id(%d)", d)
		}
		return fmt.Sprintf("(get_global_id(%d) - get_global_offset(%[1]d))", d)
	}
	id := coordinate(g.axes[g.kernel.Dims-1])
	for d := g.kernel.Dims - 2; d >= 0; d-- {
		id = fmt.Sprintf("(%s * get_global_size(%d) + %s)", id, g.axes[d], coordinate(g.axes[d]))
	}
	return id
}
