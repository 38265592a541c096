package device

// Pager maps a device's memory at addresses of the program's choice. Addresses,
// sizes and offsets are multiples of its page. It is safe for concurrent use.
type Pager interface {
	PageSize() int64

	// Reserve returns addresses at which nothing is mapped, from hint on if those are free.
	Reserve(hint uintptr, size int64) (uintptr, error)

	// Unreserve frees a whole reservation, in which nothing is mapped.
	Unreserve(addr uintptr, size int64)

	NewPages(size int64) (Pages, error)

	// Protect and Unmap are for addresses that are all mapped.
	Protect(addr uintptr, size int64, access Access) error
	Unmap(addr uintptr, size int64) error
}

// Pages is memory without an address.
type Pages interface {
	// Map puts some of it at reserved addresses that have none.
	Map(addr uintptr, size, offset int64, access Access) error

	// Free lets go of it. What is mapped stays until it is unmapped.
	Free()
}

// Access says what may be done with mapped pages.
type Access uint8

// The kinds of access.
const (
	NoAccess Access = iota
	ReadWrite
	ReadOnly
)
