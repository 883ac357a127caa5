/* The events of device-side enqueue (kernels/abi/device_enqueue.h). Each function ignores an event that is not valid.
 */
#include "kernels/builtins/device_events.h"

#define handle_of(event) __builtin_astype(event, ulong)

ulong __tandem_make_event(global struct outbox *outbox, uint references, uint state)
{
	global struct slot_pool *events = (global struct slot_pool *)outbox->events;
	if (!slot_pool_reserve(events, 1))
		return 0;
	__atomic_store_n(&outbox->has_made_events, true, __ATOMIC_RELAXED);
	uint slot = slot_pool_take(events, outbox->family);
	struct device_event *event = (struct device_event *)slot_pool_slots(events) + slot;
	uint generation = max(event->generation + 1, 1u);
	*event = (struct device_event){ .generation = generation, .references = references, .state = state };
	return upsample(generation, slot);
}

OVERLOAD clk_event_t create_user_event(void)
{
	global struct outbox *outbox = __tandem_outbox();
	ulong handle = outbox ? __tandem_make_event(outbox, 1, EVENT_IS_USERS) : 0;
	return __builtin_astype(handle ? handle : handle_of(CLK_NULL_EVENT), clk_event_t);
}

OVERLOAD bool is_valid_event(clk_event_t event)
{
	return find_event(__tandem_outbox(), handle_of(event));
}

OVERLOAD void retain_event(clk_event_t event)
{
	struct device_event *found = find_event(__tandem_outbox(), handle_of(event));
	if (found)
		__atomic_fetch_add(&found->references, 1, __ATOMIC_RELAXED);
}

OVERLOAD void release_event(clk_event_t event)
{
	global struct outbox *outbox = __tandem_outbox();
	if (outbox)
		device_event_release((global struct slot_pool *)outbox->events, handle_of(event), outbox->family);
}

OVERLOAD void set_user_event_status(clk_event_t event, int status)
{
	global struct outbox *outbox = __tandem_outbox();
	struct device_event *found = find_event(outbox, handle_of(event));
	if (!found || status > CL_COMPLETE || !(__atomic_load_n(&found->state, __ATOMIC_RELAXED) & EVENT_IS_USERS))
		return;
	/* Release, paired with the host's acquire before it starts a command that waited. */
	uint before =
	        __atomic_fetch_or(&found->state, EVENT_IS_DONE | (status ? EVENT_HAS_FAILED : 0), __ATOMIC_RELEASE);
	if ((before & (EVENT_IS_AWAITED | EVENT_IS_DONE)) != EVENT_IS_AWAITED)
		return;
	__atomic_fetch_add(&found->references, 1, __ATOMIC_RELAXED);
	found->previous_set = __atomic_exchange_n(&outbox->last_set_event, handle_of(event), __ATOMIC_RELAXED);
}

static void store_times(global ulong *destination, const ulong *times_ns)
{
	destination[0] = times_ns[0];
	destination[1] = times_ns[1];
}

/* The block BLOCK_STORING_TIMES. The host could not reach every address that a kernel can. */
void __tandem_store_times(const struct times_literal *literal)
{
	store_times((global ulong *)literal->destination, literal->times_ns);
}

OVERLOAD void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value)
{
	struct device_event *found = find_event(__tandem_outbox(), handle_of(event));
	if (!found || name != CLK_PROFILING_COMMAND_EXEC_TIME)
		return;
	/* Acquire, paired with the host's release when it has written the times. */
	ulong before = 0;
	__atomic_compare_exchange_n(&found->times_destination, &before, (ulong)value, false, __ATOMIC_ACQUIRE,
	                            __ATOMIC_ACQUIRE);
	if (before == TIMES_ARE_KNOWN)
		store_times(value, found->times_ns);
}
