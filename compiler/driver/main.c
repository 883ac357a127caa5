/* tandem-compile: answers one request (compiler/shared/message.h). Its argument, if any, is the path of the request's
 * entry in the cache. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/driver/build.h"
#include "compiler/driver/dependencies.h"
#include "util/config.h"

/* LLVM reports some errors only here, and carries on. Its warnings are about its own work, not the user's. */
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
	LLVMModuleRef module = from_source ? compile_source(build) : link_inputs(build);
	if (!module)
		return false;
	if (step == COMPILE_BUILD || step == COMPILE_LINK_EXECUTABLE)
		return generate_code_object(build, module, output);
	*output = pack_module(build, module, step == COMPILE_OBJECT ? BINARY_OBJECT : BINARY_LIBRARY);
	return true;
}

static enum compile_status answer(struct build *build, struct blob *output)
{
	static bool llvm_failed;
	build->target = target_find(build->request.target);
	if (!build->target || !options_parse(build->request.options, build->request.step, &build->options))
		return COMPILE_BAD_OPTIONS;
	build->context = LLVMContextCreate();
	LLVMContextSetDiagnosticHandler(build->context, log_diagnostic, &llvm_failed);
	return run_step(build, output) && !llvm_failed ? COMPILE_OK : COMPILE_FAILED;
}

int main(int argc, char **argv)
{
	struct build build = { .cache_entry = argc > 1 ? argv[1] : NULL };
	struct blob message;
	if (isatty(STDIN_FILENO) || blob_read_fd(STDIN_FILENO, &message) || !request_decode(message, &build.request)) {
		report_error("this program is for Tandem's own use; compile kernels with 'tandem cc'");
		_exit(EXIT_FAILURE);
	}

	dependencies_start();
	depend_on_file(TANDEM_LLVM_LIBRARY);
	struct compile_reply reply = { 0 };
	reply.status = answer(&build, &reply.output);
	dependencies_finish(&reply);

	bool sent = reply_encode(&reply, &message) && !blob_write_fd(STDOUT_FILENO, message);
	/* Taking LLVM apart would only keep the application waiting. */
	_exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}
