#include "clshim/platform/spare_blocks.h"

#include <pthread.h>
#include <string.h>

#include "clshim/platform/shared_memory.h"

/* The runtime reuses smaller ones itself. */
#define LEAST_BYTES ((size_t)64 << 10)
#define MAX_TOTAL_BYTES ((size_t)64 << 20)
#define MAX_BLOCKS 32

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct spare {
	cl_context context;
	void *block;
	size_t bytes;
} spares[MAX_BLOCKS]; /* oldest first */
static size_t count, total_bytes;

static void *remove_spare(size_t index)
{
	void *block = spares[index].block;
	total_bytes -= spares[index].bytes;
	memmove(&spares[index], &spares[index + 1], (--count - index) * sizeof(*spares));
	return block;
}

/* The driver may block, so that is done without the lock. */
static void free_blocks(void **blocks, size_t block_count)
{
	while (block_count)
		shared_memory_free(blocks[--block_count]);
}

void *spare_blocks_take(cl_context context, size_t bytes)
{
	if (bytes <= LEAST_BYTES)
		return NULL;
	void *block = NULL;
	pthread_mutex_lock(&lock);
	for (size_t i = count; i-- && !block;) /* the newest may still be cached */
		if (spares[i].context == context && spares[i].bytes == bytes)
			block = remove_spare(i);
	pthread_mutex_unlock(&lock);
	return block;
}

void spare_blocks_give(cl_context context, void *block, size_t bytes)
{
	if (bytes <= LEAST_BYTES || bytes > MAX_TOTAL_BYTES) {
		shared_memory_free(block);
		return;
	}
	void *displaced[MAX_BLOCKS];
	size_t displaced_count = 0;
	pthread_mutex_lock(&lock);
	while (count == MAX_BLOCKS || total_bytes + bytes > MAX_TOTAL_BYTES)
		displaced[displaced_count++] = remove_spare(0);
	spares[count++] = (struct spare){ context, block, bytes };
	total_bytes += bytes;
	pthread_mutex_unlock(&lock);
	free_blocks(displaced, displaced_count);
}

bool spare_blocks_free(cl_context context)
{
	void *blocks[MAX_BLOCKS];
	size_t block_count = 0;
	pthread_mutex_lock(&lock);
	for (size_t i = count; i--;)
		if (!context || spares[i].context == context)
			blocks[block_count++] = remove_spare(i);
	pthread_mutex_unlock(&lock);
	free_blocks(blocks, block_count);
	return block_count;
}
