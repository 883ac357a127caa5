/* What the benchmark measures. */
#pragma once

#include "tools/bench/trial.h"

enum unit {
	UNIT_NS,
	UNIT_BYTES,
};

/* The rows of a group have a geometric mean. */
enum group {
	GROUP_NONE,
	GROUP_KERNELS,
	GROUP_PROGRAM_KERNELS,
	GROUP_PROGRAM_BUILDS,
	GROUP_COUNT,
};

struct row {
	const char *name, *title;
	enum unit unit;
	trial_fn *run;
	const void *parameter;
	enum group group;
	const struct row *build; /* of a program: the row for the builds of the same runs */
	bool tandem_only;
	/* If given, this is what Tandem is compared with, instead of the best other driver. */
	struct {
		const char *name;
		trial_fn *run;
		const void *parameter;
	} baseline;
};

struct buffer_kind {
	cl_mem_flags flags;
	bool is_sub_buffer;
};

extern const struct row rows[];
extern const size_t row_count;

/* launches.c */
trial_fn measure_launch_and_finish, measure_launch_stream, measure_queue_dependency;
trial_fn measure_launch_with_busy_cores, measure_launches_out_of_order;
trial_fn measure_many_commands, measure_many_events; /* the parameter points to a size_t count */
/* flag.c */
trial_fn measure_flag_with_kernel, measure_flag_with_thread;
/* channels.c */
trial_fn measure_elements_to_kernel, measure_records_to_kernel, measure_calls_to_host;
trial_fn measure_waking_kernel, measure_waking_thread, measure_idle_service;
trial_fn measure_socket_pair; /* the parameter points to a size_t, the bytes of a message */
/* rectangles.c */
trial_fn measure_rectangle_read;
trial_fn measure_rectangle_trip; /* the parameter points to a struct buffer_kind */
/* allocations.c */
trial_fn measure_fresh_buffer;
trial_fn measure_many_allocations; /* the parameter points to a size_t count */
/* growth.c and growth_hsa.c; the parameter points to a size_t count */
trial_fn measure_open_maps, measure_long_wait_list, measure_released_in_flight, measure_kernels_by_name;
trial_fn measure_copies_behind_a_counter, measure_handlers_of_a_signal, measure_locked_ranges, measure_symbols_by_name,
        measure_queue_end_among_signals;
/* builds.c; the parameter points to a size_t count */
trial_fn measure_loops_with_barriers, measure_levels_of_calls, measure_header_folders;
/* start_up.c */
trial_fn measure_start_with_new_source, measure_start_with_known_source, measure_idle_memory;
/* kernels.c */
trial_fn measure_streaming, measure_stencil, measure_transcendental, measure_divergent, measure_reduction,
        measure_sub_group_reduction, measure_matrix_product;
