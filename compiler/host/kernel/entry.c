/* The host_kernel_entry of a kernel: the loops over groups, regions, rows and the work-items of a row. */
#include <stddef.h>

#include "compiler/host/kernel/kernel.h"
#include "compiler/host/kernel/metadata.h"
#include "compiler/ir/parts.h"
#include "kernels/abi/host_kernel.h"

#define LONG_VERSION 80

enum {
	PARAMETER_LAUNCH,
	PARAMETER_GROUP_X,
	PARAMETER_GROUP_Y,
	PARAMETER_GROUP_Z,
	PARAMETER_COUNT,
	PARAMETERS
};

/* A stage takes the first four of those and then these, and returns the region to go on with. */
enum {
	STAGE_REGION = PARAMETER_COUNT,
	STAGE_STATE,
	STAGE_EXCHANGE,
	STAGE_STACK_TOP,
	STAGE_PARAMETERS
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

static struct loop begin_loop(LLVMValueRef counter, LLVMValueRef step, LLVMValueRef limit)
{
	struct loop loop = { .counter = counter, .test = new_block("test"), .exit = new_block("exit") };
	LLVMBasicBlockRef body = new_block("body");
	LLVMBuildBr(unit.builder, loop.test);
	build_at_end(loop.test);
	loop.value = build_read(counter);
	loop.next = LLVMBuildNSWAdd(unit.builder, loop.value, step, "");
	LLVMBuildCondBr(unit.builder, LLVMBuildICmp(unit.builder, LLVMIntSLE, loop.next, limit, ""), body, loop.exit);
	build_at_end(body);
	return loop;
}

static void end_loop(const struct loop *loop)
{
	LLVMBuildStore(unit.builder, loop->next, loop->counter);
	LLVMBuildBr(unit.builder, loop->test);
	build_at_end(loop->exit);
}

static LLVMValueRef new_counter(LLVMTypeRef type)
{
	LLVMValueRef counter = build_variable(type);
	LLVMBuildStore(unit.builder, LLVMConstNull(type), counter);
	return counter;
}

static LLVMValueRef widen(LLVMValueRef value)
{
	return LLVMBuildZExt(unit.builder, value, unit.i64, "");
}

static LLVMValueRef narrow(LLVMValueRef value)
{
	return LLVMBuildTrunc(unit.builder, value, unit.i32, "");
}

#define LAUNCH_FIELD(entry, type, field)                                                                               \
	build_load_at(type, LLVMGetParam((entry)->function, PARAMETER_LAUNCH), offsetof(struct host_launch, field))

static LLVMValueRef launch_size(const struct entry *entry, size_t array_offset, unsigned dimension)
{
	LLVMValueRef launch = LLVMGetParam(entry->function, PARAMETER_LAUNCH);
	return build_load_at(unit.i32, launch, array_offset + dimension * sizeof(uint32_t));
}

/* The launcher fills in only those that the kernel uses. */
static LLVMValueRef hidden_argument(const struct entry *entry, enum item_value value, LLVMTypeRef type)
{
	uint32_t offset;
	return hidden_argument_offset(entry->kernel, value, &offset) ? build_load_at(type, entry->kernarg, offset)
	                                                             : LLVMConstNull(type);
}

LLVMValueRef kernel_load_argument(const struct kernel_argument *argument, LLVMValueRef kernarg,
                                  LLVMValueRef group_segment)
{
	if (argument->is_by_reference)
		return build_offset(kernarg, const_i64(argument->offset));
	if (argument->address_space != SPACE_LOCAL)
		return build_load_at(argument->type, kernarg, argument->offset);
	LLVMValueRef offset = widen(build_load_at(unit.i32, kernarg, argument->offset));
	LLVMValueRef segment = LLVMBuildAddrSpaceCast(unit.builder, group_segment, argument->type, "");
	return build_offset(segment, offset);
}

static LLVMValueRef new_bytes(uint64_t count)
{
	LLVMValueRef bytes = build_variable(LLVMArrayType2(unit.i8, count));
	LLVMSetAlignment(bytes, HOST_SEGMENT_ALIGNMENT);
	return bytes;
}

static void read_launch(struct entry *entry)
{
	const struct kernel *kernel = entry->kernel;
	LLVMValueRef *values = entry->values;
	entry->kernarg = LAUNCH_FIELD(entry, unit.pointer, kernarg);
	values[ITEM_GROUP_SEGMENT] = LAUNCH_FIELD(entry, unit.pointer, group_segment);
	values[ITEM_PRIVATE_SEGMENT] = LAUNCH_FIELD(entry, unit.pointer, private_segment);
	values[ITEM_SIGNAL_CHANGED] = LAUNCH_FIELD(entry, unit.pointer, signal_changed);
	values[ITEM_QUEUE] = LAUNCH_FIELD(entry, unit.pointer, queue);
	values[ITEM_DIMENSION_COUNT] = LAUNCH_FIELD(entry, unit.i32, dimensions);
	for (unsigned d = 0; d < DIMENSIONS; d++) {
		values[ITEM_GRID_SIZE_X + d] = launch_size(entry, offsetof(struct host_launch, grid_size), d);
		values[ITEM_ENQUEUED_SIZE_X + d] = launch_size(entry, offsetof(struct host_launch, group_size), d);
		values[ITEM_GROUP_COUNT_X + d] = launch_size(entry, offsetof(struct host_launch, group_count), d);
		values[ITEM_GLOBAL_OFFSET_X + d] = hidden_argument(entry, ITEM_GLOBAL_OFFSET_X + d, unit.i64);
	}
	values[ITEM_PRINTF_BUFFER] = hidden_argument(entry, ITEM_PRINTF_BUFFER, unit.pointer);
	values[ITEM_OUTBOX] = hidden_argument(entry, ITEM_OUTBOX, unit.pointer);
	for (unsigned i = 0; i < kernel->argument_count; i++)
		values[ITEM_VALUE_COUNT + i] =
		        kernel_load_argument(&kernel->arguments[i], entry->kernarg, values[ITEM_GROUP_SEGMENT]);

	values[ITEM_PRIVATE_SEGMENT_BYTES] = const_i64(kernel->private_segment_bytes * HOST_PRIVATE_SEGMENT_ITEMS);
	values[ITEM_STACK_TOP] = build_intrinsic("llvm.addressofreturnaddress", unit.pointer, NULL);
	values[ITEM_EXCHANGE] = new_bytes(ITEM_EXCHANGE_CELLS * sizeof(uint64_t));
	values[ITEM_STATE] = new_bytes(kernel->state_bytes);
	values[ITEM_NEXT_STATE] = new_bytes(kernel->state_bytes);
	values[ITEM_LANE] = const_i32(0);
}

/* Takes `span` groups from `group` on as one. */
static void enter_group(struct entry *entry, unsigned dimension, LLVMValueRef group, LLVMValueRef span)
{
	LLVMValueRef *values = entry->values;
	LLVMValueRef size = widen(values[ITEM_ENQUEUED_SIZE_X + dimension]);
	LLVMValueRef first = LLVMBuildNUWMul(unit.builder, group, size, "");
	LLVMValueRef bounds[] = {
		LLVMBuildNUWMul(unit.builder, span, size, ""),
		LLVMBuildNUWSub(unit.builder, widen(values[ITEM_GRID_SIZE_X + dimension]), first, ""),
	};
	values[ITEM_GROUP_ID_X + dimension] = narrow(group);
	values[ITEM_LOCAL_SIZE_X + dimension] = narrow(build_intrinsic("llvm.umin", unit.i64, bounds));
	if (entry->has_fixed_group)
		values[ITEM_LOCAL_SIZE_X + dimension] = const_i32(entry->kernel->required_size[dimension]);
	entry->first_id[dimension] = LLVMBuildAdd(unit.builder, values[ITEM_GLOBAL_OFFSET_X + dimension], first, "");
}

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

static void copy_slots(const struct array *slots, LLVMValueRef to, LLVMValueRef from)
{
	array_for_each (const struct slot *, slot, slots) {
		LLVMValueRef value = build_load_at(slot->type, from, slot->offset);
		LLVMSetAlignment(LLVMBuildStore(unit.builder, value, build_offset(to, const_i64(slot->offset))), 1);
	}
}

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
static void run_rows(struct entry *entry, const struct region *region, enum direction direction)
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

static void run_first_item(struct entry *entry, unsigned index)
{
	entry->values[ITEM_REGION] = const_i32(index);
	struct row row = begin_row(entry, ALONG_X, const_i64(0), const_i64(0), const_i64(0));
	call_version(entry, &row, entry->kernel->regions[index].scalar, const_i64(0));
}

static void run_region(struct entry *entry, unsigned index)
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

/* The regions from `first` to before `end`, in the function that is being written. */
struct stage {
	unsigned first, end;
	LLVMBasicBlockRef *starts, done;
	LLVMValueRef following; /* a variable: the region that comes after the stage */
};

static LLVMBasicBlockRef way_to(const struct entry *entry, const struct stage *stage, const struct region *region)
{
	unsigned index = region - entry->kernel->regions;
	return index >= stage->first && index < stage->end ? stage->starts[index - stage->first] : stage->done;
}

/* Only what the region may change is copied, and it leads only to where it may go. So a value lives no longer than in
 * the kernel itself. */
static void run_to_barrier(struct entry *entry, const struct stage *stage, unsigned index)
{
	const struct region *region = &entry->kernel->regions[index];
	LLVMValueRef state = entry->values[ITEM_STATE], next_state = entry->values[ITEM_NEXT_STATE];
	copy_slots(&region->saved_slots, next_state, state);
	LLVMBuildStore(unit.builder, const_i32(REGION_NONE), next_state);
	if (region->runs_once)
		run_first_item(entry, index);
	else
		run_region(entry, index);
	copy_slots(&region->saved_slots, state, next_state);

	const struct region *only =
	        region->successors.count == 1 && !region->may_be_last ? region->successors.items[0] : NULL;
	LLVMValueRef next = only ? const_i32(only - entry->kernel->regions) : build_load_at(unit.i32, next_state, 0);
	LLVMBuildStore(unit.builder, next, stage->following);
	LLVMValueRef choice = LLVMBuildSwitch(unit.builder, next, stage->done, region->successors.count);
	array_for_each (const struct region *, successor, &region->successors)
		LLVMAddCase(choice, const_i32(successor - entry->kernel->regions), way_to(entry, stage, successor));
}

/* Starts with `region`, which is one of those that `is_way_in` marks. Returns the region to go on with. */
static LLVMValueRef run_stage(struct entry *entry, struct stage stage, LLVMValueRef region, const bool *is_way_in)
{
	stage.starts = scratch_new(LLVMBasicBlockRef, stage.end - stage.first);
	stage.following = build_variable(unit.i32);
	stage.done = new_block("done");
	LLVMBasicBlockRef nowhere = new_block("nowhere");
	LLVMValueRef choice = LLVMBuildSwitch(unit.builder, region, nowhere, 1);
	build_at_end(nowhere);
	LLVMBuildUnreachable(unit.builder);
	for (unsigned i = stage.first; i < stage.end; i++) {
		stage.starts[i - stage.first] = new_block("region");
		if (is_way_in[i])
			LLVMAddCase(choice, const_i32(i), stage.starts[i - stage.first]);
	}
	for (unsigned i = stage.first; i < stage.end; i++) {
		build_at_end(stage.starts[i - stage.first]);
		run_to_barrier(entry, &stage, i);
	}
	build_at_end(stage.done);
	return build_read(stage.following);
}

static struct entry begin_function(const struct kernel *kernel, const char *name, LLVMTypeRef type)
{
	struct entry entry = {
		.kernel = kernel,
		.function = new_function(name, type),
		.values = scratch_new(LLVMValueRef, ITEM_VALUE_COUNT + kernel->argument_count),
	};
	LLVMSetLinkage(entry.function, LLVMInternalLinkage);
	build_at_end(LLVMAppendBasicBlockInContext(unit.context, entry.function, "entry"));
	read_launch(&entry);
	return entry;
}

static LLVMValueRef make_stage_function(const struct kernel *kernel, struct stage stage, const bool *is_way_in)
{
	LLVMTypeRef parameters[STAGE_PARAMETERS] = { unit.pointer, unit.i32,     unit.i32,     unit.i32,
		                                     unit.i32,     unit.pointer, unit.pointer, unit.pointer };
	struct entry entry =
	        begin_function(kernel, text_format("%s.stage%u", kernel->name, kernel->regions[stage.first].stage),
	                       LLVMFunctionType(unit.i32, parameters, STAGE_PARAMETERS, false));
	add_attribute(entry.function, STAGE_STATE + 1, "noalias", 0);
	add_attribute(entry.function, STAGE_STATE + 1, "dereferenceable", kernel->state_bytes);
	add_attribute(entry.function, STAGE_EXCHANGE + 1, "noalias", 0);
	entry.has_fixed_group = kernel->has_fixed_groups;
	entry.values[ITEM_STATE] = LLVMGetParam(entry.function, STAGE_STATE);
	entry.values[ITEM_EXCHANGE] = LLVMGetParam(entry.function, STAGE_EXCHANGE);
	entry.values[ITEM_STACK_TOP] = LLVMGetParam(entry.function, STAGE_STACK_TOP);
	for (unsigned d = 0; d < DIMENSIONS; d++)
		enter_group(&entry, d, widen(LLVMGetParam(entry.function, PARAMETER_GROUP_X + d)), const_i64(1));
	LLVMBuildRet(unit.builder, run_stage(&entry, stage, LLVMGetParam(entry.function, STAGE_REGION), is_way_in));
	return entry.function;
}

static void call_stages(const struct entry *entry, const bool *is_way_in)
{
	const struct kernel *kernel = entry->kernel;
	LLVMValueRef *values = entry->values, region = new_counter(unit.i32);
	LLVMBasicBlockRef choose = new_block("choose"), done = new_block("done");
	LLVMBuildBr(unit.builder, choose);
	build_at_end(choose);
	LLVMValueRef arguments[STAGE_PARAMETERS] = {
		LLVMGetParam(entry->function, PARAMETER_LAUNCH),
		values[ITEM_GROUP_ID_X],
		values[ITEM_GROUP_ID_Y],
		values[ITEM_GROUP_ID_Z],
		build_read(region),
		values[ITEM_STATE],
		values[ITEM_EXCHANGE],
		values[ITEM_STACK_TOP],
	};
	LLVMValueRef choice = LLVMBuildSwitch(unit.builder, arguments[STAGE_REGION], done, 1);
	for (struct stage stage = { 0 }; stage.first < kernel->region_count; stage.first = stage.end) {
		LLVMBasicBlockRef block = LLVMInsertBasicBlockInContext(unit.context, done, "stage");
		for (; stage.end < kernel->region_count &&
		       kernel->regions[stage.end].stage == kernel->regions[stage.first].stage;
		     stage.end++)
			if (is_way_in[stage.end])
				LLVMAddCase(choice, const_i32(stage.end), block);
		LLVMValueRef function = make_stage_function(kernel, stage, is_way_in);
		build_at_end(block);
		LLVMBuildStore(unit.builder, build_call(function, arguments), region);
		LLVMBuildBr(unit.builder, choose);
	}
	build_at_end(done);
}

static void run_regions(struct entry *entry)
{
	const struct kernel *kernel = entry->kernel;
	const struct region *last = &kernel->regions[kernel->region_count - 1];
	bool *is_way_in = scratch_new(bool, kernel->region_count);
	is_way_in[0] = true;
	for (const struct region *region = kernel->regions; region <= last; region++)
		array_for_each (const struct region *, next, &region->successors)
			is_way_in[next - kernel->regions] |= next->stage != region->stage;
	if (last->stage)
		call_stages(entry, is_way_in);
	else
		run_stage(entry, (struct stage){ .end = kernel->region_count }, const_i32(0), is_way_in);
}

/* With one call of the work-item function, for whichever region is next. */
static void run_whole(struct entry *entry)
{
	LLVMValueRef state = entry->values[ITEM_STATE], next_state = entry->values[ITEM_NEXT_STATE];
	LLVMBasicBlockRef barrier = new_block("barrier"), done = new_block("done");
	LLVMBuildStore(unit.builder, const_i32(0), next_state);
	LLVMBuildBr(unit.builder, barrier);

	build_at_end(barrier);
	LLVMBuildMemCpy(unit.builder, state, 1, next_state, 1, const_i64(entry->kernel->state_bytes));
	LLVMBuildStore(unit.builder, const_i32(REGION_NONE), next_state);
	entry->values[ITEM_REGION] = build_load_at(unit.i32, state, 0);
	run_rows(entry, &(struct region){ .scalar = entry->kernel->item_function }, ALONG_X);
	LLVMValueRef next = build_load_at(unit.i32, next_state, 0);
	LLVMBuildCondBr(unit.builder, LLVMBuildICmp(unit.builder, LLVMIntEQ, next, const_i32(REGION_NONE), ""), done,
	                barrier);
	build_at_end(done);
}

/* OpenCL launches no other groups, but an HSA program can. They are not worth the time to optimise for. */
static void run_fixed_group(struct entry *entry, LLVMValueRef any_group)
{
	LLVMValueRef *values = entry->values, fits = const_like(unit.i1, true);
	for (unsigned d = 0; d < DIMENSIONS; d++) {
		LLVMValueRef size = const_i32(entry->kernel->required_size[d]);
		fits = LLVMBuildAnd(unit.builder, fits,
		                    LLVMBuildICmp(unit.builder, LLVMIntEQ, values[ITEM_LOCAL_SIZE_X + d], size, ""),
		                    "");
		values[ITEM_LOCAL_SIZE_X + d] = size;
	}
	LLVMBasicBlockRef fixed = new_block("fixed"), other = new_block("other"), done = new_block("ran");
	build_likely_branch(fits, fixed, other);
	build_at_end(other);
	build_call(any_group,
	           (LLVMValueRef[]){ LLVMGetParam(entry->function, PARAMETER_LAUNCH), values[ITEM_GROUP_ID_X],
	                             values[ITEM_GROUP_ID_Y], values[ITEM_GROUP_ID_Z], const_i32(1) });
	LLVMBuildBr(unit.builder, done);
	build_at_end(fixed);
	entry->has_fixed_group = true;
	run_regions(entry);
	LLVMBuildBr(unit.builder, done);
	build_at_end(done);
}

/* How many groups run as one. That gives long rows, but would undo the tiling of a kernel that walks down columns. So
 * such a kernel keeps its groups, unless they are flat or their rows leave work-items over. */
static LLVMValueRef group_span(const struct entry *entry, LLVMValueRef count)
{
	const struct vector_versions *versions = &entry->kernel->regions[0].vectors[ALONG_X];
	if (kernel_tells_groups_apart(entry->kernel) || !versions->general.function)
		return const_i64(1);
	if (!versions->scatters)
		return count;
	LLVMValueRef is_flat =
	        LLVMBuildICmp(unit.builder, LLVMIntEQ, entry->values[ITEM_LOCAL_SIZE_Y], const_i32(1), "");
	LLVMValueRef rest = LLVMBuildAnd(unit.builder, entry->values[ITEM_ENQUEUED_SIZE_X],
	                                 const_i32(versions->general.lanes - 1), "");
	LLVMValueRef joins = LLVMBuildOr(unit.builder, is_flat, LLVMBuildIsNotNull(unit.builder, rest, ""), "");
	return LLVMBuildSelect(unit.builder, joins, count, const_i64(1), "");
}

static void run_groups(struct entry *entry, LLVMValueRef any_group)
{
	for (unsigned d = 1; d < DIMENSIONS; d++)
		enter_group(entry, d, widen(LLVMGetParam(entry->function, PARAMETER_GROUP_X + d)), const_i64(1));
	LLVMValueRef first = widen(LLVMGetParam(entry->function, PARAMETER_GROUP_X));
	LLVMValueRef count = widen(LLVMGetParam(entry->function, PARAMETER_COUNT));
	LLVMValueRef span = group_span(entry, count);
	if (span == count) {
		enter_group(entry, 0, first, span);
		run_region(entry, 0);
		return;
	}

	struct loop groups = begin_loop(new_counter(unit.i64), span, count);
	enter_group(entry, 0, LLVMBuildNUWAdd(unit.builder, first, groups.value, ""), span);
	if (!kernel_has_barriers(entry->kernel))
		run_region(entry, 0);
	else if (entry->kernel->stays_whole)
		run_whole(entry);
	else if (any_group)
		run_fixed_group(entry, any_group);
	else
		run_regions(entry);
	end_loop(&groups);
}

static LLVMValueRef make_entry(const struct kernel *kernel, const char *suffix, LLVMValueRef any_group)
{
	LLVMTypeRef parameters[PARAMETERS] = { unit.pointer, unit.i32, unit.i32, unit.i32, unit.i32 };
	struct entry entry = begin_function(kernel, text_format("%s.%s", kernel->name, suffix),
	                                    LLVMFunctionType(unit.none, parameters, PARAMETERS, false));
	run_groups(&entry, any_group);
	LLVMBuildRetVoid(unit.builder);
	return entry.function;
}

static void leave_unoptimised(LLVMValueRef function)
{
	set_inlining(function, false);
	add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
}

void kernel_make_entry(struct kernel *kernel)
{
	LLVMValueRef any_group = NULL;
	if (kernel->has_fixed_groups) {
		struct kernel whole = *kernel;
		whole.stays_whole = true;
		any_group = make_entry(&whole, "any_group", NULL);
		leave_unoptimised(any_group);
		leave_unoptimised(kernel->item_function);
	}
	kernel->entry = make_entry(kernel, "entry", any_group);
}
