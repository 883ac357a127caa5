/* HIP programs, as one translation unit because hipcc is slow to start. An argument chooses tests by a pattern. */
#include "kernels.hip"
#include "memory.hip"
#include "processes.hip"
#include "streams.hip"

int main(int count, char **arguments)
{
	program_path = arguments[0];
	if (count == 3) { /* from start_role() */
		std::string role = arguments[2];
		setenv("CMOCKA_TEST_ABORT", "1", true);
		return role == "append" ? append_as_role() : greet_as_role(role == "print" ? 7 : 8);
	}
	if (count == 2)
		cmocka_set_test_filter(arguments[1]);
	const CMUnitTest tests[] = {
		cmocka_unit_test(the_device_describes_itself),
		cmocka_unit_test(events_order_streams),
		cmocka_unit_test(a_callback_runs_between_kernels),
		cmocka_unit_test(a_stream_waits_for_a_value),
		cmocka_unit_test(a_captured_graph_runs_twice),
		cmocka_unit_test(threads_have_streams_of_their_own),
		cmocka_unit_test(kernels_and_copies_reach_every_kind),
		cmocka_unit_test(copies_of_every_size_arrive),
		cmocka_unit_test(a_kernel_may_stray_past_a_small_allocation),
		cmocka_unit_test(an_allocation_tells_its_grain),
		cmocka_unit_test(fills_keep_to_their_range),
		cmocka_unit_test(rows_are_copied_between_pitches),
		cmocka_unit_test(boxes_are_copied_between_pitches),
		cmocka_unit_test(arrays_are_refused),
		cmocka_unit_test(symbols_are_read_and_written),
		cmocka_unit_test(a_flag_is_live_in_pinned_memory),
		cmocka_unit_test(a_flag_is_live_in_managed_memory),
		cmocka_unit_test(managed_memory_takes_advice),
		cmocka_unit_test(registered_memory_is_given_back),
		cmocka_unit_test(virtual_memory_grows_in_place),
		cmocka_unit_test(atomics_count_at_every_scope),
		cmocka_unit_test(kernels_print),
		cmocka_unit_test(a_failed_assertion_is_reported),
		cmocka_unit_test(kernels_allocate),
		cmocka_unit_test(kernels_recurse),
		cmocka_unit_test(a_cooperative_grid_meets),
		cmocka_unit_test(a_module_is_loaded_twice),
		cmocka_unit_test(another_process_continues_the_work),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
