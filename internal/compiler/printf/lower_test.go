package printf_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/toolchain"
)

const source = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
constant char *constant names[] = {"zero", "one"};
void say(constant char *format, int n) { printf(format, n); }

kernel void values(global int *out) {
	int i = get_global_id(0);
	printf("%d %c %5.2f %lx %s|%v3hhd %.1v2hf %v3hlg %v2lu\n", -i, 'a' + i, 1.5f * i, -1L, "lit%eral" + 3,
	       (char3)(1, -2, i), (half2)(0.5h, i), (float3)(1e10f, 0, -i), (ulong2)(1UL << 40, i));
	say("said %d\n", i);
}

kernel void strings(global int *out) {
	int i = get_global_id(0);
	char unended[2] = {'o', 'k'};
	out[i] = 'x' + i;
	printf("%s %s %.2s %s %s %p|", i ? "yes" : "no", names[i], unended, (global char *)&out[i], (global char *)0, (global int *)16);
	printf(i ? "odd %s %d\n" : "even %s %d\n", "item", i);
}

kernel void results(global int *out) { int i = get_global_id(0); out[i] = printf("%d;", i); }
kernel void silent(global int *out) { *out = 1; }`

// run runs a kernel in the interpreter, and returns what it left.
func run(t *testing.T, kernel string, items uint64, bufferSize int) (table *printf.Table, buffer []byte, out []int32) {
	t.Helper()
	c := compiler.Compiler{Toolchain: toolchain.Open(""), Extensions: builtins.Extensions()}
	p, err := c.Build(compiler.Source{Text: source}, "-w")
	if err != nil {
		t.Fatal(compiler.Log(p, err))
	}
	m := ir.Slice(p.Module.Func(kernel))
	f := m.Funcs[0]
	if err := opt.Inline(f); err != nil {
		t.Fatal(err)
	}
	opt.Clean(f)
	table, err = printf.Lower(f)
	buffer, data := bytes.Repeat([]byte{0xee}, bufferSize), make([]byte, 4*items)
	printf.Reset(buffer)
	if err = errors.Join(err, ir.Verify(m)); err == nil {
		err = interp.New().Run(f, interp.Range{Global: [3]uint64{items}, Printf: buffer}, interp.Arg{Data: data})
	}
	if err != nil {
		t.Fatal(err)
	}
	return table, buffer, interp.Values[int32](data)
}

func output(t *testing.T, table *printf.Table, buffer []byte) string {
	t.Helper()
	var text strings.Builder
	if err := table.Write(&text, buffer); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestKernelsPrint(t *testing.T) {
	for kernel, want := range map[string]string{
		"values": "0 a  0.00 ffffffffffffffff %eral|1,-2,0 0.5,0.0 1e+10,0,0 1099511627776,0\nsaid 0\n" +
			"-1 b  1.50 ffffffffffffffff %eral|1,-2,1 0.5,1.0 1e+10,0,-1 1099511627776,1\nsaid 1\n",
		"strings": "no zero ok x (null) 0x10|even item 0\nyes one ok y (null) 0x10|odd item 1\n",
	} {
		table, buffer, _ := run(t, kernel, 2, 1024)
		if got := output(t, table, buffer); got != want {
			t.Errorf("%s prints\n%s\nwant\n%s", kernel, got, want)
		}
	}
}

func TestNoTableWithoutPrintf(t *testing.T) {
	if table, _, _ := run(t, "silent", 1, 16); table != nil {
		t.Errorf("got the table %v", table)
	}
}

func TestFullBuffer(t *testing.T) {
	table, buffer, results := run(t, "results", 4, 16+2*16+8)
	if !slices.Equal(results, []int32{0, 0, -1, -1}) {
		t.Errorf("printf returns %d", results)
	}
	const want = "0;1;\nvitro: printf output was cut short: the kernel needed 64 bytes of buffer, and had 40\n"
	if got := output(t, table, buffer); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if printf.Reset(buffer); output(t, table, buffer) != "" {
		t.Error("a buffer that was reset still prints")
	}
}

func TestDamagedBuffers(t *testing.T) {
	table, buffer, _ := run(t, "strings", 2, 512)
	r, noticed := rand.New(rand.NewPCG(1, 2)), 0
	for range 20000 {
		damaged := slices.Clone(buffer[:len(buffer)-r.IntN(2)*r.IntN(len(buffer))])
		damaged[r.IntN(len(damaged))] = byte(r.IntN(256))
		var text bytes.Buffer
		if err := table.Write(&text, damaged); errors.Is(err, printf.ErrCorrupt) {
			noticed++
		} else if err != nil {
			t.Fatal(err)
		}
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}
