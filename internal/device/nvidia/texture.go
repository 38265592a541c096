package nvidia

import (
	"sync"

	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ptx"
	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// maxViews bounds the textures over one allocation, which a program may cut into any number of images.
const maxViews = 256

// textures holds those over an allocation, until it is freed.
type textures struct {
	mu     sync.Mutex
	byView map[cuda.View]cuda.Texture // zero for one that the driver has refused
}

var channels = map[images.ChannelType]cuda.Channel{
	images.Unorm8: cuda.Unsigned8, images.Unorm16: cuda.Unsigned16, images.Snorm8: cuda.Signed8, images.Snorm16: cuda.Signed16,
	images.Half: cuda.Half, images.Float: cuda.Float,
}

var addressing = map[images.Sampler]cuda.Addressing{
	images.AddressNone: cuda.Clamp, images.AddressEdge: cuda.Clamp, images.AddressBorder: cuda.Border,
	images.AddressRepeat: cuda.Wrap, images.AddressMirror: cuda.Mirror,
}

// findTextures returns a launch's handles, if the texture units can take all of its Traits.Textures.
func (k *kernel) findTextures(args []byte) (handles [ptx.MaxTextures]uint64, ok bool) {
	for i, t := range k.traits.Textures {
		if handles[i] = uint64(k.module.device.texture(k.view(t, args))); handles[i] == 0 {
			return handles, false
		}
	}
	return handles, len(k.traits.Textures) > 0
}

func (k *kernel) view(t images.Texture, args []byte) cuda.View {
	p := cuda.Pixels{
		Addr: k.pointer(args, t.Base), Channel: channels[t.Format.Type], Channels: uint32(t.Channels()),
		Width: k.number(args, t.Width), Height: 1,
	}
	if t.Dims == 2 {
		p.Height, p.Pitch = k.number(args, t.Height), k.number(args, t.Pitch)
	}
	if p.Height == 1 { // any pitch serves that holds the row
		align := k.module.device.pitchAlign
		p.Pitch = (p.Width*uint64(t.Format.PixelBytes()) + align - 1) / align * align
	}
	return cuda.View{Pixels: p, Addressing: addressing[t.Sampler.Addressing()], Normalized: t.Sampler&images.Normalized != 0}
}

// texture returns zero unless the view is of the card's own memory, and aligned as the units need.
func (d *Device) texture(v cuda.View) cuda.Texture {
	a := d.memory.find(v.Addr)
	if a == nil || a.kind != device.DeviceMemory || uint64(v.Addr)%d.textureAlign != 0 || v.Pitch%d.pitchAlign != 0 {
		return 0
	}
	all := &a.textures
	all.mu.Lock()
	defer all.mu.Unlock()
	t, known := all.byView[v]
	if known || len(all.byView) == maxViews {
		return t
	}
	t, err := a.context.NewTexture(v)
	if err != nil {
		t = 0
	}
	if all.byView == nil {
		all.byView = map[cuda.View]cuda.Texture{}
	}
	all.byView[v] = t
	return t
}

func (all *textures) destroy(c cuda.Context) {
	for _, t := range all.byView {
		if t != 0 {
			c.DestroyTexture(t)
		}
	}
	all.byView = nil
}
