#include "compiler/host/kernel/address_spaces.h"

#include <string.h>

#include "compiler/host/kernel/kernel.h"

enum space {
	IN_BUFFER = 1, /* one may be both global and constant */
	IN_LOCAL_MEMORY = 2,
	IN_PRIVATE_MEMORY = 4,
	ANYWHERE = IN_BUFFER | IN_LOCAL_MEMORY | IN_PRIVATE_MEMORY,
};

static bool is_derived(LLVMValueRef pointer)
{
	return LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) || LLVMIsAPHINode(pointer) ||
	       LLVMIsASelectInst(pointer);
}

static unsigned address_space_of(LLVMValueRef pointer)
{
	return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

struct array pointer_origins(LLVMValueRef pointer, bool while_generic)
{
	struct array sources = { 0 }, origins = { 0 };
	struct map seen = { 0 };
	array_push(&sources, pointer);
	array_for_each (LLVMValueRef, source, &sources) {
		if (!is_kind(LLVMTypeOf(source), LLVMPointerTypeKind) || map_get(&seen, source))
			continue;
		map_set(&seen, source, source);
		if (!is_derived(source) || (while_generic && address_space_of(source)))
			array_push(&origins, source);
		else
			for (int i = 0; i < LLVMGetNumOperands(source); i++)
				array_push(&sources, LLVMGetOperand(source, i));
	}
	return origins;
}

static enum space space_of_origin(LLVMValueRef origin)
{
	unsigned number = address_space_of(origin);
	if (number == GLOBAL_ADDRESS_SPACE || number == CONSTANT_ADDRESS_SPACE)
		return IN_BUFFER;
	if (number == LOCAL_ADDRESS_SPACE)
		return IN_LOCAL_MEMORY;
	LLVMValueRef function = LLVMIsAArgument(origin) ? LLVMGetParamParent(origin) : NULL;
	bool is_carried = function && (origin == LLVMGetParam(function, ITEM_PRIVATE_SEGMENT) ||
	                               origin == LLVMGetParam(function, ITEM_STATE) ||
	                               origin == LLVMGetParam(function, ITEM_NEXT_STATE));
	return is_carried || LLVMIsAAllocaInst(origin) ? IN_PRIVATE_MEMORY : ANYWHERE;
}

static enum space space_of(LLVMValueRef pointer)
{
	enum space space = 0;
	struct array origins = pointer_origins(pointer, true);
	array_for_each (LLVMValueRef, origin, &origins)
		space |= space_of_origin(origin);
	return space ? space : ANYWHERE;
}

bool is_in_buffer(LLVMValueRef pointer)
{
	return space_of(pointer) == IN_BUFFER;
}

LLVMValueRef parameter_behind(LLVMValueRef pointer)
{
	struct array origins = pointer_origins(pointer, false);
	return origins.count == 1 ? LLVMIsAArgument(origins.items[0]) : NULL;
}

bool is_restricted(LLVMValueRef parameter)
{
	return get_attribute(LLVMGetParamParent(parameter), parameter_number(parameter) + 1, "noalias");
}

bool are_apart(LLVMValueRef a, LLVMValueRef b)
{
	if (!(space_of(a) & space_of(b)))
		return true;
	LLVMValueRef first = parameter_behind(a), second = parameter_behind(b);
	return first && second && first != second && (is_restricted(first) || is_restricted(second));
}

static LLVMValueRef named_node(const char *name, LLVMValueRef domain)
{
	LLVMValueRef operands[] = { LLVMMDStringInContext(unit.context, name, strlen(name)), domain };
	return LLVMMDNodeInContext(unit.context, operands, domain ? 2 : 1);
}

static void add_scope(LLVMValueRef access, const char *kind, LLVMValueRef scope)
{
	LLVMValueRef list = LLVMGetMetadata(access, metadata_kind(kind));
	unsigned count = list ? LLVMGetMDNodeNumOperands(list) : 0;
	LLVMValueRef *scopes = scratch_new(LLVMValueRef, count + 1);
	if (list)
		LLVMGetMDNodeOperands(list, scopes);
	scopes[count] = scope;
	LLVMSetMetadata(access, metadata_kind(kind), LLVMMDNodeInContext(unit.context, scopes, count + 1));
}

void separate_address_spaces(LLVMValueRef function)
{
	LLVMValueRef local_memory = named_node("local memory", named_node("address spaces", NULL));
	for_each_in_function (instruction, function) {
		enum space space = is_plain_access(instruction) ? space_of(accessed_pointer(instruction)) : ANYWHERE;
		if (space == IN_BUFFER || space == IN_LOCAL_MEMORY)
			add_scope(instruction, space == IN_LOCAL_MEMORY ? "alias.scope" : "noalias", local_memory);
	}
}
