#include "sim/isa/trap.h"

#include <stdarg.h>
#include <stdio.h>

#define PC_BITS 48

enum {
	STATUS_TRAP_ENABLED = 1 << 6,
	STATUS_EXEC_ZERO = 1 << 9,
	STATUS_VCC_ZERO = 1 << 10,
	STATUS_VALID = 1 << 16,
	STATUS_NO_VGPRS = 1 << 24,
};

/* Where the driver's handler leaves things for the user's. */
enum {
	TTMP_PC = REG_TTMP + 0,
	TTMP_HANDLER = REG_TTMP + 2,
	TTMP_FLAGS = REG_TTMP + 11,
	TTMP_STATUS = REG_TTMP + 12,
	TTMP_MEMORY = REG_TTMP + 14,
	GFX8_TTMP_STATUS = REG_TTMP + 4,
	GFX8_TTMP_HANDLER = REG_TTMP + 8,
	GFX8_TTMP_MEMORY = REG_TTMP + 10,
};

/* In TTMP_FLAGS. */
#define DEBUGGER_ATTACHED UINT32_C(0x00800000)
#define SAVED_IB_STATUS UINT32_C(0xff000000)

void traps_prepare(struct isa_group *group, enum trap_support support)
{
	group->trap_handler = support == TRAPS_HAVE_NO_HANDLER ? 0 : group->dispatch->trap_handler;
	for (uint32_t i = 0; support == TRAPS_MEET_PRIVILEGE && i < group->wave_count; i++)
		group->waves[i].status |= STATUS_PRIVILEGED;
}

uint32_t read_status(const struct wave *wave)
{
	uint32_t status = wave->status | STATUS_TRAP_ENABLED | STATUS_VALID;
	if (wave->sgprs[REG_SCC])
		status |= STATUS_SCC;
	if (!active_lanes(wave))
		status |= STATUS_EXEC_ZERO;
	if (!(read_pair(wave, REG_VCC) & wave->all_lanes))
		status |= STATUS_VCC_ZERO;
	if (!wave->vgpr_count)
		status |= STATUS_NO_VGPRS;
	return status;
}

void write_status(struct wave *wave, uint32_t status)
{
	if (!(wave->status & STATUS_PRIVILEGED))
		return;
	wave->status = STATUS_PRIVILEGED | (status & STATUS_HALT);
	wave->sgprs[REG_SCC] = status & STATUS_SCC;
}

void halt_if_asked(struct wave *wave)
{
	if ((wave->status & STATUS_HALT) && !(wave->status & STATUS_PRIVILEGED))
		wave->state = ISA_WAVE_HALTED;
}

static void enter_handler(struct wave *wave, uint8_t trap_id)
{
	const struct isa_dispatch *dispatch = wave->group->dispatch;
	wave->trap_pc = wave->pc;
	wave->in_handler = true;
	wave->late_exception = 0;
	wave->status |= STATUS_PRIVILEGED;
	write_pair(wave, TTMP_PC, wave->pc | (uint64_t)trap_id << PC_BITS);
	if (wave->group->family == GFX8) {
		wave->sgprs[GFX8_TTMP_STATUS] = read_status(wave);
		write_pair(wave, GFX8_TTMP_HANDLER, dispatch->trap_handler);
		write_pair(wave, GFX8_TTMP_MEMORY, dispatch->trap_memory);
	} else {
		wave->sgprs[TTMP_STATUS] = read_status(wave);
		wave->sgprs[TTMP_FLAGS] &= ~(DEBUGGER_ATTACHED | SAVED_IB_STATUS);
		write_pair(wave, TTMP_HANDLER, dispatch->trap_handler);
		write_pair(wave, TTMP_MEMORY, dispatch->trap_memory);
		wave->sgprs[REG_SCC] = 1; /* from the driver's test that there is a handler */
	}
	wave->next_pc = dispatch->trap_handler;
}

void raise_exception(struct wave *wave, enum exception exception, const char *format, ...)
{
	char cause[MAX_PROBLEM_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);

	wave->trap_status |= exception;
	if (wave->in_handler) {
		wave_stop(wave, ISA_WAVE_VIOLATION, "in the trap handler: %s", cause);
	} else if (!wave->group->trap_handler) {
		wave_stop(wave, ISA_WAVE_HALTED, "%s", cause);
	} else {
		snprintf(wave->problem, sizeof(wave->problem), "%s", cause);
		enter_handler(wave, 0);
	}
}

void defer_exception(struct wave *wave, enum exception exception, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(wave->problem, sizeof(wave->problem), format, arguments);
	va_end(arguments);
	wave->late_exception = exception;
}

bool raise_late_exception(struct wave *wave)
{
	enum exception exception = wave->late_exception;
	if (exception)
		raise_exception(wave, exception, "%s", wave->problem);
	return exception != 0;
}

void raise_trap(struct wave *wave, uint8_t trap_id)
{
	if (!wave->group->trap_handler || (wave->status & STATUS_PRIVILEGED))
		return;
	snprintf(wave->problem, sizeof(wave->problem), "trap %u", trap_id);
	enter_handler(wave, trap_id);
}

void return_from_trap(struct wave *wave, uint64_t pc)
{
	wave->in_handler = false;
	wave->status &= ~STATUS_PRIVILEGED;
	wave->next_pc = pc & low_bits(PC_BITS);
	halt_if_asked(wave);
}
