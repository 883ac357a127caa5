#include "tests/check/pairs.h"

/* The read follows every descendant. */
static void run(void)
{
	new_queue(CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_mem buffer = new_buffer();
	launch(queue, kernel_with_buffer(NULL, buffer), ITEMS, ITEMS / 2);
	int words[ITEMS];
	expect(!clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(words), words, 0, NULL, NULL));
}

const struct pair child_pairs[] = {
	{ "child_before_its_group", "race", run, false }, { "child_before_its_parent", "race", run, false },
	{ "siblings_without_event", "race", run, false }, { "user_event_too_early", "race", run, false },
	{ "child_beyond_local", "bounds", run, false },   { "child_with_local_pointer", "capture", run, false },
	{ "parent_awaits_child", "hang", run, false },    { 0 },
};
