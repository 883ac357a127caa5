/* Making, copying and transforming whole functions: the last part of edit.h. */
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

#include "compiler/ir/edit.h"
#include "util/config.h"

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

struct map add_callers(struct array *functions)
{
	struct map all = { 0 };
	array_for_each (LLVMValueRef, function, functions)
		map_set(&all, function, function);
	array_for_each (LLVMValueRef, function, functions) {
		for_each_use (use, function) {
			LLVMValueRef user = LLVMGetUser(use);
			LLVMValueRef caller = LLVMIsAInstruction(user) ? function_of(user) : LLVMIsAGlobalAlias(user);
			if (caller && !map_get(&all, caller)) {
				map_set(&all, caller, caller);
				array_push(functions, caller);
			}
		}
	}
	return all;
}

bool block_calls_one_of(LLVMBasicBlockRef block, const struct map *functions)
{
	for_each_instruction (instruction, block)
		if (LLVMIsACallInst(instruction) && map_get(functions, LLVMGetCalledValue(instruction)))
			return true;
	return false;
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

void copy_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index)
{
	unsigned count = LLVMGetAttributeCountAtIndex(from, index);
	LLVMAttributeRef *attributes = scratch_new(LLVMAttributeRef, count);
	LLVMGetAttributesAtIndex(from, index, attributes);
	for (unsigned i = 0; i < count; i++)
		LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

LLVMValueRef new_function_with_attributes_of(LLVMValueRef function, const char *name, LLVMTypeRef type)
{
	LLVMValueRef sibling = new_function(name, type);
	copy_attributes(sibling, function, LLVMAttributeFunctionIndex);
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		copy_attributes(sibling, function, i + 1);
	return sibling;
}

LLVMValueRef new_function_like(LLVMValueRef function, const char *name, LLVMTypeRef result)
{
	LLVMTypeRef *parameters = scratch_new(LLVMTypeRef, LLVMCountParams(function));
	LLVMGetParamTypes(LLVMGlobalGetValueType(function), parameters);
	return new_function_with_attributes_of(function, name,
	                                       LLVMFunctionType(result, parameters, LLVMCountParams(function), false));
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

void move_body(LLVMValueRef to, LLVMValueRef from)
{
	for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(from));) {
		LLVMRemoveBasicBlockFromParent(block);
		LLVMAppendExistingBasicBlock(to, block);
	}
	LLVMMetadataRef subprogram = LLVMGetSubprogram(from);
	if (subprogram)
		LLVMSetSubprogram(to, subprogram);
}

LLVMValueRef *metadata_operands(LLVMValueRef function, const char *kind)
{
	LLVMValueRef node = ir_function_metadata(function, kind);
	if (!node)
		return NULL;
	LLVMValueRef *operands = scratch_new(LLVMValueRef, LLVMGetMDNodeNumOperands(node));
	LLVMGetMDNodeOperands(node, operands);
	return operands;
}

void read_group_sizes(LLVMValueRef function, const char *kind, uint32_t sizes[DIMENSIONS])
{
	LLVMValueRef *operands = metadata_operands(function, kind);
	for (unsigned i = 0; operands && i < DIMENSIONS; i++)
		sizes[i] = LLVMConstIntGetZExtValue(operands[i]);
}

bool needs_uniform_groups(LLVMValueRef function)
{
	static const char name[] = "uniform-work-group-size";
	LLVMAttributeRef attribute =
	        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
	unsigned length;
	return attribute && strcmp(LLVMGetStringAttributeValue(attribute, &length), "false") != 0;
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
	return ir_check_passes(error, passes);
}
#else
/* LLVM 19 runs passes on whole modules only, but they skip what is marked optnone. */
bool run_function_passes(LLVMValueRef function, const char *passes)
{
	ir_for_each_function (other, unit.module)
		if (other != function && !LLVMIsDeclaration(other))
			add_attribute(other, LLVMAttributeFunctionIndex, "optnone", 0);
	bool ran = ir_run_passes(unit.module, unit.machine, text_format("function(%s)", passes));
	ir_for_each_function (other, unit.module)
		remove_attribute(other, LLVMAttributeFunctionIndex, "optnone");
	return ran;
}
#endif
