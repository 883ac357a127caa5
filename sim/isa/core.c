/* The public face of the shader cores, and the loop that runs a wave. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/isa/code_cache.h"
#include "sim/isa/launch.h"
#include "sim/isa/syntax.h"
#include "sim/isa/trap.h"

#define INSTRUCTIONS_AFTER_FAULT 64
#define MOST_SKIPPED 16

struct isa_core {
	const struct instruction_set *set;
	struct isa_bus bus;
	struct code_cache wave32_code, wave64_code;
	bool code_is_stale; /* cleared between runs, since a running wave may cause this */
	char text[MAX_TEXT_BYTES];
};

/* The chips whose names start alike have one instruction set, and LLVM decodes it under the name of one of them. */
static const struct instruction_set {
	const char *prefix, *decoded_as;
	enum family family;
	enum trap_support traps;
} instruction_sets[] = {
	{ "gfx700", "gfx700", GFX7, TRAPS_HAVE_NO_HANDLER },
	{ "gfx801", "gfx801", GFX8, TRAPS_WORK },
	{ "gfx90", "gfx902", GFX9, TRAPS_WORK },
	{ "gfx101", "gfx1013", GFX10, TRAPS_WORK },
	{ "gfx103", "gfx1035", GFX10, TRAPS_WORK },
	{ "gfx110", "gfx1103", GFX11, TRAPS_MEET_PRIVILEGE },
	{ "gfx115", "gfx1151", GFX11, TRAPS_WORK },
};

static const struct instruction_set *instruction_set_of(const char *chip)
{
	for (size_t i = 0; i < ARRAY_SIZE(instruction_sets); i++)
		if (after_prefix(chip, instruction_sets[i].prefix))
			return &instruction_sets[i];
	return NULL;
}

struct isa_core *isa_core_create(const char *chip, const struct isa_bus *bus, char *why, size_t why_capacity)
{
	const struct instruction_set *set = instruction_set_of(chip);
	if (!set) {
		snprintf(why, why_capacity, "the virtual APU does not know the instructions of %s", chip);
		return NULL;
	}
	struct isa_core *core = calloc(1, sizeof(*core));
	if (!core) {
		snprintf(why, why_capacity, "out of memory");
		return NULL;
	}
	core->set = set;
	core->bus = *bus;
	if (code_cache_init(&core->wave64_code, set->decoded_as, set->family, 64, why, why_capacity) &&
	    (set->family < GFX10 ||
	     code_cache_init(&core->wave32_code, set->decoded_as, set->family, 32, why, why_capacity)))
		return core;
	isa_core_destroy(core);
	return NULL;
}

void isa_core_destroy(struct isa_core *core)
{
	if (!core)
		return;
	code_cache_finish(&core->wave32_code);
	code_cache_finish(&core->wave64_code);
	free(core);
}

void isa_core_invalidate_code(struct isa_core *core)
{
	core->code_is_stale = true;
}

struct isa_group *isa_group_create(struct isa_core *core, const struct isa_dispatch *dispatch,
                                   const struct isa_group_shape *shape, void *owner)
{
	struct isa_group *group = launch_group(core->set->family, dispatch, shape);
	if (group) {
		group->core = core;
		group->bus = &core->bus;
		group->owner = owner;
		traps_prepare(group, core->set->traps);
	}
	return group;
}

uint32_t isa_group_wave_count(const struct isa_group *group)
{
	return group->wave_count;
}

static struct code_cache *code_of(const struct isa_group *group)
{
	return group->waves[0].lanes == 32 ? &group->core->wave32_code : &group->core->wave64_code;
}

/* Waits and hints are a third of some code, so the links between instructions lead past them. */
static struct instruction *first_with_effect(struct wave *wave, struct code_cache *code)
{
	for (unsigned skipped = 0;; skipped++) {
		wave->pc = wave->next_pc;
		struct instruction *instruction = code_cache_get(code, wave);
		if (!instruction || !instruction->has_no_effect || skipped == MOST_SKIPPED)
			return instruction;
		wave->next_pc = instruction->end_pc;
	}
}

static struct instruction *successor(struct wave *wave, struct code_cache *code, struct instruction *instruction)
{
	if (likely(wave->next_pc == instruction->end_pc)) {
		if (unlikely(!instruction->next))
			instruction->next = first_with_effect(wave, code);
		return instruction->next;
	}
	if (unlikely(!instruction->target || instruction->target_pc != wave->next_pc)) {
		instruction->target_pc = wave->next_pc;
		instruction->target = first_with_effect(wave, code);
	}
	return instruction->target;
}

static void run(struct wave *wave, struct code_cache *code, uint32_t budget)
{
	struct instruction *instruction = code_cache_get(code, wave);
	for (; instruction; instruction = successor(wave, code, instruction)) {
		wave->pc = instruction->pc;
		wave->next_pc = instruction->end_pc;
		if (likely(instruction->vgprs_needed <= wave->vgpr_count))
			instruction->execute(wave, instruction);
		else
			wave_check_vgprs(wave, instruction->vgprs_needed);
		if (wave->state != ISA_WAVE_READY || budget-- <= 1)
			break;
	}
	wave->pc = wave->next_pc;
}

enum isa_wave_state isa_wave_run(struct isa_group *group, uint32_t wave_index, uint32_t budget)
{
	struct isa_core *core = group->core;
	if (core->code_is_stale) {
		code_cache_clear(&core->wave32_code);
		code_cache_clear(&core->wave64_code);
		core->code_is_stale = false;
	}

	struct wave *wave = &group->waves[wave_index];
	if (wave->state == ISA_WAVE_SLEEPING)
		wave->state = ISA_WAVE_READY;
	if (wave->state == ISA_WAVE_READY && raise_late_exception(wave))
		wave->pc = wave->next_pc;
	if (wave->state == ISA_WAVE_READY)
		run(wave, code_of(group), budget);
	return wave->state;
}

void isa_wave_handle_fault(struct isa_group *group, uint32_t wave_index)
{
	struct wave *wave = &group->waves[wave_index];
	if (group->family < GFX9 || !group->trap_handler || wave->in_handler)
		return;
	wave->state = ISA_WAVE_READY;
	raise_exception(wave, EXCEPTION_XNACK_ERROR, "page fault");
	wave->pc = wave->next_pc;
	run(wave, code_of(group), INSTRUCTIONS_AFTER_FAULT);
}

uint64_t isa_wave_pc(const struct isa_group *group, uint32_t wave_index)
{
	const struct wave *wave = &group->waves[wave_index];
	return wave->state == ISA_WAVE_HALTED && wave->trap_pc ? wave->trap_pc : wave->pc;
}

const char *isa_wave_problem(const struct isa_group *group, uint32_t wave)
{
	return group->waves[wave].problem;
}

const char *isa_instruction_text(struct isa_group *group, uint64_t pc)
{
	code_cache_describe(code_of(group), group, pc, group->core->text);
	return group->core->text;
}
