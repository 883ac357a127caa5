#include "clshim/launch/printf_pool.h"

#include <pthread.h>

#include "clshim/api/limits.h"
#include "clshim/launch/printf.h"
#include "clshim/platform/shared_memory.h"

#define MAX_KEPT_BUFFERS 4

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *kept[MAX_KEPT_BUFFERS];
static size_t kept_count;

void *printf_pool_take(void)
{
	pthread_mutex_lock(&lock);
	void *buffer = kept_count ? kept[--kept_count] : NULL;
	pthread_mutex_unlock(&lock);
	if (!buffer &&
	    shared_memory_allocate(GRAIN_FINE, PRINTF_BUFFER_BYTES, CL_OUT_OF_RESOURCES, &buffer) == CL_SUCCESS)
		printf_buffer_prepare(buffer, PRINTF_BUFFER_BYTES);
	return buffer;
}

void printf_pool_print_and_give(void *buffer)
{
	printf_buffer_print(buffer, PRINTF_BUFFER_BYTES, stdout);
	pthread_mutex_lock(&lock);
	bool keep = kept_count < MAX_KEPT_BUFFERS;
	if (keep)
		kept[kept_count++] = buffer;
	pthread_mutex_unlock(&lock);
	if (!keep)
		shared_memory_free(buffer);
}
