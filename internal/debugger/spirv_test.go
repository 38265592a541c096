package debugger_test

import (
	"fmt"
	"testing"

	"vitro/internal/compiler/spirv/spirvtest"
	"vitro/internal/must"
)

// writeSPIRV translates a source that is in kernels.cl, and returns the file's name.
func (b *bench) writeSPIRV(t *testing.T, source string, options ...string) string {
	t.Helper()
	spirvtest.Require(t)
	source = fmt.Sprintf("#line 1 %q\n%s", b.WriteFile("kernels.cl", source), source)
	return b.WriteFile("kernels.spv", string(must.Get(spirvtest.Compile(source, append(options, "-O0")...))))
}

func TestScriptsOnSPIRV(t *testing.T) {
	b := newBench(t)
	file := b.writeSPIRV(t, kernels, "-g", "-cl-std=CL2.0")
	for _, c := range transcripts {
		t.Run(c.name, func(t *testing.T) { c.check(t, b, file) })
	}
}

func TestSPIRVWithoutLines(t *testing.T) {
	b := newBench(t)
	r := b.debug("break calls\nrun\nprint get_global_size(0)", b.launch(b.writeSPIRV(t, kernels, "-cl-std=CL2.0"), "calls 2 1 2 1")...)
	wantInOrder(t, r.Stderr, "-g")
	wantInOrder(t, r.Stdout, "get_global_size(0) = 2\nresult 45 52\n")
}

func TestClasses(t *testing.T) {
	const source = `struct settings { int count; float scale; };
		struct empty {};
		struct base { int first; };
		struct derived : empty, base {
			static constexpr int limit = 4;
			int second;
			int sum(int more) {
				return first + second + more;
			}
		};
		kernel void k(global int *data, local int *scratch, settings s) {
			derived d;
			d.first = get_global_id(0), d.second = s.count;
			data[d.first] = d.sum(10);
		}`
	b := newBench(t)
	file := b.writeSPIRV(t, source, "-g", "-cl-std=clc++")
	r := b.debug("break kernels.cl:8 if first == 1\nrun\nprint *this\nset var second = more", b.launch(file, "k 2 1 2 1")...)
	if r.Stdout != "*this = {{first = 1}, second = 6}\nresult 16 21\n" {
		t.Errorf("%+v", r)
	}
}
