/* tandem-compile: answers one request (compiler/shared/message.h). */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/driver/build.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/limits.h"

static enum compile_status answer(struct build *build, struct blob *output)
{
	const struct compile_request *request = &build->request;
	if (!target_check(request->target) || !options_parse(request->options, request->step, &build->options))
		return COMPILE_BAD_OPTIONS;
	bool has_source = (request->step == COMPILE_BUILD || request->step == COMPILE_OBJECT) &&
	                  request->source_kind != SOURCE_SPIRV;
	struct compiled_source source;
	if (has_source && !compile_source(build, &source))
		return COMPILE_FAILED;
	return load_backend()->finish(build, has_source ? &source : NULL, output) ? COMPILE_OK : COMPILE_FAILED;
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
	struct compile_reply reply = { 0 };
	reply.status = answer(&build, &reply.output);
	dependencies_finish(&reply);

	int error = reply_encode(&reply, &message) ? blob_write_fd(STDOUT_FILENO, message) : -ENOMEM;
	if (error)
		give_up_on_file(error);
	/* Taking LLVM apart would only keep the application waiting. */
	end_build(EXIT_SUCCESS);
}
