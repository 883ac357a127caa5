/* A running launch. One thread runs all of it, and gives each work-item a fiber. */
#pragma once

#include "check/kernel/fiber.h"
#include "check/kernel/launch.h"
#include "check/model/lock.h"
#include "util/blob.h"

#define WAVE_LANES 64

enum item_state {
	ITEM_BEHIND,  /* it has not run since the start or the last barrier */
	ITEM_GOING,   /* it was stopped only to let others run */
	ITEM_POLLING, /* or sleeping */
	ITEM_PARKED,  /* it has left a loop that polls, and waits for its wave */
	ITEM_AT_STOP, /* it waits for its sub-group */
	ITEM_AT_BARRIER,
	ITEM_DONE,
};

struct poll {
	struct record record, last_store;
	uintptr_t address;
	uint64_t value;
};

/* A function that all of a sub-group must call. */
struct meeting {
	uint32_t site; /* 0 for none */
	unsigned flags;
	enum scope scope;
};

struct item {
	enum item_state state;
	uint32_t site; /* of the barrier or loop at which it waits */
	struct fiber *fiber;
	struct group *group;
	struct party party;
	uint32_t copies;
	uint64_t copies_hash; /* of their arguments */
	uint32_t stop;        /* its number */
	uint64_t given;       /* there */
	struct meeting meeting;
	uint64_t fruitless_polls; /* in a row */
	struct poll poll;         /* the last of those */
};

struct group {
	struct run *run;
	struct group *next;
	struct party party;
	struct check_item values; /* but for those of a work-item */
	uint32_t item_count, copies;
	struct record last_copy; /* that has not been waited for */
	unsigned barrier_flags;
	enum scope barrier_scope;
	size_t written_end;
	uint8_t is_written[HOST_GROUP_SEGMENT_BYTES];
	char *memory;
	struct list children;
	struct gathering gatherings[HOST_MAX_SUB_GROUPS];
	struct item items[HOST_MAX_GROUP_SIZE];
};

struct run {
	struct launch *launch;
	const struct host_launch *grid;
	const struct check_kernel *kernel;
	uint32_t first_site;
	uint32_t wave_lanes;         /* in a kernel with sub-groups, a wave is one */
	struct clock *knew, *learnt; /* at its start, and from outside since */
	uint64_t next_stop_ns;
	void *stack_pointer; /* the scheduler's */
	struct item *item;   /* that runs */
	uint32_t steps_left; /* of its turn */
	uint32_t patience;   /* the fruitless polls in a turn */
	uint64_t progress;   /* counts what looks like work, and not like waiting */
	bool has_polled;
	struct list children; /* of the groups that have ended */
	struct blob nowhere;  /* takes the accesses that are out of bounds */
};

extern THREAD_LOCAL struct run *this_run;

/* run.c */
void run_launch(void *record, const struct host_launch *grid, const struct check_kernel *kernel);
void item_stop(enum item_state state);
/* A lane of its wave that waits at the end of that loop, or NULL. */
const struct item *parked_lane(const struct item *item, uint32_t loop);

/* barrier.c */
void hook_barrier(uint64_t site, uint64_t flags, uint64_t scope);
/* False if no work-item is at one. */
bool group_pass_barrier(struct group *group);
/* At its end, with the lock. */
void group_check_copies(struct group *group);

/* sub_group.c */
void hook_sub_group(uint64_t site, uint64_t flags, uint64_t scope);
const struct gathering *hook_stop(uint64_t number, uint64_t word);
/* Lets the lanes at the earliest stop go on. False if none is at one. */
bool sub_group_pass_stop(struct item *first, const struct item *end);

/* memory.c */
void *hook_access(uint64_t site, void *address, const void *origin, uint64_t bytes);
uint64_t hook_atomic(uint64_t site, void *address, const void *origin, uint64_t operand, uint64_t expected,
                     uint64_t order, uint64_t failure_order, uint64_t scope);
void hook_fence(uint64_t site, uint64_t flags, uint64_t order, uint64_t scope);
void hook_signal(uint64_t handle);
void hook_note(uint64_t site, uint64_t note, void *address, uint64_t number);
void hook_copy(uint64_t site, const struct check_copy *copy);
void hook_set_unwritten(void *address, uint64_t bytes, uint64_t is_unwritten);
void hook_use_variable(uint64_t site, uint64_t is_written);

/* children.c */
void *hook_enqueue(uint64_t site, uint64_t wait_count, const uint64_t *waits, struct check_range *range, uint64_t flags,
                   uint64_t local_count, const uint64_t *local_bytes);
void hook_enqueued(void *record, uint64_t status, const uint64_t *event);
void hook_capture(uint64_t site, uint64_t pointer);
void hook_make_user_event(uint64_t handle);
void hook_set_user_event(uint64_t handle, uint64_t status);
/* At the end of each, under the lock. After the second the launch's command finishes when its children have. */
void children_follow_group(struct group *group);
void children_follow_launch(struct run *run);

/* image.c */
void hook_pixel(uint64_t site, const void *descriptor, uint64_t sampler, uint64_t are_floats, uint64_t x, uint64_t y,
                uint64_t z);

/* bounds.c. Fills in the space and the allocation. False, after a report, if the access must not be made. */
bool locate(const struct item *item, struct access *access, uintptr_t origin);

/* waiting.c */
void note_work(struct run *run, uintptr_t address);
void note_poll(struct item *item, struct poll poll);
void hook_leave_loop(uint64_t site);
void hook_sleep(uint64_t ns);
uint32_t hook_doze(const uint32_t *word, uint64_t is_shared, uint64_t seen, uint64_t ns);
void describe_stall(struct stall *stall, const struct group *groups);

static inline enum scope valid_scope(uint64_t scope)
{
	return scope < SCOPES ? scope : scope == SCOPE_OF_SUB_GROUP ? SCOPE_GROUP : SCOPE_ITEM;
}

/* Images lie in global memory. */
static inline unsigned valid_flags(uint64_t flags)
{
	return (flags & (FENCE_LOCAL | FENCE_GLOBAL)) | (flags & FENCE_IMAGE ? FENCE_GLOBAL : 0);
}

static inline bool group_holds(const struct group *group, uintptr_t address)
{
	return address - (uintptr_t)group->memory < HOST_GROUP_SEGMENT_BYTES;
}
