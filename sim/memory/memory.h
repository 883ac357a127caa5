/* Memory as the shader cores see it: through a first-level cache or past it, then the L2 and the page table. */
#pragma once

#include "sim/isa/isa.h"
#include "sim/memory/l2.h"

#define L1_LINES 256

/* A CU's vector cache, or a scalar cache: written through, and never told of another's writes. */
struct l1 {
	uint64_t epoch;
	struct {
		uint64_t address, epoch;
	} tags[L1_LINES];
	uint8_t lines[L1_LINES][LINE_BYTES];
};

struct memory {
	struct page_table table;
	struct l2 l2;
	uint64_t missed_acquire; /* an address whose load missed what the host wrote before the launch; else 0 */
	bool has_unfenced_store;
};

void memory_init(struct memory *memory, page_resolver *resolve, void *context);

/* A zeroed cache needs this before its first use. */
static inline void l1_invalidate(struct l1 *l1)
{
	l1->epoch++;
}

/* Each is false on a fault. `l1` may be NULL for a load that goes past it. */
bool memory_load(struct memory *memory, struct l1 *l1, const struct isa_access *access);
bool memory_store(struct memory *memory, struct l1 *l1, const struct isa_access *access);
bool memory_read(struct memory *memory, uint64_t address, void *out, size_t bytes);

struct atomic_update {
	uint64_t address; /* aligned to `bytes` */
	uint32_t bytes;
	isa_atomic_fn *apply;
	const void *operands;
	uint64_t old_value, new_value; /* results */
};

bool memory_atomic(struct memory *memory, struct atomic_update *update);

/* After an access that went past the cache, a later load must not go back in time. */
void l1_drop_line(struct l1 *l1, uint64_t address);
