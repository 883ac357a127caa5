/* The application's access to a queue's read and write index. */
#include "runtime/core/alias.h"
#include "runtime/core/packet.h"
#include "runtime/core/runtime.h"

/* A forked child may lack the queue's memory. It gets a stand-in that is always empty, and so does NULL. */
static const amd_queue_t *shared_of(const hsa_queue_t *queue)
{
	static amd_queue_t stand_in;
	if (likely(queue && !runtime_is_forked()))
		return (const amd_queue_t *)queue;
	atomic_store(read_index_of(&stand_in), 0);
	atomic_store(write_index_of(&stand_in), 0);
	return &stand_in;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue)
{
	return atomic_load(read_index_of(shared_of(queue)));
}
ALIAS(hsa_queue_load_read_index_relaxed, hsa_queue_load_read_index_scacquire);
ALIAS(hsa_queue_load_read_index_acquire, hsa_queue_load_read_index_scacquire);

uint64_t hsa_queue_load_write_index_scacquire(const hsa_queue_t *queue)
{
	return atomic_load(write_index_of(shared_of(queue)));
}
ALIAS(hsa_queue_load_write_index_relaxed, hsa_queue_load_write_index_scacquire);
ALIAS(hsa_queue_load_write_index_acquire, hsa_queue_load_write_index_scacquire);

void hsa_queue_store_read_index_screlease(const hsa_queue_t *queue, uint64_t value)
{
	atomic_store(read_index_of(shared_of(queue)), value);
}
ALIAS(hsa_queue_store_read_index_release, hsa_queue_store_read_index_screlease);

void hsa_queue_store_read_index_relaxed(const hsa_queue_t *queue, uint64_t value)
{
	atomic_store_explicit(read_index_of(shared_of(queue)), value, memory_order_relaxed);
}

void hsa_queue_store_write_index_screlease(const hsa_queue_t *queue, uint64_t value)
{
	atomic_store(write_index_of(shared_of(queue)), value);
}
ALIAS(hsa_queue_store_write_index_release, hsa_queue_store_write_index_screlease);

void hsa_queue_store_write_index_relaxed(const hsa_queue_t *queue, uint64_t value)
{
	atomic_store_explicit(write_index_of(shared_of(queue)), value, memory_order_relaxed);
}

uint64_t hsa_queue_add_write_index_scacq_screl(const hsa_queue_t *queue, uint64_t value)
{
	return atomic_fetch_add(write_index_of(shared_of(queue)), value);
}
ALIAS_EVERY_ORDER(hsa_queue_add_write_index);

uint64_t hsa_queue_cas_write_index_scacq_screl(const hsa_queue_t *queue, uint64_t expected, uint64_t value)
{
	atomic_compare_exchange_strong(write_index_of(shared_of(queue)), &expected, value);
	return expected;
}
ALIAS_EVERY_ORDER(hsa_queue_cas_write_index);
