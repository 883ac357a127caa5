#include "clshim/platform/svm_table.h"

#include <stdlib.h>

#include "clshim/platform/device.h"

struct allocation {
	struct range_node range;
	void *block; /* what the runtime gave, which may begin earlier for the sake of alignment */
};

static void destroy(struct range_node *range)
{
	struct allocation *allocation = container_of(range, struct allocation, range);
	shared_memory_free(allocation->block);
	free(allocation);
}

void svm_table_init(struct svm_table *table)
{
	*table = (struct svm_table){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void svm_table_destroy(struct svm_table *table)
{
	for (struct range_node *range; (range = table->allocations.root);) {
		range_remove(&table->allocations, range);
		destroy(range);
	}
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
	uintptr_t start = align_up((uintptr_t)allocation->block, alignment);
	pthread_mutex_lock(&table->lock);
	range_insert(&table->allocations, &allocation->range, start, start + bytes - 1);
	pthread_mutex_unlock(&table->lock);
	return (void *)start;
}

bool svm_table_free(struct svm_table *table, void *pointer)
{
	pthread_mutex_lock(&table->lock);
	struct range_node *range = range_find(&table->allocations, (uintptr_t)pointer);
	bool known = range && range->first == (uintptr_t)pointer;
	if (known)
		range_remove(&table->allocations, range);
	pthread_mutex_unlock(&table->lock);
	if (known)
		destroy(range);
	return known;
}

size_t svm_table_bytes_from(struct svm_table *table, const void *pointer)
{
	pthread_mutex_lock(&table->lock);
	const struct range_node *range = range_find(&table->allocations, (uintptr_t)pointer);
	size_t bytes = range ? range->last + 1 - (uintptr_t)pointer : 0;
	pthread_mutex_unlock(&table->lock);
	return bytes;
}
