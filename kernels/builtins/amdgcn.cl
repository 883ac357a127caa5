/* What only the GPU needs: its hidden arguments and its way of waking the host. */
#include "kernels/builtins/builtins.h"

#define HIDDEN_PRINTF_BUFFER_OFFSET 72
#define HIDDEN_COMPLETION_ACTION_OFFSET 112
#define HIDDEN_QUEUE_OFFSET 200
#define MESSAGE_INTERRUPT 1
/* The driver takes this much of an event's id as a hint, and finds the event by its mailbox. */
#define EVENT_ID_HINT_MASK 0xff
/* In units of 64 clock cycles. */
#define SHORTEST_SLEEP 1
#define LONGEST_SLEEP 127

/* The start of amd_signal_t. */
struct signal {
	long kind;
	atomic_long value;
	global atomic_ulong *mailbox; /* null if the signal has no event */
	uint event_id;
};

global void *__tandem_printf_buffer(void)
{
	constant char *hidden = (constant char *)__builtin_amdgcn_implicitarg_ptr();
	return *(global void *constant *)(hidden + HIDDEN_PRINTF_BUFFER_OFFSET);
}

global struct outbox *__tandem_outbox(void)
{
	constant char *hidden = (constant char *)__builtin_amdgcn_implicitarg_ptr();
	return *(global struct outbox * constant *)(hidden + HIDDEN_COMPLETION_ACTION_OFFSET);
}

/* In a code object of version 5, LLVM 19 does not ask for the registers in which the packet processor passes it. */
global char *__tandem_queue(void)
{
#if __clang_major__ > 19
	return (global char *)(ulong)__builtin_amdgcn_queue_ptr();
#else
	constant char *hidden = (constant char *)__builtin_amdgcn_implicitarg_ptr();
	return *(global char *constant *)(hidden + HIDDEN_QUEUE_OFFSET);
#endif
}

/* The device libraries' own goes by the enqueued size, which is wrong in a smaller last group. Their sub-group and
 * work-group functions rest on this one. */
size_t __ockl_get_local_linear_id(void)
{
	uint row = (uint)get_local_id(2) * (uint)get_local_size(1) + (uint)get_local_id(1);
	return row * (uint)get_local_size(0) + (uint)get_local_id(0);
}

/* A message is the whole wave's, so lanes with different events take turns. */
static void interrupt_host(uint event_id)
{
	for (bool sent = false; !sent;) {
		uint first_lanes_id = __builtin_amdgcn_readfirstlane(event_id);
		__builtin_amdgcn_s_sendmsg(MESSAGE_INTERRUPT, first_lanes_id & EVENT_ID_HINT_MASK);
		sent = first_lanes_id == event_id;
	}
}

static void wake_sleepers(global struct signal *signal)
{
	if (!signal->mailbox)
		return;
	/* Release, so that a thread that the driver wakes finds the new value. */
	atomic_store_explicit(signal->mailbox, signal->event_id, memory_order_release, memory_scope_all_svm_devices);
	/* Waits for that store: an interrupt that overtook it would find the mailbox empty and be dropped. */
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
	interrupt_host(signal->event_id);
}

/* Both release, paired with the acquire of whoever waits for the signal. */
void tandem_signal_add(ulong handle, long value)
{
	global struct signal *signal = (global struct signal *)handle;
	atomic_fetch_add_explicit(&signal->value, value, memory_order_release, memory_scope_all_svm_devices);
	wake_sleepers(signal);
}

void tandem_signal_store(ulong handle, long value)
{
	global struct signal *signal = (global struct signal *)handle;
	atomic_store_explicit(&signal->value, value, memory_order_release, memory_scope_all_svm_devices);
	wake_sleepers(signal);
}

void tandem_sleep(uint ns)
{
	if (ns)
		__builtin_amdgcn_s_sleep(LONGEST_SLEEP);
	else
		__builtin_amdgcn_s_sleep(SHORTEST_SLEEP);
}
