#include "runtime/agents/kfd/code_cache.h"

#include <string.h>

#include "runtime/agents/kfd/faults.h"
#include "runtime/agents/kfd/service.h"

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
	const amd_signal_t *signal = service_signal(queue->gpu);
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

hsa_status_t code_cache_invalidate(struct agent *agent)
{
	struct gpu *gpu = gpu_of(agent);
	uint32_t firmware = agent->properties.firmware_version;
	/* Such firmware looks after the instruction cache by itself. */
	if ((gpu->apu->family == GFX7 && firmware < GFX7_PM4_FIRMWARE) ||
	    (gpu->apu->family == GFX8 && firmware < GFX8_PM4_FIRMWARE))
		return faults_check_gpu(gpu);
	hsa_status_t status = service_begin(gpu);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	uint32_t packet[PACKET_DWORDS] = { 0 };
	if (gpu->apu->family <= GFX8)
		write_raw_packet(gpu->service.queue, packet);
	else
		write_vendor_packet(gpu->service.queue, packet);
	status = service_run(gpu, packet, "drop its cached code");
	service_end(gpu, status);
	return status;
}
