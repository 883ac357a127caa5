/* The least that the shader cores need around them: a bus straight to this process's memory, and a dispatcher. */
#pragma once

#include "sim/isa/isa.h"
#include "util/blob.h"

#define MACHINE_DOORBELL 0x2a5
#define MACHINE_LDS_APERTURE (UINT64_C(1) << 48)
#define MACHINE_SCRATCH_APERTURE (UINT64_C(2) << 48)
/* The bus refuses addresses below this. */
#define MACHINE_FIRST_MAPPED 0x10000

/* A chip, with the wave size that kernels are built for. */
struct target {
	const char *name, *chip;
	unsigned family, lanes;
};

extern const struct target targets[];
extern const size_t target_count;
const struct target *target_named(const char *name);

struct machine {
	const struct target *target;
	struct isa_core *core;
	struct blob code_object;
	uint8_t *image; /* the code object, loaded */
	struct isa_dispatch dispatch;
	uint8_t *scratch;

	/* What the bus saw. */
	unsigned fetches, coherent_loads, invalidated_caches, handler_interrupts;
	uint32_t last_interrupt;

	/* Of the wave that last stopped without ending. */
	char problem[512], instruction[256];
};

/* The functions below fail the test if they cannot do their job. */
struct machine *machine_create(const struct target *target);
void machine_destroy(struct machine *machine);

void machine_load_opencl(struct machine *machine, const char *source, const char *options);
void machine_load_assembly(struct machine *machine, const char *source);
void *machine_symbol(const struct machine *machine, const char *name);

/* Fills in `dispatch` for a kernel as a correct runtime would, scratch included. A test may then spoil it. */
void machine_prepare(struct machine *machine, const char *kernel);

struct grid {
	uint32_t groups[3], size[3];
};

static inline struct grid linear_grid(uint32_t groups, uint32_t size)
{
	return (struct grid){ { groups, 1, 1 }, { size, 1, 1 } };
}

/* Runs the prepared kernel, whose arguments are all 64 bits wide. Returns ISA_WAVE_ENDED, ISA_WAVE_READY for a kernel
 * that seems never to end, or the state of the first wave that stopped otherwise. */
enum isa_wave_state machine_run(struct machine *machine, struct grid grid, const void *const *arguments, size_t count);

/* Prepares and runs a kernel, which must end. */
void machine_launch(struct machine *machine, const char *kernel, struct grid grid, const void *const *arguments,
                    size_t count);

/* For the last two parameters of the functions above. */
#define ARGUMENTS(...) (const void *[]){ __VA_ARGS__ }, sizeof((const void *[]){ __VA_ARGS__ }) / sizeof(void *)
