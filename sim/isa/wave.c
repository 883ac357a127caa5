#include "sim/isa/wave.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

enum {
	KEEPS_INPUT_DENORMALS = 1,
	KEEPS_RESULT_DENORMALS = 2,
};

void wave_set_mode(struct wave *wave, uint32_t mode)
{
	static const uint32_t types_by_field[] = { 1 << TYPE_F32, 1 << TYPE_F16 | 1 << TYPE_F64 };
	wave->mode = mode;
	wave->flushed_inputs = wave->flushed_results = wave->directed_results = 0;
	for (unsigned i = 0; i < ARRAY_SIZE(types_by_field); i++) {
		uint64_t denormals = bit_field(mode, MODE_DENORMAL_SHIFT + 2 * i, 2);
		if (!(denormals & KEEPS_INPUT_DENORMALS))
			wave->flushed_inputs |= types_by_field[i];
		if (!(denormals & KEEPS_RESULT_DENORMALS))
			wave->flushed_results |= types_by_field[i];
		if (bit_field(mode, MODE_ROUND_SHIFT + 2 * i, 2))
			wave->directed_results |= types_by_field[i];
	}
	wave->unusual_types = wave->flushed_inputs | wave->flushed_results | wave->directed_results;
}

void wave_stop(struct wave *wave, enum isa_wave_state state, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(wave->problem, sizeof(wave->problem), format, arguments);
	va_end(arguments);
	wave->state = state;
	wave->next_pc = wave->pc;
}

bool wave_check_vgprs(struct wave *wave, uint64_t count)
{
	if (count <= wave->vgpr_count)
		return true;
	wave_stop(wave, ISA_WAVE_VIOLATION,
	          "it uses v%" PRIu64 ", but the kernel descriptor asks for %u vector registers", count - 1,
	          wave->vgpr_count);
	return false;
}

/* A barrier does not wait for waves that have ended. */
static void open_barrier_if_full(struct isa_group *group)
{
	if (group->waves_at_barrier < group->live_waves)
		return;
	group->waves_at_barrier = 0;
	for (uint32_t i = 0; i < group->wave_count; i++)
		if (group->waves[i].state == ISA_WAVE_AT_BARRIER)
			group->waves[i].state = ISA_WAVE_READY;
}

void wave_arrive_at_barrier(struct wave *wave)
{
	wave->state = ISA_WAVE_AT_BARRIER;
	wave->group->waves_at_barrier++;
	open_barrier_if_full(wave->group);
}

void wave_end(struct wave *wave)
{
	wave->state = ISA_WAVE_ENDED;
	wave->group->live_waves--;
	open_barrier_if_full(wave->group);
}

void fill_with_poison(void *memory, size_t dwords)
{
	_Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemset() fills dwords");
	wmemset(memory, (wchar_t)POISON, dwords);
}
