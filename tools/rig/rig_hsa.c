#include "tools/rig/rig_hsa.h"

#include <stdio.h>
#include <tandem/hsa_ext.h>

#define QUEUE_FULL_SLEEP_NS (20 * NS_PER_US)

void rig_check_hsa(struct rig *rig, hsa_status_t status, const char *call)
{
	if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
		return;
	char expected[MESSAGE_BYTES];
	snprintf(expected, sizeof(expected), "%.*s succeeds", (int)strcspn(call, "("), call);
	rig_fail(rig, expected, "status 0x%x: %s", status, tandem_last_error());
}

static hsa_status_t take_agent(hsa_agent_t agent, void *argument)
{
	struct rig_agent *device = argument;
	hsa_device_type_t type;
	CHECK_HSA(device->rig, hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	device->agent = agent;
	return (type == HSA_DEVICE_TYPE_GPU) == device->rig->subject->is_gpu ? HSA_STATUS_INFO_BREAK
	                                                                     : HSA_STATUS_SUCCESS;
}

static hsa_status_t take_region(hsa_region_t region, void *argument)
{
	struct rig_agent *device = argument;
	uint32_t flags = 0;
	hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
	device->fine_grained = region;
	return flags & HSA_REGION_GLOBAL_FLAG_FINE_GRAINED ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

struct rig_agent rig_open_agent(struct rig *rig)
{
	struct rig_agent device = { .rig = rig };
	uint64_t ticks_per_second;
	rig_describe(rig, "starting the runtime");
	CHECK_HSA(rig, hsa_init());
	if (hsa_iterate_agents(take_agent, &device) != HSA_STATUS_INFO_BREAK)
		rig_fail(rig, "the agent is still there", "it is gone");
	CHECK_HSA(rig, hsa_agent_iterate_regions(device.agent, take_region, &device));
	CHECK_HSA(rig, hsa_agent_get_info(device.agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &device.smallest_queue));
	CHECK_HSA(rig, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_second));
	device.patience_ticks = rig->patience_ns / NS_PER_S * ticks_per_second;
	return device;
}

hsa_queue_t *agent_new_queue(const struct rig_agent *device, uint32_t size)
{
	hsa_queue_t *queue;
	CHECK_HSA(device->rig, hsa_queue_create(device->agent, size, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
	return queue;
}

hsa_signal_t agent_new_signal(const struct rig_agent *device, hsa_signal_value_t value)
{
	hsa_signal_t signal;
	CHECK_HSA(device->rig, hsa_signal_create(value, 0, NULL, &signal));
	return signal;
}

void rig_submit_barrier(struct rig *rig, hsa_queue_t *queue, hsa_signal_t after, hsa_signal_t completion)
{
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1), deadline_ns = deadline_after_ns(rig->patience_ns);
	while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size) {
		if (clock_now_ns() > deadline_ns)
			rig_fail(rig, "a full queue drains", "its read index stays at %lu",
			         hsa_queue_load_read_index_relaxed(queue));
		sleep_ns(QUEUE_FULL_SLEEP_NS);
	}
	hsa_barrier_and_packet_t *packet = (hsa_barrier_and_packet_t *)queue->base_address + index % queue->size;
	packet->dep_signal[0] = after;
	packet->completion_signal = completion;
	uint16_t header = HSA_PACKET_TYPE_BARRIER_AND << HSA_PACKET_HEADER_TYPE |
	                  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
	/* Release, paired with the packet processor's reading of the header. */
	__atomic_store_n(&packet->header, header, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
}

void agent_await_zero(const struct rig_agent *device, hsa_signal_t signal)
{
	uint64_t deadline_ns = deadline_after_ns(device->rig->patience_ns);
	hsa_signal_value_t value;
	do {
		value = hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, device->patience_ticks,
		                                  HSA_WAIT_STATE_BLOCKED);
	} while (value > 0 && clock_now_ns() < deadline_ns);
	rig_expect(device->rig, value, 0, "the number of packets that have not completed");
	if (clock_now_ns() >= deadline_ns)
		rig_fail(device->rig, "a completion wakes the thread that sleeps on it", "it slept until its timeout");
}
