/* Host and kernel take turns. The loops are those of spinning.cl. */
#include "kernels/stress/scramble.h"
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define MAX_ITEMS 64
#define MAX_TURNS 24

static const char *const loops[] = {
	"empty_loop",   "counting_loop", "modulo_loop", "tripling_loop", "fencing_loop",
	"storing_loop", "relaxed_loop",  "or_loop",     "swapping_loop",
};

struct exchange {
	uint32_t question;
	struct {
		uint32_t answer, spins;
	} items[MAX_ITEMS];
};

static void take_turn(struct rig *rig, struct exchange *exchange, atomic_uint *answered, uint32_t turn, uint32_t items)
{
	dawdle(&rig->random, 2 * NS_PER_MS);
	uint32_t question = exchange->question = rig_pick(rig, 0, UINT32_MAX);
	atomic_store_explicit(rig->go, turn, memory_order_release); /* paired with the kernel's poll */
	rig_await(rig, answered, turn * items, "the number of answers");
	for (uint32_t item = 0; item < items; item++)
		rig_expect(rig, exchange->items[item].answer, scramble(question + item),
		           "in turn %u, the answer of work-item %u", turn, item);
}

void stress_spin_flags(struct rig *rig)
{
	rig_open(rig, "stress/spinning.cl");
	struct exchange *exchange = rig_new_shared(rig, sizeof(*exchange));
	atomic_uint *answered = rig_new_shared(rig, sizeof(*answered));
	while (rig_next_round(rig)) {
		const char *loop = PICK_FROM(rig, loops);
		uint32_t items = PICK_FROM(rig, ((uint32_t[]){ 1, 1, 5, MAX_ITEMS })),
		         turns = rig_pick(rig, 1, MAX_TURNS);
		rig_describe(rig, "%u turns with %u work-items in %s", turns, items, loop);

		*answered = 0;
		cl_kernel kernel = rig_new_kernel(rig, rig->program, loop);
		rig_launch(rig, kernel,
		           (struct launch){ .group_size = items,
		                            .arguments = { SHARED(rig->go), SHARED(answered), SHARED(exchange),
		                                           BY_VALUE(turns) } });
		for (uint32_t turn = 1; turn <= turns; turn++)
			take_turn(rig, exchange, answered, turn, items);
		CHECK(rig, clFinish(rig->queue));
		CHECK(rig, clReleaseKernel(kernel));
	}
}
