/* A kernel and the host apply one atomic operation to one word. atomics.h says how the outcome is checked. */
#include "kernels/stress/atomics.h"
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#include "util/thread.h"

#define MAX_GROUPS 4
#define MAX_GROUP_SIZE 64
#define DEVICE_OPERATIONS 16384
#define HOST_STEPS_PER_BURST 2048
#define MAX_HOST_PAUSES 16

static const char *const operation_names[OPERATION_COUNT] = {
	"add", "sub", "and", "or", "xor", "min", "max", "exchange", "strong compare-exchange", "weak compare-exchange",
};

/* The optional ones come last. */
static const struct type {
	const char *name, *kernel;
	bool is_wide, is_signed;
} types[] = {
	{ "int", "contend_int", false, true },
	{ "uint", "contend_uint", false, false },
	{ "long", "contend_long", true, true },
	{ "ulong", "contend_ulong", true, false },
};

struct arena {
	atomic_uint started, finished;
	_Alignas(CACHE_LINE_BYTES) union {
		_Atomic uint32_t narrow;
		_Atomic uint64_t wide;
	} word;
	_Alignas(CACHE_LINE_BYTES) uint32_t balances[MAX_GROUPS * MAX_GROUP_SIZE];
};

struct round {
	uint32_t tested, groups, group_size, operations;
};

static uint64_t as_type(const struct type *type, uint64_t value)
{
	if (type->is_wide)
		return value;
	return type->is_signed ? (uint64_t)(int32_t)value : (uint32_t)value;
}

static uint64_t read_word(const struct type *type, struct arena *arena)
{
	return as_type(type, type->is_wide ? arena->word.wide : arena->word.narrow);
}

/* Returns the step's part of the balance: none if the kernel came between its read and its write. */
static uint32_t step_on_host(const struct type *type, struct arena *arena, enum operation operation, uint64_t operand)
{
	uint64_t old = read_word(type, arena);
	uint64_t new = as_type(type, outcome(operation, type->is_signed, old, as_type(type, operand)));
	bool swapped = type->is_wide ? atomic_compare_exchange_strong(&arena->word.wide, &(uint64_t){ old }, new)
	                             : atomic_compare_exchange_strong(&arena->word.narrow, &(uint32_t){ old }, new);
	return swapped ? fingerprint(new) - fingerprint(old) : 0;
}

/* It rests between bursts, so that it cannot starve a kernel that must retry, or that needs this core. */
static uint32_t contend(struct rig *rig, const struct type *type, struct arena *arena, enum operation tested,
                        uint32_t items)
{
	uint64_t operand = random_next(&rig->random);
	uint32_t balance = 0, pauses = rig_pick(rig, 0, MAX_HOST_PAUSES);
	uint64_t deadline_ns = deadline_after_ns(rig->patience_ns);
	while (arena->finished < items && clock_now_ns() < deadline_ns) {
		for (uint32_t step = 0; step < HOST_STEPS_PER_BURST; step++) {
			operand = next_operand(operand);
			balance += step_on_host(type, arena, operation_at(tested, step), operand);
			for (uint32_t i = 0; i < pauses; i++)
				cpu_relax();
		}
		sleep_ns(1);
	}
	rig_expect(rig, arena->finished, items, "the number of work-items that finish");
	return balance;
}

static void run_round(struct rig *rig, struct arena *arena, const struct type *type, struct round round)
{
	uint32_t tested = round.tested, items = round.groups * round.group_size;
	/* Of the lanes that swap at once, only one succeeds. */
	uint32_t attempts = tested >= OPERATION_SWAP_STRONG ? round.group_size : 1;
	uint32_t steps = MAX(round.operations / items / attempts, 2);
	uint64_t seed = random_next(&rig->random), polls = rig_kernel_polls(rig);
	rig_describe(rig, "%s on %s, by the host and %u work-items", operation_names[tested], type->name, items);

	*rig->go = arena->started = arena->finished = 0;
	arena->word.wide = seed;
	uint32_t balance = fingerprint(read_word(type, arena));
	cl_kernel kernel = rig_new_kernel(rig, rig->program, type->kernel);
	rig_launch(rig, kernel,
	           (struct launch){ NULL, round.groups, round.group_size,
	                            .arguments = { SHARED(rig->go), SHARED(&arena->started), SHARED(&arena->word),
	                                           SHARED(arena->balances), BY_VALUE(tested), BY_VALUE(steps),
	                                           BY_VALUE(seed), BY_VALUE(polls) } });
	rig_await(rig, &arena->started, 1, "the number of work-items that have started");
	*rig->go = 1;
	balance += contend(rig, type, arena, tested, items);
	CHECK(rig, clFinish(rig->queue));
	CHECK(rig, clReleaseKernel(kernel));

	for (uint32_t item = 0; item < items; item++)
		balance += arena->balances[item];
	if (balance != fingerprint(read_word(type, arena)))
		rig_fail(rig, "each operation reads what exactly one other wrote",
		         "an update was lost or wrong: the checksum is %08x, not %08x", balance,
		         fingerprint(read_word(type, arena)));
}

static bool has_wide_atomics(struct rig *rig)
{
	size_t bytes;
	CHECK(rig, clGetDeviceInfo(rig->device, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes));
	char *extensions = rig_allocate(rig, bytes);
	CHECK(rig, clGetDeviceInfo(rig->device, CL_DEVICE_EXTENSIONS, bytes, extensions, NULL));
	bool has =
	        strstr(extensions, "cl_khr_int64_base_atomics") && strstr(extensions, "cl_khr_int64_extended_atomics");
	free(extensions);
	return has;
}

void stress_atomics(struct rig *rig)
{
	rig_open(rig, "stress/atomics.cl");
	struct arena *arena = rig_new_shared(rig, sizeof(*arena));
	uint32_t type_count = has_wide_atomics(rig) ? ARRAY_SIZE(types) : ARRAY_SIZE(types) / 2;
	while (rig_next_round(rig)) {
		const struct type *type = &types[rig_pick(rig, 0, type_count - 1)];
		struct round round = { .tested = rig_pick(rig, 0, OPERATION_COUNT - 1),
			               .operations = DEVICE_OPERATIONS };
		round.groups = rig_pick(rig, 1, MAX_GROUPS);
		round.group_size = PICK_FROM(rig, ((uint32_t[]){ 1, 8, MAX_GROUP_SIZE }));
		run_round(rig, arena, type, round);
	}
}

void try_every_atomic(struct rig *rig)
{
	rig_open(rig, "stress/atomics.cl");
	struct arena *arena = rig_new_shared(rig, sizeof(*arena));
	struct round round = { .groups = 2, .group_size = 8, .operations = DEVICE_OPERATIONS / 4 };
	for (const struct type *type = types; type < types + ARRAY_SIZE(types); type++) {
		for (round.tested = 0; round.tested < OPERATION_COUNT; round.tested++)
			run_round(rig, arena, type, round);
	}
}
