#include "compiler/ir.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

#define WRAPPER_DEBUG_NAME "kernel wrapper"

/* Operands of a DISubprogram. */
#define SUBPROGRAM_NAME 2
#define SUBPROGRAM_LINKAGE_NAME 3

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

static bool is_kernel_body(LLVMValueRef function)
{
	return !strncmp(ir_name(function), KERNEL_BODY_PREFIX, strlen(KERNEL_BODY_PREFIX));
}

bool ir_is_kernel(LLVMValueRef function)
{
	static const char marker[] = "kernel_arg_addr_space";
	if (!LLVMIsAFunction(function) || is_kernel_body(function))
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

static void set_debug_name(LLVMValueRef function, unsigned operand, const char *name)
{
	LLVMMetadataRef subprogram = function ? LLVMGetSubprogram(function) : NULL;
	if (!subprogram)
		return;
	LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
	LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(context, subprogram), operand,
	                             LLVMMDStringInContext2(context, name, strlen(name)));
}

void ir_debug_bodies_as_kernels(LLVMModuleRef module)
{
	ir_for_each_function (function, module) {
		if (!is_kernel_body(function) || LLVMIsDeclaration(function))
			continue;
		const char *kernel = ir_name(function) + strlen(KERNEL_BODY_PREFIX);
		set_debug_name(function, SUBPROGRAM_LINKAGE_NAME, kernel);
		set_debug_name(LLVMGetNamedFunction(module, kernel), SUBPROGRAM_NAME, WRAPPER_DEBUG_NAME);
	}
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
