#include "compiler/host/edit.h"

#include <limits.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

#include "util/config.h"

#define LIKELY_WEIGHT 200

struct unit unit;

void unit_begin(LLVMModuleRef module, LLVMTargetMachineRef machine, unsigned x86_64_level)
{
	static const unsigned vector_bytes[] = { [1] = 16, [2] = 16, [3] = 32, [4] = 64 };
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
		.x86_64_level = x86_64_level,
		.vector_bytes = vector_bytes[x86_64_level],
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

unsigned metadata_kind(const char *name)
{
	return LLVMGetMDKindIDInContext(unit.context, name, strlen(name));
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

void build_at_end(LLVMBasicBlockRef block)
{
	LLVMPositionBuilderAtEnd(unit.builder, block);
	LLVMSetCurrentDebugLocation2(unit.builder, NULL);
}

void build_before(LLVMValueRef instruction)
{
	LLVMPositionBuilderBefore(unit.builder, instruction);
	LLVMSetCurrentDebugLocation2(unit.builder, LLVMInstructionGetDebugLoc(instruction));
}

void build_after(LLVMValueRef instruction)
{
	do
		instruction = LLVMGetNextInstruction(instruction);
	while (LLVMIsAPHINode(instruction));
	build_before(instruction);
}

static LLVMValueRef current_function(void)
{
	return LLVMGetBasicBlockParent(LLVMGetInsertBlock(unit.builder));
}

LLVMBasicBlockRef new_block(const char *name)
{
	return LLVMAppendBasicBlockInContext(unit.context, current_function(), name);
}

LLVMValueRef build_variable(LLVMTypeRef type)
{
	LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(current_function());
	LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit.context);
	LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
	LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
	LLVMDisposeBuilder(builder);
	return variable;
}

LLVMValueRef build_read(LLVMValueRef variable)
{
	return LLVMBuildLoad2(unit.builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMValueRef build_offset(LLVMValueRef pointer, LLVMValueRef bytes)
{
	return LLVMBuildGEP2(unit.builder, unit.i8, pointer, &bytes, 1, "");
}

LLVMValueRef build_call(LLVMValueRef function, LLVMValueRef *arguments)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(function);
	return LLVMBuildCall2(unit.builder, type, function, arguments, LLVMCountParamTypes(type), "");
}

LLVMValueRef build_intrinsic(const char *name, LLVMTypeRef overload, LLVMValueRef *arguments)
{
	unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
	return build_call(LLVMGetIntrinsicDeclaration(unit.module, id, &overload, overload != NULL), arguments);
}

static LLVMValueRef build_copy(LLVMValueRef instruction)
{
	LLVMValueRef copy = LLVMInstructionClone(instruction);
	LLVMInsertIntoBuilder(unit.builder, copy);
	return copy;
}

LLVMValueRef build_copy_with(LLVMValueRef instruction, LLVMValueRef *operands)
{
	LLVMValueRef copy = build_copy(instruction);
	for (int i = 0; i < LLVMGetNumOperands(copy); i++)
		LLVMSetOperand(copy, i, operands[i]);
	return copy;
}

void build_likely_branch(LLVMValueRef condition, LLVMBasicBlockRef likely, LLVMBasicBlockRef unlikely)
{
	static const char tag[] = "branch_weights";
	LLVMMetadataRef weights[] = {
		LLVMMDStringInContext2(unit.context, tag, strlen(tag)),
		LLVMValueAsMetadata(const_i32(LIKELY_WEIGHT)),
		LLVMValueAsMetadata(const_i32(1)),
	};
	LLVMMetadataRef node = LLVMMDNodeInContext2(unit.context, weights, ARRAY_SIZE(weights));
	LLVMValueRef branch = LLVMBuildCondBr(unit.builder, condition, likely, unlikely);
	LLVMSetMetadata(branch, metadata_kind("prof"), LLVMMetadataAsValue(unit.context, node));
}

LLVMValueRef build_shuffle(LLVMValueRef first, LLVMValueRef second, const int *picks, unsigned count)
{
	LLVMValueRef *mask = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		mask[i] = picks[i] < 0 ? LLVMGetPoison(unit.i32) : const_i32(picks[i]);
	return LLVMBuildShuffleVector(unit.builder, first, second ? second : LLVMGetPoison(LLVMTypeOf(first)),
	                              LLVMConstVector(mask, count), "");
}

LLVMValueRef build_repeat(LLVMValueRef value, unsigned times)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (!is_vector(type))
		value = LLVMBuildInsertElement(unit.builder, LLVMGetPoison(LLVMVectorType(type, times)), value,
		                               const_i32(0), "");
	unsigned count = element_count(type) * times;
	int *picks = scratch_new(int, count);
	for (unsigned i = 0; i < count; i++)
		picks[i] = i % element_count(type);
	return build_shuffle(value, NULL, picks, count);
}

LLVMValueRef build_slice(LLVMValueRef vector, unsigned first, unsigned count)
{
	int *picks = scratch_new(int, count);
	for (unsigned i = 0; i < count; i++)
		picks[i] = (first + i) % element_count(LLVMTypeOf(vector));
	return build_shuffle(vector, NULL, picks, count);
}

LLVMValueRef build_advance(LLVMValueRef value, LLVMValueRef distance)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (is_kind(element_type(type), LLVMPointerTypeKind))
		return build_offset(value, distance);
	return LLVMBuildAdd(unit.builder, value, LLVMBuildIntCast2(unit.builder, distance, type, true, ""), "");
}

LLVMValueRef new_function(const char *name, LLVMTypeRef type)
{
	LLVMValueRef function = LLVMAddFunction(unit.module, name, type);
	add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
	return function;
}

LLVMValueRef declare_function(const char *name, LLVMTypeRef type)
{
	LLVMValueRef function = LLVMGetNamedFunction(unit.module, name);
	return function ? function : new_function(name, type);
}

LLVMBasicBlockRef split_before(LLVMValueRef instruction)
{
	/* The old block keeps its end, so the phis of its successors stay right. */
	LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
	LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(unit.context, tail, "");
	struct array branches = users_of(LLVMBasicBlockAsValue(tail));
	array_for_each (LLVMValueRef, branch, &branches)
		for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
			if (LLVMGetSuccessor(branch, i) == tail)
				LLVMSetSuccessor(branch, i, head);

	build_at_end(head);
	for (LLVMValueRef moved; (moved = LLVMGetFirstInstruction(tail)) != instruction;) {
		LLVMInstructionRemoveFromParent(moved);
		LLVMInsertIntoBuilder(unit.builder, moved);
	}
	return head;
}

static void add_reachable(struct array *blocks, struct map *copies, LLVMValueRef clone, LLVMBasicBlockRef block)
{
	if (map_get(copies, block))
		return;
	map_set(copies, block, LLVMAppendBasicBlockInContext(unit.context, clone, ""));
	array_push(blocks, block);
}

static void copy_instruction(struct map *copies, LLVMValueRef instruction)
{
	LLVMValueRef copy = LLVMIsAPHINode(instruction) ? LLVMBuildPhi(unit.builder, LLVMTypeOf(instruction), "")
	                                                : build_copy(instruction);
	map_set(copies, instruction, copy);
}

static LLVMValueRef copy_or_same(const struct map *copies, LLVMValueRef value)
{
	LLVMValueRef copy =
	        map_get(copies, LLVMValueIsBasicBlock(value) ? (void *)LLVMValueAsBasicBlock(value) : value);
	return copy ? copy : value;
}

static void connect_copy(const struct map *copies, LLVMValueRef instruction)
{
	LLVMValueRef copy = map_get(copies, instruction);
	if (!copy)
		return;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = copy_or_same(copies, LLVMGetOperand(instruction, i));
		if (!LLVMIsAPHINode(instruction)) {
			LLVMSetOperand(copy, i, operand);
			continue;
		}
		LLVMBasicBlockRef from = map_get(copies, LLVMGetIncomingBlock(instruction, i));
		if (from)
			LLVMAddIncoming(copy, &operand, &from, 1);
	}
}

static void copy_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index)
{
	unsigned count = LLVMGetAttributeCountAtIndex(from, index);
	LLVMAttributeRef *attributes = scratch_new(LLVMAttributeRef, count);
	LLVMGetAttributesAtIndex(from, index, attributes);
	for (unsigned i = 0; i < count; i++)
		LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

LLVMValueRef new_function_like(LLVMValueRef function, const char *name, LLVMTypeRef result)
{
	LLVMTypeRef *parameters = scratch_new(LLVMTypeRef, LLVMCountParams(function));
	LLVMGetParamTypes(LLVMGlobalGetValueType(function), parameters);
	LLVMValueRef sibling =
	        new_function(name, LLVMFunctionType(result, parameters, LLVMCountParams(function), false));
	copy_attributes(sibling, function, LLVMAttributeFunctionIndex);
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		copy_attributes(sibling, function, i + 1);
	return sibling;
}

LLVMValueRef clone_function(LLVMValueRef function, const char *name, LLVMBasicBlockRef start)
{
	LLVMValueRef clone = new_function_like(function, name, LLVMGetReturnType(LLVMGlobalGetValueType(function)));
	struct map copies = { 0 };
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		map_set(&copies, LLVMGetParam(function, i), LLVMGetParam(clone, i));

	struct array blocks = { 0 };
	LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
	add_reachable(&blocks, &copies, clone, entry);
	array_for_each (LLVMBasicBlockRef, block, &blocks) {
		LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
		bool is_redirected = start && block == entry;
		build_at_end(map_get(&copies, block));
		for_each_instruction (instruction, block)
			if (instruction != terminator || !is_redirected)
				copy_instruction(&copies, instruction);
		if (is_redirected) {
			add_reachable(&blocks, &copies, clone, start);
			LLVMBuildBr(unit.builder, map_get(&copies, start));
			continue;
		}
		for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
			add_reachable(&blocks, &copies, clone, LLVMGetSuccessor(terminator, i));
	}
	array_for_each (LLVMBasicBlockRef, block, &blocks)
		for_each_instruction (instruction, block)
			connect_copy(&copies, instruction);
	return clone;
}

bool verify_function(LLVMValueRef function)
{
	return !LLVMVerifyFunction(function, LLVMPrintMessageAction) ||
	       report_error("the compiler made wrong code for %s; -cl-opt-disable may avoid this", ir_name(function));
}

#if TANDEM_LLVM_VERSION >= 20
bool run_function_passes(LLVMValueRef function, const char *passes)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error = LLVMRunPassesOnFunction(function, passes, unit.machine, options);
	LLVMDisposePassBuilderOptions(options);
	if (!error)
		return true;
	char *message = LLVMGetErrorMessage(error);
	report_error("cannot run the passes '%s': %s", passes, message);
	LLVMDisposeErrorMessage(message);
	return false;
}
#else
/* LLVM 19 runs passes on whole modules only, but they skip what is marked optnone. */
bool run_function_passes(LLVMValueRef function, const char *passes)
{
	for_each_function (other)
		if (other != function && !LLVMIsDeclaration(other))
			add_attribute(other, LLVMAttributeFunctionIndex, "optnone", 0);
	bool ran = ir_run_passes(unit.module, unit.machine, text_format("function(%s)", passes));
	for_each_function (other)
		remove_attribute(other, LLVMAttributeFunctionIndex, "optnone");
	return ran;
}
#endif
