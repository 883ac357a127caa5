/* Usage: test_isa_garbage [COUNT]
 * A kernel may jump into data. Whatever it finds there, the host must come to no harm. */
#include <stdlib.h>
#include <string.h>

#include "tests/sim/isa/machine.h"
#include "tests/support/test.h"
#include "util/random.h"

#define CODE_ADDRESS 0x10000
#define BUDGET 20

static unsigned long count = 4000;

static size_t fetch_random(void *owner, uint64_t address, void *out, size_t bytes)
{
	(void)address;
	struct random *random = owner;
	uint32_t *dwords = out;
	/* With few bits set, more of them are instructions whose registers exist. */
	for (size_t i = 0; i < bytes / sizeof(*dwords); i++)
		dwords[i] =
		        random_next(random) & (random_below(random, 2) ? UINT32_MAX : random_next(random) | 0xfc000000);
	return bytes;
}

static bool accept(void *owner, const struct isa_access *access)
{
	(void)owner;
	return access->lanes != 0;
}

static bool accept_atomic(void *owner, uint64_t pc, uint64_t address, uint32_t bytes, isa_atomic_fn *apply,
                          const void *operands, uint64_t *old)
{
	(void)owner;
	*old = apply(pc ^ address ^ bytes, operands);
	return true;
}

static void ignore(void *owner, unsigned value)
{
	(void)owner;
	(void)value;
}

static void ignore_interrupt(void *owner, uint32_t m0, bool in_trap_handler)
{
	(void)in_trap_handler;
	ignore(owner, m0);
}

static uint64_t random_clock(void *owner)
{
	return random_next(owner);
}

static void random_code_stops_or_runs(void **state)
{
	static const struct isa_bus bus = { fetch_random, accept,           accept,      accept_atomic,
		                            ignore,       ignore_interrupt, random_clock };
	(void)state;
	for (const struct target *target = targets; target < targets + target_count; target++) {
		char why[256];
		struct random random = { target - targets };
		struct isa_core *core = isa_core_create(target->chip, &bus, why, sizeof(why));
		struct isa_dispatch dispatch = { .kernel_object = CODE_ADDRESS, .group_segment_bytes = 256 };
		dispatch.descriptor.rsrc1 = RSRC1_VGPR_BLOCKS_MASK;
		dispatch.descriptor.properties = target->lanes == 32 ? WANTS_WAVE32 : 0;
		unsigned long ran = 0;
		for (unsigned long i = 0; i < count; i++) {
			struct isa_group_shape shape = { .size = { 1 + random_below(&random, target->lanes), 1, 1 } };
			struct isa_group *group = isa_group_create(core, &dispatch, &shape, &random);
			enum isa_wave_state stop = isa_wave_run(group, 0, BUDGET);
			if (stop == ISA_WAVE_UNSUPPORTED || stop == ISA_WAVE_VIOLATION)
				assert_true(strlen(isa_wave_problem(group, 0)) > 0);
			ran += isa_wave_pc(group, 0) != CODE_ADDRESS;
			isa_group_destroy(group);
			isa_core_invalidate_code(core);
		}
		assert_true(ran > count / 10);
		isa_core_destroy(core);
	}
}

int main(int argc, char **argv)
{
	if (argc > 1)
		count = strtoul(argv[1], NULL, 0);
	const struct CMUnitTest tests[] = { cmocka_unit_test(random_code_stops_or_runs) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
