package spirv

import (
	"fmt"
	"slices"
	"strings"
)

// index is what one pass over a module learns.
type index struct {
	words        words
	definitions  map[id]int // the place of each label, and of all that has module scope
	names        map[id]string
	texts        map[id]string
	sets         map[id]instructionSet
	decorations  map[key]instruction // with only the operands that follow the kind
	modes        map[key]instruction // likewise
	entryPoints  []entryPoint
	kernelNames  map[string]bool
	argumentInfo map[string]string // such as "kernel_arg_type.NAME" to "float*,int,"
	functions    []id
	addressTaken map[id]bool // by function
	variables    []id
	evenGroups   bool // the source language has no uneven work-groups
}

// key is a target, and a kind of decoration or execution mode.
type key struct {
	target id
	kind   uint32
}

type entryPoint struct {
	instruction
	function id
	name     string
}

// instructionSet is the kind of an extended set of instructions.
type instructionSet uint8

const (
	setUnknown instructionSet = iota
	setLibrary
	setIgnored
	setDebug          // with literal numbers
	setShaderDebug    // with constants for them
	setShaderDebug200 // and a column in each inlining site
)

func setNamed(name string) instructionSet {
	switch name {
	case "OpenCL.std":
		return setLibrary
	case "OpenCL.DebugInfo.100", "SPIRV.debug":
		return setDebug
	case "NonSemantic.Shader.DebugInfo.100":
		return setShaderDebug
	case "NonSemantic.Shader.DebugInfo.200":
		return setShaderDebug200
	}
	if strings.HasPrefix(name, "NonSemantic.") || name == "DebugInfo" {
		return setIgnored
	}
	return setUnknown
}

// capabilities lists what a module may declare. Extensions need no list: one
// that changes what a module means brings a capability or an instruction.
const capabilities = `Addresses Linkage Kernel Vector16 Float16Buffer Float16 Float64 Int64 Int64Atomics Int16 Int8
GenericPointer Groups SubgroupDispatch UniformDecoration GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic
GroupNonUniformBallot GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered
GroupNonUniformRotateKHR GroupUniformArithmeticKHR SubgroupBallotKHR SubgroupVoteKHR SubgroupShuffleINTEL
SubgroupBufferBlockIOINTEL SubgroupImageBlockIOINTEL SubgroupBufferPrefetchINTEL
AtomicFloat32AddEXT AtomicFloat64AddEXT AtomicFloat16AddEXT
AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT AtomicFloat16MinMaxEXT DotProduct DotProductInputAll DotProductInput4x8Bit
DotProductInput4x8BitPacked BitInstructions ArbitraryPrecisionIntegersINTEL DenormPreserve SignedZeroInfNanPreserve
RoundingModeRTE FloatControls2 FPFastMathModeINTEL FPMaxErrorINTEL ArithmeticFenceEXT ExpectAssumeKHR OptNoneEXT
MemoryAccessAliasingINTEL UnstructuredLoopControlsINTEL KernelAttributesINTEL RegisterLimitsINTEL CacheControlsINTEL
DebugInfoModuleINTEL GlobalVariableHostAccessINTEL GlobalVariableDecorationsINTEL USMStorageClassesINTEL
RuntimeAlignedAttributeINTEL FPGAKernelAttributesINTEL FPGALoopControlsINTEL FPGAMemoryAttributesINTEL
FPGAMemoryAccessesINTEL FPGABufferLocationINTEL GlobalVariableFPGADecorationsINTEL FunctionPointersINTEL
ImageBasic ImageReadWrite LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer IndirectReferencesINTEL BFloat16ConversionINTEL`

func isSupported(capability string) bool {
	return slices.Contains(strings.Fields(capabilities), capability)
}

func (r *reader) scan(w words) {
	r.index = index{
		words: w, definitions: map[id]int{}, names: map[id]string{}, texts: map[id]string{}, sets: map[id]instructionSet{},
		decorations: map[key]instruction{}, modes: map[key]instruction{},
		addressTaken: map[id]bool{}, kernelNames: map[string]bool{}, argumentInfo: map[string]string{},
	}
	inFunction, hasModel := false, false
	for in := range w.from(headerWords) {
		r.begin(in)
		switch in.name {
		case "Function":
			r.require(!inFunction, "the function before it has no OpFunctionEnd")
			r.functions, inFunction = append(r.functions, r.define(1)), true
		case "FunctionEnd":
			inFunction = false
		case "Label":
			r.define(0)
		case "ExtInst", "ExtInstWithForwardRefsKHR":
			if x := in.operands; len(x) > 3 && r.sets[x[2]] >= setDebug {
				r.scanDebug(node{r.sets[x[2]], x[3], x[4:]})
			}
		case "MemoryModel":
			r.memoryModel()
			hasModel = true
		default:
			if !inFunction {
				r.scanDeclaration()
			}
		}
	}
	if inFunction {
		r.malformed("the module is cut short after it, with no OpFunctionEnd")
	}
	if !hasModel {
		panic(failure{fmt.Errorf("%w: it has no OpMemoryModel", ErrInvalid)})
	}
}

// define records the current instruction under the operand at that place.
func (r *reader) define(place int) id {
	for range place {
		r.word()
	}
	result := r.word()
	if _, again := r.definitions[result]; again {
		r.malformed("%%%d is defined twice", result)
	}
	r.definitions[result] = r.in.at
	return result
}

func (r *reader) memoryModel() {
	const physical64, openCL = 2, 2
	if r.word() != physical64 {
		r.unsupported("any addressing model but Physical64")
	}
	if r.word() != openCL {
		r.unsupported("any memory model but OpenCL")
	}
}

func (r *reader) scanDeclaration() {
	switch name := r.in.name; name {
	case "Capability":
		if c := capabilityNames(r.word()); !isSupported(c) {
			r.unsupported("the capability " + c)
		}
	case "ExtInstImport":
		result := r.word()
		r.sets[result] = setNamed(r.text())
	case "EntryPoint":
		r.entryPoint()
	case "ExecutionMode", "ExecutionModeId":
		r.annotate(r.modes)
	case "Decorate", "DecorateId":
		r.annotate(r.decorations)
	case "GroupDecorate":
		r.groupDecorate()
	case "Name":
		target := r.word()
		r.names[target] = r.text()
	case "String":
		result := r.word()
		r.texts[result] = r.text()
		r.noteArgumentInfo(r.texts[result])
	case "Source":
		const openCLC, version2 = 3, 200000
		r.evenGroups = r.word() == openCLC && r.word() < version2
	case "Variable":
		r.variables = append(r.variables, r.define(1))
	case "Undef":
		r.define(1)
	case "ConstantFunctionPointerINTEL":
		r.define(1)
		r.addressTaken[r.word()] = true
	case "Nop", "Extension", "SourceContinued", "SourceExtension", "MemberName", "ModuleProcessed", "Line", "NoLine",
		"DecorationGroup", "MemberDecorate", "GroupMemberDecorate", "DecorateString", "MemberDecorateString",
		"TypeForwardPointer", "AliasDomainDeclINTEL", "AliasScopeDeclINTEL", "AliasScopeListDeclINTEL":
	default:
		r.scanTypeOrConstant(name)
	}
}

func (r *reader) scanTypeOrConstant(name string) {
	switch {
	case strings.HasPrefix(name, "Type"):
		r.define(0)
	case strings.HasPrefix(name, "Constant"), strings.HasPrefix(name, "SpecConstant"):
		r.define(1)
	default:
		r.unsupported("this instruction outside a function")
	}
}

func (r *reader) entryPoint() {
	const kernelModel = 6
	if r.word() != kernelModel {
		r.unsupported("any execution model but Kernel")
	}
	e := entryPoint{r.in, r.word(), r.text()}
	r.require(e.name != "" && !r.kernelNames[e.name], "the kernel's name is empty or used twice")
	r.entryPoints, r.kernelNames[e.name] = append(r.entryPoints, e), true
}
