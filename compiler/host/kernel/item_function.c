/* From a kernel to its work-item function. */
#include <string.h>

#include "compiler/host/kernel/address_spaces.h"
#include "compiler/host/kernel/kernel.h"
#include "kernels/abi/host_kernel.h"

#define ITEM_NAME(enumerator, name) [ITEM_##enumerator] = ITEM_VALUE_PREFIX #name,
#define ITEM_TYPE(enumerator, name) types[ITEM_##enumerator] = type;

static const char *const item_names[ITEM_VALUE_COUNT] = { ITEM_VALUES_32(ITEM_NAME) ITEM_VALUES_64(ITEM_NAME)
	                                                          ITEM_POINTERS(ITEM_NAME) };

static LLVMTypeRef item_function_type(const struct kernel *kernel)
{
	unsigned count = ITEM_VALUE_COUNT + kernel->argument_count;
	LLVMTypeRef *types = scratch_new(LLVMTypeRef, count);
	LLVMTypeRef type = unit.i32;
	ITEM_VALUES_32(ITEM_TYPE)
	types[ITEM_LANE] = types[ITEM_REGION] = type;
	type = unit.i64;
	ITEM_VALUES_64(ITEM_TYPE)
	type = unit.pointer;
	ITEM_POINTERS(ITEM_TYPE)
	types[ITEM_STATE] = types[ITEM_NEXT_STATE] = type;
	for (unsigned i = 0; i < kernel->argument_count; i++)
		types[ITEM_VALUE_COUNT + i] = kernel->arguments[i].type;
	return LLVMFunctionType(unit.none, types, count, false);
}

static LLVMValueRef wrapped_body(LLVMValueRef kernel)
{
	const char *name = text_format(KERNEL_BODY_PREFIX "%s", ir_name(kernel));
	for_each_in_function (instruction, kernel) {
		LLVMValueRef callee = callee_of(instruction);
		if (calls(instruction, name) && LLVMGlobalGetValueType(callee) == LLVMGlobalGetValueType(kernel))
			return callee;
	}
	return NULL;
}

void unwrap_kernel(LLVMValueRef kernel)
{
	LLVMValueRef body = wrapped_body(kernel);
	if (!body)
		return;
	LLVMValueRef wrapper = new_function_like(kernel, "wrapper", unit.none);
	move_body(wrapper, kernel);
	LLVMDeleteFunction(wrapper);
	move_body(kernel, body);
	for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
		LLVMReplaceAllUsesWith(LLVMGetParam(body, i), LLVMGetParam(kernel, i));
	LLVMReplaceAllUsesWith(body, kernel);
	LLVMDeleteFunction(body);
}

/* A work-item may change its structure. The optimiser drops the copy if it does not. */
static LLVMValueRef copy_structure(LLVMValueRef function, unsigned index, LLVMValueRef source, unsigned source_index)
{
	add_attribute(function, index + 1, "noalias", 0);
	add_attribute(function, index + 1, "readonly", 0);
	LLVMTypeRef type = LLVMGetTypeAttributeValue(get_attribute(source, source_index + 1, "byval"));
	LLVMAttributeRef alignment = get_attribute(source, source_index + 1, "align");

	build_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
	LLVMValueRef copy = build_variable(type);
	if (alignment)
		LLVMSetAlignment(copy, LLVMGetEnumAttributeValue(alignment));
	add_attribute(function, index + 1, "align", MIN(LLVMGetAlignment(copy), KERNARG_ALIGNMENT));
	if (size_of(type))
		add_attribute(function, index + 1, "dereferenceable", size_of(type));
	LLVMBuildMemCpy(unit.builder, copy, 1, LLVMGetParam(function, index), 1, const_i64(size_of(type)));
	return copy;
}

static void connect_arguments(const struct kernel *kernel, LLVMValueRef source)
{
	for (unsigned i = 0; i < kernel->argument_count; i++) {
		unsigned index = ITEM_VALUE_COUNT + i;
		LLVMValueRef value = LLVMGetParam(kernel->item_function, index);
		if (kernel->arguments[i].is_by_reference)
			value = copy_structure(kernel->item_function, index, source, i);
		else if (get_attribute(source, i + 1, "noalias"))
			add_attribute(kernel->item_function, index + 1, "noalias", 0);
		LLVMReplaceAllUsesWith(LLVMGetParam(source, i), value);
	}
}

/* A required group size settles some values before the launch. */
static LLVMValueRef item_value(const struct kernel *kernel, enum item_value value)
{
	for (unsigned d = 0; d < DIMENSIONS && kernel->required_size[d]; d++) {
		if (value == ITEM_ENQUEUED_SIZE_X + d ||
		    (value == ITEM_LOCAL_SIZE_X + d && kernel->needs_uniform_groups))
			return const_i32(kernel->required_size[d]);
		if (value == ITEM_LOCAL_ID_X + d && kernel->required_size[d] == 1)
			return const_i32(0);
	}
	return LLVMGetParam(kernel->item_function, value);
}

static void connect_item_values(const struct kernel *kernel)
{
	for (enum item_value value = 0; value < ITEM_VALUE_COUNT; value++) {
		LLVMValueRef reader = item_names[value] ? LLVMGetNamedFunction(unit.module, item_names[value]) : NULL;
		if (!reader)
			continue;
		struct array readings = users_of(reader);
		array_for_each (LLVMValueRef, call, &readings)
			if (function_of(call) == kernel->item_function)
				replace_instruction(call, item_value(kernel, value));
	}
}

void limit_item_value(LLVMValueRef function, enum item_value value, uint64_t lowest, uint64_t end)
{
	unsigned kind = LLVMGetEnumAttributeKindForName("range", strlen("range"));
	unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetParam(function, value)));
	LLVMAddAttributeAtIndex(function, value + 1,
	                        LLVMCreateConstantRangeAttribute(unit.context, kind, bits, &lowest, &end));
}

/* Knowing that they are small, the optimiser can tell that unsigned indices do not wrap around. Groups that run as
 * one have larger values, but only if the kernel does not use them. */
static void limit_local_values(const struct kernel *kernel)
{
	for (unsigned d = 0; d < DIMENSIONS; d++) {
		uint64_t size = kernel->required_size[d] ? kernel->required_size[d] : HOST_MAX_GROUP_SIZE;
		size = MIN(size, HOST_MAX_GROUP_SIZE);
		limit_item_value(kernel->item_function, ITEM_LOCAL_ID_X + d, 0, size);
		limit_item_value(kernel->item_function, ITEM_LOCAL_SIZE_X + d, 1, size + 1);
	}
	limit_item_value(kernel->item_function, ITEM_LINEAR_ID, 0, HOST_MAX_GROUP_SIZE);
}

void kernel_make_item_function(struct kernel *kernel, LLVMValueRef source)
{
	kernel->item_function = new_function(text_format("%s.item", kernel->name), item_function_type(kernel));
	add_attribute(kernel->item_function, LLVMAttributeFunctionIndex, "convergent", 0);
	move_body(kernel->item_function, source);
	connect_arguments(kernel, source);
	connect_item_values(kernel);
	limit_local_values(kernel);
	separate_address_spaces(kernel->item_function);
}

void kernel_find_uses(struct kernel *kernel)
{
	for (enum item_value value = 0; value < ITEM_VALUE_COUNT; value++)
		kernel->uses[value] = LLVMGetFirstUse(LLVMGetParam(kernel->item_function, value));
}

bool kernel_has_barriers(const struct kernel *kernel)
{
	return kernel->region_count > 1;
}

bool kernel_tells_groups_apart(const struct kernel *kernel)
{
	static const enum item_value telling[] = {
		ITEM_LOCAL_ID_X, ITEM_GROUP_ID_X, ITEM_LOCAL_SIZE_X, ITEM_LINEAR_ID, ITEM_GROUP_SEGMENT,
	};
	for (unsigned i = 0; i < ARRAY_SIZE(telling); i++)
		if (kernel->uses[telling[i]])
			return true;
	for (unsigned i = 0; i < kernel->argument_count; i++)
		if (kernel->arguments[i].address_space == SPACE_LOCAL)
			return true;
	return kernel_has_barriers(kernel) || kernel->has_sub_groups;
}
