#include "tests/check/pairs.h"

static void run(void)
{
	launch(queue, kernel_with_buffer(NULL, new_buffer()), ITEMS, ITEMS / 2);
}

const struct pair kernel_pairs[] = {
	{ "groups_without_release", "missing-release", run, false },
	{ "groups_without_acquire", "missing-acquire", run, false },
	{ "groups_with_group_scope", "scope", run, false },
	{ "fence_with_group_scope", "scope", run, false },
	{ "fence_of_local_memory", "fence-flags", run, false },
	{ "broken_release_sequence", "missing-release", run, false },
	{ "last_group_without_barrier", "missing-barrier", run, false },
	{ "plain_counter", "missing-barrier", run, false },
	{ "volatile_flag_between_groups", "plain-flag", run, false },
	{ "barrier_between_groups", "race", run, false },
	{ "barrier_missing_in_wave", "missing-barrier", run, false },
	{ "barrier_missing_before_reuse", "missing-barrier", run, false },
	{ "barrier_of_local_memory", "missing-barrier", run, false },
	{ "bytes_of_a_word", "missing-barrier", run, false },
	{ "lanes_of_a_vector", "missing-barrier", run, false },
	{ "copy_not_awaited", "race", run, false },
	{ "beyond_global", "bounds", run, false },
	{ "before_global", "bounds", run, false },
	{ "beyond_local", "bounds", run, false },
	{ "beyond_private", "bounds", run, false },
	{ "unwritten_local", "unwritten", run, false },
	{ "unwritten_array", "unwritten", run, false },
	{ "unwritten_variable", "unwritten", run, false },
	{ "barrier_in_branch", "divergence", run, false },
	{ "return_before_barrier", "divergence", run, false },
	{ "handshake_between_groups", "seq-cst", run, false },
	{ "sub_group_without_barrier", "missing-barrier", run, false },
	{ "barrier_of_a_sub_group", "missing-barrier", run, false },
	{ "scope_of_a_sub_group", "scope", run, false },
	{ "reduction_in_branch", "divergence", run, false },
	{ "float_sum_without_atomic", "missing-barrier", run, false },
	{ "float_maximum_with_group_scope", "scope", run, false },
	{ "beyond_chosen_array", "bounds", run, false },
	{ "beyond_row", "bounds", run, false },
	{ "unwritten_vector", "unwritten", run, false },
	{ "copies_differ", "divergence", run, false },
	{ "copy_never_awaited", "race", run, false },
	{ "last_group_with_group_scope", "scope", run, false },
	{ 0 },
};
