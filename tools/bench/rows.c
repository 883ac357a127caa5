#include "tools/bench/rows.h"

#define KERNEL_ROW(name_, title_, run_) { .name = (name_), .title = (title_), .run = (run_), .group = GROUP_KERNELS }

#define SCALING_ROW(name_, title_, run_, count)                                                                        \
	{                                                                                                              \
		.name = (name_),                                                                                       \
		.title = (title_),                                                                                     \
		.run = (run_),                                                                                         \
		.parameter = &(const size_t){ count },                                                                 \
		.tandem_only = true,                                                                                   \
		.baseline = { "a tenth as many", (run_), &(const size_t){ (count) / 10 } },                            \
	}

#define BUFFER_KIND_ROW(name_, kind_title, ...)                                                                        \
	{                                                                                                              \
		.name = (name_),                                                                                       \
		.title = "Rectangle write, copy and read: " kind_title,                                                \
		.run = measure_rectangle_trip,                                                                         \
		.parameter = &(const struct buffer_kind){ __VA_ARGS__ },                                               \
		.tandem_only = true,                                                                                   \
		.baseline = { "plain buffers", measure_rectangle_trip, &plain_buffer },                                \
	}

#define CHANNEL_ROW(name_, title_, run_, ...)                                                                          \
	{                                                                                                              \
		.name = (name_), .title = (title_), .run = (run_), .tandem_only = true, .baseline = { __VA_ARGS__ }    \
	}

static const struct buffer_kind plain_buffer;

const struct row rows[] = {
	{ .name = "finish", .title = "Enqueue a tiny kernel and finish", .run = measure_launch_and_finish },
	{ .name = "stream", .title = "Per launch, in a stream of 5,000", .run = measure_launch_stream },
	{ .name = "busy", .title = "Enqueue and finish, with every core busy", .run = measure_launch_with_busy_cores },
	{ .name = "out-of-order", .title = "Per launch, of 5,000 out of order", .run = measure_launches_out_of_order },
	{ .name = "dependency", .title = "Event dependency from queue to queue", .run = measure_queue_dependency },
	{
	        .name = "flag",
	        .title = "Flag round trip with a running kernel",
	        .run = measure_flag_with_kernel,
	        .baseline = { "two plain threads", measure_flag_with_thread, NULL },
	},
	CHANNEL_ROW("elements", "Each 8-byte element to a running kernel", measure_elements_to_kernel,
	            "a plain Unix socket pair", measure_socket_pair, &(const size_t){ 8 }),
	CHANNEL_ROW("records", "Each 64-byte record to a running kernel", measure_records_to_kernel,
	            "a plain Unix socket pair", measure_socket_pair, &(const size_t){ 64 }),
	CHANNEL_ROW("call", "A call from a kernel to the host", measure_calls_to_host, "a plain flag's round trip",
	            measure_flag_with_kernel, NULL),
	CHANNEL_ROW("wake", "Channel round trip after 20 ms of quiet", measure_waking_kernel,
	            "two plain threads and a futex", measure_waking_thread, NULL),
	CHANNEL_ROW("idle-service", "Processor time of an idle service, each second", measure_idle_service, NULL, NULL,
	            NULL),
	{ .name = "rectangle", .title = "Rectangle read, 32 MB", .run = measure_rectangle_read },
	{ .name = "fresh-buffer", .title = "Create, fill and release a buffer of 2 MB", .run = measure_fresh_buffer },
	{ .name = "cold", .title = "Process start to first result, new source", .run = measure_start_with_new_source },
	{ .name = "warm",
	  .title = "Process start to first result, known source",
	  .run = measure_start_with_known_source },
	{ .name = "idle",
	  .title = "Resident memory of an idle context",
	  .run = measure_idle_memory,
	  .unit = UNIT_BYTES },
	KERNEL_ROW("streaming", "Kernel: streaming", measure_streaming),
	KERNEL_ROW("stencil", "Kernel: stencil", measure_stencil),
	KERNEL_ROW("transcendental", "Kernel: transcendental", measure_transcendental),
	KERNEL_ROW("divergent", "Kernel: divergent loop", measure_divergent),
	KERNEL_ROW("reduction", "Kernel: tree reduction", measure_reduction),
	KERNEL_ROW("sub-group-reduction", "Kernel: reduction with sub-groups", measure_sub_group_reduction),
	KERNEL_ROW("matrix", "Kernel: tiled matrix product", measure_matrix_product),
	SCALING_ROW("commands", "Each of 1,000,000 commands", measure_many_commands, 1000000),
	SCALING_ROW("events", "Each of 100,000 live events", measure_many_events, 100000),
	SCALING_ROW("allocations", "Each of 100,000 SVM allocations", measure_many_allocations, 100000),
	SCALING_ROW("maps", "Each of 100,000 open maps", measure_open_maps, 100000),
	SCALING_ROW("wait-list", "Each of 20,000 events in a wait list", measure_long_wait_list, 20000),
	SCALING_ROW("in-flight", "Each of 1,000 buffers released in flight", measure_released_in_flight, 1000),
	SCALING_ROW("kernel-names", "A kernel by name, among 500", measure_kernels_by_name, 500),
	SCALING_ROW("symbol-names", "An HSA symbol by name, among 500", measure_symbols_by_name, 500),
	SCALING_ROW("counter", "Each of 20,000 copies behind a counter", measure_copies_behind_a_counter, 20000),
	SCALING_ROW("handlers", "Each of 20,000 handlers of a signal", measure_handlers_of_a_signal, 20000),
	SCALING_ROW("locks", "Each of 10,000 locked ranges", measure_locked_ranges, 10000),
	SCALING_ROW("queue-end", "A queue's end among 1,000,000 signals", measure_queue_end_among_signals, 1000000),
	SCALING_ROW("build-barriers", "Building each of 50 loops with barriers", measure_loops_with_barriers, 50),
	SCALING_ROW("build-calls", "Building each of 500 levels of calls", measure_levels_of_calls, 500),
	SCALING_ROW("build-folders", "Building with each of 2,000 header folders", measure_header_folders, 2000),
	BUFFER_KIND_ROW("alloc-host-ptr", "ALLOC_HOST_PTR", .flags = CL_MEM_ALLOC_HOST_PTR),
	BUFFER_KIND_ROW("use-host-ptr", "USE_HOST_PTR", .flags = CL_MEM_USE_HOST_PTR),
	BUFFER_KIND_ROW("sub-buffer", "sub-buffers", .is_sub_buffer = true),
};

const size_t row_count = ARRAY_SIZE(rows);
