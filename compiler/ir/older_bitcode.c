#include "compiler/ir/older_bitcode.h"

#include <llvm-c/Support.h>
#include <string.h>

#include "compiler/ir/ir.h"
#include "compiler/ir/text.h"

/* Up to clang 19, symbols for the GPU spell out the generic address space. */
#define GENERIC_QUALIFIER "U3AS0"

/* LLVM would verify a module with debug information as it reads it, and end the process if a kernel is called. */
void accept_older_bitcode(void)
{
	static const char *const arguments[] = { "tandem-compile", "-disable-auto-upgrade-debug-info" };
	LLVMParseCommandLineOptions(ARRAY_SIZE(arguments), arguments, NULL);
}

static void drop_generic_qualifier(LLVMValueRef global, void *unused)
{
	(void)unused;
	for (const char *name, *found; name = ir_name(global), (found = strstr(name, GENERIC_QUALIFIER));)
		ir_set_name(global,
		            text_format("%.*s%s", (int)(found - name), name, found + strlen(GENERIC_QUALIFIER)));
}

void modernize_symbols(LLVMModuleRef module)
{
	ir_visit_globals(module, drop_generic_qualifier, NULL);
}

/* Newer clangs call a kernel's body, which older ones do not make. On the GPU the two take structures differently. */
static void stand_in_for_body(LLVMModuleRef module, LLVMValueRef kernel)
{
	LLVMValueRef body = LLVMGetNamedFunction(module, text_format(KERNEL_BODY_PREFIX "%s", ir_name(kernel)));
	if (body && LLVMIsDeclaration(body) && LLVMGlobalGetValueType(body) == LLVMGlobalGetValueType(kernel))
		LLVMReplaceAllUsesWith(body, kernel);
}

/* Older clangs call the kernel itself, for which there is no machine code. */
static void inline_calls(LLVMModuleRef module, LLVMValueRef kernel)
{
	static const char name[] = "alwaysinline";
	LLVMAttributeRef always = LLVMCreateEnumAttribute(LLVMGetModuleContext(module),
	                                                  LLVMGetEnumAttributeKindForName(name, strlen(name)), 0);
	for (LLVMUseRef use = LLVMGetFirstUse(kernel); use; use = LLVMGetNextUse(use)) {
		LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
		if (!call)
			continue;
		LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(kernel));
		LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, always);
	}
}

void connect_kernel_calls(LLVMModuleRef module)
{
	ir_for_each_function (function, module) {
		if (!ir_is_kernel(function) || LLVMIsDeclaration(function))
			continue;
		stand_in_for_body(module, function);
		inline_calls(module, function);
	}
}
