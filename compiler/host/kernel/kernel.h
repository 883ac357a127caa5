/* A kernel on its way to a host_kernel_entry.
 *
 * Its body becomes the work-item function, which has the item values as its first parameters and the kernel's
 * arguments after them. That is cut at the barriers into regions. The entry runs each region for all work-items of a
 * group, several at a time where the region has vector versions. */
#pragma once

#include "compiler/ir/local_constants.h"
#include "kernels/host/item_values.h"

#define ITEM_ENUMERATOR(enumerator, name) ITEM_##enumerator,

enum item_value {
	// clang-format off
	ITEM_VALUES_32(ITEM_ENUMERATOR)
	ITEM_VALUES_64(ITEM_ENUMERATOR)
	ITEM_POINTERS(ITEM_ENUMERATOR)
	/* The built-in functions do not see these. */
	ITEM_LANE,       /* the place in a vector of work-items */
	ITEM_REGION,     /* the region to run */
	ITEM_STATE,      /* what all work-items of the group brought over the last barrier */
	ITEM_NEXT_STATE, /* what they take over the next one */
	ITEM_VALUE_COUNT,
	// clang-format on
};

#define KERNARG_ALIGNMENT 16

/* A group's state begins with the 32-bit number of the region to run, or this. */
#define REGION_NONE (-1)

struct vector_version {
	LLVMValueRef function; /* takes the item values of its first lane; NULL if there is none */
	unsigned lanes;
};

/* The versions of a region whose lanes are neighbours in one dimension. */
struct vector_versions {
	struct vector_version general;
	struct vector_version fast; /* returns false if it leaves its work-items to the general one */
	bool scatters;              /* the lanes use distant addresses */
	const char *why_narrow;     /* if no version is wider than the general one */
};

enum direction {
	ALONG_X,
	ALONG_Y,
	DIRECTIONS
};

/* Where a value waits while a barrier is crossed. */
struct slot {
	LLVMTypeRef type;
	uint64_t offset;
	bool is_shared; /* in the group's state, not in the private segment */
};

struct region {
	LLVMBasicBlockRef start;                    /* in the work-item function */
	LLVMValueRef scalar;                        /* NULL if the vector versions leave nothing over */
	struct vector_versions vectors[DIRECTIONS]; /* along y only where that is much better */
	struct array successors;                    /* the regions that may follow */
	bool may_be_last;
	bool runs_once;           /* for the group, since all work-items would do the same */
	bool in_lockstep;         /* each call of a version, and of `scalar`, runs one sub-group */
	struct array saved_slots; /* the shared ones that it may store to */
	unsigned stage;           /* counts up from region to region */
	const char *why_scalar;   /* if there are none */
};

struct kernel_argument {
	LLVMTypeRef type; /* of the parameter */
	uint32_t offset, size, pointee_alignment;
	unsigned address_space; /* as in the kernel_arg_addr_space metadata */
	bool is_by_reference;   /* a structure, to which the parameter points */
	const char *name, *type_name, *base_type_name, *access, *qualifiers;
};

enum {
	SPACE_PRIVATE,
	SPACE_GLOBAL,
	SPACE_CONSTANT,
	SPACE_LOCAL,
	SPACE_GENERIC
};

struct kernel {
	const char *name;
	struct kernel_argument *arguments;
	unsigned argument_count;
	uint32_t hidden_offset;                                    /* where the hidden arguments begin */
	uint32_t required_size[DIMENSIONS], size_hint[DIMENSIONS]; /* zeros if not given */
	const char *vector_type_hint;
	bool needs_uniform_groups;

	LLVMValueRef item_function, entry;
	bool uses[ITEM_VALUE_COUNT];
	struct region *regions;
	unsigned region_count;
	bool stays_whole;      /* its regions have no versions, and the entry calls the work-item function */
	bool has_fixed_groups; /* its regions serve only groups of the required size */
	bool has_sub_groups;
	const char *why_rounds; /* NULL unless its sub-groups run one work-item at a time */
	uint64_t group_segment_bytes, private_segment_bytes, state_bytes;
	uint64_t stack_bytes; /* of one work-item's variables that are not in the private segment */
};

/* Newer clangs make a kernel a wrapper around a function with its body. This puts the body back. */
void unwrap_kernel(LLVMValueRef kernel);
/* Reads the arguments and attributes of the OpenCL kernel `source`. */
void kernel_describe(struct kernel *kernel, LLVMValueRef source);
/* Moves the body of `source` into the work-item function. Whatever needs item values must have been inlined. */
void kernel_make_item_function(struct kernel *kernel, LLVMValueRef source);
void limit_item_value(LLVMValueRef function, enum item_value value, uint64_t lowest, uint64_t end);
void kernel_reveal_volatile_ids(struct kernel *kernel);
void kernel_find_uses(struct kernel *kernel);
bool kernel_has_barriers(const struct kernel *kernel);
/* If not, neighbouring groups may run as one. */
bool kernel_tells_groups_apart(const struct kernel *kernel);

/* Gives the kernel's local variables their places in the group segment. */
void kernel_place_local_variables(struct kernel *kernel);
/* Finds the regions, and makes the work-item function run the one that ITEM_REGION names. */
bool kernel_split_at_barriers(struct kernel *kernel);
/* After vectorising, for which they must still be atomics. */
void unlock_local_atomics(LLVMValueRef function);
/* Only for a region that has been found not to wait. */
void drop_local_volatility(LLVMValueRef function);
void kernel_use_fixed_groups(struct kernel *kernel);
void kernel_plan_stages(struct kernel *kernel);
LLVMValueRef kernel_load_argument(const struct kernel_argument *argument, LLVMValueRef kernarg,
                                  LLVMValueRef group_segment);
void kernel_make_entry(struct kernel *kernel);

#define ITEM_VALUE_PREFIX "__tandem_item_"
#define BARRIER_FUNCTION "__tandem_barrier"
