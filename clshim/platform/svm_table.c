#include "clshim/platform/svm_table.h"

#include <search.h>
#include <stdlib.h>

#include "clshim/platform/device.h"

struct allocation {
	char *start;
	size_t size;
	void *block; /* what the runtime gave, which may begin earlier for the sake of alignment */
};

/* Ranges that overlap are equal, so that a range of one byte finds the allocation around it. */
static int compare_ranges(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;
	if ((uintptr_t)a->start + a->size <= (uintptr_t)b->start)
		return -1;
	return (uintptr_t)b->start + b->size <= (uintptr_t)a->start;
}

static struct allocation *find(struct svm_table *table, const void *pointer)
{
	struct allocation byte = { .start = (char *)pointer, .size = 1 };
	struct allocation **node = (struct allocation **)tfind(&byte, &table->allocations, compare_ranges);
	return node ? *node : NULL;
}

static void destroy(void *data)
{
	struct allocation *allocation = data;
	shared_memory_free(allocation->block);
	free(allocation);
}

void svm_table_init(struct svm_table *table)
{
	*table = (struct svm_table){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void svm_table_destroy(struct svm_table *table)
{
	tdestroy(table->allocations, destroy);
	pthread_mutex_destroy(&table->lock);
}

void *svm_table_allocate(struct svm_table *table, enum grain grain, size_t bytes, size_t alignment)
{
	struct allocation *allocation = calloc(1, sizeof(*allocation));
	if (!allocation)
		return NULL;
	size_t padded = bytes + alignment - MEMORY_ALIGNMENT;
	if (shared_memory_allocate(grain, padded, CL_MEM_OBJECT_ALLOCATION_FAILURE, &allocation->block) != CL_SUCCESS) {
		free(allocation);
		return NULL;
	}
	allocation->start = (char *)align_up((uintptr_t)allocation->block, alignment);
	allocation->size = bytes;
	pthread_mutex_lock(&table->lock);
	bool added = tsearch(allocation, &table->allocations, compare_ranges);
	pthread_mutex_unlock(&table->lock);
	if (added)
		return allocation->start;
	destroy(allocation);
	return NULL;
}

bool svm_table_free(struct svm_table *table, void *pointer)
{
	pthread_mutex_lock(&table->lock);
	struct allocation *allocation = find(table, pointer);
	bool known = allocation && allocation->start == pointer;
	if (known)
		tdelete(allocation, &table->allocations, compare_ranges);
	pthread_mutex_unlock(&table->lock);
	if (known)
		destroy(allocation);
	return known;
}

size_t svm_table_bytes_from(struct svm_table *table, const void *pointer)
{
	pthread_mutex_lock(&table->lock);
	const struct allocation *allocation = find(table, pointer);
	size_t bytes = allocation ? allocation->start + allocation->size - (const char *)pointer : 0;
	pthread_mutex_unlock(&table->lock);
	return bytes;
}
