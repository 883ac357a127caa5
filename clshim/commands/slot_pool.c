#include "clshim/commands/slot_pool.h"

#include <string.h>

#include "clshim/platform/shared_memory.h"

cl_int slot_pool_create(uint32_t room, size_t slot_bytes, struct slot_pool **out)
{
	uint32_t count = room * SLOTS_PER_ROOM;
	uint32_t offset = align_up(sizeof(struct slot_pool) + count * sizeof(uint32_t), CACHE_LINE_BYTES);
	TRY(shared_memory_allocate(GRAIN_FINE, offset + count * slot_bytes, CL_OUT_OF_RESOURCES, (void **)out));
	memset(*out, 0, offset);
	**out = (struct slot_pool){ .room = (int32_t)room, .slot_count = count, .slots_offset = offset };
	return CL_SUCCESS;
}

void slot_pool_give_all(struct slot_pool *pool, uint32_t owner)
{
	for (uint32_t slot = 0; slot < pool->slot_count; slot++)
		if (slot_pool_belongs(pool, slot, owner))
			slot_pool_give(pool, slot);
}
