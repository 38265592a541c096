package x86

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// rsqrtSym stands for the estimate of 1/sqrt(x) until its width is known.
const rsqrtSym = "x86.rsqrt"

func rsqrtEstimate(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Emit(ir.OpIntrinsic, x.Type, ir.Attrs{Sym: rsqrtSym, Flags: ir.FlagPure}, x)
}

// lowerEstimates picks the instruction for each estimate. One ISA uses one kind
// at every width, so that a kernel's variants agree.
func lowerEstimates(f *ir.Func, isa ISA) {
	for v := range f.Values() {
		if v.Op != ir.OpIntrinsic || v.Sym != rsqrtSym {
			continue
		}
		b, n := ir.Before(v), v.Type.Len()
		x := resize(b, v.Arg(0), max(n, 4))
		name, args := "llvm.x86.sse.rsqrt.ps", []*ir.Value{x}
		switch {
		case isa == AVX512:
			name = fmt.Sprintf("llvm.x86.avx512.rsqrt14.ps.%d", 8*x.Type.Size())
			args = append(args, b.Int(x.Type, 0), b.Int(ir.Int(max(n, 8)), -1))
		case n == 8:
			name = "llvm.x86.avx.rsqrt.ps.256"
		}
		v.Replace(resize(b, b.Emit(ir.OpIntrinsic, x.Type, ir.Attrs{Sym: name, Flags: ir.FlagPure}, args...), n))
	}
}

// resize cuts x to n elements, or repeats it to as many.
func resize(b *ir.Builder, x *ir.Value, n int) *ir.Value {
	switch {
	case n == x.Type.Len():
		return x
	case n == 1:
		return b.Extract(x, 0)
	case !x.Type.IsVector():
		return b.Splat(x, n)
	}
	picks := make([]uint64, n)
	for i := range picks {
		picks[i] = uint64(i % x.Type.Len())
	}
	return b.Shuffle(x, x, picks)
}
