#include "tools/rig/scenario.h"

#include "util/macros.h"

const char *scenario_obstacle(const struct scenario *scenario, unsigned met)
{
	static const struct {
		enum need need;
		const char *reason;
	} obstacles[] = {
		{ NEED_TANDEM, "it tests what only Tandem promises" },
		{ NEED_SVM_ATOMICS, "the device has no fine-grained SVM with atomics" },
		{ NEED_SEQ_CST, "the device has no sequentially consistent atomics" },
		{ NEED_OUT_OF_ORDER, "the device has no out-of-order queues" },
		{ NEED_STOPPABLE_KERNELS, "this GPU cannot stop a running kernel" },
		{ NEED_LEAVE_TO_RESET, "it can reset a GPU, and so needs --destructive" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(obstacles); i++) {
		if (scenario->needs & ~met & obstacles[i].need)
			return obstacles[i].reason;
	}
	return NULL;
}
