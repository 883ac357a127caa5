/* The start of an entry or a stage, where it reads the launch, and its variables and counted loops. */
#include <stddef.h>

#include "compiler/host/kernel/entry.h"
#include "compiler/host/kernel/metadata.h"
#include "kernels/abi/host_kernel.h"

struct loop begin_loop(LLVMValueRef counter, LLVMValueRef step, LLVMValueRef limit)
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

void end_loop(const struct loop *loop)
{
	LLVMBuildStore(unit.builder, loop->next, loop->counter);
	LLVMBuildBr(unit.builder, loop->test);
	build_at_end(loop->exit);
}

LLVMValueRef new_counter(LLVMTypeRef type)
{
	LLVMValueRef counter = build_variable(type);
	LLVMBuildStore(unit.builder, LLVMConstNull(type), counter);
	return counter;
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

LLVMValueRef new_bytes(uint64_t count)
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

void enter_group(struct entry *entry, unsigned dimension, LLVMValueRef group, LLVMValueRef span)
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

struct entry begin_function(const struct kernel *kernel, const char *name, LLVMTypeRef type)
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
