package expr

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/must"
)

const declarations = `
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#if WIDE
#define WIDTH (1 + 2) // of a row
#else
#define WIDTH 1
#endif
#define AT(row, column) \
	table[(row) * WIDTH + column]
#define SQUARE(x) x * x
#define OPERATION SQUARE
#define GREATEST(...) max(__VA_ARGS__)
#define fabs(x) -fabs(x)
#define NUMBER uchar
#define JOIN(a, b) a ## b
#define TWICE 1
#undef TWICE
#define TWICE 2
typedef float real;
enum colour { RED, GREEN = 5, BLUE = -2 };
typedef struct node { int key; float3 at; global struct node *next; union { uint bits; float f; }; short grid[2][3]; } node;
char c = -7; uchar uc = 200; short s = -300; int i = -9; uint u = 4000000000u; long l = -5000000000; ulong ul = 7;
half h = 0.25h; real f = 2.5f; double d = 0.1; bool yes = true; enum colour hue = GREEN;
int4 v = (int4)(1, -2, 3, -4); float3 w = (float3)(3, 4, 12); uchar16 bytes = (uchar16)(250);
int table[4] = {10, 20, 30, 40}; global int *p = &table[1]; global int *none; global int (*row)[4] = &table;
node last = {2}, first = {1, (float3)(1, 2, 3), &last, {0x3f800000}, {{1, 2, 3}, {4, 5, 6}}};
constant float weights[2] = {0.5f, 1e20f}; constant float *global cp = weights;
`

// likeClang lists expressions whose types and values must be those that clang gives them.
var likeClang = []string{
	"c + uc", "u + i", "l + u", "ul - 8", "i / 2", "i % 4", "i >> 1", "u >> 33", "c << 3L", "uc * uc", "~uc", "-u", "+c", "!f", "!none",
	"i < u", "i < l", "c == -7", "f * 2", "f + d", "h + h", "h * f", "-f", "1 / 3.f", "1e3", "0x1p-2f", ".5h", "'a'", `'\n'`, "010", "0xffffffff",
	"2147483648", "1u", "1ul << 40", "1 + 2 * 3 - 4 / 2", "1 | 2 ^ 3 & 4", "1 < 2 == 1", "yes + yes", "hue == GREEN", "BLUE + 1",
	"i && f", "none && *none", "!none || *none", "yes ? i : f", "!yes ? *none : uc", "i ? l ? 1 : 2 : 3",
	"(char)300", "(uint)f", "(int)-f", "(real)-1", "(float)u", "(double)f", "(half)d", "(bool)f", "(unsigned long int)i", "(unsigned)c", "(size_t)s",
	"sizeof i", "sizeof(node)", "sizeof(struct node)", "sizeof(float3)", "sizeof table", "sizeof(*none)", "sizeof(global int *)",
	"v + 1", "v * v", "v < 0", "w > 3.5f", "bytes + (uchar)10", "bytes >> 9", "!v", "v && v.wzyx", "v < 0 ? -v : v * 10", "-w",
	"v.x", "v.wzy", "v.s31", "v.hi", "v.odd.y", "(v + 1).even", "w.lo", "bytes.sF", "v[2]", "v[ul - 6]", "(v * 2)[3]", "v.xxyy.zw",
	"(float4)(1)", "(float4)(w, f)", "(int4)(v.xy, 7, 8).zw", "as_uint(f)", "as_uchar4(i)", "as_int4(bytes)", "as_int3(w)",
	"*p", "p[1]", "*(p - 1)", "*(1 + p)", "p - table", "&table[3] - p", "p > table", "p == NULL", "(*row)[2]", "cp[1]", "*(global uchar *)p",
	"first.at.z", "first.next->key", "first.f", "first.grid[1][2]", "*first.grid[1]", "(&first)->bits",
	"fabs(-f)", "sqrt(f)", "sin(1e6f)", "exp(d)", "pow(f, 2.f)", "pown(f, 3)", "ilogb(d)", "isnan(NAN)", "isinf(w / 0.f)", "min(i, 3)", "max(u, 3u)",
	"min(w, 4.f)", "clamp(v, -1, 1)", "abs(i)", "popcount(u)", "dot(w, w)", "length(w)", "normalize(w)", "any(v)", "all(v)", "upsample(c, uc)",
	"select(w, -w, v.xyz)", "convert_uchar4_sat(v)", "convert_int_rte(f)", "convert_float4(v)", "mix(w, -w, 0.25f)",
	"get_global_id(0)", "get_local_size(1)", "get_work_dim()", "get_local_linear_id()", "INT_MIN", "FLT_MAX", "M_PI_F",
	"WIDE", "WIDTH * 2", "AT(1, 0)", "SQUARE(1 + 2)", "SQUARE(SQUARE(i))", "OPERATION(min(i, 2))", "GREATEST(i, 3)", "(NUMBER)-1", "JOIN(u, c)",
}

var program = sync.OnceValues(func() (*compiler.Program, error) {
	body := ""
	for i, text := range likeClang {
		body += fmt.Sprintf("static __typeof__((%s)) r%d;\n", strings.ReplaceAll(text, "cp[1]", "0.f"), i)
		body += fmt.Sprintf("r%d = %s;\n", i, text)
	}
	return clang().Build(compiler.Source{Text: declarations + "kernel void k() {" + body + "}"}, "-cl-std=CL3.0 -DWIDE=1")
})

func clang() *compiler.Compiler {
	return &compiler.Compiler{Toolchain: toolchain.Open(""), Extensions: builtins.Extensions()}
}

var macros = sync.OnceValue(func() []string { return clang().Macros(must.Get(program())) })

// stopped is the program in the interpreter, after its kernel has run.
type stopped struct {
	*interp.Machine
	module      *ir.Module
	load, store *ir.Func
	frame       Frame
}

func function(result ir.Type, body func(b *ir.Builder)) *ir.Func {
	f := &ir.Func{Name: "test", Result: result}
	body(ir.AtEnd(f.NewBlock()))
	return f
}

func stop(t testing.TB) *stopped {
	s := &stopped{Machine: interp.New(), module: must.Get(program()).Module.Clone()}
	s.load = function(ir.I8, func(b *ir.Builder) { b.Return(b.Load(ir.I8, b.Func.NewParam("", ir.Ptr(ir.SpaceGeneric)), 1)) })
	s.store = function(ir.Void, func(b *ir.Builder) {
		b.Store(b.Func.NewParam("", ir.Ptr(ir.SpaceGeneric)), b.Func.NewParam("", ir.I8), 1)
		b.Return()
	})
	for _, f := range s.module.Funcs {
		if err := builtins.Expand(f, builtins.Target{FMA: true}); err != nil {
			t.Fatal(err)
		}
	}
	must.Get(s.Call(s.module.Func("k")))
	var vars []*ir.Variable
	values := map[string]Value{}
	for _, g := range s.module.Globals {
		if g.Var != nil {
			address := must.Get(s.Call(function(ir.Ptr(g.Space), func(b *ir.Builder) { b.Return(b.Func.Address(g)) })))[0]
			vars, values[g.Var.Name] = append(vars, g.Var), At(address, g.Space, g.Var.Type)
		}
	}
	s.frame = Frame{
		Memory: s, Types: TypesOf(vars, macros()),
		Variable: func(name string) (Value, bool) { v, ok := values[name]; return v, ok },
		Query: func(q ir.Query, dim int) (uint64, error) {
			return must.Get(s.Call(function(ir.I64, func(b *ir.Builder) { b.Return(b.Query(q, dim)) })))[0], nil
		},
	}
	return s
}

func (s *stopped) Read(address uint64, into []byte) error {
	for i := range into {
		result, err := s.Call(s.load, address+uint64(i))
		if err != nil {
			return err
		}
		into[i] = byte(result[0])
	}
	return nil
}

func (s *stopped) Write(address uint64, data []byte) error {
	for i, b := range data {
		if _, err := s.Call(s.store, address+uint64(i), uint64(b)); err != nil {
			return err
		}
	}
	return nil
}

// show returns the value of text, or "error: " and why it has none.
func (s *stopped) show(text string, style Style) string {
	e, err := Parse(text)
	var v Value
	if err == nil {
		v, err = e.Evaluate(s.frame)
	}
	if err == nil {
		text, err = v.Format(s, style)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return text
}

// condition compiles e as for a breakpoint, in a function of its own.
func (s *stopped) condition(e *Expr) (f *ir.Func, err error) {
	f = function(ir.Bool, func(b *ir.Builder) {
		var holds *ir.Value
		holds, err = e.Condition(b, Scope{Types: s.frame.Types, Variable: func(name string) (Object, bool) {
			for _, g := range s.module.Globals {
				if g.Var != nil && g.Var.Name == name {
					return Object{b.Func.Address(g), g.Var.Type}, true
				}
			}
			return Object{}, false
		}})
		if err == nil {
			b.Return(holds)
		} else if b.Func.Entry().First() != nil {
			panic("code was emitted before an error")
		}
	})
	if err != nil {
		return nil, err
	}
	if err := ir.Verify(&ir.Module{Funcs: []*ir.Func{f}, Globals: s.module.Globals}); err != nil {
		panic(err)
	}
	return f, builtins.Expand(f, builtins.Target{FMA: true})
}

func TestAgreesWithClang(t *testing.T) {
	s := stop(t)
	for i, text := range likeClang {
		result := fmt.Sprint("r", i)
		if got, want := s.show(text, Style{}), s.show(result, Style{}); got != want || strings.HasPrefix(got, "error") {
			t.Errorf("%s = %s, want %s", text, got, want)
			continue
		}
		got, want := must.Get(must.Get(Parse(text)).Type(s.frame)), must.Get(must.Get(Parse(result)).Type(s.frame))
		if numeric(got) != numeric(want) || lengthOf(got) != lengthOf(want) {
			t.Errorf("%s has type %s, want %s", text, TypeName(got), TypeName(want))
		}
		if differs := must.Get(s.condition(must.Get(Parse(fmt.Sprintf("(%s) != %s", text, result))))); must.Get(s.Call(differs))[0] != 0 {
			t.Errorf("%s has another value in a condition", text)
		}
	}
}

// A link forgets the options of its parts, without which WIDTH would be wrong.
func TestALinkedProgramHasNoMacros(t *testing.T) {
	part := must.Get(clang().Compile(must.Get(program()).Sources[0], "-cl-std=CL3.0 -DWIDE=1"))
	if got := clang().Macros(must.Get(compiler.Link([]*compiler.Program{part}, ""))); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestFormats(t *testing.T) {
	s := stop(t)
	for _, c := range []struct {
		text  string
		style Style
		want  string
	}{
		{"last", Style{}, "{key = 2, at = {0, 0, 0}, next = 0x0, {bits = 0, f = 0}, grid = {{0, 0, 0}, {0, 0, 0}}}"},
		{"first.grid", Style{Limit: 4}, "{{1, 2, 3}, {4, ...}}"},
		{"weights", Style{}, "{0.5, 1e+20}"},
		{"*p@3", Style{}, "{20, 30, 40}"},
		{"none", Style{}, "(global int *) 0x0"},
		{"hue", Style{}, "GREEN"},
		{"(enum colour)-2", Style{}, "BLUE"},
		{"(enum colour)3", Style{}, "3"},
		{"yes", Style{}, "true"},
		{"(float4)(NAN, -INFINITY, 16777216, 0.1)", Style{}, "{nan, -inf, 16777216, 0.1}"},
		{"v.xy", Style{Radix: 'x'}, "{0x1, 0xfffffffe}"},
		{"c", Style{Radix: 'u'}, "249"},
		{"5", Style{Radix: 't'}, "101"},
		{"97", Style{Radix: 'c'}, "97 'a'"},
		{"max(f, 3)", Style{}, "3"},
		{"sqrt(4)", Style{}, "2"},
	} {
		if got := s.show(c.text, c.style); got != c.want {
			t.Errorf("%s = %s, want %s", c.text, got, c.want)
		}
	}
}

func TestTypeNames(t *testing.T) {
	s := stop(t)
	for text, want := range map[string]string{
		"f": "real", "w": "float3", "v.xy": "int2", "first": "node", "first.next": "global struct node *", "first.grid": "short [2][3]",
		"row": "global int (*)[4]", "&cp": "constant float *global *", "hue": "enum colour", "(char *)p": "global char *", "(local void *)0": "local void *",
	} {
		if got := TypeName(must.Get(must.Get(Parse(text)).Type(s.frame))); got != want {
			t.Errorf("%s has type %s, want %s", text, got, want)
		}
	}
}

func TestAssignments(t *testing.T) {
	s := stop(t)
	for _, c := range [][3]string{
		{"uc = 257", "uc", "1"}, {"f += 1", "f", "3.5"}, {"i = s = 2.9", "i + s", "4"}, {"v.wx = (int2)(8, 9)", "v", "{9, -2, 3, 8}"},
		{"w = 1", "w", "{1, 1, 1}"}, {"*p++ <<= 1", "table[1] + *p", "70"}, {"last = first", "last.grid[1]", "{4, 5, 6}"},
		{"hue = RED", "hue", "RED"}, {"0 && (c = 1)", "c", "-7"}, {"sizeof(--c)", "c", "-7"},
	} {
		if result, got := s.show(c[0], Style{}), s.show(c[1], Style{}); got != c[2] {
			t.Errorf("after %s, which gave %s, %s = %s, want %s", c[0], result, c[1], got, c[2])
		}
	}
}

func TestMistakes(t *testing.T) {
	s := stop(t)
	for text, want := range map[string]string{
		"": "ends where a value", "1 +": "ends where a value", "(1": `")"`, "1 2": `found "2"`, "08": "not a number", "'ab'": "not a character",
		"nope": `no variable "nope"`, "(nope)1": `no type "nope"`, "first.nope": "no member", "w.w": "no component", "v[4]": "no component 4",
		"v[i]": "no component -9", "*i": "cannot read through", "i[0]": "cannot index", "table[f]": "no index", "f % 2": "does not apply",
		"v + w": "does not apply", "first + 1": "not a number", "1 / 0": "division by zero", "(int)1e10": "out of the integer", "*none": "bad access",
		"1 = 2": "only an object", "&v.xy": "only an object", "nope(1)": "no built-in", "barrier(1)": "cannot be called", "dot(w)": "does not take",
		"(int4)(1, 2)": "4 components", "as_long(i)": "size", "*p@0": "positive", strings.Repeat("(", 3000): "too long",
		"TWICE": "more than one way", "AT(1)": "AT(row, column)", "AT(1, 2, 3)": "AT(row, column)", "SQUARE": "no variable",
		strings.Repeat("SQUARE(", 40) + "i" + strings.Repeat(")", 40): "too long",
	} {
		if got := s.show(text, Style{}); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, want) {
			t.Errorf("%.20s gave %q, want an error with %q", text, got, want)
		}
	}
	if _, err := s.condition(must.Get(Parse("p[1] && (i = 3)"))); err == nil || !strings.Contains(err.Error(), "==") {
		t.Errorf("a condition that assigns gave %v", err)
	}
}

func TestVisible(t *testing.T) {
	body := &ir.Scope{Name: "k"}
	block, other := &ir.Scope{Parent: body}, &ir.Scope{Parent: body}
	vars := []*ir.Variable{{}, {Scope: body, Line: 2}, {Scope: block, Line: 4}, {Scope: other, Line: 3}, {Scope: block, Line: 6}}
	if got := fmt.Sprint(Visible(vars, &ir.Pos{Scope: block, Line: 5})); got != "[2 1 0]" {
		t.Errorf("got %s", got)
	}
}

// try fails by a panic: of the package, or over invalid IR.
func (s *stopped) try(text string) (valid bool) {
	if e, err := Parse(text); err == nil {
		_, _ = s.condition(e)
	}
	return !strings.HasPrefix(s.show(text, Style{}), "error")
}

func TestMutatedExpressions(t *testing.T) {
	s, random, valid := stop(t), rand.New(rand.NewPCG(1, 2)), 0
	pick := func() []string { return scan(likeClang[random.IntN(len(likeClang))]) }
	const rounds = 8000
	for range rounds {
		tokens, other := pick(), pick()
		with := other[random.IntN(len(other))]
		if random.IntN(2) == 0 {
			with = "(" + strings.Join(other, " ") + ")"
		}
		tokens[random.IntN(len(tokens))] = with
		if s.try(strings.Join(tokens, " ")) {
			valid++
		}
	}
	if valid < rounds/10 {
		t.Errorf("only %d of %d had a value", valid, rounds)
	}
}

func FuzzExpression(f *testing.F) {
	s := stop(f)
	for _, text := range append([]string{"v.xy += 1", "*p@2", "last = first"}, likeClang...) {
		f.Add(text)
	}
	f.Fuzz(func(_ *testing.T, text string) { s.try(text) })
}
