#include "sim/cp/pm4.h"

#define HEADER_TYPE(header) ((header) >> 30)
#define HEADER_DWORDS(header) ((((header) >> 16) & 0x3fff) + 2)
#define HEADER_OPCODE(header) (((header) >> 8) & 0xff)
#define TYPE_3 3

enum opcode {
	OPCODE_NOP = 0x10,
	OPCODE_INDIRECT_BUFFER = 0x3f,
	OPCODE_RELEASE_MEM = 0x49,
	OPCODE_ACQUIRE_MEM = 0x58,
};

#define INDIRECT_BUFFER_DWORDS 4
#define INDIRECT_BUFFER_VALID (1u << 23)
#define INDIRECT_BUFFER_LENGTH_MASK 0xfffffu
#define MAX_INDIRECT_DWORDS 1024

#define RELEASE_MEM_DWORDS 7
#define RELEASE_MEM_EVENT_INDEX(dword) (((dword) >> 8) & 0xf)
#define EVENT_INDEX_AQL 7

#define VENDOR_FORMAT_INDIRECT_BUFFER 1
#define VENDOR_DWORDS_AFTER_JUMP 10

/* Where ACQUIRE_MEM names the caches: in CP_COHER_CNTL up to gfx9, then in GCR_CNTL. */
static const struct acquire_layout {
	uint32_t dwords, control_dword;
	uint32_t instruction, vector, l2_invalidate, l2_write_back;
} coher_control = { 7, 1, 1u << 29, 1u << 22, 1u << 23, 1u << 18 },
  gcr_control = { 8, 7, 3, 1u << 8, 1u << 14, 1u << 15 };

static bool reject(const struct packet *packet, const char *problem, uint32_t header)
{
	return packet_reject(packet, RULE_PACKET, QUEUE_ERROR_VENDOR_PACKET, "the PM4 command %#x %s", header, problem);
}

static bool acquire_memory(const struct packet *packet, const uint32_t *command)
{
	const struct acquire_layout *layout = chip_generation(session.chip) >= 10 ? &gcr_control : &coher_control;
	if (HEADER_DWORDS(command[0]) != layout->dwords)
		return reject(packet, "has the length of another generation's ACQUIRE_MEM", command[0]);
	if (command[2] != UINT32_MAX || !command[3] || command[4] || command[5])
		return reject(packet, "covers only part of memory, which is not modelled", command[0]);

	struct gpu *gpu = packet->queue->gpu;
	uint32_t control = command[layout->control_dword];
	if (control & layout->l2_write_back)
		gpu_write_back(gpu, packet_site(packet));
	if (control & layout->l2_invalidate)
		l2_invalidate(&gpu->memory.l2);
	if (control & layout->vector)
		gpu_invalidate(gpu, ISA_CACHE_VECTOR);
	if (control & layout->instruction)
		gpu_invalidate(gpu, ISA_CACHE_INSTRUCTION);
	return true;
}

static bool run_commands(const struct packet *packet, const uint32_t *dwords, uint32_t count, bool may_jump);

static bool run_indirect_buffer(const struct packet *packet, const uint32_t *command)
{
	uint32_t count = command[3] & INDIRECT_BUFFER_LENGTH_MASK;
	if (!(command[3] & INDIRECT_BUFFER_VALID) || count > MAX_INDIRECT_DWORDS || command[1] % sizeof(uint32_t))
		return reject(packet, "is not a valid INDIRECT_BUFFER", command[0]);

	struct site site = packet_site(packet);
	site.address = (uint64_t)command[2] << 32 | command[1];
	uint32_t dwords[MAX_INDIRECT_DWORDS];
	return queue_check_fine_grained(packet->queue, "indirect buffer", PAGE_EXECUTABLE, site) &&
	       queue_read(packet->queue, site.address, dwords, count * sizeof(uint32_t)) &&
	       run_commands(packet, dwords, count, false);
}

static bool run_command(const struct packet *packet, const uint32_t *command, bool may_jump)
{
	switch (HEADER_OPCODE(command[0])) {
	case OPCODE_NOP:
		return true;
	case OPCODE_ACQUIRE_MEM:
		return acquire_memory(packet, command);
	case OPCODE_INDIRECT_BUFFER:
		if (may_jump && HEADER_DWORDS(command[0]) == INDIRECT_BUFFER_DWORDS)
			return run_indirect_buffer(packet, command);
		break;
	case OPCODE_RELEASE_MEM:
		if (RELEASE_MEM_EVENT_INDEX(command[1]) == EVENT_INDEX_AQL)
			return true;
		break;
	}
	return reject(packet, "is not modelled", command[0]);
}

static bool run_commands(const struct packet *packet, const uint32_t *dwords, uint32_t count, bool may_jump)
{
	for (uint32_t at = 0; at < count; at += HEADER_DWORDS(dwords[at])) {
		if (HEADER_TYPE(dwords[at]) != TYPE_3 || HEADER_DWORDS(dwords[at]) > count - at)
			return reject(packet, "is malformed or cut short", dwords[at]);
		if (!run_command(packet, dwords + at, may_jump))
			return false;
	}
	return true;
}

bool pm4_is_raw(const struct packet *packet)
{
	return chip_generation(session.chip) < 9 && HEADER_TYPE(packet->dwords[0]) == TYPE_3;
}

bool pm4_run_raw(const struct packet *packet)
{
	uint32_t last = packet->dwords[ARRAY_SIZE(packet->dwords) - RELEASE_MEM_DWORDS];
	if (HEADER_OPCODE(last) != OPCODE_RELEASE_MEM)
		return reject(packet, "ends the slot, where RELEASE_MEM must advance the read index", last);
	return run_commands(packet, packet->dwords, ARRAY_SIZE(packet->dwords), true);
}

bool pm4_run_vendor_packet(const struct packet *packet)
{
	const uint32_t *jump = &packet->dwords[1];
	if (chip_generation(session.chip) < 9 || packet->dwords[0] >> 16 != VENDOR_FORMAT_INDIRECT_BUFFER ||
	    HEADER_OPCODE(jump[0]) != OPCODE_INDIRECT_BUFFER ||
	    jump[INDIRECT_BUFFER_DWORDS] != VENDOR_DWORDS_AFTER_JUMP)
		return packet_reject(packet, RULE_PACKET, QUEUE_ERROR_VENDOR_PACKET,
		                     "this chip has no vendor packet that starts with %#x %#x", packet->dwords[0],
		                     jump[0]);
	return run_commands(packet, jump, INDIRECT_BUFFER_DWORDS, true);
}
