package levelzero

import (
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/compiler/images"
)

var samplers handle.Table[sampler]

type sampler struct {
	images.Sampler
	handle uintptr
}

var addressModes = [...]images.Sampler{
	ze.SAMPLER_ADDRESS_MODE_NONE: images.AddressNone, ze.SAMPLER_ADDRESS_MODE_REPEAT: images.AddressRepeat,
	ze.SAMPLER_ADDRESS_MODE_CLAMP: images.AddressEdge, ze.SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER: images.AddressBorder,
	ze.SAMPLER_ADDRESS_MODE_MIRROR: images.AddressMirror,
}

func samplerCreate(_ *context, _ *zeDevice, desc *ze.SamplerDesc, out *uintptr) error {
	if int(desc.AddressMode) >= len(addressModes) || desc.FilterMode > ze.SAMPLER_FILTER_MODE_LINEAR {
		return ze.INVALID_ENUMERATION
	}
	s := &sampler{Sampler: images.NewSampler(addressModes[desc.AddressMode], desc.IsNormalized != 0, desc.FilterMode == ze.SAMPLER_FILTER_MODE_LINEAR)}
	return publish(&samplers, s, &s.handle, out)
}

func samplerDestroy(s *sampler) error { return withdraw(&samplers, s.handle) }
