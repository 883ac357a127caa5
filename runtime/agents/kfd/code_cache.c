#include "runtime/agents/kfd/code_cache.h"

#include <string.h>

#include "runtime/agents/kfd/doorbell.h"
#include "runtime/agents/kfd/faults.h"
#include "util/clock.h"
#include "util/thread.h"

#define PACKET_DWORDS (PACKET_BYTES / sizeof(uint32_t))
#define SPIN_NS (50 * NS_PER_US)
#define LONGEST_PAUSE_NS NS_PER_MS
/* Longer than KFD waits before it resets a GPU that hangs. */
#define TIME_LIMIT_NS (30 * NS_PER_S)

/* The first firmware that leaves the instruction cache to the runtime. */
#define GFX7_PM4_FIRMWARE 420
#define GFX8_PM4_FIRMWARE 685

/* PM4 is the packet processor's own command language. */
enum pm4_opcode {
	PM4_NOP = 0x10,
	PM4_INDIRECT_BUFFER = 0x3f,
	PM4_RELEASE_MEM = 0x49,
	PM4_ACQUIRE_MEM = 0x58,
};
#define PM4_TYPE_3 (3u << 30)
#define PM4_FOR_COMPUTE (1u << 1)
#define JUMP_DWORDS 4
#define JUMP_VALID (1u << 23)
#define RELEASE_DWORDS 7
#define RELEASE_ENDS_AQL_PACKET (7u << 8)
#define ACQUIRE_DWORDS 7 /* and from gfx10 on one more, which names the caches */
#define ACQUIRE_ALL_CACHES 0x28840000u
#define ACQUIRE_ALL_CACHES_GFX10 0x4381u
#define ACQUIRE_ALL_BYTES_HIGH 0xffu

#define VENDOR_PACKET_PM4 (1u << 16)
#define VENDOR_PACKET_REMAINING_DWORDS 10
#define VENDOR_PACKET_SIGNAL_DWORD 14

static uint32_t pm4_header(const struct gpu *gpu, enum pm4_opcode opcode, uint32_t dwords)
{
	return PM4_TYPE_3 | (dwords - 2) << 16 | opcode << 8 | (gpu->apu->family == GFX7 ? PM4_FOR_COMPUTE : 0);
}

/* Writes the invalidation into the queue's page, and a jump to it into `jump`. */
static void write_jump(const struct gpu_queue *queue, uint32_t jump[JUMP_DWORDS])
{
	const struct gpu *gpu = queue->gpu;
	bool gfx10 = gpu->apu->family >= GFX10_1;
	uint32_t *commands = queue->page->commands;
	uint32_t dwords = ACQUIRE_DWORDS + gfx10;
	commands[0] = pm4_header(gpu, PM4_ACQUIRE_MEM, dwords);
	commands[1] = gfx10 ? 0 : ACQUIRE_ALL_CACHES;
	commands[2] = UINT32_MAX;
	commands[3] = ACQUIRE_ALL_BYTES_HIGH;
	commands[ACQUIRE_DWORDS] = ACQUIRE_ALL_CACHES_GFX10;

	jump[0] = pm4_header(gpu, PM4_INDIRECT_BUFFER, JUMP_DWORDS);
	jump[1] = (uint32_t)(uintptr_t)commands;
	jump[2] = (uint32_t)((uintptr_t)commands >> 32);
	jump[3] = dwords | JUMP_VALID;
}

static void write_vendor_packet(struct gpu_queue *queue, uint32_t packet[PACKET_DWORDS])
{
	amd_signal_t *signal = &queue->page->completion_signal;
	signal->kind = AMD_SIGNAL_KIND_USER;
	__atomic_store_n(&signal->value, 1, __ATOMIC_RELAXED);
	packet[0] = HSA_PACKET_TYPE_VENDOR_SPECIFIC << HSA_PACKET_HEADER_TYPE | VENDOR_PACKET_PM4;
	write_jump(queue, &packet[1]);
	packet[1 + JUMP_DWORDS] = VENDOR_PACKET_REMAINING_DWORDS;
	memcpy(&packet[VENDOR_PACKET_SIGNAL_DWORD], &signal, sizeof(signal));
}

/* gfx7 and gfx8 take PM4 in the slot itself, and have no signal for it. */
static void write_raw_packet(struct gpu_queue *queue, uint32_t packet[PACKET_DWORDS])
{
	const uint32_t padding = PACKET_DWORDS - JUMP_DWORDS - RELEASE_DWORDS;
	packet[0] = pm4_header(queue->gpu, PM4_NOP, padding);
	write_jump(queue, &packet[padding]);
	packet[padding + JUMP_DWORDS] = pm4_header(queue->gpu, PM4_RELEASE_MEM, RELEASE_DWORDS);
	packet[padding + JUMP_DWORDS + 1] = RELEASE_ENDS_AQL_PACKET;
}

/* Acquires, paired with the packet processor's stores: it is done with the slot and the commands. */
static bool is_done(const struct gpu_queue *queue, uint64_t index)
{
	const struct queue_page *page = queue->page;
	uint64_t read_index = __atomic_load_n(&page->shared.read_dispatch_id, __ATOMIC_ACQUIRE);
	if (queue->gpu->apu->family <= GFX8)
		return read_index > index;
	return __atomic_load_n(&page->completion_signal.value, __ATOMIC_ACQUIRE) == 0 &&
	       index + 1 - read_index < queue->packet_count;
}

static hsa_status_t await(const struct gpu_queue *queue, uint64_t index)
{
	uint64_t start = clock_now_ns();
	while (!is_done(queue, index)) {
		uint64_t waited = clock_now_ns() - start;
		if (queue->failed || waited > TIME_LIMIT_NS) {
			hsa_status_t loss = faults_check_gpu(queue->gpu);
			return loss != HSA_STATUS_SUCCESS
			               ? loss
			               : fail(HSA_STATUS_ERROR, "the GPU did not drop its cached code");
		}
		if (waited < SPIN_NS)
			cpu_relax();
		else
			sleep_ns(MIN(waited / 2, LONGEST_PAUSE_NS));
	}
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t submit_and_wait(struct gpu_queue *queue)
{
	uint32_t packet[PACKET_DWORDS] = { 0 };
	if (queue->gpu->apu->family <= GFX8)
		write_raw_packet(queue, packet);
	else
		write_vendor_packet(queue, packet);

	uint64_t index = __atomic_fetch_add(&queue->page->shared.write_dispatch_id, 1, __ATOMIC_RELAXED);
	uint32_t *slot = (uint32_t *)queue->ring + index % queue->packet_count * PACKET_DWORDS;
	memcpy(&slot[1], &packet[1], sizeof(packet) - sizeof(*packet));
	/* Release, paired with the packet processor's read of the header. */
	__atomic_store_n(&slot[0], packet[0], __ATOMIC_RELEASE);
	doorbell_ring(&queue->base, index);
	return await(queue, index);
}

static hsa_status_t invalidate(struct gpu *gpu)
{
	if (!gpu->service_queue) {
		struct agent_queue *created;
		hsa_status_t status = gpu_queue_create(&gpu->agent, NULL, MIN_QUEUE_PACKETS, 0, &created);
		if (status != HSA_STATUS_SUCCESS)
			return status;
		gpu->service_queue = gpu_queue_of(created);
	}
	hsa_status_t status = submit_and_wait(gpu->service_queue);
	if (status != HSA_STATUS_SUCCESS)
		code_cache_close(gpu);
	return status;
}

hsa_status_t code_cache_invalidate(struct agent *agent)
{
	struct gpu *gpu = gpu_of(agent);
	uint32_t firmware = agent->properties.firmware_version;
	hsa_status_t status = faults_check_gpu(gpu);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	/* Such firmware looks after the instruction cache by itself. */
	if ((gpu->apu->family == GFX7 && firmware < GFX7_PM4_FIRMWARE) ||
	    (gpu->apu->family == GFX8 && firmware < GFX8_PM4_FIRMWARE))
		return HSA_STATUS_SUCCESS;
	pthread_mutex_lock(&gpu->service_lock);
	status = invalidate(gpu);
	pthread_mutex_unlock(&gpu->service_lock);
	return status;
}

void code_cache_close(struct gpu *gpu)
{
	if (gpu->service_queue)
		gpu_queue_destroy(&gpu->service_queue->base);
	gpu->service_queue = NULL;
}
