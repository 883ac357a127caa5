/* Atomics, fences and the host's locks: how knowledge passes from one party to another. */
#pragma once

#include "check/model/shadow.h"

struct atomic {
	enum operation operation;
	uint64_t operand, expected;
	enum order order, failure_order;
	enum scope scope;
};

struct atomic_result {
	uint64_t before;
	bool has_changed;
	bool has_partner; /* the caller is to call pace_await_partner() */
	struct record previous_store;
};

/* Does it to memory, and nothing else. */
uint64_t atomic_perform(void *address, size_t bytes, const struct atomic *atomic);

/* Does it, and passes on what it releases or acquires. `check` is for the access, and may be NULL. The kind of the
 * access, and the order and scope of its record, are filled in. */
struct atomic_result atomic_step(struct party *party, struct access *access, const struct atomic *atomic,
                                 void (*check)(const struct access *access));

uint64_t atomic_last_agent(uintptr_t address);
/* Whether the party has synchronised through that atomic since the write. Then its plain access cannot overtake it,
 * even if the writer released by a fence, which covers only what came before. */
bool atomic_write_is_past(const struct party *party, struct record write, uintptr_t address);

void fence_step(struct party *party, uint32_t site, unsigned flags, enum order order, enum scope scope);

/* For locks, signals and the like, under any key. Their scope is the system. */
void sync_release(struct party *party, uintptr_t key);
void sync_acquire(struct party *party, uintptr_t key);

/* Gives up all that it holds. */
void party_end(struct party *party);
