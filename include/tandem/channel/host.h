/* What the host can do with a flag or channel, whoever made it: tune it, poll it, export it and free it. */
#ifndef TANDEM_CHANNEL_HOST_H
#define TANDEM_CHANNEL_HOST_H

#include <errno.h>

#include "init.h"

#define TANDEM_TICKET_MAGIC_ 0x6d646e54u /* "Tndm" */
#define TANDEM_GOODBYE_ 2u               /* a client's last byte to its owner; each other is a side to wake */
#define TANDEM_VISIT_LIMIT_NS_ (2ull * TANDEM_NS_PER_S_)

/* The one message in an exported descriptor. It comes with the body's file, and with a socket to the owner. */
typedef struct {
	uint32_t magic, version;
	uint32_t side;
	tandem_channel_config config;
} tandem_ticket_;

/* Returns a few words for a message, such as "a kernel failed". */
TANDEM_FUNCTION_ const char *tandem_status_text(tandem_status status)
{
	static const char *const texts[] = {
		"done",
		"timed out",
		"closed",
		"cancelled",
		"the call does not fit this port",
		"a kernel failed",
		"the other process is gone",
		"the channel's indices are corrupt",
		"too long",
		"host and kernel have different versions of tandem/channel.h; rebuild both",
	};
	return (size_t)status < sizeof(texts) / sizeof(texts[0]) ? texts[status] : "not a status";
}

/* Sets how long this process's threads and kernels spin before they sleep: 50,000 ns at first, and at most 4 s. */
TANDEM_FUNCTION_ void tandem_channel_set_spin(tandem_channel *channel, uint32_t ns)
{
	tandem_store_(&channel->control.spin_ns, ns, TANDEM_RELAXED_); /* a hint, which orders nothing */
}

/* Sets how long the waiters of a flag spin before they sleep, as tandem_channel_set_spin() does for a channel. */
TANDEM_FUNCTION_ void tandem_flag_set_spin(tandem_flag *flag, uint32_t ns)
{
	tandem_store_(&flag->control.spin_ns, ns, TANDEM_RELAXED_);
}

TANDEM_FUNCTION_ int tandem_refuse_(int error)
{
	errno = error;
	return -1;
}

/* 0 if the keeper can be asked about that side, and otherwise why not. */
TANDEM_FUNCTION_ int tandem_check_keeper_(tandem_control_ *control, uint32_t side)
{
	if (!tandem_has_our_version_(control))
		return EPROTO;
	if (side > TANDEM_RECEIVERS)
		return EINVAL;
	return control->keeper ? 0 : ENOTSUP;
}

TANDEM_FUNCTION_ int tandem_descriptor_(tandem_gate_ gate)
{
	tandem_keeper_ *keeper = tandem_keeper_of_(gate.control);
	int descriptor = keeper->descriptor(keeper, gate.side);
	if (descriptor >= 0 && !(tandem_load_(&tandem_bed_of_(gate)->sleep, TANDEM_RELAXED_) & TANDEM_EXACT_)) {
		tandem_announce_(gate, TANDEM_EXACT_);
		tandem_nap_(TANDEM_SETTLE_NS_);
	}
	return descriptor;
}

/* Returns a descriptor for epoll, poll or select, which is readable while a call on that side may succeed. When it is,
 * call with a timeout of 0 until the status is TANDEM_TIMED_OUT, which alone resets it. The channel owns it: do not
 * read or close it. Returns -1 with errno ENOTSUP for a channel that is neither from Tandem's driver nor imported. */
TANDEM_FUNCTION_ int tandem_channel_descriptor(tandem_channel *channel, tandem_side side)
{
	int error = tandem_check_keeper_(&channel->control, side);
	return error ? tandem_refuse_(error) : tandem_descriptor_(tandem_channel_gate_(channel, side));
}

/* Returns a descriptor that is readable after a change of the flag, until a wait for the flag has timed out. It is
 * otherwise as that of tandem_channel_descriptor(). */
TANDEM_FUNCTION_ int tandem_flag_descriptor(tandem_flag *flag)
{
	int error = tandem_check_keeper_(&flag->control, TANDEM_RECEIVERS);
	return error ? tandem_refuse_(error) : tandem_descriptor_(tandem_flag_gate_(flag));
}

TANDEM_FUNCTION_ tandem_channel_config tandem_config_of_(const tandem_channel *channel)
{
	tandem_channel_config config = { channel->slot_size, channel->slot_count, channel->members[TANDEM_SENDERS],
		                         channel->members[TANDEM_RECEIVERS] };
	if (channel->kind == TANDEM_KIND_RECORDS_) {
		config.element_size = TANDEM_RECORDS;
		config.capacity *= channel->slot_size;
	} else if (channel->kind == TANDEM_KIND_CALLS_) {
		config.element_size = TANDEM_CALLS(channel->slot_size - sizeof(tandem_call_header_));
	}
	return config;
}

/* Returns a new descriptor with which one other process can become one member of that side, by
 * tandem_channel_import(). It is closed on exec. Hand it over, and close it. Returns -1 with errno ENOTSUP unless the
 * channel is from tandem_channel_create_shared(). */
TANDEM_FUNCTION_ int tandem_channel_export(tandem_channel *channel, tandem_side side)
{
	int error = tandem_check_keeper_(&channel->control, side);
	if (error)
		return tandem_refuse_(error);
	tandem_ticket_ ticket = { TANDEM_TICKET_MAGIC_, TANDEM_CHANNEL_VERSION, side, tandem_config_of_(channel) };
	tandem_keeper_ *keeper = tandem_keeper_of_(&channel->control);
	return keeper->export_side(keeper, side, &ticket, sizeof(ticket));
}

typedef void (*tandem_destroy_fn_)(tandem_control_ *control);

TANDEM_FUNCTION_ void tandem_destroy_(tandem_control_ *control)
{
	if (tandem_has_our_version_(control) && control->destroy)
		((tandem_destroy_fn_)(uintptr_t)control->destroy)(control);
}

/* Frees a channel that was created or imported, once every kernel and thread of this process is done with it. On
 * Tandem's driver it lasts until the launches that have it as an argument have ended. NULL is allowed. */
TANDEM_FUNCTION_ void tandem_channel_destroy(tandem_channel *channel)
{
	if (channel)
		tandem_destroy_(&channel->control);
}

/* Acquire, paired with the end of each visit. */
TANDEM_FUNCTION_ bool tandem_has_visitors_(tandem_flag *flag)
{
	bool kernels_have_stopped = tandem_state_(tandem_flag_gate_(flag)) & TANDEM_FAILED_BIT_;
	return tandem_load_(&flag->visitors[TANDEM_VISITOR_].count, TANDEM_ACQUIRE_) ||
	       (!kernels_have_stopped && tandem_load_(&flag->visitors[!TANDEM_VISITOR_].count, TANDEM_ACQUIRE_));
}

/* Frees a flag that was created, once nobody waits for it or has yet to change it. Whoever made its last change need
 * not have returned from that call. NULL is allowed. */
TANDEM_FUNCTION_ void tandem_flag_destroy(tandem_flag *flag)
{
	if (!flag || !tandem_has_our_version_(&flag->control))
		return;
	for (uint64_t waited_ns = 0; tandem_has_visitors_(flag); waited_ns += TANDEM_FIRST_SLEEP_NS_) {
		if (waited_ns > TANDEM_VISIT_LIMIT_NS_) /* one that stands still, as in a debugger, keeps the memory */
			return;
		tandem_nap_(TANDEM_FIRST_SLEEP_NS_);
	}
	tandem_destroy_(&flag->control);
}

#endif
