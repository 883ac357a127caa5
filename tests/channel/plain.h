/* Channels in ordinary memory, for the tests among host threads. Free them with free(). */
#pragma once

#include <pthread.h>
#include <tandem/channel.h>

#include "tests/support/test.h"

#define KINDS 4 /* one or many, on each side */
#define MAX_MEMBERS 3

static inline tandem_channel *make(uint32_t element_size, uint32_t capacity, uint32_t senders, uint32_t receivers)
{
	tandem_channel_config config = { element_size, capacity, senders, receivers };
	void *memory = NULL;
	assert_int_equal(posix_memalign(&memory, TANDEM_CHANNEL_ALIGNMENT, tandem_channel_size(&config)), 0);
	memset(memory, 0xa5, tandem_channel_size(&config));
	assert_ptr_equal(tandem_channel_init(memory, &config), memory);
	return memory;
}

static inline uint32_t senders_of(uint32_t kind)
{
	return kind % 2 ? MAX_MEMBERS : 1;
}

static inline uint32_t receivers_of(uint32_t kind)
{
	return kind / 2 ? MAX_MEMBERS : 1;
}

static inline tandem_channel *make_kind(uint32_t kind, uint32_t element_size, uint32_t capacity)
{
	return make(element_size, capacity, senders_of(kind), receivers_of(kind));
}

static inline tandem_status send_int(tandem_port *port, int value, uint64_t timeout_ns)
{
	uint32_t sent = tandem_send(port, &value, sizeof(value), 1, timeout_ns);
	assert_int_equal(sent, port->status == TANDEM_OK);
	return port->status;
}

/* The value, or the status negated. */
static inline int receive_int(tandem_port *port, uint64_t timeout_ns)
{
	int value;
	return tandem_receive(port, &value, sizeof(value), 1, timeout_ns) ? value : -(int)port->status;
}

struct members {
	pthread_t threads[2 * MAX_MEMBERS];
	uint32_t count;
};

static inline struct members start_members(uint32_t kind, void *(*send)(void *), void *(*receive)(void *),
                                           void *argument)
{
	struct members members = { .count = senders_of(kind) + receivers_of(kind) };
	for (uint32_t i = 0; i < members.count; i++)
		assert_int_equal(
		        pthread_create(&members.threads[i], NULL, i < senders_of(kind) ? send : receive, argument), 0);
	return members;
}

static inline void join_members(struct members members)
{
	for (uint32_t i = 0; i < members.count; i++)
		pthread_join(members.threads[i], NULL);
}
