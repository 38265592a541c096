// One block of memory for each thread, private to the file that includes this.
//
// It is for what would be a large thread-local variable. The Go runtime makes the loader put all of this library's
// in static storage, of which every library that a host opens shares about 1,600 bytes. Past that, dlopen fails.
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

static pthread_key_t block_key;
static bool has_block_key;

static void make_block_key(void) { has_block_key = pthread_key_create(&block_key, free) == 0; }

// Returns the calling thread's block, which starts as zeros and ends with the thread, or null if there is no memory.
static void *thread_block(size_t size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, make_block_key);
	if (!has_block_key)
		return NULL;
	void *block = pthread_getspecific(block_key);
	if (!block && (block = calloc(1, size)) && pthread_setspecific(block_key, block) != 0) {
		free(block);
		return NULL;
	}
	return block;
}
