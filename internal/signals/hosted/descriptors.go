package hosted

/*
#include <fcntl.h>
#include <unistd.h>

static unsigned plugged; // a bit for each standard descriptor

// Its priority puts this before the Go runtime's constructor.
__attribute__((constructor(101))) static void plug(void) {
	int fd;
	while ((fd = open("/", O_PATH | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		plugged |= 1u << fd;
	if (fd >= 0)
		close(fd);
}

static void unplug(void) {
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (plugged >> fd & 1)
			close(fd);
}
*/
import "C"

import "time"

// The Go runtime keeps a few descriptors for life, and ends the process if its poller's is replaced. A daemon
// that has closed 0, 1 or 2 may well put a log there later, so those are plugged until the runtime has its own.
func init() {
	time.AfterFunc(time.Hour, func() {}).Stop() // the first timer starts the poller
	C.unplug()
}
