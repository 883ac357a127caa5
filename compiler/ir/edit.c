#include "compiler/ir/edit.h"

#include <limits.h>
#include <string.h>

struct unit unit;

void unit_begin(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	LLVMContextRef context = LLVMGetModuleContext(module);
	unit = (struct unit){
		.module = module,
		.context = context,
		.machine = machine,
		.layout = LLVMGetModuleDataLayout(module),
		.builder = LLVMCreateBuilderInContext(context),
		.i1 = LLVMInt1TypeInContext(context),
		.i8 = LLVMInt8TypeInContext(context),
		.i32 = LLVMInt32TypeInContext(context),
		.i64 = LLVMInt64TypeInContext(context),
		.pointer = LLVMPointerTypeInContext(context, 0),
		.none = LLVMVoidTypeInContext(context),
	};
}

bool name_starts_with(LLVMValueRef value, const char *prefix)
{
	return text_starts_with(ir_name(value), prefix);
}

LLVMValueRef const_i32(int64_t value)
{
	return const_like(unit.i32, value);
}

LLVMValueRef const_i64(int64_t value)
{
	return const_like(unit.i64, value);
}

LLVMValueRef const_like(LLVMTypeRef type, int64_t value)
{
	unsigned bits = LLVMGetIntTypeWidth(element_type(type));
	uint64_t pattern = bits < 64 ? value & ((UINT64_C(1) << bits) - 1) : (uint64_t)value;
	LLVMValueRef element = LLVMConstInt(element_type(type), pattern, bits >= 64);
	if (!is_vector(type))
		return element;
	LLVMValueRef *elements = scratch_new(LLVMValueRef, element_count(type));
	for (unsigned i = 0; i < element_count(type); i++)
		elements[i] = element;
	return LLVMConstVector(elements, element_count(type));
}

uint64_t size_of(LLVMTypeRef type)
{
	return LLVMABISizeOfType(unit.layout, type);
}

bool fills_its_bytes(LLVMTypeRef type)
{
	return LLVMSizeOfTypeInBits(unit.layout, type) == size_of(type) * CHAR_BIT;
}

bool is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
	return LLVMGetTypeKind(type) == kind;
}

bool is_vector(LLVMTypeRef type)
{
	return is_kind(type, LLVMVectorTypeKind);
}

LLVMTypeRef element_type(LLVMTypeRef type)
{
	return is_vector(type) ? LLVMGetElementType(type) : type;
}

unsigned element_count(LLVMTypeRef type)
{
	return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

LLVMTypeRef with_element(LLVMTypeRef type, LLVMTypeRef element)
{
	return is_vector(type) ? LLVMVectorType(element, element_count(type)) : element;
}

struct array users_of(LLVMValueRef value)
{
	struct array users = { 0 };
	for_each_use (use, value)
		array_push(&users, LLVMGetUser(use));
	return users;
}

unsigned parameter_number(LLVMValueRef parameter)
{
	unsigned number = 0;
	while ((parameter = LLVMGetPreviousParam(parameter)))
		number++;
	return number;
}

LLVMValueRef function_of(LLVMValueRef instruction)
{
	return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMValueRef callee_of(LLVMValueRef value)
{
	return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool calls(LLVMValueRef value, const char *name_prefix)
{
	LLVMValueRef callee = callee_of(value);
	return callee && name_starts_with(callee, name_prefix);
}

LLVMValueRef incoming_value(LLVMValueRef phi, LLVMBasicBlockRef from)
{
	unsigned i = 0;
	while (LLVMGetIncomingBlock(phi, i) != from)
		i++;
	return LLVMGetIncomingValue(phi, i);
}

LLVMValueRef accessed_pointer(LLVMValueRef instruction)
{
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMLoad:
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg:
		return LLVMGetOperand(instruction, 0);
	case LLVMStore:
		return LLVMGetOperand(instruction, 1);
	default:
		return NULL;
	}
}

LLVMValueRef base_pointer(LLVMValueRef pointer)
{
	while (LLVMIsAGetElementPtrInst(pointer))
		pointer = LLVMGetOperand(pointer, 0);
	return pointer;
}

LLVMTypeRef accessed_type(LLVMValueRef load_or_store)
{
	return LLVMTypeOf(LLVMIsAStoreInst(load_or_store) ? LLVMGetOperand(load_or_store, 0) : load_or_store);
}

bool is_plain_access(LLVMValueRef instruction)
{
	return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) && !LLVMGetVolatile(instruction) &&
	       LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

bool is_division(LLVMOpcode opcode)
{
	return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

bool is_minimum_or_maximum(LLVMValueRef value)
{
	return calls(value, "llvm.smin.") || calls(value, "llvm.smax.") || calls(value, "llvm.umin.") ||
	       calls(value, "llvm.umax.");
}

bool is_simple_operation(LLVMValueRef value)
{
	return LLVMIsAGetElementPtrInst(value) || LLVMIsACastInst(value) || LLVMIsABinaryOperator(value) ||
	       LLVMIsAICmpInst(value) || LLVMIsASelectInst(value) || LLVMIsAFreezeInst(value) ||
	       is_minimum_or_maximum(value);
}

bool is_pure_call(LLVMValueRef call)
{
	LLVMValueRef callee = callee_of(call);
	LLVMAttributeRef memory = callee ? get_attribute(callee, LLVMAttributeFunctionIndex, "memory") : NULL;
	return memory && LLVMGetEnumAttributeValue(memory) == 0;
}

bool is_mere_hint(LLVMValueRef instruction)
{
	return calls(instruction, "llvm.assume") || calls(instruction, "llvm.lifetime.") ||
	       calls(instruction, "llvm.experimental.noalias.") || calls(instruction, "llvm.prefetch") ||
	       calls(instruction, "llvm.sideeffect");
}

unsigned metadata_kind(const char *name)
{
	return LLVMGetMDKindIDInContext(unit.context, name, strlen(name));
}

void set_mark(LLVMValueRef instruction, const char *kind)
{
	LLVMSetMetadata(instruction, metadata_kind(kind),
	                LLVMMetadataAsValue(unit.context, LLVMMDNodeInContext2(unit.context, NULL, 0)));
}

void replace_instruction(LLVMValueRef instruction, LLVMValueRef value)
{
	LLVMReplaceAllUsesWith(instruction, value);
	LLVMInstructionEraseFromParent(instruction);
}

static unsigned attribute_kind(const char *name)
{
	return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef get_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
	return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value)
{
	LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
	LLVMAddAttributeAtIndex(function, index, LLVMCreateEnumAttribute(context, attribute_kind(name), value));
}

void remove_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name)
{
	if (LLVMIsACallInst(function_or_call))
		LLVMRemoveCallSiteEnumAttribute(function_or_call, index, attribute_kind(name));
	else
		LLVMRemoveEnumAttributeAtIndex(function_or_call, index, attribute_kind(name));
}

bool function_is(LLVMValueRef function, const char *attribute)
{
	return get_attribute(function, LLVMAttributeFunctionIndex, attribute);
}

void set_inlining(LLVMValueRef function, bool always)
{
	remove_attribute(function, LLVMAttributeFunctionIndex, always ? "noinline" : "alwaysinline");
	add_attribute(function, LLVMAttributeFunctionIndex, always ? "alwaysinline" : "noinline", 0);
}
