/* The HSA interface, below OpenCL: barrier packets need no kernel, and show how queues and signals behave. */
#include <hsa/hsa.h>
#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "tools/stress/rig/rig.h"
#include "tools/stress/scenarios/list.h"

#define MAX_THREADS 6
#define MAX_PACKETS 600
#define CHURN_THREADS 3
#define MAX_SIGNALS 400
#define PACKETS_PER_TURN 16
#define MAX_BYTES_LOG2 22
#define QUEUE_FULL_SLEEP_NS (20 * NS_PER_US)

#define CHECK_HSA(rig, call) check_hsa(rig, call, #call)

struct device {
	struct rig *rig;
	hsa_agent_t agent;
	hsa_region_t fine_grained;
	uint32_t smallest_queue;
	uint64_t patience_ticks;
};

struct worker {
	const struct device *device;
	struct random random;
	hsa_queue_t *queue;
	uint32_t packets;
	pthread_t thread;
};

static void check_hsa(struct rig *rig, hsa_status_t status, const char *call)
{
	if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
		return;
	char expected[MESSAGE_BYTES];
	snprintf(expected, sizeof(expected), "%.*s succeeds", (int)strcspn(call, "("), call);
	rig_fail(rig, expected, "status 0x%x: %s", status, tandem_last_error());
}

static hsa_status_t take_agent(hsa_agent_t agent, void *argument)
{
	struct device *device = argument;
	hsa_device_type_t type;
	CHECK_HSA(device->rig, hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	device->agent = agent;
	return (type == HSA_DEVICE_TYPE_GPU) == device->rig->subject->is_gpu ? HSA_STATUS_INFO_BREAK
	                                                                     : HSA_STATUS_SUCCESS;
}

static hsa_status_t take_region(hsa_region_t region, void *argument)
{
	struct device *device = argument;
	uint32_t flags = 0;
	hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
	device->fine_grained = region;
	return flags & HSA_REGION_GLOBAL_FLAG_FINE_GRAINED ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static struct device open_device(struct rig *rig)
{
	struct device device = { .rig = rig };
	uint64_t ticks_per_second;
	rig_describe(rig, "starting the runtime");
	CHECK_HSA(rig, hsa_init());
	if (hsa_iterate_agents(take_agent, &device) != HSA_STATUS_INFO_BREAK)
		rig_fail(rig, "the agent is still there", "it is gone");
	CHECK_HSA(rig, hsa_agent_iterate_regions(device.agent, take_region, &device));
	CHECK_HSA(rig, hsa_agent_get_info(device.agent, HSA_AGENT_INFO_QUEUE_MIN_SIZE, &device.smallest_queue));
	CHECK_HSA(rig, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_second));
	device.patience_ticks = PATIENCE_NS / NS_PER_S * ticks_per_second;
	return device;
}

static hsa_queue_t *new_queue(const struct device *device, uint32_t size)
{
	hsa_queue_t *queue;
	CHECK_HSA(device->rig, hsa_queue_create(device->agent, size, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
	return queue;
}

static hsa_signal_t new_signal(const struct device *device, hsa_signal_value_t value)
{
	hsa_signal_t signal;
	CHECK_HSA(device->rig, hsa_signal_create(value, 0, NULL, &signal));
	return signal;
}

/* Submits a packet that waits until `after` is 0, and then subtracts 1 from `completion`. */
static void submit_barrier(struct rig *rig, hsa_queue_t *queue, hsa_signal_t after, hsa_signal_t completion)
{
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1), deadline_ns = deadline_after_ns(PATIENCE_NS);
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

static void await_zero(const struct device *device, hsa_signal_t signal)
{
	uint64_t deadline_ns = deadline_after_ns(PATIENCE_NS);
	hsa_signal_value_t value;
	do {
		value = hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, device->patience_ticks,
		                                  HSA_WAIT_STATE_BLOCKED);
	} while (value > 0 && clock_now_ns() < deadline_ns);
	rig_expect(device->rig, value, 0, "the number of packets that have not completed");
	if (clock_now_ns() >= deadline_ns)
		rig_fail(device->rig, "a completion wakes the thread that sleeps on it", "it slept until its timeout");
}

static void run_workers(struct rig *rig, struct worker model, uint32_t count, void *(*work)(void *))
{
	struct worker workers[MAX_THREADS];
	for (uint32_t i = 0; i < count; i++) {
		workers[i] = model;
		workers[i].random.state = random_next(&rig->random);
		workers[i].thread = rig_start_thread(rig, work, &workers[i]);
	}
	for (uint32_t i = 0; i < count; i++)
		pthread_join(workers[i].thread, NULL);
}

static void *produce(void *argument)
{
	struct worker *worker = argument;
	struct rig *rig = worker->device->rig;
	const hsa_signal_t none = { 0 };
	hsa_signal_t left = new_signal(worker->device, worker->packets), gate = new_signal(worker->device, 1);
	uint32_t gated = random_below(&worker->random, worker->packets);
	for (uint32_t i = 0; i < worker->packets; i++) {
		submit_barrier(rig, worker->queue, i == gated ? gate : none, left);
		if (i != gated)
			continue;
		dawdle(&worker->random, NS_PER_MS);
		if (hsa_signal_load_scacquire(left) < worker->packets - gated)
			rig_fail(rig, "a barrier packet waits for its signal", "it completed before");
		hsa_signal_store_screlease(gate, 0);
	}
	await_zero(worker->device, left);
	CHECK_HSA(rig, hsa_signal_destroy(left));
	CHECK_HSA(rig, hsa_signal_destroy(gate));
	return NULL;
}

void stress_hsa_producers(struct rig *rig)
{
	struct device device = open_device(rig);
	struct worker model = { .device = &device, .queue = new_queue(&device, device.smallest_queue) };
	while (rig_next_round(rig)) {
		uint32_t threads = rig_pick(rig, 2, MAX_THREADS);
		model.packets = rig_pick(rig, 1, MAX_PACKETS);
		rig_describe(rig, "%u threads write %u packets each into a queue of %u", threads, model.packets,
		             model.queue->size);
		run_workers(rig, model, threads, produce);
	}
}

/* A chain of signals that runs to and fro between two new queues, while a new allocation must keep its content. */
static void *churn(void *argument)
{
	struct worker *worker = argument;
	const struct device *device = worker->device;
	struct rig *rig = device->rig;
	size_t bytes = 1 + random_below(&worker->random, (size_t)2 << random_below(&worker->random, MAX_BYTES_LOG2));
	uint8_t *memory, pattern = random_next(&worker->random);
	CHECK_HSA(rig, hsa_memory_allocate(device->fine_grained, bytes, (void **)&memory));
	memset(memory, pattern, bytes);

	hsa_queue_t *queues[2];
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queues[i] = new_queue(device, device->smallest_queue << random_below(&worker->random, 4));
	hsa_signal_t signals[MAX_SIGNALS];
	uint32_t count = 2 + random_below(&worker->random, MAX_SIGNALS - 1);
	for (uint32_t i = 0; i < count; i++)
		signals[i] = new_signal(device, i != 0);
	for (uint32_t i = 1; i < count; i++)
		submit_barrier(rig, queues[i / PACKETS_PER_TURN % 2], signals[i - 1], signals[i]);
	await_zero(device, signals[count - 1]);

	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		CHECK_HSA(rig, hsa_queue_destroy(queues[i]));
	for (uint32_t i = 0; i < count; i++) {
		rig_expect(rig, hsa_signal_load_scacquire(signals[i]), 0, "signal %u of a chain that has ended", i);
		CHECK_HSA(rig, hsa_signal_destroy(signals[i]));
	}
	if (memory[0] != pattern || memcmp(memory, memory + 1, bytes - 1) != 0)
		rig_fail(rig, "an allocation keeps its content", "one of %zu bytes was overwritten", bytes);
	CHECK_HSA(rig, hsa_memory_free(memory));
	return NULL;
}

void stress_hsa_churn(struct rig *rig)
{
	const uint32_t rounds_per_restart = 16;
	struct device device = open_device(rig);
	while (rig_next_round(rig)) {
		if (rig_pick(rig, 1, rounds_per_restart) == 1) {
			rig_describe(rig, "shutting the runtime down");
			CHECK_HSA(rig, hsa_shut_down());
			device = open_device(rig);
		}
		rig_describe(rig, "%d threads make, use and destroy queues, signals and memory", CHURN_THREADS);
		run_workers(rig, (struct worker){ .device = &device }, CHURN_THREADS, churn);
	}
}
