package levelzero

import (
	"vitro/internal/api/glue"
	"vitro/internal/api/levelzero/ze"
)

func sysmanInit(flags uint32) error {
	if flags > 1 {
		return ze.INVALID_ENUMERATION
	}
	return initialize(0)
}

func sysmanPCIProperties(_ *zeDevice, p *ze.SysmanPCIProperties) error {
	return give(p, ze.SysmanPCIProperties{Base: p.Base, MaxSpeed: unknownLink})
}

func sysmanDeviceProperties(d *zeDevice, p *ze.SysmanDeviceProperties) error {
	const unknown = "unknown" // the word that the specification prescribes
	p.NumSubdevices = uint32(len(d.parts))
	putText(p.SerialNumber[:], unknown)
	putText(p.BoardNumber[:], unknown)
	putText(p.BrandName[:], d.Info().Vendor)
	putText(p.ModelName[:], d.Info().Name)
	putText(p.VendorName[:], d.Info().Vendor)
	putText(p.DriverVersion[:], glue.DriverVersion())
	if more := ze.Chained[ze.SysmanDeviceExtProperties](&p.Base, ze.ZES_STRUCTURE_TYPE_DEVICE_EXT_PROPERTIES); more != nil {
		more.UUID, more.Type, more.Flags = d.uuid, d.kind(), d.flags()
	}
	// Programs seldom initialise the inner struct, so its chain is not followed.
	inner := ze.DeviceProperties{Base: ze.Base{Stype: p.Core.Stype}}
	err := deviceGetProperties(d, &inner)
	inner.Base = p.Core.Base
	p.Core = inner
	return err
}
