package spirv

import (
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
)

// Images and samplers are the pointers that clang makes of them. A sampled image is the pair, as integers.
var (
	imageHandle   = ir.Ptr(ir.SpaceGlobal)
	samplerHandle = ir.Ptr(ir.SpaceConstant)
	sampledHandle = ir.I64.Vector(2)
)

// opaque describes an image or a sampler as a kernel's parameter.
type opaque struct{ typeName, access string }

func (r *reader) samplerType() *typ {
	t := primitive(samplerHandle)
	t.opaque = &opaque{images.SamplerType, "none"}
	return t
}

func (r *reader) imageType() *typ {
	type shape struct{ dim, arrayed uint32 }
	const dim1D, dim2D, dim3D, dimBuffer = 0, 1, 2, 5
	r.word() // the sampled type, which is void
	dim, depth, arrayed, multisampled := r.word(), r.word(), r.word(), r.word()
	r.word() // whether it is sampled, and
	r.word() // its format, are not known until a launch
	access := r.optional()
	kind, ok := map[shape]images.Kind{
		{dim1D, 0}: images.Image1D, {dim1D, 1}: images.Image1DArray, {dimBuffer, 0}: images.Image1DBuffer,
		{dim2D, 0}: images.Image2D, {dim2D, 1}: images.Image2DArray, {dim3D, 0}: images.Image3D,
	}[shape{dim, arrayed}]
	if !ok || multisampled != 0 {
		r.unsupported("this kind of image")
	}
	accesses := [...]string{"read_only", "write_only", "read_write"}
	r.require(access < uint32(len(accesses)), "there is no such access qualifier")
	t := primitive(imageHandle)
	t.opaque = &opaque{kind.TypeName(depth == 1), accesses[access]}
	return t
}

func (r *reader) samplerConstant(t *typ) *constant {
	addressing, normalized, linear := r.word(), r.word(), r.word()
	r.require(t.Type == samplerHandle && addressing < uint32(len(images.AddressingModes)), "it is not a sampler")
	return constantOf(t, uint64(images.NewSampler(images.AddressingModes[addressing], normalized != 0, linear != 0)))
}

// The operands that may follow the coordinates or the colour are left unread:
// an image has one level, and its format says whether integers have a sign.
func addImages(t *translations) {
	t.expressions["SampledImage"] = func(r *reader, _ *typ) *ir.Value {
		return r.Build(r.Convert(ir.OpPtrToInt, r.operand(), ir.I64), r.Convert(ir.OpPtrToInt, r.operand(), ir.I64))
	}
	t.expressions["Image"] = func(r *reader, _ *typ) *ir.Value {
		image, _ := r.sampledImage()
		return image
	}
	t.expressions["ImageSampleExplicitLod"] = func(r *reader, t *typ) *ir.Value {
		image, sampler := r.sampledImage()
		return r.library(builtins.ReadImage, t.Type, image, sampler, r.operand())
	}
	t.expressions["ImageRead"] = func(r *reader, t *typ) *ir.Value {
		return r.library(builtins.ReadImage, t.Type, r.operand(), r.operand())
	}
	t.statements["ImageWrite"] = func(r *reader) {
		r.library(builtins.WriteImage, ir.Void, r.operand(), r.operand(), r.operand())
	}
	t.expressions["SubgroupImageBlockReadINTEL"] = func(r *reader, t *typ) *ir.Value {
		return r.library(builtins.ReadImageBlock, t.Type, r.operand(), r.operand())
	}
	t.statements["SubgroupImageBlockWriteINTEL"] = func(r *reader) {
		r.library(builtins.WriteImageBlock, ir.Void, r.operand(), r.operand(), r.operand())
	}
	t.expressions["ImageQuerySize"], t.expressions["ImageQuerySizeLod"] = (*reader).imageSize, (*reader).imageSize
	t.expressions["ImageQueryLevels"] = func(r *reader, t *typ) *ir.Value { return r.Int(t.Type, 1) }

	// SPIR-V numbers these from zero, in OpenCL's order.
	fromFirst := func(name string, first int64) func(*reader, *typ) *ir.Value {
		return func(r *reader, t *typ) *ir.Value {
			return r.Op(ir.OpSub, r.library(name, t.Type, r.operand()), r.Int(t.Type, first))
		}
	}
	t.expressions["ImageQueryOrder"] = fromFirst(builtins.ImageOrder, int64(images.R))
	t.expressions["ImageQueryFormat"] = fromFirst(builtins.ImageChannelType, int64(images.Snorm8))
}

func (r *reader) sampledImage() (image, sampler *ir.Value) {
	pair := r.operand()
	r.require(pair.Type == sampledHandle, "a sampled image is wanted")
	return r.Convert(ir.OpIntToPtr, r.Extract(pair, 0), imageHandle), r.Convert(ir.OpIntToPtr, r.Extract(pair, 1), samplerHandle)
}

// imageSize gives the size along each axis. The functions for height and depth serve for layers too.
func (r *reader) imageSize(t *typ) *ir.Value {
	axes := [...]string{builtins.ImageWidth, builtins.ImageHeight, builtins.ImageDepth}
	r.require(t.Len() <= len(axes), "an image has at most three sizes")
	image, sizes := r.operand(), make([]*ir.Value, t.Len())
	for i := range sizes {
		sizes[i] = r.library(axes[i], t.Elem(), image)
	}
	return r.Build(sizes...)
}
