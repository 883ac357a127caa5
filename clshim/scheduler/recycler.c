#include "clshim/scheduler/recycler.h"

#include <pthread.h>
#include <stdlib.h>

#include "util/macros.h"

#define SIZE_STEP_BYTES 64
#define SIZE_CLASSES 128
#define MAX_KEPT_BYTES (8u << 20)

struct free_block {
	struct free_block *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct free_block *free_blocks[SIZE_CLASSES];
static size_t kept_bytes;

void *recycler_take(size_t bytes)
{
	size_t class = divide_up(bytes, SIZE_STEP_BYTES);
	if (class >= SIZE_CLASSES)
		return malloc(bytes);

	pthread_mutex_lock(&lock);
	struct free_block *block = free_blocks[class];
	if (block) {
		free_blocks[class] = block->next;
		kept_bytes -= class * SIZE_STEP_BYTES;
	}
	pthread_mutex_unlock(&lock);
	return block ? block : malloc(class * SIZE_STEP_BYTES);
}

void recycler_give(void *block, size_t bytes)
{
	if (!block)
		return;
	size_t class = divide_up(bytes, SIZE_STEP_BYTES);
	pthread_mutex_lock(&lock);
	bool keep = class < SIZE_CLASSES && kept_bytes < MAX_KEPT_BYTES;
	if (keep) {
		struct free_block *kept = block;
		kept->next = free_blocks[class];
		free_blocks[class] = kept;
		kept_bytes += class * SIZE_STEP_BYTES;
	}
	pthread_mutex_unlock(&lock);
	if (!keep)
		free(block);
}
