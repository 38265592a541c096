package libm_test

import (
	"testing"

	"vitro/internal/compiler/builtins/libm"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
)

// emit returns a function that gives one result of the named one.
func emit(t *testing.T, name string, target libm.Target, result int, params ...ir.Type) *ir.Func {
	t.Helper()
	f := &ir.Func{Name: name}
	for _, typ := range params {
		f.NewParam("", typ)
	}
	finish(t, f, target, result, f.Params...)
	return f
}

// finish gives f a body that applies the function of its name to args.
func finish(t *testing.T, f *ir.Func, target libm.Target, result int, args ...*ir.Value) {
	t.Helper()
	body, ok := libm.Lookup(f.Name)
	if !ok {
		t.Fatalf("no function %s", f.Name)
	}
	b := ir.AtEnd(f.NewBlock())
	y := body(b, target, args)[result]
	b.Return(y)
	f.Result = y.Type
	if err := ir.VerifyFunc(f); err != nil {
		t.Fatal(err)
	}
}

func interpreter(t *testing.T, f *ir.Func) func(args ...uint64) uint64 {
	t.Helper()
	machine := interp.New()
	machine.Strict = true
	return func(args ...uint64) uint64 {
		result, err := machine.Call(f, args...)
		if err != nil {
			t.Fatalf("%s%x: %v", f.Name, args, err)
		}
		return result[0]
	}
}
