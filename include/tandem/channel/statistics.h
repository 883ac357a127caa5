/* Reading how a channel is doing, while it runs. */
#ifndef TANDEM_CHANNEL_STATISTICS_H
#define TANDEM_CHANNEL_STATISTICS_H

#include "ending.h"

/* Each figure is of its own instant. What one of many members has reserved counts as sent or received. */
typedef struct {
	tandem_ulong sent, received; /* elements, records or calls, since the channel was made */
	tandem_uint depth, capacity; /* elements or calls; for records, bytes of the ring */
	/* Threads and work-items that have spun in vain and still wait. Those that failed stay counted. */
	tandem_uint waiting_senders, waiting_receivers;
	tandem_status status; /* TANDEM_OK while it is open, and then how it ended */
} tandem_channel_statistics;

/* Relaxed, like all that is read here. The eras may lag behind the lower word, or lead it. */
TANDEM_INLINE_ tandem_ulong tandem_read_counter_(TANDEM_SHARED_ tandem_counter_ *counter)
{
	tandem_ulong base = (tandem_ulong)tandem_load_(&counter->eras, TANDEM_RELAXED_) << TANDEM_ERA_BITS_;
	return base + (tandem_ulong)(tandem_int)(tandem_load_(&counter->low, TANDEM_RELAXED_) - (tandem_uint)base);
}

/* Returns the channel's totals, depth, waiters and status. It disturbs nobody. */
TANDEM_FUNCTION_ tandem_channel_statistics tandem_channel_read_statistics(TANDEM_SHARED_ tandem_channel *channel)
{
	tandem_channel_statistics result = { 0, 0, 0, 0, 0, 0, TANDEM_WRONG_VERSION };
	if (!tandem_has_our_version_(&channel->control))
		return result;
	tandem_gate_ gate = tandem_channel_gate_(channel, TANDEM_SENDERS);
	TANDEM_SHARED_ tandem_index_ *out = tandem_index_of_(gate, TANDEM_SENDERS);
	TANDEM_SHARED_ tandem_index_ *in = tandem_index_of_(gate, TANDEM_RECEIVERS);
	tandem_ulong start = ((tandem_ulong)1 << 32) - channel->slot_count;
	result.received = tandem_read_counter_(&in->position) - start;
	result.sent = tandem_read_counter_(&out->position) - start;
	tandem_uint last = tandem_load_(&gate.common->last, TANDEM_RELAXED_);
	if (last & TANDEM_IS_SEALED_) /* what came too late was not sent */
		result.sent -= tandem_reach_(last >> 1, tandem_stamp_((tandem_uint)(start + result.sent), false));
	result.capacity = channel->slot_count;
	if (result.sent > result.received)
		result.depth = tandem_min_((tandem_uint)(result.sent - result.received), result.capacity);
	if (channel->kind == TANDEM_KIND_RECORDS_) {
		result.depth *= channel->slot_size;
		result.capacity *= channel->slot_size;
		result.received = tandem_read_counter_(&in->records);
		result.sent = tandem_read_counter_(&out->records);
	}
	result.waiting_senders = tandem_load_(&gate.common->beds[TANDEM_SENDERS].waiters, TANDEM_RELAXED_);
	result.waiting_receivers = tandem_load_(&gate.common->beds[TANDEM_RECEIVERS].waiters, TANDEM_RELAXED_);
	tandem_uint state = tandem_state_(gate);
	result.status = state & (TANDEM_SEALED_BIT_ | TANDEM_STOPPING_BITS_) ? tandem_ending_in_(state) : TANDEM_OK;
	return result;
}

#endif
