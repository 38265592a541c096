package nvidia

import (
	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// The driver maps and unmaps only the whole of what it allocated, so each page is allocated by itself.

var accesses = [...]cuda.Access{device.NoAccess: cuda.NoAccess, device.ReadWrite: cuda.ReadWrite, device.ReadOnly: cuda.ReadOnly}

// PageSize implements device.Pager.
func (d *Device) PageSize() int64 { return cuda.PageBytes }

// Reserve implements device.Pager.
func (d *Device) Reserve(hint uintptr, size int64) (uintptr, error) {
	c, err := d.ready()
	if err != nil {
		return 0, err
	}
	addr, err := c.Reserve(hint, size)
	return addr, d.explain(err)
}

// Unreserve implements device.Pager.
func (d *Device) Unreserve(addr uintptr, size int64) {
	c, _ := d.context()         // it has reserved
	_ = c.Unreserve(addr, size) // it fails only on a lost device
}

// Protect implements device.Pager.
func (d *Device) Protect(addr uintptr, size int64, access device.Access) error {
	c, _ := d.context() // it has mapped
	return d.explain(c.SetAccess(addr, size, d.card, accesses[access]))
}

// Unmap implements device.Pager.
func (d *Device) Unmap(addr uintptr, size int64) (err error) {
	c, _ := d.context() // it has mapped
	for at := int64(0); at < size && err == nil; at += cuda.PageBytes {
		err = c.Unmap(addr + uintptr(at))
	}
	return d.explain(err)
}

type pages struct {
	device  *Device
	context cuda.Context
	list    []cuda.Page
}

// NewPages implements device.Pager.
func (d *Device) NewPages(size int64) (device.Pages, error) {
	c, err := d.ready()
	if err != nil {
		return nil, err
	}
	p := &pages{device: d, context: c}
	for range size / cuda.PageBytes {
		page, err := c.NewPage(d.card)
		if err != nil {
			p.Free()
			return nil, d.explain(err)
		}
		p.list = append(p.list, page)
	}
	return p, nil
}

func (p *pages) Map(addr uintptr, size, offset int64, access device.Access) (err error) {
	var mapped int64
	for mapped < size && err == nil {
		if err = p.context.Map(addr+uintptr(mapped), p.list[(offset+mapped)/cuda.PageBytes]); err == nil {
			mapped += cuda.PageBytes
		}
	}
	if err = p.device.explain(err); err == nil && access != device.NoAccess {
		err = p.device.Protect(addr, size, access)
	}
	if err != nil {
		_ = p.device.Unmap(addr, mapped) // the first error is the one to report
	}
	return err
}

func (p *pages) Free() {
	for _, page := range p.list {
		p.context.FreePage(page)
	}
}
