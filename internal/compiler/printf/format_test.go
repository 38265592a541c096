package printf

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vitro/internal/compiler/ir"
)

func number(t ir.Type, elems ...uint64) value {
	v := value{typ: t.Vector(len(elems))}
	for _, e := range elems {
		v.slot = append(v.slot, binary.LittleEndian.AppendUint64(nil, e)[:t.Size()]...)
	}
	return v
}

func floats(t ir.Type, elems ...float64) value {
	var bits []uint64
	for _, e := range elems {
		bits = append(bits, t.FloatBits(e))
	}
	return number(t, bits...)
}

func text(s string) value {
	return value{typ: ir.Ptr(ir.SpaceConstant), text: []byte(s), isString: true}
}

func sprintf(format string, args ...value) string {
	return string(appendCall(nil, parseFormat([]byte(format)), args))
}

func TestWhatCDoesNotDefine(t *testing.T) {
	minusOne := number(ir.I32, math.MaxUint32)
	for _, c := range []struct {
		format, want string
		args         []value
	}{
		{"%2.2v4hlf", "1.00,2.00,3.00,4.00", []value{floats(ir.F32, 1, 2, 3, 4)}},
		{"%#v2hhx", "0xfa,0xfb", []value{number(ir.I8, 0xfa, 0xfb)}},
		{"%+4v3hd|", "  -1,  +0,+300|", []value{number(ir.I16, 0xffff, 0, 300)}},
		{"%v2lu %v2d", "1,1099511627776 -1,2", []value{number(ir.I64, 1, 1<<40), number(ir.I8, 0xff, 2)}},
		{"%.1v2ha %f", "0x1.0p-2,0x1.8p+0 0.500000", []value{floats(ir.F16, 0.25, 1.5), floats(ir.F32, 0.5)}},
		{"%v4hld", "1,2", []value{number(ir.I32, 1, 2)}},
		{"%ld %lu", "-1 4294967295", []value{minusOne, minusOne}},
		{"%p %6p", "0x0  0xabc", []value{number(ir.I64, 0), number(ir.Ptr(ir.SpaceGlobal), 0xabc)}},
		{"%s", "(null)", []value{minusOne}},
		{"%%%s%% %d %y %5", "%a% %d %y %5", []value{text("a")}},
		{"%n%d%", "%n-1%", []value{minusOne}},
	} {
		if got := sprintf(c.format, c.args...); got != c.want {
			t.Errorf("%q gives %q, want %q", c.format, got, c.want)
		}
	}
	if got := len(sprintf("%99999999999999999999d", minusOne)); got != maxField {
		t.Errorf("a huge width gives %d bytes", got)
	}
}

// randomCall returns a conversion that C defines, and its arguments both as values and in C.
func randomCall(r *rand.Rand) (format string, args []value, source string) {
	verb := "diouxXfFeEgGaAcs"[r.IntN(16)]
	format = "%"
	for _, flag := range "-+ #0" {
		if r.IntN(4) == 0 && (flag == '-' || verb != 'c' && verb != 's') {
			format += string(flag)
		}
	}
	format += []string{"", "", "*", "1", "9", "24"}[r.IntN(6)]
	if verb != 'c' {
		format += []string{"", "", ".*", ".", ".0", ".1", ".3", ".12", ".17", ".30"}[r.IntN(10)]
	}
	for range strings.Count(format, "*") {
		n := r.IntN(30) - 12
		args, source = append(args, number(ir.I32, uint64(n))), source+fmt.Sprint(",", n)
	}
	length, arg, literal := randomArgument(r, verb)
	return format + length + string(verb), append(args, arg), source + "," + literal
}

func randomArgument(r *rand.Rand, verb byte) (length string, v value, source string) {
	bits := r.Uint64() >> r.IntN(72)
	switch {
	case verb == 'c':
		return "", number(ir.I32, 'q'+256), "'q'+256"
	case verb == 's':
		return "", text("some%text"), `"some%text"`
	case strings.IndexByte("diouxX", verb) < 0:
		x := []float64{
			math.Float64frombits(r.Uint64()), math.Float64frombits(bits), r.Float64() * math.Pow10(r.IntN(16)-8), float64(r.IntN(4000)) / 16,
			math.Pow10(r.IntN(16)-8) * 0.99999, math.Inf(1), math.NaN(), 0,
		}[r.IntN(8)]
		bits = math.Float64bits(x) ^ r.Uint64()<<63
		return "", number(ir.F64, bits), fmt.Sprintf("real(%#xul)", bits)
	case r.IntN(2) == 0:
		bits = -bits
	}
	if length = []string{"", "h", "hh", "l", "z"}[r.IntN(5)]; length == "l" || length == "z" {
		return length, number(ir.I64, bits), fmt.Sprintf("%#xul", bits)
	}
	return length, number(ir.I32, bits), fmt.Sprintf("%#xu", uint32(bits))
}

func TestAgainstTheCLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var calls, got []string
	for range 4000 {
		format, args, source := randomCall(r)
		calls, got = append(calls, fmt.Sprintf(`printf("%s|\n"%s);`, format, source)), append(got, sprintf(format+"|", args...))
	}
	program := filepath.Join(t.TempDir(), "reference")
	cc := exec.CommandContext(t.Context(), "cc", "-w", "-fno-builtin", "-x", "c", "-", "-o", program)
	cc.Stdin = strings.NewReader(`int printf(const char *, ...);
		static double real(unsigned long bits) { union { unsigned long i; double f; } u = {bits}; return u.f; }
		int main(void) {` + strings.Join(calls, "\n") + "}")
	if log, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	out, err := exec.CommandContext(t.Context(), program).Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range strings.SplitN(string(out), "\n", len(got)+1)[:len(got)] {
		if got[i] != want {
			t.Errorf("%s gives %q, want %q", calls[i], got[i], want)
		}
	}
}
