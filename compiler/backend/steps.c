/* The order of the back end's work. */
#include <llvm-c/Target.h>

#include "compiler/backend/backend.h"
#include "compiler/check/check.h"
#include "compiler/driver/headers.h"
#include "compiler/ir/ir.h"
#include "compiler/shared/host_targets.h"

static const struct target_ops *start_amdgcn(void)
{
	LLVMInitializeAMDGPUTargetInfo();
	LLVMInitializeAMDGPUTarget();
	LLVMInitializeAMDGPUTargetMC();
	LLVMInitializeAMDGPUAsmPrinter();
	LLVMInitializeAMDGPUAsmParser();
	return &amdgcn_target;
}

static const struct target_ops *start_host(void)
{
	LLVMInitializeX86TargetInfo();
	LLVMInitializeX86Target();
	LLVMInitializeX86TargetMC();
	LLVMInitializeX86AsmPrinter();
	LLVMInitializeX86AsmParser();
	return &host_target;
}

/* LLVM's warnings are about its own work, not the user's. */
static void log_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *failed)
{
	if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
		return;
	char *description = LLVMGetDiagInfoDescription(diagnostic);
	report_error("%s", description);
	LLVMDisposeMessage(description);
	*(bool *)failed = true;
}

static void start_llvm(struct build *build)
{
	if (build->context)
		return;
	build->target = level_of_host_target(build->request.target) ? start_host() : start_amdgcn();
	build->context = LLVMContextCreate();
	LLVMContextSetDiagnosticHandler(build->context, log_diagnostic, &build->llvm_failed);
}

/* What saves most comes first, since clang may end at any time. */
static bool work_ahead(struct build *build)
{
	start_llvm(build);
	if (build->request.step != COMPILE_BUILD)
		return false;
	if (read_library_ahead(build))
		return true;
	start_linker(build);
	return false;
}

/* By C99's rule, a function that is only `inline` has its real definition elsewhere. Kernels never have one. */
static void keep_inline_functions(LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
			LLVMSetLinkage(function, LLVMWeakODRLinkage);
}

static void keep_sources(const struct compile_request *request, LLVMModuleRef module, const char *name,
                         struct blob text)
{
	check_keep_source(module, request->source, name, text);
	for (const struct compile_header *header = request->headers; header < request->headers + request->header_count;
	     header++)
		check_keep_source(module, request->source, text_format(EMBEDDED_FOLDER "/%s", header->name),
		                  header->text);
}

static LLVMModuleRef read_source(const struct build *build, const struct compiled_source *source)
{
	bool is_whole_program = build->request.step == COMPILE_BUILD;
	LLVMModuleRef module = (is_whole_program ? parse_what_kernels_need : parse_bitcode)(build, source->bitcode);
	if (!module)
		return NULL;
	if (build->options.is_checked)
		keep_sources(&build->request, module, source->name, source->text);
	keep_inline_functions(module);
	hide_block_wrappers(module);
	ir_debug_bodies_as_kernels(module);
	return !source->has_c11_atomics || c11_atomics_lower_operators(module) ? module : NULL;
}

static bool finish(struct build *build, const struct compiled_source *source, struct blob *output)
{
	start_llvm(build);
	enum compile_step step = build->request.step;
	bool to_code = step == COMPILE_BUILD || step == COMPILE_LINK_EXECUTABLE;
	if (to_code)
		start_linker(build);
	LLVMModuleRef module = source                                       ? read_source(build, source)
	                       : build->request.source_kind == SOURCE_SPIRV ? translate_spirv(build)
	                                                                    : link_inputs(build);
	if (!module)
		return false;
	if (!to_code)
		*output = pack_module(build, module, step == COMPILE_OBJECT ? BINARY_OBJECT : BINARY_LIBRARY);
	else if (!generate_code_object(build, module, output))
		return false;
	return !build->llvm_failed;
}

__attribute__((visibility("default"))) const struct backend_ops backend_ops = { work_ahead, finish };
