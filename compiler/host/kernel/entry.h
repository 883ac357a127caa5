/* What the files that write a kernel's host_kernel_entry share. Its loops go over groups, regions, rows and the
 * work-items of a row. */
#pragma once

#include "compiler/host/kernel/kernel.h"

enum {
	PARAMETER_LAUNCH,
	PARAMETER_GROUP_X,
	PARAMETER_GROUP_Y,
	PARAMETER_GROUP_Z,
	PARAMETER_COUNT,
	PARAMETERS
};

struct entry {
	const struct kernel *kernel;
	LLVMValueRef function, kernarg;
	LLVMValueRef *values;              /* the arguments for the next call of a region */
	LLVMValueRef first_id[DIMENSIONS]; /* the global id of the group's first work-item */
	bool has_fixed_group;              /* it is known to have the required size */
};

/* while (counter + step <= limit) { ...; counter += step; } */
struct loop {
	LLVMValueRef counter, value, next;
	LLVMBasicBlockRef test, exit;
};

static inline LLVMValueRef widen(LLVMValueRef value)
{
	return LLVMBuildZExt(unit.builder, value, unit.i64, "");
}

static inline LLVMValueRef narrow(LLVMValueRef value)
{
	return LLVMBuildTrunc(unit.builder, value, unit.i32, "");
}

/* entry_frame.c */
struct entry begin_function(const struct kernel *kernel, const char *name, LLVMTypeRef type);
/* Takes `span` groups from `group` on as one. */
void enter_group(struct entry *entry, unsigned dimension, LLVMValueRef group, LLVMValueRef span);
LLVMValueRef new_bytes(uint64_t count);
LLVMValueRef new_counter(LLVMTypeRef type);
struct loop begin_loop(LLVMValueRef counter, LLVMValueRef step, LLVMValueRef limit);
void end_loop(const struct loop *loop);

/* entry_rows.c */
void run_rows(struct entry *entry, const struct region *region, enum direction direction);
void run_region(struct entry *entry, unsigned index);
void run_first_item(struct entry *entry, unsigned index);

/* entry_regions.c */
void run_regions(struct entry *entry);
/* With one call of the work-item function, for whichever region is next. */
void run_whole(struct entry *entry);
