package llvmtext

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/must"
)

// runNatively compiles m for plain x86-64, and calls its function "run" on memory.
func runNatively(t *testing.T, c *toolchain.Clang, m *ir.Module, optimize bool, memory []byte) []byte {
	text := must.Get(Write(m, Target{Triple: toolchain.X86, Optimized: optimize, LineTables: optimize}))
	object, program := filepath.Join(t.TempDir(), "run.o"), filepath.Join(t.TempDir(), "run")
	if err := os.WriteFile(object, must.Get(c.Backend(text, toolchain.Target{Triple: toolchain.X86, Optimize: optimize})), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("cc", "-o", program, "testdata/main.c", object, "-lm").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.Command(program)
	cmd.Stdin = bytes.NewReader(memory)
	return must.Get(cmd.Output())
}

func TestWriteLanguage(t *testing.T) {
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		m := language(t, c)
		for _, optimize := range []bool{false, true} {
			checkLanguage(t, runNatively(t, c, m, optimize, make([]byte, 1024)))
		}
	})
}

// exercise is a function that gives each of its results a slot of memory.
type exercise struct {
	*ir.Builder
	random  *rand.Rand
	memory  []byte
	results map[int]*ir.Value // by offset
}

const slotBytes = 32

func (e *exercise) slot(content []byte) *ir.Value {
	ptr := e.Offset(e.Func.Params[0], int64(len(e.memory)))
	e.memory = append(e.memory, append(content, make([]byte, slotBytes-len(content))...)...)
	return ptr
}

// input loads numbers that are in the domain of every operation.
func (e *exercise) input(t ir.Type) *ir.Value {
	var content []byte
	for range t.Len() {
		bits := 1 + e.random.Uint64N(7)
		if t.IsFloat() {
			bits = t.FloatBits(float64(1+e.random.IntN(200)) / 8)
		}
		content = append(content, interp.Bytes(bits)[:t.Bits/8]...)
	}
	return e.Load(t, e.slot(content), 4)
}

// signed is an input with every second element, or a scalar, negated.
func (e *exercise) signed(t ir.Type) *ir.Value {
	signs := []uint64{t.Mask(), 1, t.Mask(), 1}[:t.Len()]
	x := e.input(t)
	if t.IsFloat() {
		ints := t.With(ir.I32)
		return e.Op(ir.OpFMul, x, e.Convert(ir.OpSIToFP, e.Func.ConstVector(ints, signs), t))
	}
	return e.Op(ir.OpMul, x, e.Func.ConstVector(t, signs))
}

func (e *exercise) keep(v *ir.Value) {
	e.results[len(e.memory)] = v
	if v.Type.IsBool() {
		v = e.Convert(ir.OpSExt, v, v.Type.With(ir.I8))
	}
	e.Store(e.slot(nil), v, 4)
}

func (e *exercise) arithmetic(t ir.Type) {
	for op := ir.OpAdd; op < ir.OpICmp; op++ {
		args := []*ir.Value{e.signed(t), e.input(t)}
		switch {
		case op >= ir.OpFAdd != t.IsFloat():
			continue
		case op == ir.OpFMA || op == ir.OpMulAdd:
			args = append(args, e.input(t))
		case op == ir.OpSqrt:
			args = args[1:]
		case op >= ir.OpFNeg || op >= ir.OpPopCount && op <= ir.OpCtz:
			args = args[:1]
		}
		e.keep(e.Op(op, args...))
	}
	for p := ir.EQ; p <= ir.FUNO; p++ {
		if p.IsFloat() == t.IsFloat() {
			e.keep(e.Cmp(p, e.signed(t), e.input(t)))
		}
	}
}

func (e *exercise) vectors() {
	ints, floats := ir.I32.Vector(4), ir.F32.Vector(4)
	x, lane := e.signed(ints), e.Op(ir.OpAnd, e.input(ir.I32), e.Int(ir.I32, 3))
	for op, to := range []ir.Type{ir.OpTrunc: ir.I8, ir.OpZExt: ir.I64, ir.OpSExt: ir.I64, ir.OpSIToFP: ir.F32, ir.OpUIToFP: ir.F64} {
		if to != ir.Void {
			e.keep(e.Convert(ir.Op(op), x, ints.With(to)))
		}
	}
	for op, to := range []ir.Type{ir.OpFPTrunc: ir.F16, ir.OpFPExt: ir.F64, ir.OpFPToSI: ir.I16, ir.OpFPToUI: ir.I64, ir.OpBitcast: ir.I32} {
		if to != ir.Void {
			e.keep(e.Convert(ir.Op(op), e.input(floats), floats.With(to)))
		}
	}
	mask := e.Cmp(ir.SLT, x, e.Int(ints, 0))
	e.keep(e.Convert(ir.OpBitcast, e.Shuffle(mask, e.Not(mask), []uint64{0, 1, 2, 3, 4, 5, 6, 7}), ir.I8))
	e.keep(e.Select(mask, e.Splat(lane, 4), e.Build(lane, e.Int(ir.I32, -9), e.input(ir.I32), lane)))
	e.keep(e.Op(ir.OpInsert, x, e.Emit(ir.OpExtract, ir.I32, ir.Attrs{}, e.input(ints), lane), lane))
	e.keep(e.Func.ConstVector(floats, []uint64{0x7f800001, 0xffc00123, 1, 0x80000000}))
	e.keep(e.Func.Const(ir.F16, 0xfc01))
	base := e.Convert(ir.OpSpaceCast, e.Func.Params[0], ir.Ptr(ir.SpaceGeneric))
	for _, scale := range []int64{0, 1, 4, 12, -8} {
		ends := e.Convert(ir.OpPtrToInt, e.Index(base, x, scale), ints.With(ir.I64))
		e.keep(e.Op(ir.OpSub, ends, e.Splat(e.Convert(ir.OpPtrToInt, base, ir.I64), 4)))
	}
}

func (e *exercise) atomics() {
	for op := ir.AtomicLoad; op <= ir.AtomicFMax; op++ {
		t, order := ir.I32, ir.Order(op)%(ir.Sequential+1)
		if op >= ir.AtomicFAdd {
			t = ir.F32
		}
		word := e.input(t)
		args := []*ir.Value{word.Arg(0), e.signed(t)}
		switch op {
		case ir.AtomicLoad:
			args = args[:1]
		case ir.AtomicStore:
			t = ir.Void
		case ir.AtomicCompareExchange:
			args = slices.Insert(args, 1, word)
		}
		if v := e.Emit(ir.OpAtomic, t, ir.Attrs{Imm: int64(op), Order: order}, args...); t != ir.Void {
			e.keep(v)
		}
		e.Emit(ir.OpFence, ir.Void, ir.Attrs{Order: order, Scope: ir.MemScope(op) % (ir.ScopeSystem + 1)})
	}
}

func TestWriteAgreesWithInterpreter(t *testing.T) {
	f := &ir.Func{Name: "run"}
	f.NewParam("memory", ir.Ptr(ir.SpaceGlobal))
	e := &exercise{Builder: ir.AtEnd(f.NewBlock()), random: rand.New(rand.NewPCG(5, 6)), results: map[int]*ir.Value{}}
	for _, typ := range []ir.Type{ir.I8.Vector(4), ir.I32, ir.I64.Vector(3), ir.F32.Vector(4), ir.F64} {
		e.arithmetic(typ)
	}
	e.vectors()
	e.atomics()
	e.Return()
	m := &ir.Module{Funcs: []*ir.Func{f}}
	if err := ir.Verify(m); err != nil {
		t.Fatal(err)
	}
	want, machine := slices.Clone(e.memory), interp.New()
	must.Get(machine.Call(f, machine.Map(ir.SpaceGlobal, want)))
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		got := runNatively(t, c, m, false, e.memory)
		for at := 0; at < len(want); at += slotBytes {
			if g, w := got[at:at+slotBytes], want[at:at+slotBytes]; !bytes.Equal(g, w) {
				t.Errorf("at %d, %v = %x, want %x", at, e.results[at], g, w)
			}
		}
	})
}

// hinted has a gather, a masked store, a streaming store and an unlikely branch.
func hinted() *ir.Module {
	f, floats := &ir.Func{Name: "odd name", Kernel: &ir.Kernel{Args: make([]ir.KernelArg, 1)}}, ir.F32.Vector(8)
	ptr := f.NewParam("p", ir.Ptr(ir.SpaceGlobal))
	b := ir.AtEnd(f.NewBlock())
	index := b.Load(ir.I32.Vector(8), ptr, 4)
	mask, align := b.Cmp(ir.SGT, index, b.Int(index.Type, 0)), b.Int(ir.I32, 4)
	x := b.Emit(ir.OpIntrinsic, floats, ir.Attrs{Sym: "llvm.masked.gather.v8f32.v8p0"}, b.Index(ptr, index, 4), align, mask, f.Undef(floats))
	b.Emit(ir.OpIntrinsic, ir.Void, ir.Attrs{Sym: "llvm.masked.store.v8f32.p0"}, x, ptr, align, mask)
	b.If(b.Extract(mask, 0), ir.FlagUnlikely, func() []*ir.Value {
		b.Store(b.Offset(ptr, 64), b.Op(ir.OpFAdd, b.Op(ir.OpFMul, x, x), x), 32).Flags = ir.FlagStreaming
		return nil
	}, nil)
	b.Return()
	return &ir.Module{Funcs: []*ir.Func{f}}
}

func TestWriteReachesTheCodeGenerator(t *testing.T) {
	text := must.Get(Write(hinted(), Target{Triple: toolchain.X86, Attributes: []string{`"target-cpu"="skylake"`}}))
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		assembly := string(must.Get(c.Backend(text, toolchain.Target{Triple: toolchain.X86, Assembly: true})))
		_, afterReturn, _ := strings.Cut(assembly, "retq")
		if !strings.Contains(assembly, "vgatherdps") || !strings.Contains(assembly, "vmaskmovps") ||
			!strings.Contains(afterReturn, "vmovntps") || strings.Contains(assembly, "vfmadd") {
			t.Errorf("want a gather, a masked store, a streaming store out of line, and nothing fused:\n%s", assembly)
		}
	})
}

func TestWriteAddressSpaces(t *testing.T) {
	target := Target{
		Triple: toolchain.NVPTX, KernelABI: "ptx_kernel",
		Spaces: [5]int{ir.SpaceGlobal: 1, ir.SpaceConstant: 4, ir.SpaceLocal: 3},
	}
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		m := must.Get(Read(translate(c, 200, `constant int table[2] = {1, 2};
			kernel void k(global int *p, int i) { local int tile[8]; int *q = tile; q[i] = table[i]; *p = tile[0]; }`)))
		ptx := string(must.Get(c.Backend(must.Get(Write(m, target)), toolchain.Target{Triple: toolchain.NVPTX, CPU: "sm_80", Assembly: true})))
		for _, want := range []string{".entry k(", "ld.const", "ld.shared", "st.global"} {
			if !strings.Contains(ptx, want) {
				t.Errorf("no %s in\n%s", want, ptx)
			}
		}
	})
}

func TestWriteFreezesAndRefuses(t *testing.T) {
	f := &ir.Func{Name: "f", Result: ir.I64}
	x := f.NewParam("x", ir.F64)
	b := ir.AtEnd(f.NewBlock())
	n := b.Convert(ir.OpFPToSI, x, ir.I64)
	end := b.Return(b.Op(ir.OpShl, b.Op(ir.OpShl, n, b.Int(ir.I64, 63)), n))
	m := &ir.Module{Funcs: []*ir.Func{f}}
	equal(t, "freezes for the optimiser", strings.Count(must.Get(Write(m, Target{Optimized: true})), "freeze"), 2)
	equal(t, "freezes without it", strings.Count(must.Get(Write(m, Target{})), "freeze"), 0)

	ir.Before(end).Query(ir.QueryGlobalID, 0)
	if _, err := Write(m, Target{}); err == nil || !strings.Contains(err.Error(), "query") {
		t.Errorf("writing a query gave %v", err)
	}
}
