/* The shader cores: they run the waves of a work-group, and reach the rest of the chip only through a bus. The packet
 * processor decides which wave runs when. One thread at a time uses a core and its groups. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/isa/descriptor.h"

#define ISA_MAX_LANES 64
#define ISA_MAX_GROUP_WAVES 32
#define ISA_GWS_BARRIERS 64

struct isa_core;
struct isa_group;

enum isa_path {
	ISA_PATH_VECTOR,          /* may be served by the first-level cache */
	ISA_PATH_VECTOR_COHERENT, /* glc: goes past it */
	ISA_PATH_SCALAR,
	ISA_PATH_SCALAR_COHERENT,
};

enum isa_cache {
	ISA_CACHE_VECTOR = 1,
	ISA_CACHE_SCALAR = 2,
	ISA_CACHE_INSTRUCTION = 4,
};

/* One instruction's access to global memory or scratch: `bytes` for each lane of the mask. */
struct isa_access {
	enum isa_path path;
	bool is_scratch;
	uint32_t bytes;
	uint64_t lanes;
	const uint64_t *addresses; /* by lane */
	void *data;                /* lane n's bytes are at n * data_stride */
	uint32_t data_stride;
	uint64_t pc;
};

/* The new value of an atomic, from the old one. It may be called more than once. */
typedef uint64_t isa_atomic_fn(uint64_t old, const void *operands);

/* `owner` is that of the group. A false result is a page fault, which the bus has recorded; the wave stops. */
struct isa_bus {
	/* Through the instruction cache. Returns how many bytes it read: fewer at the end of a mapping, 0 on a fault.
	 */
	size_t (*fetch)(void *owner, uint64_t address, void *out, size_t bytes);
	bool (*load)(void *owner, const struct isa_access *access);
	bool (*store)(void *owner, const struct isa_access *access);
	bool (*atomic)(void *owner, uint64_t pc, uint64_t address, uint32_t bytes, isa_atomic_fn *apply,
	               const void *operands, uint64_t *old);
	void (*invalidate)(void *owner, unsigned caches);
	/* s_sendmsg(MSG_INTERRUPT), with the wave's M0. */
	void (*interrupt)(void *owner, uint32_t m0, bool in_trap_handler);
	uint64_t (*clock)(void *owner);
};

/* One of the barriers of global wave sync. The packet processor only keeps them, and starts them as zeros. */
struct isa_gws_barrier {
	bool is_initialised;
	uint32_t others; /* waves that have yet to arrive before the last */
	uint32_t round;
};

/* What the packet processor hands to the shader cores for one dispatch. It outlives the groups. */
struct isa_dispatch {
	struct kernel_descriptor descriptor;
	uint64_t kernel_object, packet_address, queue_address, kernarg_address, dispatch_id;
	uint32_t group_segment_bytes, private_segment_bytes; /* of the packet */
	/* From amd_queue_t and the process's hidden private base. */
	uint32_t scratch_resource[4];
	uint64_t scratch_location, hidden_private_base;
	uint32_t scratch_wave_bytes; /* WAVESIZE of compute_tmpring_size */
	uint64_t lds_aperture, scratch_aperture;
	/* The user's handler behind the driver's; 0 if none is set. */
	uint64_t trap_handler, trap_memory;
	uint32_t doorbell_id;
	struct isa_gws_barrier *gws; /* ISA_GWS_BARRIERS of them; NULL if the queue has none */
};

struct isa_group_shape {
	uint32_t id[3];
	uint32_t size[3];                            /* of this group, which may be a partial one */
	uint32_t scratch_slots[ISA_MAX_GROUP_WAVES]; /* by wave */
};

enum isa_wave_state {
	ISA_WAVE_READY,      /* used up its budget */
	ISA_WAVE_SLEEPING,   /* s_sleep, or global wave sync: ready, but in no hurry */
	ISA_WAVE_AT_BARRIER, /* running it again is harmless, and goes on once the others have arrived */
	ISA_WAVE_ENDED,
	ISA_WAVE_HALTED,      /* by itself or by an exception that no handler took; it never goes on */
	ISA_WAVE_PAGE_FAULT,  /* the bus refused an access */
	ISA_WAVE_VIOLATION,   /* it broke a rule that hardware would punish silently: see isa_wave_problem() */
	ISA_WAVE_UNSUPPORTED, /* an instruction that is not modelled: see isa_wave_problem() */
};

/* `chip` is such as "gfx90c". On failure returns NULL and writes a sentence to `why`. LLVM is loaded here. */
struct isa_core *isa_core_create(const char *chip, const struct isa_bus *bus, char *why, size_t why_capacity);
void isa_core_destroy(struct isa_core *core);

/* Forgets all decoded instructions. Until then, code that was fetched once is never fetched again. */
void isa_core_invalidate_code(struct isa_core *core);

/* Sets up each wave's registers as the descriptor asks, and poisons the others and the LDS. NULL if out of memory. */
struct isa_group *isa_group_create(struct isa_core *core, const struct isa_dispatch *dispatch,
                                   const struct isa_group_shape *shape, void *owner);
void isa_group_destroy(struct isa_group *group);
uint32_t isa_group_wave_count(const struct isa_group *group);

/* Runs a wave for about `budget` instructions. The thread must have the default floating-point environment. */
enum isa_wave_state isa_wave_run(struct isa_group *group, uint32_t wave, uint32_t budget);

/* From gfx9 on, a wave that has had a page fault enters the trap handler, where it gets some way before the driver
 * stops the GPU. This runs that part. */
void isa_wave_handle_fault(struct isa_group *group, uint32_t wave);

/* For reports. The strings last until the next call on the core. */
uint64_t isa_wave_pc(const struct isa_group *group, uint32_t wave);
const char *isa_wave_problem(const struct isa_group *group, uint32_t wave);
const char *isa_instruction_text(struct isa_group *group, uint64_t pc);
