package cuda

import "unsafe"

var (
	addressReserve = declare("cuMemAddressReserve")
	addressFree    = declare("cuMemAddressFree")
	memCreate      = declare("cuMemCreate")
	memRelease     = declare("cuMemRelease")
	memMap         = declare("cuMemMap")
	memUnmap       = declare("cuMemUnmap")
	memSetAccess   = declare("cuMemSetAccess")
)

// PageBytes is the unit in which every supported card maps memory.
const PageBytes = 2 << 20

// Page is PageBytes of a card's memory, without an address.
type Page uint64

// location is a CUmemLocation.
type location struct {
	kind uint32
	card Device
}

const onDevice = 1

// Reserve returns addresses for pages, from hint on if those are free.
func (c Context) Reserve(hint uintptr, size int64) (addr uintptr, err error) {
	err = addressReserve.call(c, uintptr(unsafe.Pointer(&addr)), uintptr(size), PageBytes, hint, 0)
	return addr, err
}

// Unreserve frees a whole reservation, in which nothing is mapped.
func (c Context) Unreserve(addr uintptr, size int64) error {
	return addressFree.call(c, addr, uintptr(size))
}

// NewPage returns a page of the context's card.
func (c Context) NewPage(card Device) (p Page, err error) {
	const pinned = 1
	properties := struct {
		kind, _ uint32
		location
		_ [2]uint64
	}{kind: pinned, location: location{onDevice, card}}
	err = memCreate.call(c, uintptr(unsafe.Pointer(&p)), PageBytes, uintptr(unsafe.Pointer(&properties)), 0)
	return p, err
}

// FreePage frees a page once it is mapped nowhere. It fails only if the context is ruined.
func (c Context) FreePage(p Page) { _ = memRelease.call(c, uintptr(p)) }

// Map puts a page at a reserved address, where nothing may access it yet.
func (c Context) Map(addr uintptr, p Page) error {
	return memMap.call(c, addr, PageBytes, 0, uintptr(p), 0)
}

// Unmap takes away the page at an address.
func (c Context) Unmap(addr uintptr) error { return memUnmap.call(c, addr, PageBytes) }

// Access says what a card may do with a page.
type Access uint32

// The kinds of access.
const (
	NoAccess  Access = 0
	ReadOnly  Access = 1
	ReadWrite Access = 3
)

// SetAccess is for pages that are mapped.
func (c Context) SetAccess(addr uintptr, size int64, card Device, access Access) error {
	descriptor := struct {
		location
		access Access
	}{location{onDevice, card}, access}
	return memSetAccess.call(c, addr, uintptr(size), uintptr(unsafe.Pointer(&descriptor)), 1)
}
