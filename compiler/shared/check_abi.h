/* What a kernel that was built with CHECK_OPTION and the library of `tandem check` know of each other. Such code is
 * never handed to the application, so none of this is a stored format.
 *
 * The checker launches the kernel with the address of a record as its global offset. The record starts with a pointer
 * to the hooks. The entry calls `run` once, and that runs every work-item. */
#pragma once

#include <stdint.h>

#include "compiler/shared/check_names.h"
#include "kernels/abi/host_kernel.h"
#include "kernels/host/item_values.h"
#include "kernels/host/rounds.h"

/* A place is a list of frames, the innermost first. Each has a file, a line, a function and the line's text. */
#define PLACE_END_OF_FIELD "\x1f"
#define PLACE_END_OF_FRAME "\x1e"

/* The numbers of OpenCL C, and for orders of ThreadSanitizer too. */
enum order {
	ORDER_RELAXED,
	ORDER_CONSUME,
	ORDER_ACQUIRE,
	ORDER_RELEASE,
	ORDER_ACQ_REL,
	ORDER_SEQ_CST,
};

enum scope {
	SCOPE_ITEM,
	SCOPE_GROUP,
	SCOPE_DEVICE,
	SCOPE_SYSTEM,
	SCOPES
};

/* The checker takes this for SCOPE_GROUP, and notes that an atomic had it. */
#define SCOPE_OF_SUB_GROUP 4

enum {
	FENCE_LOCAL = 1,
	FENCE_GLOBAL = 2,
	FENCE_IMAGE = 4,
};

enum operation {
	OPERATION_NONE, /* it touches no memory */
	OPERATION_READ,
	OPERATION_WRITE,
	OPERATION_LOAD, /* from here on they are atomic */
	OPERATION_STORE,
	OPERATION_EXCHANGE,
	OPERATION_COMPARE_EXCHANGE,
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_AND,
	OPERATION_OR,
	OPERATION_XOR,
	OPERATION_NAND,
	OPERATION_MIN,
	OPERATION_MAX,
	OPERATION_UNSIGNED_MIN,
	OPERATION_UNSIGNED_MAX,
	OPERATION_FLOAT_ADD,
	OPERATION_FLOAT_SUBTRACT,
	OPERATION_FLOAT_MIN,
	OPERATION_FLOAT_MAX,
};

/* What an address was computed from. */
enum origin_kind {
	ORIGIN_UNKNOWN,
	ORIGIN_ARGUMENT,
	ORIGIN_VARIABLE,
	ORIGIN_CONSTANT,
	ORIGIN_MEMBER, /* an array in a structure */
	ORIGIN_ROW,    /* an array in an array */
};

enum site_flag {
	SITE_VOLATILE = 1 << 0,
	SITE_IN_BULK = 1 << 1,    /* of a vector or structure, of which parts may be unwritten */
	SITE_CARRIES = 1 << 2,    /* of a write that leaves unwritten bytes unwritten */
	SITE_WAITS = 1 << 3,      /* of a load in a loop that has no atomic store */
	SITE_ENDS_COPY = 1 << 4,  /* of wait_group_events() */
	SITE_OF_POINTER = 1 << 5, /* of a load, whose value may be unwritten as long as nobody follows it */
};

struct check_site {
	uint64_t origin_bytes;
	uint32_t place, origin_name; /* offsets into the program's text */
	uint32_t loop;               /* the site at the exits of the innermost loop around a poll, or 0 */
	uint16_t argument;
	uint16_t lanes; /* the elements of a vector that count; 0 for all */
	uint8_t lane_bytes, operation, origin, flags;
	uint32_t atomic_bytes;
};

/* The text follows the sites. Site 0 stands for none. */
struct check_program {
	uint64_t hash;
	uint32_t site_count, text_bytes;
	struct check_site sites[];
};

/* In the order of the work-item function's parameters. */
struct check_item {
#define CHECK_ITEM_FIELD(enumerator, name) uint64_t name;
	ITEM_VALUES_32(CHECK_ITEM_FIELD)
	ITEM_VALUES_64(CHECK_ITEM_FIELD)
	ITEM_POINTERS(CHECK_ITEM_FIELD)
#undef CHECK_ITEM_FIELD
};

struct check_kernel {
	void (*run_item)(const struct check_item *item, const void *kernarg);
	const struct check_program *program;
	uint64_t stack_bytes;
	uint64_t has_sub_groups;
};

/* A copy between global and local memory. The site of the source follows that of the destination. */
struct check_copy {
	char *to, *to_origin;
	char *from, *from_origin;
	uint64_t to_stride, from_stride, count, element_bytes;
};

/* An ndrange_t. */
struct check_range {
	uint32_t dimensions;
	uint64_t offset[3], size[3], group_size[3];
};

/* Numbers are passed as 64 bits. */
struct check_hooks {
	void (*run)(void *record, const struct host_launch *launch, const struct check_kernel *kernel);
	/* Returns the address to use, which is a harmless one if the access is out of bounds. */
	void *(*access)(uint64_t site, void *address, const void *origin, uint64_t bytes);
	/* Does the operation too, and returns the value before. */
	uint64_t (*atomic)(uint64_t site, void *address, const void *origin, uint64_t operand, uint64_t expected,
	                   uint64_t order, uint64_t failure_order, uint64_t scope);
	void (*fence)(uint64_t site, uint64_t flags, uint64_t order, uint64_t scope);
	void (*barrier)(uint64_t site, uint64_t flags, uint64_t scope);
	/* Before a function that all of a sub-group must call. At its first stop it pools what `flags` names. */
	void (*sub_group)(uint64_t site, uint64_t flags, uint64_t scope);
	const struct gathering *(*stop)(uint64_t number, uint64_t word);
	void (*copy)(uint64_t site, const struct check_copy *copy);
	/* Before a kernel enqueues a block, which the site names, or with no range a marker. It puts the child's record
	 * into the range, and returns what `enqueued` takes afterwards. */
	void *(*enqueue)(uint64_t site, uint64_t wait_count, const uint64_t *waits, struct check_range *range,
	                 uint64_t flags, uint64_t local_count, const uint64_t *local_bytes);
	void (*enqueued)(void *child, uint64_t status, const uint64_t *event);
	void (*capture)(uint64_t site, uint64_t pointer); /* by a block that is being enqueued */
	void (*make_user_event)(uint64_t handle);
	void (*set_user_event)(uint64_t handle, uint64_t status);
	/* Comes before an image's built-in function. Float coordinates are passed as their bits. */
	void (*pixel)(uint64_t site, const void *image, uint64_t sampler, uint64_t are_floats, uint64_t x, uint64_t y,
	              uint64_t z);
	void (*leave_loop)(uint64_t site);
	void (*signal)(uint64_t handle);
	void (*sleep)(uint64_t ns);
	/* While the word is `seen`. Returns for how long. */
	uint32_t (*doze)(const uint32_t *word, uint64_t is_shared, uint64_t seen, uint64_t ns);
	void (*note)(uint64_t site, uint64_t note, void *address, uint64_t number);
	/* A private variable in memory begins or ends. */
	void (*set_unwritten)(void *address, uint64_t bytes, uint64_t is_unwritten);
	/* One in a register is read. */
	void (*use_variable)(uint64_t site, uint64_t is_written);
};
