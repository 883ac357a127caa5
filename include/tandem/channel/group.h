/* A whole work-group as one sender, receiver or caller. All its work-items make each call together, as with a barrier,
 * and all get the same result. One of them waits, and the rest share the work on the span. */
#ifndef TANDEM_CHANNEL_GROUP_H
#define TANDEM_CHANNEL_GROUP_H

#include "call.h"
#include "piece.h"
#include "turn.h"

/* To be declared in local memory. */
typedef struct {
	tandem_port port; /* port.status and port.size are as for a single work-item */
	tandem_span span_;
	tandem_piece piece_;
} tandem_group_port;

TANDEM_INLINE_ uint tandem_item_(void)
{
	return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

/* Passes on what the first work-item has acquired, or hands it what the others have written. */
TANDEM_INLINE_ void tandem_group_fence_(void)
{
	work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, TANDEM_SCOPE);
}

/* The first work-item does `action` with `port`, once all have read the previous result. */
#define TANDEM_AS_GROUP_(group, action)                                                                                \
	do {                                                                                                           \
		tandem_group_fence_();                                                                                 \
		if (tandem_item_() == 0) {                                                                             \
			tandem_port port = (group)->port;                                                              \
			action;                                                                                        \
			(group)->port = port;                                                                          \
		}                                                                                                      \
		tandem_group_fence_();                                                                                 \
	} while (0)

TANDEM_INLINE_ void tandem_group_open_(__local tandem_group_port *group, __global tandem_channel *channel, uint side)
{
	barrier(CLK_LOCAL_MEM_FENCE);
	if (tandem_item_() == 0) {
		group->port = tandem_open_(channel, side);
		group->port.patience_ = TANDEM_LEAST_PATIENCE_;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
}

/* Makes the work-group one sender or caller. */
TANDEM_INLINE_ void tandem_group_sender(__local tandem_group_port *group, __global tandem_channel *channel)
{
	tandem_group_open_(group, channel, TANDEM_SENDERS);
}

/* Makes the work-group one receiver. */
TANDEM_INLINE_ void tandem_group_receiver(__local tandem_group_port *group, __global tandem_channel *channel)
{
	tandem_group_open_(group, channel, TANDEM_RECEIVERS);
}

/* Reserves from 1 to `wanted` slots, waiting for the first. If it gets none, group->port.status says why. */
TANDEM_INLINE_ tandem_span tandem_group_reserve(__local tandem_group_port *group, uint wanted, ulong timeout)
{
	TANDEM_AS_GROUP_(group, group->span_ = tandem_await_span_(&port, TANDEM_KIND_ELEMENTS_, wanted, timeout));
	return group->span_;
}

TANDEM_INLINE_ void tandem_group_mark_(__local tandem_group_port *group, tandem_span span)
{
	tandem_port port = group->port;
	tandem_mark_rest_(&port, span, tandem_item_(), tandem_group_size_());
}

/* Hands a work-group's span to the other side, once every work-item is done with it. Returns as tandem_commit() does.
 */
TANDEM_INLINE_ bool tandem_group_commit(__local tandem_group_port *group, tandem_span span)
{
	tandem_group_mark_(group, span);
	TANDEM_AS_GROUP_(group, tandem_publish_(&port, span));
	return !span.count || group->port.status == TANDEM_OK;
}

/* Reserves room for a record for a whole work-group, and waits for it. It is otherwise as tandem_try_reserve_record().
 */
TANDEM_INLINE_ tandem_piece tandem_group_reserve_record(__local tandem_group_port *group, ulong size, ulong timeout)
{
	TANDEM_AS_GROUP_(group, group->piece_ = tandem_await_piece_(&port, TANDEM_SENDERS, size, timeout));
	return group->piece_;
}

/* Waits for the next piece of a record for a whole work-group. It is otherwise as tandem_try_next_piece(). */
TANDEM_INLINE_ tandem_piece tandem_group_next_piece(__local tandem_group_port *group, ulong timeout)
{
	TANDEM_AS_GROUP_(group, group->piece_ = tandem_await_piece_(&port, TANDEM_RECEIVERS, 0, timeout));
	return group->piece_;
}

/* Hands a work-group's piece to the other side, once every work-item is done with it. Returns as tandem_commit_piece()
 * does. */
TANDEM_INLINE_ bool tandem_group_commit_piece(__local tandem_group_port *group, tandem_piece piece)
{
	tandem_group_mark_(group, tandem_span_of_piece_(piece));
	TANDEM_AS_GROUP_(group, tandem_publish_piece_(&port, piece));
	return piece.bytes && group->port.status == TANDEM_OK;
}

/* Gives up the long record that a work-group has begun, as tandem_abandon_record() does. */
TANDEM_INLINE_ void tandem_group_abandon_record(__local tandem_group_port *group)
{
	TANDEM_AS_GROUP_(group, tandem_abandon_record(&port));
}

/* Waits for a work-group's turn, as tandem_await_turn() does. */
TANDEM_INLINE_ bool tandem_group_await_turn(__local tandem_group_port *group, ulong timeout)
{
	TANDEM_AS_GROUP_(group, tandem_await_turn(&port, timeout));
	return group->port.status == TANDEM_OK;
}

/* Ends a work-group's turn, once every work-item has come to it. See tandem_end_turn(). */
TANDEM_INLINE_ void tandem_group_end_turn(__local tandem_group_port *group)
{
	TANDEM_AS_GROUP_(group, tandem_end_turn(&port));
}

#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
/* Makes one call for the whole work-group, as tandem_call() does. `request` and `reply` lie in local or global memory,
 * where all its work-items may write the one before and read the other afterwards. */
TANDEM_INLINE_ bool tandem_group_call(__local tandem_group_port *group, const void *request, size_t size, void *reply,
                                      size_t room, ulong timeout)
{
	TANDEM_AS_GROUP_(group, tandem_call(&port, request, size, reply, room, timeout));
	return group->port.status == TANDEM_OK;
}
#endif

#endif
