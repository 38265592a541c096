package core

/*
#cgo nocallback vitro_print
#include <stdio.h>

static size_t vitro_print(const void *text, size_t size) {
	size_t written = fwrite(text, 1, size, stdout);
	fflush(stdout);
	return written;
}
*/
import "C"

import (
	"io"
	"unsafe"
)

// stdout writes through the C library's stream, so that what a kernel prints
// comes after what the host has printed but not yet flushed.
type stdout struct{}

func (stdout) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	n := int(C.vitro_print(unsafe.Pointer(&text[0]), C.size_t(len(text))))
	if n < len(text) {
		return n, io.ErrShortWrite
	}
	return n, nil
}
