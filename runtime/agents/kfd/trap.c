#include "runtime/agents/kfd/trap.h"

#include <string.h>

#include "runtime/agents/kfd/memory.h"
#include "runtime/agents/kfd/trap_abi.h"

#include "trap_gfx1013.bin.h"
#include "trap_gfx1035.bin.h"
#include "trap_gfx1103.bin.h"
#include "trap_gfx700.bin.h"
#include "trap_gfx801.bin.h"
#include "trap_gfx902.bin.h"

struct trap_memory {
	char code[TRAP_MAILBOX_OFFSET];
	uint64_t mailbox;
	uint32_t event_id, saves_waves;
	_Alignas(CACHE_LINE_BYTES) _Atomic uint32_t reports[DOORBELL_COUNT + 1];
	_Alignas(CACHE_LINE_BYTES) _Atomic uint32_t dismissals[DOORBELL_COUNT + 1];
	_Alignas(CACHE_LINE_BYTES) _Atomic uint64_t places[DOORBELL_COUNT + 1];
};
_Static_assert(offsetof(struct trap_memory, event_id) == TRAP_EVENT_ID_OFFSET &&
                       offsetof(struct trap_memory, saves_waves) == TRAP_SAVES_WAVES_OFFSET &&
                       offsetof(struct trap_memory, reports) == TRAP_REPORTS_OFFSET &&
                       offsetof(struct trap_memory, dismissals) == TRAP_DISMISSALS_OFFSET &&
                       offsetof(struct trap_memory, places) == TRAP_PLACES_OFFSET,
               "the handler uses these offsets");

#define HANDLER(code) { code, sizeof(code) - 1 }
static const struct handler {
	const char *code;
	size_t bytes;
} handlers[] = {
	[GFX7] = HANDLER(trap_gfx700_bin),     [GFX8] = HANDLER(trap_gfx801_bin),
	[GFX9] = HANDLER(trap_gfx902_bin),     [GFX10_1] = HANDLER(trap_gfx1013_bin),
	[GFX10_3] = HANDLER(trap_gfx1035_bin), [GFX11] = HANDLER(trap_gfx1103_bin),
};

hsa_status_t trap_install(struct gpu *gpu)
{
	const struct handler *handler = &handlers[gpu->apu->family];
	if (gpu->trap_memory)
		return HSA_STATUS_SUCCESS;
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .ExecuteAccess = 1 } };
	hsa_status_t status =
	        memory_allocate(gpu->kfd, HOST_NODE, sizeof(struct trap_memory), flags, &gpu->trap_memory);
	if (status != HSA_STATUS_SUCCESS)
		return status;

	struct trap_memory *memory = gpu->trap_memory;
	memcpy(memory->code, handler->code, handler->bytes);
	memory->mailbox = gpu->kfd->interrupts.queues_line.mailbox;
	memory->event_id = gpu->kfd->interrupts.queues_line.event_id;
	memory->saves_waves = gpu->agent.properties.can_stop_kernels;
	if (gpu->apu->family != GFX7 && hsaKmtSetTrapHandler(gpu->agent.properties.node, memory, handler->bytes, NULL,
	                                                     0) != HSAKMT_STATUS_SUCCESS) {
		status = fail(HSA_STATUS_ERROR, "KFD refuses the trap handler: %s", strerror(errno));
		memory_free(memory, sizeof(*memory));
		gpu->trap_memory = NULL;
	}
	return status;
}

uint32_t trap_take(struct gpu *gpu, uint32_t doorbell_id)
{
	struct trap_memory *memory = gpu->trap_memory;
	return memory && memory->reports[doorbell_id] ? atomic_exchange(&memory->reports[doorbell_id], 0) : 0;
}

uint64_t trap_place(const struct gpu *gpu, uint32_t doorbell_id)
{
	const struct trap_memory *memory = gpu->trap_memory;
	uint64_t place = memory ? memory->places[doorbell_id] : 0;
	return place || !memory ? place : memory->places[UNKNOWN_DOORBELL];
}

void trap_dismiss(struct gpu *gpu, uint32_t doorbell_id)
{
	struct trap_memory *memory = gpu->trap_memory;
	/* Release, paired with the handler's load: its wave ends only after what the caller did to the packets. */
	if (memory)
		atomic_store_explicit(&memory->dismissals[doorbell_id], true, memory_order_release);
}

void trap_forget(struct gpu *gpu, uint32_t doorbell_id)
{
	struct trap_memory *memory = gpu->trap_memory;
	memory->reports[doorbell_id] = memory->dismissals[doorbell_id] = memory->dismissals[UNKNOWN_DOORBELL] = 0;
	memory->places[doorbell_id] = memory->places[UNKNOWN_DOORBELL] = 0;
}

/* What compilers emit for llvm.trap on a chip that passes over s_trap, and the jump that goes behind the s_trap. The
 * dwords after it tell it from a constant, and promise room for the jump. */
static const struct trap_site {
	uint32_t trap, next, next_mask, next_count;
	uint32_t wait, set_s4, set_s5, jump; /* s_waitcnt 0, two s_mov_b32 with a literal, s_swappc_b64 of s[4:5] */
} trap_sites[] = {
	/* s_nop 0, from Tandem's compiler alone */
	[GFX7] = { 0xbf920002, 0xbf800000, 0xffffffff, TRAP_JUMP_DWORDS, 0xbf8c0000, 0xbe8403ff, 0xbe8503ff,
	           0xbe842104 },
	/* s_sendmsg_rtn_b32 of the doorbell into any register, from LLVM 19 and later as well */
	[GFX11] = { 0xbf900002, 0xbe804c80, 0xff80ffff, 1, 0xbf890000, 0xbe8400ff, 0xbe8500ff, 0xbe844904 },
};

static bool is_trap_site(const struct trap_site *site, const char *code)
{
	uint32_t dwords[1 + TRAP_JUMP_DWORDS];
	memcpy(dwords, code, sizeof(dwords));
	bool matches = dwords[0] == site->trap;
	for (uint32_t i = 1; matches && i <= site->next_count; i++)
		matches = (dwords[i] & site->next_mask) == site->next;
	return matches;
}

static void add_jumps(const struct gpu *gpu, char *code, size_t bytes)
{
	const struct trap_site *site = &trap_sites[gpu->apu->family];
	uint64_t target = (uintptr_t)gpu->trap_memory + TRAP_JUMP_TARGET_OFFSET;
	const uint32_t jump[TRAP_JUMP_DWORDS] = { site->wait,   site->set_s4, (uint32_t)target,
		                                  site->set_s5, target >> 32, site->jump };
	for (size_t at = 0; at + sizeof(site->trap) + sizeof(jump) <= bytes; at += sizeof(site->trap))
		if (is_trap_site(site, code + at))
			memcpy(code + at + sizeof(site->trap), jump, sizeof(jump));
}

/* A wave without vector registers can report only through KFD. So where that passes nothing on, it keeps them. */
static void keep_registers(char *code, size_t bytes)
{
	/* s_sendmsg of MSG_DEALLOC_VGPRS, then s_endpgm */
	static const uint32_t release_and_end[] = { 0xbfb60003, 0xbfb00000 };
	for (size_t at = 0; at + sizeof(release_and_end) <= bytes; at += sizeof(uint32_t))
		if (!memcmp(code + at, release_and_end, sizeof(release_and_end)))
			memcpy(code + at, &release_and_end[1], sizeof(uint32_t));
}

hsa_status_t trap_link(struct agent *agent, void *code, size_t bytes)
{
	struct gpu *gpu = gpu_of(agent);
	hsa_status_t status = kfd_start(gpu->kfd);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (gpu->apu->skips_traps)
		add_jumps(gpu, code, bytes);
	if (gpu->apu->family >= GFX11 && !gpu->kfd->passes_exceptions)
		keep_registers(code, bytes);
	return HSA_STATUS_SUCCESS;
}
