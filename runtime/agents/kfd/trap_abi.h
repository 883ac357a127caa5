/* What the trap handler and the host agree on. The assembler reads this too. */
#pragma once

/* KFD's bits for the exceptions of a wave. */
#define EXCEPTION_ABORT 0x1
#define EXCEPTION_TRAP 0x2
#define EXCEPTION_MATH_ERROR 0x4
#define EXCEPTION_ILLEGAL_INSTRUCTION 0x8
#define EXCEPTION_MEMORY_VIOLATION 0x10
#define EXCEPTION_APERTURE_VIOLATION 0x20

#define DOORBELL_ID_BITS 10
#define DOORBELL_COUNT (1 << DOORBELL_ID_BITS)
#define UNKNOWN_DOORBELL DOORBELL_COUNT

/* From the start of amd_queue_t. */
#define QUEUE_DOORBELL_ID_OFFSET 2312

/* From the start of the handler: its second entry, and the fields of struct trap_memory. */
#define TRAP_JUMP_TARGET_OFFSET 512
#define TRAP_MAILBOX_OFFSET 2048
#define TRAP_EVENT_ID_OFFSET 2056
#define TRAP_SAVES_WAVES_OFFSET 2060
#define TRAP_REPORTS_OFFSET 2112
#define TRAP_DISMISSALS_OFFSET 6272
#define TRAP_PLACES_OFFSET 10432

/* Of the jump that the loader puts behind a trap. */
#define TRAP_JUMP_DWORDS 6
