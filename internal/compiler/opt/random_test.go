package opt

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/irtest"
)

var seeds = flag.Uint64("seeds", 80, "how many random functions each test tries")

// verifying returns a pipeline that checks the function after every pass.
func verifying(t *testing.T) Pipeline {
	return Pipeline{After: func(pass string, f *ir.Func) {
		if err := ir.VerifyFunc(f); err != nil {
			t.Fatalf("after %s: %v\n%v", pass, err, f)
		}
	}}
}

// eachRandom checks that change keeps the results of random functions.
func eachRandom(t *testing.T, change func(t *testing.T, seed uint64, f *ir.Func)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			before := randomModule(seed)
			after := before.Clone()
			change(t, seed, after.Funcs[0])
			irtest.Verify(t, after)
			irtest.SameResults(t, before, after)
		})
	}
}

func TestOptimizeKeepsResults(t *testing.T) {
	eachRandom(t, func(t *testing.T, _ uint64, f *ir.Func) {
		p := verifying(t)
		p.Optimize(f)
		Scalarize(f)
		p.After("scalarize", f)
		p.Optimize(f)
	})
}

func TestPassesInAnyOrderKeepResults(t *testing.T) {
	eachRandom(t, func(t *testing.T, seed uint64, f *ir.Func) {
		r := runner{verifying(t), f, anyAccess, nil}
		for i, n := 0, seed*0x9e3779b97f4a7c15; i < 16; i, n = i+1, n/uint64(len(passes)) {
			r.run(pass(n % uint64(len(passes))))
		}
	})
}

func TestOptimizeReachesFixedPoint(t *testing.T) {
	for seed := range *seeds {
		f := randomModule(seed).Funcs[0]
		Optimize(f)
		Pipeline{After: func(pass string, f *ir.Func) {
			t.Fatalf("seed %d: %s still found something to do:\n%v", seed, pass, f)
		}}.Optimize(f)
	}
}

func TestOptimizeIsDeterministic(t *testing.T) {
	for seed := range *seeds / 4 {
		first, second := randomModule(seed), randomModule(seed)
		Optimize(first.Funcs[0])
		Optimize(second.Funcs[0])
		if first.String() != second.String() {
			t.Fatalf("seed %d gave both:\n%v\nand:\n%v", seed, first, second)
		}
	}
}

func TestScalarizeLeavesOnlyAccesses(t *testing.T) {
	eachRandom(t, func(t *testing.T, _ uint64, f *ir.Func) {
		Promote(f)
		Scalarize(f)
		checkScalar(t, f)
		verifying(t).Tidy(f)
		checkScalar(t, f)
	})
}

func checkScalar(t *testing.T, f *ir.Func) {
	t.Helper()
	for v := range f.Values() {
		ok := !isVector(v) || v.Op == ir.OpLoad || v.Op == ir.OpBuild
		for _, arg := range v.Args() {
			fromMemory := v.Op == ir.OpExtract && v.Arg(1).Op == ir.OpConst && (arg.Op == ir.OpLoad || arg.Op == ir.OpParam)
			ok = ok && (!isVector(arg) || fromMemory || v.Op == ir.OpStore && arg.Op == ir.OpBuild)
		}
		if !ok {
			t.Fatalf("%v is left, in:\n%v", v, f)
		}
	}
}

func TestNormalizeGivesItsForm(t *testing.T) {
	eachRandom(t, func(t *testing.T, seed uint64, f *ir.Func) {
		if Promote(f); seed%4 < 2 {
			Tidy(f)
		}
		Normalize(f)
		checkNormal(t, f)
		if Normalize(f) {
			t.Fatalf("a second run changed:\n%v", f)
		}
	})
}

func checkNormal(t *testing.T, f *ir.Func) {
	t.Helper()
	require := func(holds bool, rule string) {
		t.Helper()
		if !holds {
			t.Fatalf("want %s, in:\n%v", rule, f)
		}
	}
	ends := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return len(b.Succs) > 0 })
	require(len(ends) == 1 && ends[0].Last().Op == ir.OpReturn, "one return")
	dom := ir.Dominators(f)
	require(slices.Equal(dom.Order, f.Blocks) && isReducible(dom), "reducible blocks in order")
	forest := ir.FindLoops(dom)
	for _, loop := range forest.Loops {
		require(loop.Preheader() != nil && len(loop.Latches) == 1 && len(loop.Latches[0].Succs) == 1, "a preheader and one latch")
		require(len(loop.Exits()) > 0, "an exit")
		for _, exit := range loop.Exits() {
			for _, pred := range exit.Preds {
				require(forest.Of(pred) == forest.Of(exit.Preds[0]), "dedicated exits")
			}
		}
	}
	for v := range f.Values() {
		for _, use := range v.Uses() {
			loop := forest.Of(v.Block)
			require(loop == nil || loop.Contains(use.Block()), "values that leave loops through phis")
		}
	}
}
