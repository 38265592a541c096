package resident

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SERVERS = 64 };

static pid_t servers[MAX_SERVERS];

static int replace_server(pid_t old, pid_t new) {
	for (int i = 0; i < MAX_SERVERS; i++)
		if (__sync_bool_compare_and_swap(&servers[i], old, new))
			return 1;
	return 0;
}

// The first wait finds nothing in a forked child, or if the host has reaped the server and its id is another's.
__attribute__((destructor)) static void end_servers(void) {
	for (int i = 0; i < MAX_SERVERS; i++) {
		pid_t pid = __atomic_load_n(&servers[i], __ATOMIC_SEQ_CST);
		if (pid && waitpid(pid, NULL, WNOHANG) == 0 && kill(pid, SIGKILL) == 0)
			waitpid(pid, NULL, 0);
	}
}

static const char *own_file(void) {
	Dl_info info;
	return dladdr(servers, &info) ? info.dli_fname : "";
}
*/
import "C"

import "path/filepath"

// Library returns where the server's library belongs, which is beside the
// shared library that calls this. In a program it returns the empty string.
func Library() string {
	own := C.GoString(C.own_file())
	if filepath.Ext(own) != ".so" {
		return ""
	}
	return filepath.Join(filepath.Dir(own), "libvitro-resident.so")
}

// reapAtExit has the host's exit end a server and wait for it, until forget is
// called. It would die anyway, but as an orphan, which not every container reaps.
func reapAtExit(pid int) (forget func()) {
	if C.replace_server(0, C.pid_t(pid)) == 0 {
		return func() {}
	}
	return func() { C.replace_server(C.pid_t(pid), 0) }
}
