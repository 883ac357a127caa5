#include "compiler/ir/ir.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/text.h"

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
	for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
		visit(variable, context);
	for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias))
		visit(alias, context);
}

const char *ir_name(LLVMValueRef value)
{
	size_t length;
	const char *name = LLVMGetValueName2(value, &length);
	return length ? name : "";
}

void ir_set_name(LLVMValueRef value, const char *name)
{
	LLVMSetValueName2(value, name, strlen(name));
}

/* The symbol is _Z, the length of the name, the name, and the parameters. */
const char *ir_overloaded_name(const char *symbol)
{
	if (!text_starts_with(symbol, "_Z") || !isdigit((unsigned char)symbol[2]))
		return NULL;
	char *name;
	int length = (int)strtol(symbol + 2, &name, 10);
	return text_format("%.*s", length, name);
}

const char *ir_source_name(LLVMValueRef function)
{
	const char *name = ir_name(function), *overloaded = ir_overloaded_name(name);
	if (text_starts_with(name, KERNEL_BODY_PREFIX))
		name += strlen(KERNEL_BODY_PREFIX);
	return overloaded ? overloaded : text_format("%.*s", (int)strcspn(name, "."), name);
}

LLVMValueRef ir_function_metadata(LLVMValueRef function, const char *kind)
{
	LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
	unsigned wanted = LLVMGetMDKindIDInContext(context, kind, strlen(kind));
	size_t count;
	LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
	LLVMValueRef node = NULL;
	for (unsigned i = 0; i < count; i++)
		if (LLVMValueMetadataEntriesGetKind(entries, i) == wanted)
			node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
	LLVMDisposeValueMetadataEntries(entries);
	return node;
}

static bool is_kernel_body(LLVMValueRef function)
{
	return text_starts_with(ir_name(function), KERNEL_BODY_PREFIX);
}

bool ir_is_kernel(LLVMValueRef function)
{
	return LLVMIsAFunction(function) && !is_kernel_body(function) &&
	       ir_function_metadata(function, "kernel_arg_addr_space");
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

bool ir_check_passes(LLVMErrorRef error, const char *passes)
{
	if (!error)
		return true;
	char *message = LLVMGetErrorMessage(error);
	report_error("cannot run the passes '%s': %s", passes, message);
	LLVMDisposeErrorMessage(message);
	return false;
}

bool ir_run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMPassBuilderOptionsSetSLPVectorization(options, true);
	LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
	LLVMDisposePassBuilderOptions(options);
	return ir_check_passes(error, passes);
}

void ir_use_layout_of(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
	LLVMSetModuleDataLayout(module, layout);
	LLVMDisposeTargetData(layout);
}

LLVMTargetMachineRef ir_create_machine(const char *triple, const char *processor, const char *features,
                                       LLVMCodeGenOptLevel level)
{
	LLVMTargetRef target;
	char *message;
	if (LLVMGetTargetFromTriple(triple, &target, &message)) {
		report_error("%s", message);
		LLVMDisposeMessage(message);
		return NULL;
	}
	return LLVMCreateTargetMachine(target, triple, processor, features, level, LLVMRelocPIC, LLVMCodeModelDefault);
}
