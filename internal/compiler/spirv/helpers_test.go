package spirv_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/spirv"
	"vitro/internal/compiler/spirv/spirvtest"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/must"
)

func newCompiler() *compiler.Compiler {
	return &compiler.Compiler{Toolchain: toolchain.Open(os.Getenv("VITRO_CLANG")), Extensions: builtins.Extensions()}
}

func build(t *testing.T, code []byte, constants spirv.Constants) *compiler.Program {
	t.Helper()
	p, err := newCompiler().BuildIL(compiler.IL{Code: code, Constants: constants}, "")
	if err != nil {
		t.Fatal(err)
	}
	return must.Get(compiler.Load(must.Get(p.MarshalBinary())))
}

// run interprets a kernel whose arguments are an output and a seeded input, and returns the output.
func run(t *testing.T, kernel *ir.Func, r interp.Range) []byte {
	t.Helper()
	m := ir.Slice(kernel)
	for _, f := range m.Funcs {
		if err := builtins.Expand(f, builtins.Target{FMA: true}); err != nil {
			t.Fatal(err)
		}
	}
	args := []interp.Arg{{Data: make([]byte, 4096)}, {Data: make([]byte, 256)}}
	must.Get(rand.NewChaCha8([32]byte{}).Read(args[1].Data))
	if err := interp.New().Run(m.Funcs[0], r, args[:len(kernel.Params)]...); err != nil {
		t.Fatal(err)
	}
	return args[0].Data
}

// module is assembly for the kernel "k", whose body is to define the 64-bit
// %answer. A semicolon ends an instruction. %cN is the 32-bit constant N.
type module struct{ header, declarations, body string }

func (m module) assemble(t *testing.T) []byte {
	t.Helper()
	spirvtest.Require(t)
	text := `OpCapability Addresses; OpCapability Kernel; OpCapability Linkage; OpCapability Int64
		%std = OpExtInstImport "OpenCL.std"; OpMemoryModel Physical64 OpenCL; OpEntryPoint Kernel %k "k";` + m.header + `
		%void = OpTypeVoid; %bool = OpTypeBool; %i8 = OpTypeInt 8 0; %i32 = OpTypeInt 32 0; %i64 = OpTypeInt 64 0
		%f32 = OpTypeFloat 32; %i32x2 = OpTypeVector %i32 2; %pair = OpTypeStruct %i32 %i32
		%global = OpTypePointer CrossWorkgroup %i64; %kernel = OpTypeFunction %void %global
		%true = OpConstantTrue %bool; %false = OpConstantFalse %bool; %minus7 = OpConstant %i32 0xfffffff9
		%c0 = OpConstant %i32 0; %c1 = OpConstant %i32 1; %c2 = OpConstant %i32 2; %c3 = OpConstant %i32 3;` + m.declarations + `
		%k = OpFunction %void None %kernel; %out = OpFunctionParameter %global; %entry = OpLabel;` + m.body + `
		OpStore %out %answer; OpReturn; OpFunctionEnd`
	code, err := spirvtest.Assemble(strings.ReplaceAll(text, ";", "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func answer(t *testing.T, p *compiler.Program) int64 {
	t.Helper()
	return interp.Values[int64](run(t, p.Module.Func("k"), interp.Range{Dims: 1}))[0]
}
