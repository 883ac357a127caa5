/* A whole work-group as one sender or receiver. All its work-items make each call together, as with a barrier, and
 * all get the same result. One of them waits, and the rest share the work on the span. */
#ifndef TANDEM_CHANNEL_GROUP_H
#define TANDEM_CHANNEL_GROUP_H

#include "ring.h"

/* To be declared in local memory. */
typedef struct {
	tandem_port port; /* port.status is as for a single work-item */
	tandem_span span_;
} tandem_group_port;

TANDEM_INLINE_ uint tandem_item_(void)
{
	return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

TANDEM_INLINE_ void tandem_group_open_(__local tandem_group_port *group, __global tandem_channel *channel, uint side)
{
	barrier(CLK_LOCAL_MEM_FENCE);
	if (tandem_item_() == 0)
		group->port = tandem_open_(channel, side);
	barrier(CLK_LOCAL_MEM_FENCE);
}

TANDEM_INLINE_ void tandem_group_sender(__local tandem_group_port *group, __global tandem_channel *channel)
{
	tandem_group_open_(group, channel, TANDEM_SENDERS_);
}

TANDEM_INLINE_ void tandem_group_receiver(__local tandem_group_port *group, __global tandem_channel *channel)
{
	tandem_group_open_(group, channel, TANDEM_RECEIVERS_);
}

/* Reserves from 1 to `wanted` slots, waiting for the first. If it gets none, group->port.status says why. */
TANDEM_INLINE_ tandem_span tandem_group_reserve(__local tandem_group_port *group, uint wanted, ulong timeout)
{
	barrier(CLK_LOCAL_MEM_FENCE); /* all have read the previous result */
	if (tandem_item_() == 0) {
		tandem_port port = group->port;
		group->span_ = tandem_await_span_(&port, wanted, timeout);
		group->port = port;
	}
	/* Passes on what the first work-item has acquired. */
	work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, TANDEM_SCOPE);
	return group->span_;
}

TANDEM_INLINE_ void tandem_group_commit(__local tandem_group_port *group, tandem_span span)
{
	tandem_port port = group->port;
	tandem_mark_rest_(&port, span, tandem_item_(), tandem_group_size_());
	/* Every work-item is done with the slots before the first releases them. */
	work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, TANDEM_SCOPE);
	if (tandem_item_() == 0) {
		tandem_publish_(&port, span);
		group->port.position_ = port.position_;
	}
}

#endif
