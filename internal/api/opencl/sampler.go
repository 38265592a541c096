package opencl

import (
	"vitro/internal/api/opencl/cl"
	"vitro/internal/compiler/images"
)

type sampler struct {
	object
	context            *context
	properties         properties
	normalized         bool
	addressing, filter uint32
}

func createSampler(c *context, normalized bool, addressing, filter uint32) (uintptr, error) {
	return (&sampler{context: c, normalized: normalized, addressing: addressing, filter: filter}).publish()
}

func createSamplerWithProperties(c *context, first *uint64) (uintptr, error) {
	p, ok := readProperties(first, cl.SAMPLER_NORMALIZED_COORDS, cl.SAMPLER_ADDRESSING_MODE, cl.SAMPLER_FILTER_MODE)
	setting := func(name uint64, otherwise uint32) uint32 {
		if value, given := p.get(name); given {
			return uint32(value)
		}
		return otherwise
	}
	normalized := setting(cl.SAMPLER_NORMALIZED_COORDS, cl.TRUE)
	if !ok || normalized > cl.TRUE {
		return 0, cl.INVALID_VALUE
	}
	s := &sampler{context: c, properties: p, normalized: normalized == cl.TRUE}
	s.addressing, s.filter = setting(cl.SAMPLER_ADDRESSING_MODE, cl.ADDRESS_CLAMP), setting(cl.SAMPLER_FILTER_MODE, cl.FILTER_NEAREST)
	return s.publish()
}

func (s *sampler) publish() (uintptr, error) {
	if s.addressing < cl.ADDRESS_NONE || s.addressing > cl.ADDRESS_MIRRORED_REPEAT || s.filter != cl.FILTER_NEAREST && s.filter != cl.FILTER_LINEAR {
		return 0, cl.INVALID_VALUE
	}
	s.context.hold()
	return publish(&samplers, s)
}

func (s *sampler) destroy() {
	samplers.Remove(s.handle)
	drop(s.context)
}

// inKernel returns the sampler as a kernel would spell it.
func (s *sampler) inKernel() images.Sampler {
	return images.NewSampler(images.AddressingModes[s.addressing-cl.ADDRESS_NONE], s.normalized, s.filter == cl.FILTER_LINEAR)
}

func getSamplerInfo(s *sampler, name uint32, a answer) error {
	switch name {
	case cl.SAMPLER_REFERENCE_COUNT:
		return a.uint32(s.count())
	case cl.SAMPLER_CONTEXT:
		return a.address(s.context.handle)
	case cl.SAMPLER_NORMALIZED_COORDS:
		return a.bool(s.normalized)
	case cl.SAMPLER_ADDRESSING_MODE:
		return a.uint32(s.addressing)
	case cl.SAMPLER_FILTER_MODE:
		return a.uint32(s.filter)
	case cl.SAMPLER_PROPERTIES:
		return list(a, s.properties)
	}
	return cl.INVALID_VALUE
}
