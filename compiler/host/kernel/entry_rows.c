/* The loops that run one region for all work-items of a group, with the widest versions that fit. */
#include "compiler/host/kernel/entry.h"
#include "compiler/ir/parts.h"
#include "kernels/abi/host_kernel.h"

#define LONG_VERSION 80

static void set_id(struct entry *entry, unsigned dimension, LLVMValueRef local_id)
{
	LLVMValueRef global_id = LLVMBuildAdd(unit.builder, entry->first_id[dimension], local_id, "");
	entry->values[ITEM_LOCAL_ID_X + dimension] = narrow(local_id);
	entry->values[ITEM_GLOBAL_ID_LOW_X + dimension] = narrow(global_id);
	entry->values[ITEM_GLOBAL_ID_HIGH_X + dimension] =
	        narrow(LLVMBuildLShr(unit.builder, global_id, const_i64(32), ""));
}

/* A line of a group's work-items. */
struct row {
	enum direction direction;
	LLVMValueRef place;       /* a counter */
	LLVMValueRef first, step; /* of the linear ids */
	LLVMBasicBlockRef done;
};

static LLVMValueRef copy_of_state(const struct entry *entry, enum item_value state)
{
	LLVMValueRef copy = new_bytes(entry->kernel->state_bytes);
	LLVMBuildMemCpy(unit.builder, copy, 1, entry->values[state], 1, const_i64(entry->kernel->state_bytes));
	return copy;
}

/* It gets copies of the states, so that the others can stay in registers. */
static LLVMValueRef call_out_of_line(const struct entry *entry, LLVMValueRef function)
{
	LLVMValueRef *values = scratch_new(LLVMValueRef, LLVMCountParams(function));
	for (unsigned i = 0; i < LLVMCountParams(function); i++) {
		bool is_unused = i < ITEM_VALUE_COUNT && !LLVMGetFirstUse(LLVMGetParam(function, i));
		values[i] = is_unused ? LLVMGetPoison(LLVMTypeOf(entry->values[i])) : entry->values[i];
	}
	values[ITEM_STATE] = copy_of_state(entry, ITEM_STATE);
	values[ITEM_NEXT_STATE] = copy_of_state(entry, ITEM_NEXT_STATE);
	LLVMValueRef call = build_call(function, values);
	LLVMBuildMemCpy(unit.builder, entry->values[ITEM_NEXT_STATE], 1, values[ITEM_NEXT_STATE], 1,
	                const_i64(entry->kernel->state_bytes));
	return call;
}

/* LLVM would search long for the best pointers to step along a row with, which gains nothing in long code. */
static LLVMValueRef hide_counter(LLVMValueRef place, LLVMValueRef version)
{
	if (LLVMIsConstant(place) || work_of(version) < LONG_VERSION)
		return place;
	return build_intrinsic("llvm.expect", unit.i64, (LLVMValueRef[]){ place, const_i64(0) });
}

static LLVMValueRef call_version(struct entry *entry, const struct row *row, LLVMValueRef function, LLVMValueRef place)
{
	if (!entry->has_fixed_group)
		place = hide_counter(place, function);
	set_id(entry, row->direction, place);
	LLVMValueRef distance = LLVMBuildNUWMul(unit.builder, place, row->step, "");
	entry->values[ITEM_LINEAR_ID] = narrow(LLVMBuildNUWAdd(unit.builder, row->first, distance, ""));
	return !entry->kernel->stays_whole && function_is(function, "noinline") ? call_out_of_line(entry, function)
	                                                                        : build_call(function, entry->values);
}

static LLVMValueRef local_size(const struct entry *entry, unsigned dimension)
{
	return widen(entry->values[ITEM_LOCAL_SIZE_X + dimension]);
}

/* A row is often a single vector, and then the jumps over the narrower versions would take longer than its work. */
static void expect_end_of_row(const struct entry *entry, const struct row *row)
{
	LLVMValueRef length = local_size(entry, row->direction);
	LLVMBasicBlockRef rest = new_block("rest");
	build_likely_branch(LLVMBuildICmp(unit.builder, LLVMIntEQ, build_read(row->place), length, ""), row->done,
	                    rest);
	build_at_end(rest);
}

/* As long as the fast version accepts, then once the general one, and so on while a vector fits. */
static void run_vectors(struct entry *entry, const struct row *row, const struct vector_versions *versions,
                        LLVMValueRef limit)
{
	if (limit == const_i64(versions->general.lanes) && !versions->fast.function) {
		call_version(entry, row, versions->general.function, const_i64(0));
		LLVMBuildStore(unit.builder, limit, row->place);
		return;
	}
	LLVMBasicBlockRef again = new_block("vectors");
	LLVMBuildBr(unit.builder, again);
	build_at_end(again);
	if (versions->fast.function) {
		struct loop fast = begin_loop(row->place, const_i64(versions->fast.lanes), limit);
		LLVMBasicBlockRef accepted = new_block("accepted");
		LLVMBuildCondBr(unit.builder, call_version(entry, row, versions->fast.function, fast.value), accepted,
		                fast.exit);
		build_at_end(accepted);
		end_loop(&fast);
		expect_end_of_row(entry, row);
	}
	struct loop general = begin_loop(row->place, const_i64(versions->general.lanes), limit);
	call_version(entry, row, versions->general.function, general.value);
	general.test = again;
	end_loop(&general);
}

/* The vector versions count on global ids that fit an int. */
static LLVMValueRef vector_limit(LLVMValueRef first_id, LLVMValueRef length)
{
	LLVMValueRef room = LLVMBuildSub(unit.builder, const_i64(INT32_MAX), length, "");
	LLVMValueRef fits = LLVMBuildAnd(unit.builder, LLVMBuildICmp(unit.builder, LLVMIntSLE, first_id, room, ""),
	                                 LLVMBuildICmp(unit.builder, LLVMIntSGE, first_id, const_i64(0), ""), "");
	return LLVMBuildSelect(unit.builder, fits, length, const_i64(0), "");
}

/* Those that begin in the row. One that does not end there takes the first work-items of the next. */
static void run_sub_groups(struct entry *entry, const struct region *region, const struct row *row, LLVMValueRef length)
{
	LLVMValueRef last_lane = const_i64(HOST_SUB_GROUP_SIZE - 1);
	LLVMValueRef taken = LLVMBuildAnd(unit.builder, LLVMBuildNeg(unit.builder, row->first, ""), last_lane, "");
	LLVMBuildStore(unit.builder, taken, row->place);
	run_vectors(entry, row, &region->vectors[ALONG_X],
	            LLVMBuildSelect(unit.builder, LLVMBuildIsNull(unit.builder, taken, ""),
	                            vector_limit(entry->first_id[ALONG_X], length), const_i64(0), ""));
	struct loop rest = begin_loop(row->place, const_i64(HOST_SUB_GROUP_SIZE),
	                              LLVMBuildAdd(unit.builder, length, last_lane, ""));
	call_version(entry, row, region->scalar, rest.value);
	end_loop(&rest);
}

static void run_versions(struct entry *entry, const struct region *region, const struct row *row)
{
	LLVMValueRef length = local_size(entry, row->direction);
	const struct vector_versions *versions = &region->vectors[row->direction];
	if (region->in_lockstep) {
		run_sub_groups(entry, region, row, length);
		return;
	}
	if (!region->scalar) {
		run_vectors(entry, row, versions, length);
		return;
	}
	if (versions->general.function)
		run_vectors(entry, row, versions, vector_limit(entry->first_id[row->direction], length));
	struct loop rest = begin_loop(row->place, const_i64(1), length);
	call_version(entry, row, region->scalar, rest.value);
	end_loop(&rest);
}

static void run_row(struct entry *entry, const struct region *region, struct row *row)
{
	row->done = new_block("row.done");
	run_versions(entry, region, row);
	LLVMBuildBr(unit.builder, row->done);
	build_at_end(row->done);
}

/* Row `number` is the one at `beside` in the other of x and y, and at `z`. */
static struct row begin_row(struct entry *entry, enum direction direction, LLVMValueRef number, LLVMValueRef beside,
                            LLVMValueRef z)
{
	set_id(entry, direction == ALONG_X ? 1 : 0, beside);
	set_id(entry, 2, z);
	struct row row = { .direction = direction, .place = new_counter(unit.i64) };
	LLVMValueRef width = local_size(entry, 0);
	if (direction == ALONG_X) {
		row.first = LLVMBuildNUWMul(unit.builder, number, width, "");
		row.step = const_i64(1);
	} else {
		LLVMValueRef plane = LLVMBuildNUWMul(unit.builder, width, local_size(entry, 1), "");
		row.first = LLVMBuildNUWAdd(unit.builder, LLVMBuildNUWMul(unit.builder, z, plane, ""), beside, "");
		row.step = width;
	}
	return row;
}

/* One loop serves both other dimensions, since every loop costs registers and time to compile. */
void run_rows(struct entry *entry, const struct region *region, enum direction direction)
{
	LLVMValueRef per_plane = local_size(entry, direction == ALONG_X ? 1 : 0);
	LLVMValueRef count = LLVMBuildNUWMul(unit.builder, per_plane, local_size(entry, 2), "");
	if (count == const_i64(1)) {
		struct row only = begin_row(entry, direction, const_i64(0), const_i64(0), const_i64(0));
		run_row(entry, region, &only);
		return;
	}
	LLVMValueRef beside = new_counter(unit.i64), z = new_counter(unit.i64);

	struct loop rows = begin_loop(new_counter(unit.i64), const_i64(1), count);
	struct row row = begin_row(entry, direction, rows.value, build_read(beside), build_read(z));
	run_row(entry, region, &row);
	LLVMValueRef next = LLVMBuildNUWAdd(unit.builder, build_read(beside), const_i64(1), "");
	LLVMValueRef wraps = LLVMBuildICmp(unit.builder, LLVMIntEQ, next, per_plane, "");
	LLVMBuildStore(unit.builder, LLVMBuildSelect(unit.builder, wraps, const_i64(0), next, ""), beside);
	LLVMBuildStore(unit.builder, LLVMBuildNUWAdd(unit.builder, build_read(z), widen(wraps), ""), z);
	end_loop(&rows);
}

void run_first_item(struct entry *entry, unsigned index)
{
	entry->values[ITEM_REGION] = const_i32(index);
	struct row row = begin_row(entry, ALONG_X, const_i64(0), const_i64(0), const_i64(0));
	call_version(entry, &row, entry->kernel->regions[index].scalar, const_i64(0));
}

void run_region(struct entry *entry, unsigned index)
{
	const struct region *region = &entry->kernel->regions[index];
	const struct vector_version *along_y = &region->vectors[ALONG_Y].general;
	entry->values[ITEM_REGION] = const_i32(index);
	if (!along_y->function || entry->has_fixed_group) {
		run_rows(entry, region, along_y->function ? ALONG_Y : ALONG_X);
		return;
	}
	LLVMBasicBlockRef blocks[DIRECTIONS] = { new_block("along.x"), new_block("along.y") }, done = new_block("ran");
	LLVMValueRef is_tall =
	        LLVMBuildICmp(unit.builder, LLVMIntUGE, local_size(entry, 1), const_i64(along_y->lanes), "");
	LLVMBuildCondBr(unit.builder, is_tall, blocks[ALONG_Y], blocks[ALONG_X]);
	for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
		build_at_end(blocks[direction]);
		run_rows(entry, region, direction);
		LLVMBuildBr(unit.builder, done);
	}
	build_at_end(done);
}
