/* What a wave finds in its registers when it starts, as the kernel descriptor asks. */
#include "sim/isa/launch.h"

#include <stdlib.h>
#include <string.h>

#include "sim/isa/scratch.h"

#define MAX_USER_SGPRS 16
#define PACKED_ID_BITS 10
/* The compiler may widen a load up to the alignment of what it loads. */
#define LDS_SLACK_ALIGNMENT 16

struct launch {
	enum family family;
	const struct kernel_descriptor *descriptor;
	const struct isa_dispatch *dispatch;
	const struct isa_group_shape *shape;
	unsigned lanes, items;
};

static unsigned set_user_sgprs(struct wave *wave, const struct launch *launch)
{
	const struct isa_dispatch *dispatch = launch->dispatch;
	uint32_t private_bytes = (uint32_t)align_up(dispatch->private_segment_bytes, sizeof(uint32_t));
	uint64_t flat_scratch = dispatch->scratch_location;
	if (launch->family <= GFX8)
		flat_scratch = join_dwords((uint32_t)dispatch->scratch_location, private_bytes);
	uint32_t resource[4];
	scratch_resource_for_wave(wave, resource);

	const struct {
		unsigned wanted_by, dwords;
		const void *value;
	} values[] = {
		{ WANTS_SCRATCH_RESOURCE, 4, resource },          { WANTS_PACKET, 2, &dispatch->packet_address },
		{ WANTS_QUEUE, 2, &dispatch->queue_address },     { WANTS_KERNARGS, 2, &dispatch->kernarg_address },
		{ WANTS_DISPATCH_ID, 2, &dispatch->dispatch_id }, { WANTS_FLAT_SCRATCH, 2, &flat_scratch },
		{ WANTS_PRIVATE_SIZE, 1, &private_bytes },
	};
	unsigned count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (launch->descriptor->properties & values[i].wanted_by) {
			memcpy(&wave->sgprs[count], values[i].value, values[i].dwords * sizeof(uint32_t));
			count += values[i].dwords;
		}
	}
	return count;
}

static uint32_t group_info(const struct wave *wave, uint32_t index)
{
	enum {
		WAVE_INDEX_SHIFT = 20,
		FIRST_WAVE_SHIFT = 31
	};
	uint32_t info = wave->group->wave_count | (uint32_t)(index == 0) << FIRST_WAVE_SHIFT;
	return wave->group->family >= GFX10 ? info | index << WAVE_INDEX_SHIFT : info;
}

static void set_sgprs(struct wave *wave, const struct launch *launch, uint32_t index)
{
	uint32_t rsrc2 = launch->descriptor->rsrc2;
	unsigned next = bit_field(rsrc2, RSRC2_USER_SGPRS_SHIFT, RSRC2_USER_SGPRS_BITS);
	unsigned wanted = set_user_sgprs(wave, launch);
	if (wanted > next || next > MAX_USER_SGPRS)
		wave_stop(wave, ISA_WAVE_VIOLATION, "the kernel descriptor enables %u user SGPRs, but counts %u",
		          wanted, next);

	for (unsigned axis = 0; axis < 3; axis++)
		if (rsrc2 & (RSRC2_GROUP_ID_X << axis))
			wave->sgprs[next++] = launch->shape->id[axis];
	if (rsrc2 & RSRC2_GROUP_INFO)
		wave->sgprs[next++] = group_info(wave, index);
	if ((rsrc2 & RSRC2_SCRATCH) && launch->family >= GFX11)
		write_pair(wave, REG_FLAT_SCRATCH, wave->scratch.address);
	else if (rsrc2 & RSRC2_SCRATCH)
		wave->sgprs[next] = launch->shape->scratch_slots[index] * launch->dispatch->scratch_wave_bytes;
}

static void set_special_registers(struct wave *wave, const struct launch *launch, uint32_t index)
{
	const struct isa_dispatch *dispatch = launch->dispatch;
	write_pair(wave, REG_EXEC, low_bits(MIN(launch->items - index * launch->lanes, launch->lanes)));
	write_pair(wave, REG_SHARED_BASE, dispatch->lds_aperture);
	write_pair(wave, REG_SHARED_LIMIT, dispatch->lds_aperture + UINT32_MAX);
	write_pair(wave, REG_PRIVATE_BASE, dispatch->scratch_aperture);
	write_pair(wave, REG_PRIVATE_LIMIT, dispatch->scratch_aperture + UINT32_MAX);
	wave->sgprs[REG_SCC] = 0;
	/* M0 bounds the LDS there, so this is the value that shows a missing initialisation. */
	if (launch->family <= GFX8)
		wave->sgprs[REG_M0] = 0;

	uint32_t rsrc1 = launch->descriptor->rsrc1;
	uint32_t mode = bit_field(rsrc1, RSRC1_FLOAT_MODE_SHIFT, RSRC1_FLOAT_MODE_BITS);
	wave_set_mode(wave,
	              mode | (rsrc1 & RSRC1_DX10_CLAMP ? MODE_DX10_CLAMP : 0) | (rsrc1 & RSRC1_IEEE ? MODE_IEEE : 0));
}

static void set_item_ids(struct wave *wave, const struct launch *launch, uint32_t index)
{
	const uint32_t *size = launch->shape->size;
	unsigned axes = MIN(bit_field(launch->descriptor->rsrc2, RSRC2_ITEM_IDS_SHIFT, 2) + 1, 3);
	uint32_t first = index * launch->lanes;
	uint32_t id[3] = { first % size[0], first / size[0] % size[1], first / size[0] / size[1] };
	for_each_lane (lane, active_lanes(wave)) {
		uint32_t packed = 0;
		for (unsigned axis = 0; axis < axes; axis++) {
			if (launch->family >= GFX11)
				wave->vgprs[0][lane] = packed |= id[axis] << (PACKED_ID_BITS * axis);
			else
				wave->vgprs[axis][lane] = id[axis];
		}
		for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
			id[axis] = 0;
	}
}

static bool launch_wave(struct isa_group *group, const struct launch *launch, uint32_t index)
{
	struct wave *wave = &group->waves[index];
	wave->group = group;
	wave->lanes = launch->lanes;
	wave->all_lanes = low_bits(launch->lanes);
	wave->pc = launch->dispatch->kernel_object + (uint64_t)launch->descriptor->entry_offset;
	wave->vgpr_count = MIN(descriptor_vgprs(launch->descriptor, launch->lanes), MAX_VGPRS);
	wave->vgprs = aligned_alloc(CACHE_LINE_BYTES, wave->vgpr_count * sizeof(row));
	if (!wave->vgprs || !scratch_assign(wave, launch->shape->scratch_slots[index]))
		return false;

	fill_with_poison(wave->vgprs, (size_t)wave->vgpr_count * ISA_MAX_LANES);
	fill_with_poison(wave->sgprs, SCALAR_REGISTERS);
	set_special_registers(wave, launch, index);
	set_sgprs(wave, launch, index);
	set_item_ids(wave, launch, index);
	if ((launch->descriptor->properties & WANTS_WAVE32) && launch->family < GFX10)
		wave_stop(wave, ISA_WAVE_VIOLATION, "the kernel descriptor asks for wave32, which this chip lacks");
	return true;
}

static bool launch_waves(struct isa_group *group, const struct launch *launch)
{
	if (group->lds_bytes) {
		group->lds = malloc(group->lds_bytes);
		if (!group->lds)
			return false;
		fill_with_poison(group->lds, group->lds_bytes / sizeof(uint32_t));
	}
	for (uint32_t i = 0; i < group->wave_count; i++)
		if (!launch_wave(group, launch, i))
			return false;
	return true;
}

struct isa_group *launch_group(enum family family, const struct isa_dispatch *dispatch,
                               const struct isa_group_shape *shape)
{
	struct launch launch = {
		.family = family, .descriptor = &dispatch->descriptor, .dispatch = dispatch, .shape = shape
	};
	launch.lanes = descriptor_lanes(launch.descriptor, family >= GFX10);
	launch.items = shape->size[0] * shape->size[1] * shape->size[2];

	uint32_t wave_count = divide_up(launch.items, launch.lanes);
	struct isa_group *group = calloc(1, sizeof(*group) + wave_count * sizeof(struct wave));
	if (!group)
		return NULL;
	group->family = family;
	group->dispatch = dispatch;
	group->wave_count = group->live_waves = wave_count;
	group->lds_bytes = align_up(dispatch->group_segment_bytes, LDS_SLACK_ALIGNMENT);
	if (launch_waves(group, &launch))
		return group;
	isa_group_destroy(group);
	return NULL;
}

void isa_group_destroy(struct isa_group *group)
{
	if (!group)
		return;
	for (uint32_t i = 0; i < group->wave_count; i++) {
		free(group->waves[i].vgprs);
		free(group->waves[i].scratch.touched);
	}
	free(group->lds);
	free(group);
}
