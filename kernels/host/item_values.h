/* What a work-item knows of its launch. The built-in functions read each value by calling __tandem_item_<name>(), and
 * the compiler turns those calls into parameters of the work-item function.
 *
 * Each list has X(ENUMERATOR, name). The three dimensions of a value follow each other. */
#pragma once

#define ITEM_DIMENSIONS(X, ENUMERATOR, name)                                                                           \
	X(ENUMERATOR##_X, name##_x) X(ENUMERATOR##_Y, name##_y) X(ENUMERATOR##_Z, name##_z)

/* A global id comes in halves, since most kernels keep only the lower one. */
#define ITEM_VALUES_32(X)                                                                                              \
	ITEM_DIMENSIONS(X, LOCAL_ID, local_id)                                                                         \
	ITEM_DIMENSIONS(X, GLOBAL_ID_LOW, global_id_low)                                                               \
	ITEM_DIMENSIONS(X, GLOBAL_ID_HIGH, global_id_high)                                                             \
	ITEM_DIMENSIONS(X, GROUP_ID, group_id)                                                                         \
	ITEM_DIMENSIONS(X, LOCAL_SIZE, local_size)                                                                     \
	ITEM_DIMENSIONS(X, ENQUEUED_SIZE, enqueued_size)                                                               \
	ITEM_DIMENSIONS(X, GRID_SIZE, grid_size)                                                                       \
	ITEM_DIMENSIONS(X, GROUP_COUNT, group_count)                                                                   \
	X(LINEAR_ID, linear_id)                                                                                        \
	X(DIMENSION_COUNT, dimension_count)

#define ITEM_VALUES_64(X)                                                                                              \
	ITEM_DIMENSIONS(X, GLOBAL_OFFSET, global_offset)                                                               \
	X(PRIVATE_SEGMENT_BYTES, private_segment_bytes)

/* `stack_top` lies above all private variables on the stack. `exchange` has ITEM_EXCHANGE_CELLS cells of 8 bytes,
 * which the work-items of a group share. */
#define ITEM_POINTERS(X)                                                                                               \
	X(GROUP_SEGMENT, group_segment)                                                                                \
	X(PRIVATE_SEGMENT, private_segment)                                                                            \
	X(STACK_TOP, stack_top)                                                                                        \
	X(EXCHANGE, exchange)                                                                                          \
	X(PRINTF_BUFFER, printf_buffer)                                                                                \
	X(OUTBOX, outbox)                                                                                              \
	X(SIGNAL_CHANGED, signal_changed)                                                                              \
	X(QUEUE, queue)

#define ITEM_EXCHANGE_CELLS (HOST_MAX_GROUP_SIZE + 1)
