package spirv_test

import (
	"maps"
	"slices"
	"testing"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/spirv"
	"vitro/internal/must"
)

const (
	widen = "; %answer = OpSConvert %i64 %x"
	// both makes the answer of the pair %p, with its second member in the upper half.
	both = `; %lo = OpCompositeExtract %i32 %p 0; %hi = OpCompositeExtract %i32 %p 1
		%v = OpCompositeConstruct %i32x2 %lo %hi; %answer = OpBitcast %i64 %v`
)

// programs holds what compilers of OpenCL C seldom emit.
var programs = []struct {
	name string
	want int64
	module
}{
	{"signed modulo", 2, module{body: "%x = OpSMod %i32 %minus7 %c3" + widen}},
	{"float modulo", 2, module{body: `%a = OpConvertSToF %f32 %minus7; %b = OpConvertUToF %f32 %c3
		%m = OpFMod %f32 %a %b; %answer = OpConvertFToS %i64 %m`}},
	{"carry", 1<<32 | 0xfffffff2, module{body: "%p = OpIAddCarry %pair %minus7 %minus7" + both}},
	{"borrow", 1<<32 | 0xffffffff, module{body: "%p = OpISubBorrow %pair %c2 %c3" + both}},
	{"wide product", -21, module{body: "%p = OpSMulExtended %pair %minus7 %c3" + both}},
	{"bit fields", -4, module{body: "%f = OpBitFieldInsert %i32 %minus7 %c0 %c2 %c1; %x = OpBitFieldSExtract %i32 %f %c1 %c3" + widen}},
	{"packed dot", -24, module{body: "%x = OpSDotAccSat %i32 %minus7 %c3 %minus3 PackedVectorFormat4x8Bit" + widen, declarations: "%minus3 = OpSpecConstantOp %i32 SNegate %c3"}},
	{"structs that swap in phis", 2<<32 | 1, module{
		declarations: "%first = OpConstantComposite %pair %c1 %c2; %zero = OpConstantNull %pair",
		body: `OpBranch %loop; %loop = OpLabel
			%a = OpPhi %pair %first %entry %b %loop; %b = OpPhi %pair %zero %entry %a %loop; %i = OpPhi %i32 %c0 %entry %next %loop
			%next = OpIAdd %i32 %i %c1; %again = OpULessThan %bool %next %c3; OpBranchConditional %again %loop %done
			%done = OpLabel; %p = OpSelect %pair %again %b %a` + both,
	}},
	{"structs as parameters and results", 3<<32 | 1, module{
		header: "OpDecorate %nest CPacked",
		declarations: `%row = OpTypeArray %pair %c2; %nest = OpTypeStruct %bool %row; %none = OpUndef %nest
			%type = OpTypeFunction %nest %pair; %first = OpConstantComposite %pair %c1 %c2
			%f = OpFunction %nest None %type; %arg = OpFunctionParameter %pair; %start = OpLabel
			%n1 = OpCompositeInsert %nest %arg %none 1 1; %n2 = OpCompositeInsert %nest %c3 %n1 1 1 1; OpReturnValue %n2; OpFunctionEnd`,
		body: "%n = OpFunctionCall %nest %f %first; %p = OpCompositeExtract %pair %n 1 1" + both,
	}},
	{"blocks out of order", 3, module{body: `OpBranch %early; %late = OpLabel; %x = OpIAdd %i32 %y %c1; OpBranch %end
		%early = OpLabel; %y = OpIAdd %i32 %c1 %c1; OpBranch %late; %dead = OpLabel; OpKill; %end = OpLabel` + widen}},
	{"odd widths", -3, module{
		declarations: "%i5 = OpTypeInt 5 0; %n13 = OpConstant %i5 13; %n2 = OpConstant %i5 2",
		body:         "%sum = OpIAdd %i5 %n13 %n13; %x = OpSDiv %i5 %sum %n2" + widen,
	}},
	{"three bytes in memory", -1<<24 | 3, module{
		declarations: "%i24 = OpTypeInt 24 0; %ptr = OpTypePointer CrossWorkgroup %i24; %ones = OpConstant %i64 0xffffffffffffffff",
		body:         "OpStore %out %ones; %at = OpBitcast %ptr %out; %n = OpUConvert %i24 %c3; OpStore %at %n; %answer = OpLoad %i64 %out",
	}},
	{"booleans as bits", 13, module{
		declarations: "%i4 = OpTypeInt 4 0; %b4 = OpTypeVector %bool 4; %bits = OpConstantComposite %b4 %true %false %true %true",
		body:         "%n = OpBitcast %i4 %bits; %answer = OpUConvert %i64 %n",
	}},
	{"shuffle of two lengths", 3<<32 | 1, module{
		declarations: "%i32x3 = OpTypeVector %i32 3; %a = OpConstantComposite %i32x2 %c0 %c1; %b = OpConstantComposite %i32x3 %c2 %c2 %c3",
		body:         "%v = OpVectorShuffle %i32x2 %a %b 1 4; %answer = OpBitcast %i64 %v",
	}},
	{"a group of decorations", 127, module{
		header: "OpDecorate %group SaturatedConversion; %group = OpDecorationGroup; OpGroupDecorate %group %x",
		body:   "%big = OpShiftRightLogical %i32 %minus7 %c1; %x = OpSConvert %i8 %big" + widen,
	}},
	{"a built-in through a pointer", 1, module{
		header:       `OpDecorate %size LinkageAttributes "__spirv_BuiltInGlobalSize" Import`,
		declarations: "%ids = OpTypeVector %i64 3; %in = OpTypePointer CrossWorkgroup %ids; %size = OpVariable %in CrossWorkgroup",
		body:         "%at = OpAccessChain %global %size %c1; %answer = OpLoad %i64 %at",
	}},
	{"imports that a driver provides", 4, module{
		header: `OpDecorate %max LinkageAttributes "_Z17__spirv_ocl_s_maxii" Import; OpDecorate %mark LinkageAttributes "__itt_offload_wi_start" Import
			OpDecorate %abs LinkageAttributes "_Z8abs_diffii" Import`,
		declarations: `%binary = OpTypeFunction %i32 %i32 %i32; %nullary = OpTypeFunction %void; %mark = OpFunction %void None %nullary; OpFunctionEnd
			%max = OpFunction %i32 None %binary; %p0 = OpFunctionParameter %i32; %p1 = OpFunctionParameter %i32; OpFunctionEnd
			%abs = OpFunction %i32 None %binary; %p2 = OpFunctionParameter %i32; %p3 = OpFunctionParameter %i32; OpFunctionEnd`,
		body: `%nothing = OpFunctionCall %void %mark; %m = OpFunctionCall %i32 %max %minus7 %c3; %n = OpSNegate %i32 %c1
			%x = OpFunctionCall %i32 %abs %m %n` + widen,
	}},
	{"pointers to functions", -3, module{
		declarations: `%unary = OpTypeFunction %i32 %i32; %code = OpTypePointer CodeSectionINTEL %unary
			%toF = OpConstantFunctionPointerINTEL %code %f; %toG = OpConstantFunctionPointerINTEL %code %g
			%f = OpFunction %i32 None %unary; %a = OpFunctionParameter %i32; %inF = OpLabel; OpReturnValue %a; OpFunctionEnd
			%g = OpFunction %i32 None %unary; %b = OpFunctionParameter %i32; %inG = OpLabel; %n = OpSNegate %i32 %b; OpReturnValue %n; OpFunctionEnd`,
		body: "%to = OpSelect %code %false %toF %toG; %x = OpFunctionPointerCallINTEL %i32 %to %c3" + widen,
	}},
	{"a variable that holds its own address", 8, module{
		declarations: `%row = OpTypeArray %global %c2; %ptr = OpTypePointer CrossWorkgroup %row; %toPtr = OpTypePointer CrossWorkgroup %global
			%second = OpSpecConstantOp %toPtr InBoundsPtrAccessChain %self %c0 %c1; %cast = OpSpecConstantOp %global Bitcast %second
			%init = OpSpecConstantComposite %row %cast %cast; %self = OpVariable %ptr CrossWorkgroup %init`,
		body: `%both = OpLoad %row %self; %first = OpCompositeExtract %global %both 0; %start = OpBitcast %global %self
			%n = OpPtrDiff %i64 %first %start; %answer = OpShiftLeftLogical %i64 %n %c3`,
	}},
	{"bfloat16", 0x4040, module{body: `%f = OpConvertSToF %f32 %c3; OpNop; !0x417e4 %i16 %half %f; %answer = OpUConvert %i64 %half`, declarations: "%i16 = OpTypeInt 16 0"}},
	{"an exported kernel", 3, module{header: `OpDecorate %k LinkageAttributes "body" Export`, body: "%x = OpCopyObject %i32 %c3" + widen}},
	{"arithmetic in constants", -1, module{
		declarations: "%a = OpSpecConstantOp %f32 ConvertSToF %minus7; %b = OpConstant %f32 3; %rest = OpSpecConstantOp %f32 FRem %a %b",
		body:         "%answer = OpConvertFToS %i64 %rest",
	}},
	{"a float atomic", 6, module{
		declarations: "%ptr = OpTypePointer CrossWorkgroup %f32; %three = OpConstant %f32 3; %cell = OpVariable %ptr CrossWorkgroup %three",
		body: `%old = OpAtomicFAddEXT %f32 %cell %c1 %c0 %three; %new = OpAtomicFMaxEXT %f32 %cell %c1 %c0 %old
			%answer = OpConvertFToS %i64 %new`,
	}},
	{"specialisation constants by default", 2<<32 | 2, specialized},
}

var specialized = module{
	header: "OpDecorate %n SpecId 7; OpDecorate %flag SpecId 9",
	declarations: `%n = OpSpecConstant %i32 1; %flag = OpSpecConstantFalse %bool; %twice = OpSpecConstantOp %i32 IMul %n %c2
		%picked = OpSpecConstantOp %i32 Select %flag %c3 %c2; %plain = OpSpecConstantComposite %pair %twice %c0
		%whole = OpSpecConstantOp %pair CompositeInsert %picked %plain 1; %length = OpSpecConstantOp %i32 CompositeExtract %whole 0
		%row = OpTypeArray %i32 %length; %toRow = OpTypePointer Function %row; %toInt = OpTypePointer Function %i32`,
	body: `%array = OpVariable %toRow Function; %bytes = OpSizeOf %i32 %array; %count = OpShiftRightLogical %i32 %bytes %c2
		%p = OpCompositeInsert %pair %count %whole 0` + both,
}

func TestInstructions(t *testing.T) {
	for _, p := range programs {
		t.Run(p.name, func(t *testing.T) {
			if got := answer(t, build(t, p.assemble(t), nil)); got != p.want {
				t.Errorf("got %#x, want %#x", got, p.want)
			}
		})
	}
}

func TestSpecialization(t *testing.T) {
	code := specialized.assemble(t)
	if got, want := must.Get(spirv.ConstantSizes(code)), map[uint32]int{7: 4, 9: 1}; !maps.Equal(got, want) {
		t.Errorf("the sizes are %v, want %v", got, want)
	}
	p := build(t, code, spirv.Constants{7: interp.Bytes[int32](50), 9: {2}, 1000: {1}})
	if got := answer(t, p); got != 3<<32|100 || p.Digest == build(t, code, nil).Digest {
		t.Errorf("got %#x", got)
	}
}

func TestEitherByteOrder(t *testing.T) {
	code := specialized.assemble(t)
	swapped := slices.Clone(code)
	for word := range slices.Chunk(swapped, 4) {
		slices.Reverse(word)
	}
	if build(t, swapped, nil).Digest != build(t, code, nil).Digest {
		t.Error("the programs differ")
	}
}

func TestContraction(t *testing.T) {
	const body = "%a = OpConvertSToF %f32 %c3; %sum = OpFAdd %f32 %a %a; %answer = OpConvertFToS %i64 %sum"
	for header, want := range map[string]ir.Flags{
		"": ir.FlagContract, "OpExecutionMode %k ContractionOff": 0, "OpDecorate %sum FPFastMathMode Fast": ir.FlagFast | ir.FlagContract,
	} {
		values := slices.Collect(build(t, module{header: header, body: body}.assemble(t), nil).Module.Func("k").Values())
		if sum := values[slices.IndexFunc(values, func(v *ir.Value) bool { return v.Op == ir.OpFAdd })]; sum.Flags != want {
			t.Errorf("%q gives %v", header, sum)
		}
	}
}

// The instructions of the debug set are given by number: 35 is a source, 20 a
// function, 25 an inlining site, 23 a scope and 103 a line.
func TestInliningChain(t *testing.T) {
	m := module{
		header: `%set = OpExtInstImport "NonSemantic.Shader.DebugInfo.200"; %file = OpString "a.cpp"; %f = OpString "f"; %g = OpString "g"`,
		declarations: `%source = OpExtInst %void %set 35 %file; %outer = OpExtInst %void %set 20 %f %void %source %c1
			%inner = OpExtInst %void %set 20 %g %void %source %c1; %site = OpExtInst %void %set 25 %c2 %c3 %outer`,
		body: `%scope = OpExtInst %void %set 23 %inner %site; %line = OpExtInst %void %set 103 %source %c3 %c3 %c1 %c1
			%answer = OpSConvert %i64 %c1`,
	}
	k := build(t, m.assemble(t), nil).Module.Func("k")
	p := k.Blocks[1].First().Pos
	if p.File() != "a.cpp" || p.Line != 3 || p.Scope.Name != "g" || p.InlinedAt.Line != 2 || p.InlinedAt.Column != 3 || k.Scope.Name != "f" {
		t.Errorf("got %v", k)
	}
}

// Instruction 22 continues a scope in another file.
func TestCallFromAnotherFileThanItsFunction(t *testing.T) {
	m := module{
		header: `%set = OpExtInstImport "NonSemantic.Shader.DebugInfo.200"; %a = OpString "a.cpp"; %b = OpString "b.hpp"; %f = OpString "f"`,
		declarations: `%source = OpExtInst %void %set 35 %a; %header = OpExtInst %void %set 35 %b
			%outer = OpExtInst %void %set 20 %f %void %source %c1; %part = OpExtInst %void %set 22 %header %c1 %outer
			%site = OpExtInst %void %set 25 %c2 %c3 %part`,
		body: `%scope = OpExtInst %void %set 23 %outer %site; %line = OpExtInst %void %set 103 %source %c3 %c3 %c1 %c1
			%answer = OpSConvert %i64 %c1`,
	}
	k := build(t, m.assemble(t), nil).Module.Func("k")
	if p := k.Blocks[1].First().Pos; p.InlinedAt.File() != "b.hpp" || k.Scope.File != "a.cpp" {
		t.Errorf("got %v", k)
	}
}
