package opt

import (
	"math"
	"math/rand/v2"
	"testing"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
)

// formula makes a few instructions over two parameters, which use each other
// so often that they soon match every rule of Fold.
type formula struct {
	generator
	pool []*ir.Value
}

func randomFormula(seed uint64) *ir.Func {
	f := &ir.Func{Name: "f"}
	g := &formula{generator: generator{Builder: ir.AtEnd(f.NewBlock()), rand: rand.New(rand.NewPCG(seed, 2))}}
	t := pick(&g.generator, ir.I8, ir.I8, ir.I32, ir.I64, ir.F32)
	g.pool = []*ir.Value{f.NewParam("x", t), f.NewParam("y", t)}
	last := g.pool[0]
	for range 2 + g.rand.IntN(4) {
		last = g.step(last)
		g.pool = append(g.pool, last)
	}
	f.Result = last.Type
	g.Return(last)
	return f
}

// partner returns a literal, or an earlier value, of type t.
func (g *formula) partner(t ir.Type) *ir.Value {
	for range 2 {
		if v := pick(&g.generator, g.pool...); v.Type == t {
			return v
		}
	}
	if t.IsInt() && g.oneIn(3) {
		return g.Int(t, int64(t.Bits/2))
	}
	return g.literal(t)
}

func (g *formula) step(last *ir.Value) *ir.Value {
	r, t := &g.generator, last.Type
	x, y := last, g.partner(t)
	if g.oneIn(3) {
		x, y = y, x
	}
	switch kind := g.rand.IntN(8); {
	case t.IsBool() && kind < 4:
		arms := pick(r, g.pool...).Type
		return g.Select(last, g.partner(arms), g.partner(arms))
	case t.IsFloat():
		return g.floatStep(x, y)
	case kind == 0:
		return g.Cmp(ir.Pred(g.rand.IntN(int(ir.FOEQ))), x, y)
	case kind == 1 || t.IsBool() && kind < 6:
		v := g.Resize(pick(r, ir.OpZExt, ir.OpSExt), last, pick(r, ir.I8, ir.I32, ir.I64, intOfSize(g.pool[0].Type)))
		if v != last && v.Op == ir.OpTrunc && g.oneIn(3) {
			v.Flags = ir.FlagNoSignedWrap
		}
		return v
	case kind == 2 && !t.IsBool():
		return g.addressStep(last)
	case kind < 5:
		flags := pick(r, 0, ir.FlagNoSignedWrap, ir.FlagNoSignedWrap, ir.FlagNoUnsignedWrap)
		return g.Emit(pick(r, ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpSub, ir.OpMul, ir.OpShl), t, ir.Attrs{Flags: flags}, x, y)
	}
	return g.Op(ir.OpSDiv+ir.Op(g.rand.IntN(int(ir.OpRotate-ir.OpSDiv)+1)), x, y)
}

// addressStep returns the address of element i of an array, as a number.
func (g *formula) addressStep(i *ir.Value) *ir.Value {
	r := &g.generator
	array := g.Convert(ir.OpIntToPtr, g.Resize(ir.OpSExt, g.pool[1], ir.I64), ir.Ptr(ir.SpaceGlobal))
	if g.oneIn(2) {
		i = g.Convert(pick(r, ir.OpSExt, ir.OpZExt), i, ir.I64)
	}
	return g.Convert(ir.OpPtrToInt, g.Index(g.Offset(array, pick[int64](r, 0, 8)), i, pick[int64](r, 1, 12)), ir.I64)
}

func (g *formula) floatStep(x, y *ir.Value) *ir.Value {
	r := &g.generator
	switch kind := g.rand.IntN(8); {
	case kind == 0:
		return g.Select(g.Cmp(ir.FOEQ+ir.Pred(g.rand.IntN(14)), x, y), g.partner(x.Type), g.partner(x.Type))
	case kind < 3:
		return g.Op(pick(r, ir.OpFNeg, ir.OpFNeg, ir.OpFAbs, ir.OpSqrt), x)
	case kind == 3:
		return g.Op(ir.OpFMA, x, y, g.partner(x.Type))
	case kind < 6 && x.Type == ir.F32:
		return g.Convert(ir.OpFPExt, x, ir.F64)
	case kind < 6:
		return g.Convert(ir.OpFPTrunc, x, ir.F32)
	}
	return g.Op(pick(r, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv), x, y)
}

func edgeValue(r *rand.Rand, t ir.Type) uint64 {
	if t.IsFloat() {
		edges := []float64{0, 1, r.NormFloat64(), r.NormFloat64(), 1e-44, 3e38, math.Inf(1), math.NaN()}
		return t.FloatBits(edges[r.IntN(len(edges))]) ^ signBit(t)*r.Uint64N(2)
	}
	edges := []uint64{0, 0, signBit(t), 128, 1 << 31, r.Uint64()}
	return (edges[r.IntN(len(edges))] + r.Uint64N(9) - 4) & t.Mask()
}

// Both versions run strictly, so a promise that Fold wrongly keeps is an error too.
func TestFoldKeepsValuesAndPromises(t *testing.T) {
	for seed := range 250 * *seeds {
		before, after := randomFormula(seed), randomFormula(seed)
		if !fold(after, anyAccess) {
			continue
		}
		if err := ir.VerifyFunc(after); err != nil {
			t.Fatalf("seed %d: %v, from:\n%v", seed, err, before)
		}
		machine, r := interp.New(), rand.New(rand.NewPCG(seed, 3))
		machine.Strict = true
		run := func(f *ir.Func, x, y uint64) (uint64, error) {
			result, err := machine.Call(f, x, y)
			if err != nil || f.Result.IsFloat() && math.IsNaN(f.Result.FloatValue(result[0])) {
				return f.Result.Mask(), err
			}
			return result[0], nil
		}
		for range 24 {
			x, y := edgeValue(r, before.Params[0].Type), edgeValue(r, before.Params[1].Type)
			if want, undefined := run(before, x, y); undefined == nil {
				if got, err := run(after, x, y); err != nil || got != want {
					t.Fatalf("seed %d: f(%#x, %#x) is %#x (%v), want %#x:\n%v\nbecame:\n%v", seed, x, y, got, err, want, before, after)
				}
			}
		}
	}
}
