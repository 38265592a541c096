package device

/*
#cgo nocallback vitro_now
#include <stdint.h>
#include <time.h>

static int64_t vitro_now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC_RAW, &t);
	return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}
*/
import "C"

import "time"

// Time is nanoseconds on CLOCK_MONOTONIC_RAW, the clock that outside profilers
// compare with. Every device gives its times on it.
type Time int64

// Now reads the clock. It goes through the C library, which needs no system call.
func Now() Time { return Time(C.vitro_now()) }

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }
