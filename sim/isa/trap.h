/* Traps and exceptions. The driver's own handler is not run: we leave the wave as it would. */
#pragma once

#include "sim/isa/wave.h"

/* Bits of TRAPSTS. */
enum exception {
	EXCEPTION_MEMORY_VIOLATION = 1 << 8,
	EXCEPTION_ILLEGAL_INSTRUCTION = 1 << 11,
	EXCEPTION_XNACK_ERROR = 1 << 28,
};

/* How KFD sets a chip up. */
enum trap_support {
	TRAPS_WORK,
	TRAPS_HAVE_NO_HANDLER,
	TRAPS_MEET_PRIVILEGE, /* its waves always run privileged, so s_trap and a plain halt do nothing */
};

void traps_prepare(struct isa_group *group, enum trap_support support);

/* Enters the user's handler. Without one, an exception halts the wave and s_trap does nothing. */
void raise_exception(struct wave *wave, enum exception exception, const char *format, ...) PRINTF_LIKE(3, 4);

/* The same, but the wave goes on until raise_late_exception(), which says whether there was one. */
void defer_exception(struct wave *wave, enum exception exception, const char *format, ...) PRINTF_LIKE(3, 4);
bool raise_late_exception(struct wave *wave);

void raise_trap(struct wave *wave, uint8_t trap_id);
void return_from_trap(struct wave *wave, uint64_t pc);

/* Within a handler, the halt bit waits for the return. */
void halt_if_asked(struct wave *wave);

uint32_t read_status(const struct wave *wave);
void write_status(struct wave *wave, uint32_t status);
