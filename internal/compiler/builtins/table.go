package builtins

import (
	"fmt"
	"sync"

	"vitro/internal/compiler/builtins/libm"
	"vitro/internal/compiler/ir"
)

// Target says what Expand may assume of the machine and of the program.
type Target = libm.Target

// stage is when a built-in turns into primitive operations.
type stage uint8

const (
	stagePure   stage = iota // in Expand, from a pure OpBuiltin
	stageGroup               // in Expand, from an OpBuiltin that is also given local memory
	stageNative              // in Call
)

// emitFunc emits a function whose arguments fit its signature, and returns its
// result, or nil if it has none.
type emitFunc func(e *emitter, args []*ir.Value) *ir.Value

// builtin is every overload of one function.
type builtin struct {
	stage stage
	signature
	emit emitFunc
}

type table map[string]builtin

// library is built on first use: a program whose kernels are cached needs none of it.
var library func() table

func init() { // not an initialiser, because some entries look others up
	library = sync.OnceValue(func() table {
		t := table{}
		for _, add := range []func(table){
			addWorkItem, addSynchronisation, addAtomics, addMemory, addInteger, addBits, addMath, addCommon,
			addGeometric, addRelational, addConversions, addSubgroup, addBallot, addCollectives, addImages, addImageBlocks,
		} {
			add(t)
		}
		return t
	})
}

func (t table) pure(name string, types class, shapes string, emit emitFunc) {
	t[name] = builtin{stagePure, signature{types, shapes}, emit}
}

func (t table) native(name string, types class, shapes string, emit emitFunc) {
	t[name] = builtin{stageNative, signature{types, shapes}, emit}
}

// inSingle adds a pure function of floats that computes its half overloads in single precision.
func (t table) inSingle(name, shapes string, emit emitFunc) {
	t.pure(name, floats, shapes, func(e *emitter, args []*ir.Value) *ir.Value {
		wide := make([]*ir.Value, len(args))
		for i, arg := range args {
			wide[i] = e.single(arg)
		}
		return e.Convert(ir.OpFPTrunc, emit(e, wide), e.result)
	})
}

// Call emits the library function of that name, in a function of m, and returns
// its result, or nil if it has none. A scalar may stand for a vector operand.
// After an error nothing has been emitted.
func Call(m *ir.Module, b *ir.Builder, name string, result ir.Type, args ...*ir.Value) (*ir.Value, error) {
	return call(m, &emitter{Builder: b, result: result}, name, args)
}

func call(m *ir.Module, e *emitter, name string, args []*ir.Value) (*ir.Value, error) {
	fn, ok := library()[name]
	if !ok {
		return nil, fmt.Errorf("there is no built-in function %q", name)
	}
	args, err := fn.fit(e, name, args)
	if err != nil {
		return nil, err
	}
	switch fn.stage {
	case stageNative:
		return fn.emit(e, args), nil
	case stageGroup:
		return e.Emit(ir.OpBuiltin, e.result, ir.Attrs{Sym: name}, append(args, e.Func.Address(groupCells(m)))...), nil
	}
	return e.deferred(name, e.result, args...), nil
}

// Expand leaves no OpBuiltin in f. Those of printf and of images must be gone already.
func Expand(f *ir.Func, t Target) error {
	for _, block := range f.Blocks {
		// What was emitted for one instruction dominates the rest of its block.
		computed := map[mathCall][]*ir.Value{}
		for v := range block.Values() {
			if v.Op != ir.OpBuiltin {
				continue
			}
			e := &emitter{Builder: ir.Before(v), target: t, result: v.Type, computed: computed}
			e.target.Fast = t.Fast || v.Flags.Has(ir.FlagFast)
			result, err := e.expand(v.Sym, v.Args())
			if err != nil {
				return fmt.Errorf("in %s: %w", f.Name, err)
			}
			v.Replace(result)
		}
	}
	return nil
}

func (e *emitter) expand(name string, args []*ir.Value) (*ir.Value, error) {
	fn, ok := library()[name]
	if !ok || fn.stage == stageNative {
		return nil, fmt.Errorf("there is no built-in function %q", name)
	}
	if fn.stage == stageGroup {
		last := len(args) - 1
		if last < 0 || args[last].Type != ir.Ptr(ir.SpaceLocal) {
			return nil, fmt.Errorf("built-in function %q lacks its local memory", name)
		}
		e.cells, args = args[last], args[:last]
	}
	args, err := fn.fit(e, name, args)
	if err != nil {
		return nil, err
	}
	return fn.emit(e, args), nil
}
