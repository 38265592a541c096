package spirv_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/spirv"
	"vitro/internal/must"
)

var mutations = flag.Int("mutations", 100, "how many damaged copies of each module to read")

func TestRefusalsNameTheCause(t *testing.T) {
	const fine = "%answer = OpSConvert %i64 %c1"
	doubling := "%t0 = OpTypeStruct %i64; %one = OpConstant %i64 1; %v0 = OpConstantComposite %t0 %one"
	for i := range 30 {
		doubling += fmt.Sprintf(";%%t%[2]d = OpTypeStruct %%t%[1]d %%t%[1]d; %%v%[2]d = OpConstantComposite %%t%[2]d %%v%[1]d %%v%[1]d", i, i+1)
	}
	for want, m := range map[string]module{
		"the capability Pipes":         {header: "OpCapability Pipes", body: fine},
		"the capability ImageMipmap":   {header: "OpCapability ImageMipmap", body: fine},
		"Initializer":                  {header: "OpExecutionMode %k Initializer", body: fine},
		"OpTypeQueue":                  {declarations: "%s = OpTypeQueue", body: "%u = OpUndef %s;" + fine},
		"integers of 128 bits":         {declarations: "%wide = OpTypeInt 128 0", body: "%u = OpUndef %wide;" + fine},
		"OpDPdx":                       {body: "%d = OpDPdx %f32 %c1;" + fine},
		"OpFAdd":                       {body: "%sum = OpFAdd %i32 %c1 %c1;" + fine},
		"OpIAdd":                       {body: "%answer = OpIAdd %i64 %c1 %c1"},
		"OpCompositeExtract":           {body: "%p = OpUndef %pair; %x = OpCompositeExtract %i32 %p 2;" + fine},
		"is not defined":               {body: "%answer = OpSConvert %i64 %nowhere"},
		"is not a label":               {body: "OpBranch %c1; %next = OpLabel;" + fine},
		"a predecessor has no value":   {body: "OpBranch %next; %next = OpLabel; %answer = OpPhi %i64"},
		"this operation in a constant": {declarations: "OpNop; !0x80034 %i32 %x !349 %c3 !3 %c1 %c2", body: widen},
		"in a cycle":                   {declarations: "%s = OpTypeStruct %s", body: "%u = OpUndef %s;" + fine},
		"so much constant data":        {declarations: doubling, body: "%u = OpCopyObject %t30 %v30;" + fine},
		"a.cl:12:3: error: invalid SPIR-V: OpNot": {header: `%file = OpString "a.cl"`, body: "OpLine %file 12 3; %answer = OpNot %i64 %c1"},
	} {
		if _, err := spirv.Read(m.assemble(t), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCutShort(t *testing.T) {
	code := specialized.assemble(t)
	if _, err := spirv.ConstantSizes(code[:len(code)-12]); !errors.Is(err, spirv.ErrInvalid) || !strings.Contains(err.Error(), "OpStore") {
		t.Errorf("got %v", err)
	}
	for n := range len(code) {
		// What precedes the entry point is a whole module, with nothing in it.
		const emptyModule = 84
		if m, err := spirv.Read(code[:n], nil); err == nil && n != emptyModule {
			t.Fatalf("%d of %d bytes give %v", n, len(code), m)
		}
	}
}

func TestSurvivesDamage(t *testing.T) {
	var modules [][]byte
	for _, p := range programs {
		modules = append(modules, p.assemble(t))
	}
	for _, path := range must.Get(filepath.Glob("testdata/*.cl")) {
		modules = append(modules, translate(t, string(must.Get(os.ReadFile(path))), "-O0", "-g", "-cl-no-stdinc", "-Xclang", "-finclude-default-header"))
	}
	for seed, code := range modules {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		for i := range *mutations {
			if err := survive(damage(random, code)); err != nil {
				t.Errorf("module %d, copy %d: %v", seed, i, err)
				break
			}
		}
	}
}

// damage changes a few words, mostly into ones that keep the instructions whole.
func damage(random *rand.Rand, code []byte) []byte {
	words := interp.Values[uint32](slices.Clone(code))
	for range 1 + random.IntN(3) {
		at, other := random.IntN(len(words)), words[random.IntN(len(words))]
		switch random.IntN(6) {
		case 0:
			words[at] ^= 1 << random.IntN(32)
		case 1:
			words[at] = words[at]&0xffff0000 | random.Uint32N(404)
		case 2:
			words[at] += random.Uint32N(5) - 2
		default:
			words[at] = words[at]&0xffff0000 | other&0xffff
		}
	}
	return interp.Bytes(words...)
}

// survive fails unless code is refused, or gives a module that can be stored and loaded.
func survive(code []byte) (failure error) {
	defer func() {
		if r := recover(); r != nil {
			failure = fmt.Errorf("%v\n%s", r, debug.Stack())
		}
	}()
	_, _ = spirv.ConstantSizes(code) // only a panic matters
	m, err := spirv.Read(code, nil)
	if err != nil {
		return nil
	}
	if m, err = ir.Parse(m.String()); err != nil {
		return err
	}
	return ir.Verify(m)
}
