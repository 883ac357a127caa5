/* Global wave sync: barriers between work-groups, which cooperative launches use before gfx11. */
#include <string.h>

#include "sim/isa/decode.h"
#include "sim/isa/wave.h"

#define M0_GWS_SHIFT 16
#define M0_GWS_BITS 6

/* NULL if the wave has been stopped. */
static struct isa_gws_barrier *barrier_of(struct wave *wave, const struct instruction *instruction)
{
	struct isa_gws_barrier *barriers = wave->group->dispatch->gws;
	if (!barriers) {
		wave_stop(wave, ISA_WAVE_VIOLATION,
		          "it uses global wave sync, which its queue has not been given; use a cooperative launch");
		return NULL;
	}
	uint64_t base = bit_field(wave->sgprs[REG_M0], M0_GWS_SHIFT, M0_GWS_BITS);
	return &barriers[(base + instruction->immediate) % ISA_GWS_BARRIERS];
}

/* The operand is the number of waves to wait for, less one. */
static uint32_t others_of(const struct wave *wave, const struct instruction *instruction)
{
	uint64_t active = active_lanes(wave);
	return (uint32_t)read_lane(wave, &instruction->sources[0], active ? lowest_one(active) : 0);
}

static void initialise(struct wave *wave, const struct instruction *instruction)
{
	struct isa_gws_barrier *barrier = barrier_of(wave, instruction);
	if (barrier) {
		barrier->others = others_of(wave, instruction);
		barrier->is_initialised = true;
	}
}

/* The last wave to arrive sets the count for the next round. The others repeat the instruction until then. */
static void wait_at_barrier(struct wave *wave, const struct instruction *instruction)
{
	struct isa_gws_barrier *barrier = barrier_of(wave, instruction);
	if (!barrier)
		return;
	if (!barrier->is_initialised) {
		wave_stop(wave, ISA_WAVE_VIOLATION, "it waits at a barrier that no ds_gws_init has set up");
		return;
	}
	if (!wave->waits_at_gws) {
		wave->gws_round = barrier->round;
		if (barrier->others-- == 0) {
			barrier->others = others_of(wave, instruction);
			barrier->round++;
		}
	}
	wave->waits_at_gws = wave->gws_round == barrier->round;
	if (wave->waits_at_gws) {
		wave->state = ISA_WAVE_SLEEPING;
		wave->next_pc = wave->pc;
	}
}

bool decode_gws(struct decoder *decoder)
{
	bool is_barrier = !strcmp(decoder->syntax.mnemonic, "ds_gws_barrier");
	if (!is_barrier && strcmp(decoder->syntax.mnemonic, "ds_gws_init") != 0)
		return false;
	decoder->instruction->execute = is_barrier ? wait_at_barrier : initialise;
	decode_operands(decoder, TYPE_NONE, &(enum type){ TYPE_U32 }, 1);
	take_modifier(&decoder->syntax, "offset"); /* it is the immediate */
	take_flag(&decoder->syntax, "gds");
	return true;
}
