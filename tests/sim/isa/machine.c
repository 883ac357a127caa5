#include "tests/sim/isa/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/test.h"

#define MAX_ARGUMENTS 8
#define BUDGET 1000
#define MAX_ROUNDS 2000

const struct target targets[] = {
	{ "gfx700", "gfx700", 7, 64 },    { "gfx801", "gfx801", 8, 64 },
	{ "gfx902", "gfx902", 9, 64 },    { "gfx90c", "gfx90c", 9, 64 },
	{ "gfx1013", "gfx1013", 10, 32 }, { "gfx1013.wave64", "gfx1013", 10, 64 },
	{ "gfx1035", "gfx1035", 10, 32 }, { "gfx1035.wave64", "gfx1035", 10, 64 },
	{ "gfx1103", "gfx1103", 11, 32 }, { "gfx1103.wave64", "gfx1103", 11, 64 },
	{ "gfx1151", "gfx1151", 11, 32 }, { "gfx1151.wave64", "gfx1151", 11, 64 },
};
const size_t target_count = ARRAY_SIZE(targets);

const struct target *target_named(const char *name)
{
	for (size_t i = 0; i < target_count; i++)
		if (!strcmp(targets[i].name, name))
			return &targets[i];
	fprintf(stderr, "no target is named %s\n", name);
	exit(EXIT_FAILURE);
}

static size_t fetch(void *owner, uint64_t address, void *out, size_t bytes)
{
	((struct machine *)owner)->fetches++;
	if (address < MACHINE_FIRST_MAPPED)
		return 0;
	memcpy(out, (void *)address, bytes);
	return bytes;
}

static bool transfer(const struct isa_access *access, bool is_load)
{
	for (uint64_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
		unsigned lane = __builtin_ctzll(lanes);
		void *memory = (void *)access->addresses[lane];
		void *data = (uint8_t *)access->data + lane * access->data_stride;
		if (access->addresses[lane] < MACHINE_FIRST_MAPPED)
			return false;
		memcpy(is_load ? data : memory, is_load ? memory : data, access->bytes);
	}
	return true;
}

static bool load(void *owner, const struct isa_access *access)
{
	((struct machine *)owner)->coherent_loads += access->path == ISA_PATH_VECTOR_COHERENT;
	return transfer(access, true);
}

static bool store(void *owner, const struct isa_access *access)
{
	(void)owner;
	return transfer(access, false);
}

static bool atomic(void *owner, uint64_t pc, uint64_t address, uint32_t bytes, isa_atomic_fn *apply,
                   const void *operands, uint64_t *old)
{
	(void)owner;
	(void)pc;
	if (address < MACHINE_FIRST_MAPPED)
		return false;
	*old = 0;
	memcpy(old, (void *)address, bytes);
	uint64_t updated = apply(*old, operands);
	memcpy((void *)address, &updated, bytes);
	return true;
}

static void invalidate(void *owner, unsigned caches)
{
	((struct machine *)owner)->invalidated_caches |= caches;
}

static void interrupt(void *owner, uint32_t m0, bool in_trap_handler)
{
	struct machine *machine = owner;
	machine->handler_interrupts += in_trap_handler;
	machine->last_interrupt = m0;
}

static uint64_t read_clock(void *owner)
{
	(void)owner;
	return clock_now_ns();
}

struct machine *machine_create(const struct target *target)
{
	static const struct isa_bus bus = { fetch, load, store, atomic, invalidate, interrupt, read_clock };
	struct machine *machine = calloc(1, sizeof(*machine));
	assert_non_null(machine);
	machine->target = target;
	machine->core = isa_core_create(target->chip, &bus, machine->problem, sizeof(machine->problem));
	if (!machine->core)
		fail_msg("%s", machine->problem);
	return machine;
}

void machine_destroy(struct machine *machine)
{
	isa_core_destroy(machine->core);
	free(machine->code_object.data);
	free(machine->image);
	free(machine->scratch);
	free(machine);
}

static void prepare_scratch(struct machine *machine)
{
	static const uint32_t word3_by_family[] = { [7] = 0x00ea4fac, 0x00ea4fac, 0x00ea4fac, 0x21814fac, 0x20814fac };
	enum {
		GFX8_LOCATION = 0x30000
	};
	struct isa_dispatch *dispatch = &machine->dispatch;
	unsigned family = machine->target->family;
	dispatch->scratch_wave_bytes = align_up(dispatch->private_segment_bytes * machine->target->lanes, 1024);
	uint32_t bytes = dispatch->scratch_wave_bytes * (ISA_MAX_GROUP_WAVES + 1);
	free(machine->scratch);
	machine->scratch = aligned_alloc(1024, bytes);
	uint64_t base = (uintptr_t)machine->scratch;
	dispatch->scratch_location = family <= 8 ? GFX8_LOCATION : base;
	dispatch->hidden_private_base = base - GFX8_LOCATION;
	dispatch->scratch_resource[0] = (uint32_t)base;
	dispatch->scratch_resource[1] = (uint32_t)(base >> 32) | 1u << (family == 11 ? 30 : 31);
	dispatch->scratch_resource[2] = bytes;
	dispatch->scratch_resource[3] = word3_by_family[family];
}

void machine_prepare(struct machine *machine, const char *kernel)
{
	char name[128];
	snprintf(name, sizeof(name), "%s.kd", kernel);
	const struct kernel_descriptor *descriptor = machine_symbol(machine, name);
	struct isa_dispatch *dispatch = &machine->dispatch;
	*dispatch = (struct isa_dispatch){ .descriptor = *descriptor,
		                           .kernel_object = (uintptr_t)descriptor,
		                           .group_segment_bytes = descriptor->group_segment_bytes,
		                           .private_segment_bytes = descriptor->private_segment_bytes,
		                           .lds_aperture = MACHINE_LDS_APERTURE,
		                           .scratch_aperture = MACHINE_SCRATCH_APERTURE,
		                           .doorbell_id = MACHINE_DOORBELL };
	if (dispatch->private_segment_bytes)
		prepare_scratch(machine);
}

static enum isa_wave_state run_waves(struct machine *machine, struct isa_group *group)
{
	for (unsigned round = 0; round < MAX_ROUNDS; round++) {
		uint32_t ended = 0;
		/* Backwards, so that the last wave gets ahead of one that it should wait for. */
		for (uint32_t wave = isa_group_wave_count(group); wave--;) {
			enum isa_wave_state state = isa_wave_run(group, wave, BUDGET);
			ended += state == ISA_WAVE_ENDED;
			if (state <= ISA_WAVE_ENDED)
				continue;
			snprintf(machine->problem, sizeof(machine->problem), "%s", isa_wave_problem(group, wave));
			snprintf(machine->instruction, sizeof(machine->instruction), "%s",
			         isa_instruction_text(group, isa_wave_pc(group, wave)));
			return state;
		}
		if (ended == isa_group_wave_count(group))
			return ISA_WAVE_ENDED;
	}
	return ISA_WAVE_READY;
}

static enum isa_wave_state run_group(struct machine *machine, struct grid grid, uint32_t index)
{
	struct isa_group_shape shape;
	for (unsigned axis = 0; axis < 3; axis++) {
		shape.id[axis] = index % grid.groups[axis];
		shape.size[axis] = grid.size[axis];
		index /= grid.groups[axis];
	}
	for (uint32_t wave = 0; wave < ISA_MAX_GROUP_WAVES; wave++)
		shape.scratch_slots[wave] = ISA_MAX_GROUP_WAVES - wave;
	struct isa_group *group = isa_group_create(machine->core, &machine->dispatch, &shape, machine);
	assert_non_null(group);
	enum isa_wave_state state = run_waves(machine, group);
	isa_group_destroy(group);
	return state;
}

struct packet {
	uint16_t header, dimensions, group_size[3], reserved;
	uint32_t grid_size[3], private_bytes, group_bytes;
	uint64_t rest[4];
};

/* Of code object version 5. */
struct hidden_arguments {
	uint32_t groups[3];
	uint16_t group_size[3], remainders[3];
	uint64_t reserved[2], offsets[3];
	uint16_t dimensions;
	uint8_t unused[126];
	uint32_t private_aperture, lds_aperture;
	uint8_t rest[56];
};

enum isa_wave_state machine_run(struct machine *machine, struct grid grid, const void *const *arguments, size_t count)
{
	struct packet packet = { .dimensions = 3 };
	struct hidden_arguments hidden = { .dimensions = 3,
		                           .private_aperture = MACHINE_SCRATCH_APERTURE >> 32,
		                           .lds_aperture = MACHINE_LDS_APERTURE >> 32 };
	for (unsigned axis = 0; axis < 3; axis++) {
		packet.group_size[axis] = hidden.group_size[axis] = grid.size[axis];
		packet.grid_size[axis] = grid.groups[axis] * grid.size[axis];
		hidden.groups[axis] = grid.groups[axis];
	}
	_Alignas(16) uint8_t kernargs[MAX_ARGUMENTS * sizeof(void *) + sizeof(hidden)];
	assert_true(count <= MAX_ARGUMENTS);
	memcpy(kernargs, arguments, count * sizeof(void *));
	memcpy(kernargs + count * sizeof(void *), &hidden, sizeof(hidden));
	machine->dispatch.kernarg_address = (uintptr_t)kernargs;
	machine->dispatch.packet_address = (uintptr_t)&packet;
	machine->problem[0] = machine->instruction[0] = '\0';

	enum isa_wave_state state = ISA_WAVE_ENDED;
	for (uint32_t i = 0; i < grid.groups[0] * grid.groups[1] * grid.groups[2] && state == ISA_WAVE_ENDED; i++)
		state = run_group(machine, grid, i);
	machine->dispatch.kernarg_address = machine->dispatch.packet_address = 0;
	return state;
}

void machine_launch(struct machine *machine, const char *kernel, struct grid grid, const void *const *arguments,
                    size_t count)
{
	machine_prepare(machine, kernel);
	enum isa_wave_state state = machine_run(machine, grid, arguments, count);
	if (state != ISA_WAVE_ENDED)
		fail_msg("%s on %s stopped in state %d at `%s`: %s", kernel, machine->target->name, state,
		         machine->instruction, machine->problem);
}
