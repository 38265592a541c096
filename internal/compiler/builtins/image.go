package builtins

import (
	"strings"

	"vitro/internal/compiler/ir"
)

// The image functions, which stay OpBuiltin until package images knows the
// arguments of a launch. Each takes the image first.
const (
	ReadImage        = "read_image"        // a sampler or none, then the coordinates
	WriteImage       = "write_image"       // the coordinates and the colour
	ReadImageBlock   = "read_image_block"  // the coordinates, with x in bytes, and the work-item's lane
	WriteImageBlock  = "write_image_block" // the same, and the data
	ImageWidth       = "get_image_width"
	ImageHeight      = "get_image_height"
	ImageDepth       = "get_image_depth"
	ImageLayers      = "get_image_array_size"
	ImageOrder       = "get_image_channel_order"
	ImageChannelType = "get_image_channel_data_type"
)

// MakeSampler names the function that makes a sampler of the flags of its literal.
const MakeSampler = "__translate_sampler_initializer"

var imageQueries = [...]string{ImageWidth, ImageHeight, ImageDepth, ImageLayers, ImageOrder, ImageChannelType}

// IsImageCall reports whether v calls one of the image functions.
func IsImageCall(v *ir.Value) bool {
	return v.Op == ir.OpBuiltin && (isImageAccess(v.Sym) || strings.HasPrefix(v.Sym, "get_image_"))
}

func isImageAccess(name string) bool {
	return name == ReadImage || name == WriteImage || name == ReadImageBlock || name == WriteImageBlock
}

func addImages(t table) {
	t.native(ReadImage, fixed, "C:pX C:ppX", func(e *emitter, args []*ir.Value) *ir.Value {
		return e.Emit(ir.OpBuiltin, e.result, ir.Attrs{Sym: ReadImage, Flags: ir.FlagReadOnly}, args...)
	})
	t.native(WriteImage, fixed, "v:pYC", func(e *emitter, args []*ir.Value) *ir.Value {
		e.Emit(ir.OpBuiltin, ir.Void, ir.Attrs{Sym: WriteImage}, args...)
		return nil
	})
	for _, name := range imageQueries {
		t.native(name, fixed, "i:p z:p", unary(func(e *emitter, image *ir.Value) *ir.Value { return e.deferred(name, e.result, image) }))
	}
	t.native("get_image_dim", fixed, "Y:p", unary(func(e *emitter, image *ir.Value) *ir.Value {
		return e.build(e.result.Len(), func(i int) *ir.Value {
			if i == 3 {
				return e.Int(ir.I32, 0)
			}
			return e.deferred(imageQueries[i], ir.I32, image)
		})
	}))
	t.native(MakeSampler, fixed, "p:i", unary(func(e *emitter, flags *ir.Value) *ir.Value {
		bits, _ := flags.ConstBits() // clang allows only a constant
		return e.Func.Const(e.result, bits)
	}))
}

// addImageBlocks adds the functions with which a sub-group moves an image's bytes as they are.
func addImageBlocks(t table) {
	t.native(ReadImageBlock, ints, "T:pY", binary(func(e *emitter, image, at *ir.Value) *ir.Value {
		return e.Emit(ir.OpBuiltin, e.result, ir.Attrs{Sym: ReadImageBlock, Flags: ir.FlagReadOnly}, image, at, e.lane())
	}))
	t.native(WriteImageBlock, ints, "v:pYT", ternary(func(e *emitter, image, at, data *ir.Value) *ir.Value {
		e.Emit(ir.OpBuiltin, ir.Void, ir.Attrs{Sym: WriteImageBlock}, image, at, e.lane(), data)
		return nil
	}))
}

// imageName gives the table's name for a function whose first parameter is an
// image. The types of a colour say what the suffixes of OpenCL C do.
func imageName(name string) string {
	for _, prefix := range [...]string{ReadImage, WriteImage} {
		switch suffix, _ := strings.CutPrefix(name, prefix); suffix {
		case "f", "h", "i", "ui":
			return prefix
		}
	}
	switch {
	case strings.HasPrefix(name, "get_image_"):
		return name
	case strings.HasPrefix(name, "intel_sub_group_block_read"):
		return ReadImageBlock
	case strings.HasPrefix(name, "intel_sub_group_block_write"):
		return WriteImageBlock
	}
	return ""
}

// imageLetterAllows is letterAllows for colours and coordinates.
func imageLetterAllows(letter byte, t ir.Type) bool {
	elem := t.Elem()
	return t.Len() <= 4 && (elem == ir.I32 || elem == ir.F32 && letter != 'Y' || elem == ir.F16 && letter == 'C')
}
