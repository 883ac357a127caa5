/* The memory that a device may reach, and what may be done with each part of it just now. */
#pragma once

#include "check/model/agent.h"
#include "util/list.h"
#include "util/range_tree.h"

enum memory_kind {
	MEMORY_BUFFER,
	MEMORY_HOST_POINTER, /* a buffer in the application's memory */
	MEMORY_COARSE_SVM,
	MEMORY_FINE_SVM,
	MEMORY_ATOMIC_SVM,
	MEMORY_HEAP, /* from malloc(), and passed to a kernel */
};

/* Follows each SVM allocation, so that the next one is not right behind it. */
#define RED_ZONE_BYTES 256

struct allocation {
	struct range_node node;
	unsigned references;
	enum memory_kind kind;
	uintptr_t start;
	size_t bytes;
	uint32_t made; /* a site */
	struct record freed;
	bool is_poisoned, was_mapped, is_entered, is_kept;
	struct list link; /* for its owner */
	void *owner;
};

struct mapping {
	struct range_node node;
	struct record record;
	bool writes;
	bool has_gaps; /* between the rows of an image */
};

/* Has one reference, which allocation_remove() drops. */
struct allocation *allocation_add(enum memory_kind kind, const void *start, size_t bytes, uint32_t site);
void allocation_remove(struct allocation *allocation);
struct allocation *allocation_hold(struct allocation *allocation); /* NULL is allowed */
void allocation_drop(struct allocation *allocation);

/* A red zone counts. */
struct allocation *allocation_at(uintptr_t address);
struct allocation *allocation_after(uintptr_t start, size_t bytes, const struct allocation *previous);

static inline bool allocation_holds(const struct allocation *allocation, uintptr_t address, size_t bytes)
{
	return address - allocation->start <= allocation->bytes &&
	       bytes <= allocation->bytes - (address - allocation->start);
}

static inline bool allocation_is_cached(const struct allocation *allocation)
{
	return allocation && allocation->kind < MEMORY_ATOMIC_SVM;
}

static inline bool allocation_is_coarse(const struct allocation *allocation)
{
	return allocation && allocation->kind <= MEMORY_COARSE_SVM;
}

static inline bool allocation_is_svm(const struct allocation *allocation)
{
	return allocation && allocation->kind >= MEMORY_COARSE_SVM && allocation->kind <= MEMORY_ATOMIC_SVM;
}

const char *allocation_kind_name(const struct allocation *allocation);

struct mapping *mapping_add(uintptr_t start, size_t bytes, bool writes, struct record record);
/* One that has a byte of the range, and by choice one for writing. */
struct mapping *mapping_at(uintptr_t start, size_t bytes);
struct mapping *mapping_after(uintptr_t start, size_t bytes, const struct mapping *previous);
struct mapping *mapping_from(uintptr_t start);
void mapping_remove(struct mapping *mapping);
