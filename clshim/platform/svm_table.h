/* The SVM allocations of a context, by address. */
#pragma once

#include <pthread.h>

#include "clshim/platform/shared_memory.h"
#include "util/range_tree.h"

struct svm_table {
	pthread_mutex_t lock;
	struct range_tree allocations;
};

void svm_table_init(struct svm_table *table);
void svm_table_destroy(struct svm_table *table); /* frees what is left */

/* `alignment` is at least MEMORY_ALIGNMENT. NULL on failure, whose cause is logged. */
void *svm_table_allocate(struct svm_table *table, enum grain grain, size_t bytes, size_t alignment);

/* False unless an allocation starts at `pointer`. */
bool svm_table_free(struct svm_table *table, void *pointer);

/* How many bytes of an allocation lie at and after `pointer`: 0 if it points into none. */
size_t svm_table_bytes_from(struct svm_table *table, const void *pointer);
