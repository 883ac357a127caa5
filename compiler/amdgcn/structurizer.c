#include "compiler/amdgcn/structurizer.h"

#include <llvm-c/Support.h>

#include "compiler/ir/edit.h"
#include "util/config.h"

#define FIRST_LLVM_THAT_HOISTS 21
#define STRUCTURIZER "structurizecfg"

/* An empty name is the start or the end. */
static void limit_code_generation(const char *first_pass, const char *end_pass)
{
	const char *arguments[] = { "tandem-compile", text_format("-start-before=%s", first_pass),
		                    text_format("-stop-before=%s", end_pass) };
	LLVMParseCommandLineOptions(ARRAY_SIZE(arguments), arguments, NULL);
}

static bool feeds_next_phi(LLVMBasicBlockRef block)
{
	LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
	if (LLVMGetNumSuccessors(jump) != 1)
		return false;
	for_each_phi (phi, LLVMGetSuccessor(jump, 0)) {
		LLVMValueRef value = LLVMIsAInstruction(incoming_value(phi, block));
		if (value && !LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block)
			return true;
	}
	return false;
}

/* With an empty block between them, no phi follows the instructions at once. The machine code has no such block. */
static void part_blocks_from_phis(LLVMValueRef function)
{
	for_each_block (block, function) {
		if (!feeds_next_phi(block))
			continue;
		split_before(LLVMGetBasicBlockTerminator(block));
		LLVMBuildBr(unit.builder, block);
	}
}

/* The second half lacks the GPU's alias analysis, which finds the loads that the scalar unit may make. So they are
 * marked now. What is uniform must be found anew after the structurizer. */
static bool mark_unclobbered_loads(void)
{
	if (!ir_run_passes(unit.module, unit.machine, "function(amdgpu-annotate-uniform)"))
		return false;
	unsigned uniform = metadata_kind("amdgpu.uniform");
	ir_for_each_function (function, unit.module)
		for_each_in_function (instruction, function)
			LLVMSetMetadata(instruction, uniform, NULL);
	return true;
}

static bool generate(LLVMModuleRef module)
{
	LLVMMemoryBufferRef listing;
	char *message;
	if (LLVMTargetMachineEmitToMemoryBuffer(unit.machine, module, LLVMAssemblyFile, &message, &listing))
		return report_error("%s", message);
	LLVMDisposeMemoryBuffer(listing);
	return true;
}

bool generate_up_to_structurizer(void)
{
	if (TANDEM_LLVM_VERSION < FIRST_LLVM_THAT_HOISTS)
		return true;
	/* LLVM knows the pass by its name only once it has made one. */
	LLVMModuleRef empty = LLVMModuleCreateWithNameInContext("empty", unit.context);
	LLVMSetTarget(empty, LLVMGetTarget(unit.module));
	if (!generate(empty))
		return false;
	limit_code_generation("", STRUCTURIZER);
	if (!generate(unit.module))
		return false;
	limit_code_generation(STRUCTURIZER, "");
	ir_for_each_function (function, unit.module)
		part_blocks_from_phis(function);
	return mark_unclobbered_loads();
}
