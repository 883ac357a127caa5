#include "compiler/ir.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

/* Newer clangs move a kernel's body into an ordinary function of this name, which has the kernel's metadata too. */
#define KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

LLVMValueRef ir_first_instruction(LLVMValueRef function)
{
	LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
	return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef ir_next_instruction(LLVMValueRef instruction)
{
	LLVMValueRef next = LLVMGetNextInstruction(instruction);
	if (next)
		return next;
	LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
	return block ? LLVMGetFirstInstruction(block) : NULL;
}

void ir_visit_globals(LLVMModuleRef module, void (*visit)(LLVMValueRef global, void *context), void *context)
{
	ir_for_each_function (function, module)
		visit(function, context);
	ir_for_each_variable (variable, module)
		visit(variable, context);
	ir_for_each_alias (alias, module)
		visit(alias, context);
}

const char *ir_name(LLVMValueRef value)
{
	size_t length;
	const char *name = LLVMGetValueName2(value, &length);
	return length ? name : "";
}

bool ir_is_kernel(LLVMValueRef function)
{
	static const char marker[] = "kernel_arg_addr_space";
	if (!LLVMIsAFunction(function) || !strncmp(ir_name(function), KERNEL_BODY_PREFIX, strlen(KERNEL_BODY_PREFIX)))
		return false;
	unsigned kind = LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(function)), marker, strlen(marker));
	size_t count;
	LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
	bool found = false;
	for (unsigned i = 0; i < count; i++)
		found |= LLVMValueMetadataEntriesGetKind(entries, i) == kind;
	LLVMDisposeValueMetadataEntries(entries);
	return found;
}

void ir_set_function_attribute(LLVMValueRef function, const char *key, const char *value)
{
	LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
	if (!value)
		return;
	LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
	LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
	                        LLVMCreateStringAttribute(context, key, strlen(key), value, strlen(value)));
}

bool ir_run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMPassBuilderOptionsSetSLPVectorization(options, true);
	LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
	LLVMDisposePassBuilderOptions(options);
	if (!error)
		return true;
	char *message = LLVMGetErrorMessage(error);
	fprintf(stderr, "error: cannot run the passes '%s': %s\n", passes, message);
	LLVMDisposeErrorMessage(message);
	return false;
}

LLVMTargetMachineRef ir_create_machine(const char *triple, const char *processor, const char *features,
                                       LLVMCodeGenOptLevel level)
{
	LLVMTargetRef target;
	char *message;
	if (LLVMGetTargetFromTriple(triple, &target, &message)) {
		fprintf(stderr, "error: %s\n", message);
		LLVMDisposeMessage(message);
		return NULL;
	}
	return LLVMCreateTargetMachine(target, triple, processor, features, level, LLVMRelocPIC, LLVMCodeModelDefault);
}
