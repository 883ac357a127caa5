#include "runtime/agents/kfd/trap.h"

#include <string.h>

#include "runtime/agents/kfd/memory.h"
#include "runtime/agents/kfd/trap_abi.h"

#include "trap_gfx1013.bin.h"
#include "trap_gfx1035.bin.h"
#include "trap_gfx1103.bin.h"
#include "trap_gfx801.bin.h"
#include "trap_gfx902.bin.h"

struct trap_memory {
	char code[TRAP_MAILBOX_OFFSET];
	uint64_t mailbox;
	uint32_t event_id, saves_waves;
	_Alignas(CACHE_LINE_BYTES) _Atomic uint32_t reports[DOORBELL_COUNT + 1];
};
_Static_assert(offsetof(struct trap_memory, event_id) == TRAP_EVENT_ID_OFFSET &&
                       offsetof(struct trap_memory, saves_waves) == TRAP_SAVES_WAVES_OFFSET &&
                       offsetof(struct trap_memory, reports) == TRAP_REPORTS_OFFSET,
               "the handler uses these offsets");

#define HANDLER(code) { code, sizeof(code) - 1 }
static const struct handler {
	const char *code;
	size_t bytes;
} handlers[] = {
	[GFX8] = HANDLER(trap_gfx801_bin),     [GFX9] = HANDLER(trap_gfx902_bin),
	[GFX10_1] = HANDLER(trap_gfx1013_bin), [GFX10_3] = HANDLER(trap_gfx1035_bin),
	[GFX11] = HANDLER(trap_gfx1103_bin),
};

hsa_status_t trap_install(struct gpu *gpu)
{
	const struct handler *handler = &handlers[gpu->apu->family];
	if (!handler->code || gpu->trap_memory)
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
	if (hsaKmtSetTrapHandler(gpu->agent.properties.node, memory, handler->bytes, NULL, 0) !=
	    HSAKMT_STATUS_SUCCESS) {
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
