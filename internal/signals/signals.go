// Package signals shares the process's signal handlers between kernel code, the Go runtime and the host.
//
// It is all C, since Go code cannot run in a handler. Import it to link the functions of chain.h.
package signals

// #cgo CFLAGS: -D_GNU_SOURCE
import "C"
