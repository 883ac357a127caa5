/* tandem-compile: answers one request (compiler/shared/message.h). */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/driver/build.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/limits.h"
#include "util/config.h"
#include "util/prefix.h"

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

static bool run_step(struct build *build, struct blob *output)
{
	enum compile_step step = build->request.step;
	bool from_source = step == COMPILE_BUILD || step == COMPILE_OBJECT;
	bool to_code = step == COMPILE_BUILD || step == COMPILE_LINK_EXECUTABLE;
	if (to_code)
		start_linker(build);
	LLVMModuleRef module = !from_source                                 ? link_inputs(build)
	                       : build->request.source_kind == SOURCE_SPIRV ? translate_spirv(build)
	                                                                    : compile_source(build);
	if (!module)
		return false;
	if (to_code)
		return generate_code_object(build, module, output);
	*output = pack_module(build, module, step == COMPILE_OBJECT ? BINARY_OBJECT : BINARY_LIBRARY);
	return true;
}

static enum compile_status answer(struct build *build, struct blob *output)
{
	build->target = target_find(build->request.target);
	if (!build->target || !options_parse(build->request.options, build->request.step, &build->options))
		return COMPILE_BAD_OPTIONS;
	build->context = LLVMContextCreate();
	LLVMContextSetDiagnosticHandler(build->context, log_diagnostic, &build->llvm_failed);
	return run_step(build, output) && !build->llvm_failed ? COMPILE_OK : COMPILE_FAILED;
}

int main(int argc, char **argv)
{
	struct build build = { 0 };
	struct blob message;
	if (argc != ARGUMENT_COUNT || blob_read_fd(STDIN_FILENO, &message) ||
	    !request_decode(message, &build.request)) {
		report_error("this program is for Tandem's own use; compile kernels with 'tandem cc'");
		_exit(EXIT_FAILURE);
	}
	end_with_parent((pid_t)strtol(argv[ARGUMENT_PARENT], NULL, 10));
	limits_start(argv[ARGUMENT_SECONDS], argv[ARGUMENT_MEGABYTES]);
	build.cache_entry = *argv[ARGUMENT_CACHE_ENTRY] ? argv[ARGUMENT_CACHE_ENTRY] : NULL;

	dependencies_start();
	depend_on_file(text_prefix_path_or(PREFIX_LLVM_LIBRARY, TANDEM_LLVM_LIBRARY));
	struct compile_reply reply = { 0 };
	reply.status = answer(&build, &reply.output);
	dependencies_finish(&reply);

	int error = reply_encode(&reply, &message) ? blob_write_fd(STDOUT_FILENO, message) : -ENOMEM;
	if (error)
		give_up_on_file(error);
	/* Taking LLVM apart would only keep the application waiting. */
	end_build(EXIT_SUCCESS);
}
