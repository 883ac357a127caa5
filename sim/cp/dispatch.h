/* A kernel dispatch: its checks, and the work-groups that it yields. */
#pragma once

#include "sim/cp/packet.h"

#define KERNEL_NAME_CAPACITY 128
#define WATCHED_KERNARG_BYTES 1024

/* What a work-group takes from its CU. */
struct footprint {
	uint32_t waves, vgpr_bytes, lds_bytes;
};

struct dispatch {
	struct packet *packet;
	struct isa_dispatch state;
	uint32_t lanes_per_wave;
	struct footprint footprint;
	bool is_prepared;

	uint64_t scratch_base;
	uint32_t scratch_slot_count; /* 0 without scratch */

	uint32_t groups_in[3];
	uint64_t group_count, launched_groups, finished_groups;
	uint32_t order_stride, order_offset;

	uint32_t watched_kernarg_bytes;
	uint8_t kernargs_at_launch[WATCHED_KERNARG_BYTES];
	char kernel_name[KERNEL_NAME_CAPACITY];
	bool has_reported[RULE_COUNT];
	struct l1 scalar_cache;
};

/* Checks the packet and gives it a dispatch. False if it must wait, or if the queue has failed. */
bool dispatch_create(struct packet *packet);
/* True once groups may be launched. */
bool dispatch_prepare(struct dispatch *dispatch);

/* The id and size of the group to launch next. */
void dispatch_next_group(const struct dispatch *dispatch, struct isa_group_shape *shape);
/* May complete the packet, and so free the dispatch. */
void dispatch_finish_group(struct dispatch *dispatch);

bool dispatch_reads_packet(const struct dispatch *dispatch);
struct site dispatch_site(struct dispatch *dispatch);

static inline bool dispatch_is_launched(const struct dispatch *dispatch)
{
	return dispatch->launched_groups == dispatch->group_count;
}
