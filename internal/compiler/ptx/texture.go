package ptx

import (
	"slices"
	"strings"
	"unsafe"

	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
)

// MaxTextures is the most textures of a kernel. Reads that would need more are done in code.
const MaxTextures = 8

// useTextures finds Traits.Textures and, if the variant is Textured, has the texture units do those reads.
func (u *unit) useTextures() {
	for _, v := range slices.Collect(u.f.Values()) {
		t, ok := images.TextureOf(v)
		if ok && !slices.Contains(u.textures, t) && len(u.textures) < MaxTextures {
			u.textures = append(u.textures, t)
		}
		if i := slices.Index(u.textures, t); ok && i >= 0 && u.spec.Textured {
			images.ExpandTexture(v, func(b *ir.Builder, x, y *ir.Value) *ir.Value {
				return b.Emit(ir.OpIntrinsic, ir.F32.Vector(4), ir.Attrs{Sym: fetchSymbol, Flags: ir.FlagPure}, b.Int(ir.I64, int64(i)), x, y)
			})
		}
	}
}

// placeTextures gives each fetch, in place of its texture's number, the handle that the Launch has for it.
func (u *unit) placeTextures() {
	for v := range u.f.Values() {
		if v.Op == ir.OpIntrinsic && v.Sym == fetchSymbol {
			v.SetArg(0, u.field(u.atEntry(), ir.I64, unsafe.Offsetof(Launch{}.Textures)+8*uintptr(v.Arg(0).Bits(0))))
		}
	}
}

// A fetch has four results, and assembly in the IR has one. So it is a function in LLVM's own text.
const (
	fetchSymbol     = "vitro.fetch"
	fetchDefinition = `define internal <4 x float> @vitro.fetch(i64 %texture, float %x, float %y) alwaysinline {
  %all = call { float, float, float, float } asm "tex.2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];",
    "=f,=f,=f,=f,l,f,f"(i64 %texture, float %x, float %y) nounwind willreturn memory(none)
  %r = extractvalue { float, float, float, float } %all, 0
  %g = extractvalue { float, float, float, float } %all, 1
  %b = extractvalue { float, float, float, float } %all, 2
  %a = extractvalue { float, float, float, float } %all, 3
  %one = insertelement <4 x float> poison, float %r, i32 0
  %two = insertelement <4 x float> %one, float %g, i32 1
  %three = insertelement <4 x float> %two, float %b, i32 2
  %four = insertelement <4 x float> %three, float %a, i32 3
  ret <4 x float> %four
}
`
)

// withFetch puts the function's definition in the place of its declaration, if there is one.
func withFetch(llvm string) string {
	before, rest, found := strings.Cut(llvm, "\ndeclare <4 x float> @"+fetchSymbol+"(")
	if !found {
		return llvm
	}
	_, after, _ := strings.Cut(rest, "\n")
	return before + "\n" + fetchDefinition + after
}
