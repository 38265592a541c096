package cpu

import (
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
)

// planTurned plans a launch whose lanes run along the kernel's best axis in place of x. It returns
// nil if the range has too few work-items that way, or if that fails: the usual plan then tells why.
func (k *kernel) planTurned(r device.Range) *plan {
	axis, config := k.traits.AxisFor(r.Global, r.Local), &k.module.device.config
	if axis == 0 || config.Width == 1 || config.Generic {
		return nil
	}
	turned, err := k.turned()
	if err != nil {
		return nil
	}
	r.Offset, r.Global, r.Local = simt.Turned(r.Offset, axis), simt.Turned(r.Global, axis), simt.Turned(r.Local, axis)
	p, err := turned.plan(r)
	if err != nil {
		return nil
	}
	p.local = simt.Turned(p.local, axis)
	return p
}
