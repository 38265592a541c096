/* One launch, read from standard input. All numbers have 64 bits. Afterwards the
   bytes of every argument go to standard output, in order. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { VALUE, BUFFER, LOCAL };
enum { MAX_ARGS = 32, PAGE = 4096, GUARD = 1 << 20 };

struct arg {
	uint64_t kind, size, slot;
	unsigned char *data;
};

static struct {
	uint64_t global[3], offset[3], local[3], dims, count;
} job;
static struct arg args[MAX_ARGS];

static void need(int holds, const char *what)
{
	if (!holds) {
		fprintf(stderr, "cannot %s\n", what);
		exit(2);
	}
}

/* Returns memory that ends where a guard begins, and has another before its first page. */
static unsigned char *guarded(size_t size)
{
	size_t pages = (size + PAGE - 1) / PAGE * PAGE;
	unsigned char *base = mmap(NULL, pages + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	need(base != MAP_FAILED && mprotect(base + GUARD, pages, PROT_READ | PROT_WRITE) == 0, "map memory");
	return base + GUARD + pages - size;
}

static void read_job(void)
{
	need(fread(&job, sizeof job, 1, stdin) == 1 && job.count <= MAX_ARGS, "read the job");
	for (struct arg *a = args; a < args + job.count; a++) {
		need(fread(a, sizeof(uint64_t), 3, stdin) == 3, "read an argument");
		a->data = a->size ? guarded(a->size) : NULL;
		need(!a->size || fread(a->data, a->size, 1, stdin) == 1, "read an argument's bytes");
	}
}

static void write_results(void)
{
	for (struct arg *a = args; a < args + job.count; a++)
		need(!a->size || fwrite(a->data, a->size, 1, stdout) == 1, "write the results");
}
