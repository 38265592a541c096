package opt

import (
	"testing"

	"vitro/internal/compiler/ir"
)

// longFunction returns a function that calls n random ones in turn.
func longFunction(n int) *ir.Func {
	f := &ir.Func{Name: "long"}
	b := ir.AtEnd(f.NewBlock())
	for seed := range n {
		callee := randomModule(uint64(seed)).Funcs[0]
		for _, param := range callee.Params[len(f.Params):] {
			f.NewParam("", param.Type)
		}
		b.Store(f.Params[0], b.Call(callee, f.Params...), 4)
	}
	b.Return()
	return f
}

func compile(t testing.TB, f *ir.Func) {
	if err := Inline(f); err != nil {
		t.Fatal(err)
	}
	Optimize(f)
	Scalarize(f)
	Tidy(f)
	Normalize(f)
}

func TestLongFunction(t *testing.T) {
	f := longFunction(100)
	compile(t, f)
	if err := ir.VerifyFunc(f); err != nil {
		t.Fatal(err)
	}
	checkNormal(t, f)
}

// BenchmarkPipeline shows whether the time for an instruction grows with their number.
func BenchmarkPipeline(b *testing.B) {
	for _, size := range []struct {
		name  string
		calls int
	}{{"small", 25}, {"medium", 250}, {"large", 1000}} {
		b.Run(size.name, func(b *testing.B) {
			instructions := 0
			for b.Loop() {
				b.StopTimer()
				f := longFunction(size.calls)
				n, _ := inlinedSize(f, map[*ir.Func]int{})
				instructions += n
				b.StartTimer()
				compile(b, f)
			}
			b.ReportMetric(float64(instructions)/float64(b.N), "instructions")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(instructions), "ns/instruction")
		})
	}
}
