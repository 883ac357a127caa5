/* The steps that need no kernel. They use HSA, below OpenCL. */
#include <tandem/hsa_ext.h>
#include <unistd.h>

#include "kernels/stress/scramble.h"
#include "tools/rig/rig_hsa.h"
#include "tools/selftest/steps.h"

#define AMDGPU_MODULE "/sys/module/amdgpu"
#define ALLOCATION_WORDS (1u << 18)
#define GATE_NS (50 * NS_PER_MS) /* far longer than a waiter spins */
#define POLL_NS (100 * NS_PER_US)

void step_driver(struct rig *rig)
{
	struct subject *subject = rig->subject;
	const char *no_gpu_reason = NULL;
	rig_describe(rig, "starting the runtime");
	CHECK_HSA(rig, hsa_init());
	CHECK_HSA(rig,
	          hsa_system_get_info((hsa_system_info_t)TANDEM_SYSTEM_INFO_NO_GPU_REASON, (void *)&no_gpu_reason));

	/* A GPU that is there and cannot be used is a failure, and no reason to test the CPU instead. */
	bool wants_gpu = subject->type == CL_DEVICE_TYPE_DEFAULT ? !no_gpu_reason || !access(AMDGPU_MODULE, F_OK)
	                                                         : subject->type == CL_DEVICE_TYPE_GPU;
	subject->type = wants_gpu && !no_gpu_reason ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
	rig_describe(rig, "finding the device");
	subject_examine(subject);
	if (wants_gpu && no_gpu_reason)
		rig_fail(rig, "the driver offers a GPU", "%s", no_gpu_reason);
	if (!subject->found)
		rig_fail(rig, "OpenCL lists the device", "%s", subject->text);
}

static hsa_status_t try_region(hsa_region_t region, void *argument)
{
	struct rig *rig = argument;
	bool allocates;
	uint32_t flags, *words;
	CHECK_HSA(rig, hsa_region_get_info(region, HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED, &allocates));
	if (!allocates)
		return HSA_STATUS_SUCCESS;
	CHECK_HSA(rig, hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
	rig_describe(rig, "allocating %s-grained memory",
	             flags & HSA_REGION_GLOBAL_FLAG_FINE_GRAINED ? "fine" : "coarse");
	CHECK_HSA(rig, hsa_memory_allocate(region, ALLOCATION_WORDS * sizeof(*words), (void **)&words));
	for (uint32_t i = 0; i < ALLOCATION_WORDS; i++)
		words[i] = scramble(i);
	for (uint32_t i = 0; i < ALLOCATION_WORDS; i++)
		rig_expect(rig, words[i], scramble(i), "word %u", i);
	CHECK_HSA(rig, hsa_memory_free(words));
	return HSA_STATUS_SUCCESS;
}

void step_memory(struct rig *rig)
{
	CHECK_HSA(rig, hsa_agent_iterate_regions(rig_open_agent(rig).agent, try_region, rig));
}

/* A barrier packet on a new queue, which waits for `gate` to be 0. */
struct gated_packet {
	hsa_signal_t gate, completion;
};

static struct gated_packet submit_gated_packet(const struct rig_agent *device)
{
	rig_describe(device->rig, "creating a queue");
	hsa_queue_t *queue = agent_new_queue(device, device->smallest_queue);
	struct gated_packet packet = { agent_new_signal(device, 1), agent_new_signal(device, 1) };
	rig_submit_barrier(device->rig, queue, packet.gate, packet.completion);
	return packet;
}

/* It polls, and so needs no interrupt. */
void step_barrier(struct rig *rig)
{
	struct rig_agent device = rig_open_agent(rig);
	struct gated_packet packet = submit_gated_packet(&device);
	rig_describe(rig, "a barrier packet that waits for a signal");
	sleep_ns(GATE_NS);
	rig_expect(rig, hsa_signal_load_scacquire(packet.completion), 1, "while it must wait, its completion signal");
	hsa_signal_store_screlease(packet.gate, 0);
	uint64_t deadline_ns = deadline_after_ns(rig->patience_ns);
	while (hsa_signal_load_scacquire(packet.completion) == 1 && clock_now_ns() < deadline_ns)
		sleep_ns(POLL_NS);
	rig_expect(rig, hsa_signal_load_scacquire(packet.completion), 0, "once it may go on, its completion signal");
}

static void *open_gate_later(void *argument)
{
	const struct gated_packet *packet = argument;
	sleep_ns(GATE_NS);
	hsa_signal_store_screlease(packet->gate, 0);
	return NULL;
}

void step_interrupt(struct rig *rig)
{
	struct rig_agent device = rig_open_agent(rig);
	struct gated_packet packet = submit_gated_packet(&device);
	rig_describe(rig, "sleeping on the completion signal of a barrier packet");
	pthread_t opener = rig_start_thread(rig, open_gate_later, &packet);
	agent_await_zero(&device, packet.completion);
	pthread_join(opener, NULL);
}
