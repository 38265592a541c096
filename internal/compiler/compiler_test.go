package compiler

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/must"
)

func newCompiler() *Compiler { return &Compiler{Toolchain: toolchain.Open("")} }

// answer runs the kernel "k" once, and returns what it stores.
func answer(t *testing.T, p *Program) int32 {
	t.Helper()
	memory := make([]byte, 4)
	if err := interp.New().Run(p.Module.Func("k"), interp.Range{Dims: 1}, interp.Arg{Data: memory}); err != nil {
		t.Fatal(err)
	}
	return interp.Values[int32](memory)[0]
}

func storing(expr string) string {
	return "kernel void k(global int *p) { p[get_global_id(0)] = " + expr + "; }"
}

func writeFile(t *testing.T, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func wantBuildError(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*BuildError](err); !ok || !strings.Contains(Log(nil, err), want) {
		t.Errorf("got %v, want a build error with %q", err, want)
	}
}

func TestOptionsReachTheSource(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "a dir/h.h", "#define C 100")
	options := `-D A="1 + 2" '-DB(x)=x * 10' -DGONE -UGONE -DS=\"ab\" -I "a dir" -cl-std=CL3.0 -Werror -cl-nv-verbose`
	for _, s := range switches {
		if s.stages&compiling != 0 {
			options += "\t" + s.name
		}
	}
	for _, clang := range toolchain.Installed() {
		c := &Compiler{Toolchain: clang}
		p := must.Get(c.Build(Source{Text: "#include <h.h>\nint GONE(void);\n" + storing("A + B(4) + C + sizeof S + __OPENCL_C_VERSION__")}, options))
		if got := answer(t, p); got != 446 || !strings.Contains(p.Log, "-cl-nv-verbose") || !p.Options.NoOptimization {
			t.Errorf("%s: got %d, %+v, with the log %q", clang.Version(), got, p.Options, p.Log)
		}
	}
}

func TestOptionsOfOtherCompilers(t *testing.T) {
	o := must.Get(parseOptions("-fno-inline -g0 -mcumode -pedantic -ffp-contract=fast -ffp-contract=off -isystem a", compiling))
	if strings.Count(o.warnings, "ignoring") != 5 || !slices.Equal(o.clangFlags, []string{"-ffp-contract=off"}) ||
		!slices.Equal(o.includeDirs, []string{"a"}) {
		t.Errorf("got %+v", o)
	}
}

func TestInvalidOptions(t *testing.T) {
	for st, all := range map[stage][]string{
		compiling: {"-nonsense", "word", "-D", `-I ""`, `-DA="open`, "-cl-std=CL9.9", "-create-library", "-load x.so", "-DA=\x00"},
		linking:   {"-DA", "-cl-opt-disable", "-enable-link-options"},
	} {
		for _, text := range all {
			if _, err := parseOptions(text, st); !errors.As(err, new(*OptionError)) {
				t.Errorf("%q gave %v", text, err)
			}
		}
	}
}

func TestSourceAsPeopleSaveIt(t *testing.T) {
	c := newCompiler()
	const text = "// comment\n#define N \\\n 7\nkernel void k(global int *p) { *p = N; }\n"
	want := must.Get(c.Build(Source{Text: text}, "-Werror")).Digest
	for _, variant := range []string{
		"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.Replace(text, "comment", "caf\xe9", 1),
		strings.TrimSuffix(text, "\n"), text + "\x00", text + "\x1a", strings.Replace(text, "#", "\ufeff#", 1),
	} {
		if p := must.Get(c.Build(Source{Text: variant}, "-Werror")); p.Digest != want || p.Log != "" {
			t.Errorf("%q builds differently: %s", variant, p.Log)
		}
	}
}

func TestBuildErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\n" + storing("nothing"):                 "k.cl:2:54: error: use of undeclared identifier",
		"int f(void);\n" + storing("f()"):         "k.cl:2:54: error: the function 'f' is not defined",
		"extern constant int x;\n" + storing("x"): "error: the variable 'x' is not defined",
		`kernel void k(void) { __asm__("nop"); }`: "k.cl:1:23: error: Vitro does not support inline assembly",
		strings.Repeat(" ", MaxSourceBytes+1):     "limit of 64 MiB",
		"int g(void); int f(void) { return g(); }\nint g(void) { return f(); }" + storing("f()"): "k.cl:2:22: error: OpenCL C does not allow recursion: f calls g calls f",
	} {
		_, err := newCompiler().Build(Source{Name: "k.cl", Text: text}, "")
		wantBuildError(t, err, want)
	}
}

func TestLink(t *testing.T) {
	const shared = "inline int twice(int x) { return 2 * x; }\n"
	for _, clang := range toolchain.Installed() {
		compile := func(text string) *Program {
			return must.Get((&Compiler{Toolchain: clang}).Compile(Source{Text: text}, ""))
		}
		user := compile(shared + `static int own(void) { return "a"[0]; } int f(void); extern constant int x; kernel void add(global int *);
			constant int *constant toX = &x; kernel void k(global int *p) { *p = twice(own()) + f() + toX[0]; add(p); }`)
		provider := compile(shared + `static int own(void) { return "b"[0]; } int f(void) { return twice(own()); }
			constant int x = 1000; kernel void add(global int *p) { *p += 10000; }`)
		before := user.Module.String()

		library := must.Get(Link([]*Program{provider}, "-create-library -enable-link-options"))
		p := must.Get(Link([]*Program{user, must.Get(Load(must.Get(library.MarshalBinary())))}, "-cl-fast-relaxed-math"))
		p = must.Get(Load(must.Get(p.MarshalBinary())))
		if got := answer(t, p); got != 11390 || library.Kind != Library || p.Kind != Executable || len(p.Kernels()) != 2 {
			t.Errorf("%s: got %d from\n%v", clang.Version(), got, p.Module)
		}
		if user.Module.String() != before {
			t.Error("linking changed an input")
		}
		_, err := Link([]*Program{user, provider, library}, "")
		wantBuildError(t, err, "is defined more than once")
		_, err = Link([]*Program{user, compile("float f(void) { return 0; }")}, "")
		wantBuildError(t, err, "'f' is declared with different types")
		_, err = Finish(user, "")
		wantBuildError(t, err, "is not defined")
	}
}

// counting is a toolchain that counts the runs of its front end.
type counting struct {
	toolchain.Toolchain
	runs int
}

func (c *counting) Frontend(src toolchain.Source) (toolchain.Translation, error) {
	c.runs++
	return c.Toolchain.Frontend(src)
}

func TestCachedBuilds(t *testing.T) {
	t.Chdir(t.TempDir())
	clang := &counting{Toolchain: toolchain.Open("")}
	c := &Compiler{Toolchain: clang, Cache: cache.Open("cache", 0)}
	src := Source{Text: "#include <n.h>\n#include <m.h>\n#warning kept\n" + storing("N + M"), Headers: []Header{{Name: "m.h", Text: "#define M 0"}}}
	options := "-I first -I second"
	for i, step := range []struct {
		change func()
		want   int32
	}{
		{func() { writeFile(t, "second/n.h", "#define N 1") }, 1},
		{func() { writeFile(t, "second/n.h", "#define N 2") }, 2},
		{func() { writeFile(t, "first/n.h", "#define N 3") }, 3},
		{func() { options = "-I second" }, 2},
		{func() { src.Headers[0].Text = "#define M 10" }, 12},
		{func() { c.Extensions = []string{"cl_khr_fp16"} }, 12},
	} {
		step.change()
		cold, warm := must.Get(c.Build(src, options)), must.Get(c.Build(src, options))
		if answer(t, cold) != step.want || answer(t, warm) != step.want || clang.runs != i+1 {
			t.Fatalf("step %d: got %d, then %d, after %d runs", i, answer(t, cold), answer(t, warm), clang.runs)
		}
		if !strings.Contains(warm.Log, "kept") || warm.Digest != cold.Digest || !slices.Equal(must.Get(warm.MarshalBinary()), must.Get(cold.MarshalBinary())) {
			t.Errorf("step %d: the cached program differs", i)
		}
	}

	src = Source{Text: storing("\n#if __has_include(<late.h>)\n1+\n#endif\n0")}
	must.Get(c.Build(src, ""))
	if writeFile(t, "late.h", ""); answer(t, must.Get(c.Build(src, ""))) != 1 {
		t.Error("a file that appeared was not noticed")
	}
}
