/* What the runtime's tests ask of fixture.agent and its queues, without any kernel. */
#pragma once

#include "tests/support/hsa.h"

static inline bool agent_flag(tandem_agent_info_t attribute)
{
	bool flag;
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)attribute, &flag));
	return flag;
}

static inline hsa_amd_pointer_info_t pointer_info(const void *address)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	assert_ok(hsa_amd_pointer_info(address, &info, NULL, NULL, NULL));
	return info;
}

static inline bool can_stop_kernels(void)
{
	return agent_flag(TANDEM_AGENT_INFO_CAN_STOP_KERNELS);
}

/* Each returns the packet's new completion signal. */
static inline hsa_signal_t submit_barrier_on(const struct test_queue *queue, hsa_signal_t dependency)
{
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(1));
	barrier.dep_signal[0] = dependency;
	queue_submit(queue->handle, &barrier);
	return barrier.completion_signal;
}

static inline hsa_signal_t submit_barrier(const struct test_queue *queue)
{
	return submit_barrier_on(queue, (hsa_signal_t){ 0 });
}
