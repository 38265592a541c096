// Package leftover removes files when the host process exits, at which Go itself runs nothing.
package leftover

/*
#include <stdlib.h>
#include <unistd.h>

static struct leftover { char *file, *folder; pid_t owner; struct leftover *next; } *leftovers;

static void remove_at_exit(char *file, char *folder) {
	struct leftover *l = malloc(sizeof *l);
	if (!l)
		return;
	*l = (struct leftover){file, folder, getpid()};
	while (!__atomic_compare_exchange_n(&leftovers, &l->next, l, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
		continue;
}

__attribute__((destructor)) static void remove_leftovers(void) {
	for (struct leftover *l = __atomic_load_n(&leftovers, __ATOMIC_SEQ_CST); l; l = l->next)
		if (l->owner == getpid() && unlink(l->file) == 0)
			rmdir(l->folder);
}
*/
import "C"

import "path/filepath"

// RemoveAtExit has a file removed when this process, and not a child of it, exits; and the file's folder once that is empty.
func RemoveAtExit(path string) { C.remove_at_exit(C.CString(path), C.CString(filepath.Dir(path))) }
