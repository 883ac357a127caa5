#include "compiler/ir/long_blocks.h"

#include <llvm-c/DebugInfo.h>

#include "compiler/ir/edit.h"

#define PIECE_LENGTH 300

/* Such a value is best kept in flags or in a mask register, which it would leave at the end of a block. */
static bool is_condition(LLVMValueRef instruction)
{
	return element_type(LLVMTypeOf(instruction)) == unit.i1;
}

static unsigned length_of(LLVMBasicBlockRef block)
{
	unsigned length = 0;
	for_each_instruction (instruction, block)
		length++;
	return length;
}

static void cut_block(LLVMBasicBlockRef block)
{
	unsigned left = length_of(block), taken = 0;
	struct array pieces = { 0 };
	for_each_instruction (instruction, block) {
		left--;
		if (LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction))
			taken = 0;
		if (++taken <= PIECE_LENGTH || left < PIECE_LENGTH / 2 ||
		    is_condition(LLVMGetPreviousInstruction(instruction)))
			continue;
		array_push(&pieces, split_before(instruction));
		LLVMBuildBr(unit.builder, block);
		taken = 0;
	}
	/* Code generation first joins a block to its only predecessor, unless it has an address. */
	array_for_each (LLVMBasicBlockRef, piece, &pieces)
		LLVMBlockAddress(LLVMGetBasicBlockParent(block), LLVMGetNextBasicBlock(piece));
}

void cut_long_blocks(void)
{
	ir_for_each_function (function, unit.module)
		if (!LLVMGetSubprogram(function) && !function_is(function, "optnone"))
			for_each_block (block, function)
				cut_block(block);
}
