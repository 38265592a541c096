/* native LIBRARY SYMBOL SCRATCH_BYTES runs a job on a kernel's machine code, as
   package simt says it is to be called. A fault here is a test's failure, not its end. */
#include <dlfcn.h>

#include "job.h"

enum { SCRATCH_ALIGN = 128, SCRATCH_MARGIN = 4096 };

struct launch {
	uint64_t global[3], offset[3], local[3], groups[3], dims, scratch_bytes, printf_buffer;
};

typedef void group_func(const void *, const struct launch *, void *, uint64_t, uint64_t, uint64_t);

static uint64_t aligned(uint64_t n) { return (n + SCRATCH_ALIGN - 1) / SCRATCH_ALIGN * SCRATCH_ALIGN; }

int main(int argc, char **argv)
{
	need(argc == 4, "understand the command line");
	void *library = dlopen(argv[1], RTLD_NOW);
	need(library != NULL, dlerror());
	group_func *group = (group_func *)dlsym(library, argv[2]);
	need(group != NULL, "find the kernel");
	read_job();

	struct launch l = {.dims = job.dims, .scratch_bytes = aligned(strtoull(argv[3], NULL, 10))};
	for (int d = 0; d < 3; d++) {
		l.global[d] = job.global[d];
		l.offset[d] = job.offset[d];
		l.local[d] = job.local[d];
		l.groups[d] = (job.global[d] + job.local[d] - 1) / job.local[d];
	}
	unsigned char *block = guarded(PAGE);
	for (struct arg *a = args; a < args + job.count; a++) {
		if (a->kind == VALUE) {
			memcpy(block + a->slot, a->data, a->size);
		} else if (a->kind == BUFFER) {
			memcpy(block + a->slot, &a->data, sizeof a->data);
		} else {
			memcpy(block + a->slot, &l.scratch_bytes, sizeof l.scratch_bytes);
			l.scratch_bytes += aligned(a->size);
		}
	}
	unsigned char *scratch = guarded(l.scratch_bytes + 2 * SCRATCH_MARGIN) + SCRATCH_MARGIN;
	memset(scratch, 0xcd, l.scratch_bytes);
	for (uint64_t z = 0; z < l.groups[2]; z++)
		for (uint64_t y = 0; y < l.groups[1]; y++)
			for (uint64_t x = 0; x < l.groups[0]; x++)
				group(block, &l, scratch, x, y, z);
	write_results();
	return 0;
}
