#include "compiler/client/compile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/client/cache.h"
#include "compiler/shared/child.h"
#include "compiler/shared/host_targets.h"
#include "compiler/shared/message.h"
#include "compiler/shared/stamp.h"
#include "util/log.h"
#include "util/prefix.h"
#include "util/x86_64_level.h"

#define STANDARD_STREAM_COUNT 3

struct job {
	char compiler[PATH_MAX];
	struct blob request;
	char entry[PATH_MAX]; /* in the cache */
	bool has_entry;
};

PRINTF_LIKE(2, 3) static enum compile_status fail(struct compile_result *result, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	if (vasprintf(&result->log, format, arguments) < 0)
		result->log = NULL;
	va_end(arguments);
	return result->log ? COMPILE_FAILED : COMPILE_OUT_OF_MEMORY;
}

/* Moves the log from the answer to the result. */
static enum compile_status deliver(const struct compile_reply *reply, struct answer *answer,
                                   struct compile_result *result)
{
	result->log = answer->log.data;
	answer->log = (struct blob){ 0 };
	if (reply->status != COMPILE_OK)
		return reply->status;
	void *output = malloc(reply->output.size);
	if (!output)
		return COMPILE_OUT_OF_MEMORY;
	result->output = (struct blob){ memcpy(output, reply->output.data, reply->output.size), reply->output.size };
	return COMPILE_OK;
}

static bool is_up_to_date(const struct compile_reply *reply)
{
	for (size_t i = 0; i < reply->dependency_count; i++) {
		if (file_stamp(reply->dependencies[i].path) != reply->dependencies[i].stamp) {
			log_debug("compiling again, since %s has changed", reply->dependencies[i].path);
			return false;
		}
	}
	return true;
}

static bool ask_cache(const struct job *job, struct compile_result *result, enum compile_status *status)
{
	struct answer answer;
	if (!job->has_entry || !cache_load(job->entry, &answer))
		return false;
	struct compile_reply reply;
	bool hit = reply_decode(answer.reply, &reply) && is_up_to_date(&reply);
	if (hit) {
		log_debug("found the program in %s", job->entry);
		*status = deliver(&reply, &answer, result);
	}
	free(reply.dependencies);
	answer_free(&answer);
	return hit;
}

/* A wait status that was lost reads as 0. */
static int run_on_streams(const struct job *job, const int *streams, struct answer *answer, int *wait_status)
{
	const char *arguments[] = { job->compiler, job->has_entry ? job->entry : NULL, NULL };
	pid_t process;
	int error = child_start(arguments, streams, STANDARD_STREAM_COUNT, &process);
	if (error)
		return error;
	if (!child_wait(process, wait_status))
		*wait_status = 0;
	error = memory_file_read(streams[STDOUT_FILENO], &answer->reply);
	return error ? error : memory_file_read(streams[STDERR_FILENO], &answer->log);
}

static int run_compiler(const struct job *job, struct answer *answer, int *wait_status)
{
	int streams[STANDARD_STREAM_COUNT];
	int error = 0;
	for (int i = 0; i < STANDARD_STREAM_COUNT; i++) {
		streams[i] = memory_file_create(i == STDIN_FILENO ? job->request : (struct blob){ 0 });
		error = MIN(error, streams[i]);
	}
	if (!error)
		error = run_on_streams(job, streams, answer, wait_status);
	for (int i = 0; i < STANDARD_STREAM_COUNT; i++)
		if (streams[i] >= 0)
			close(streams[i]);
	return error;
}

static enum compile_status report_crash(const struct job *job, const char *log, int wait_status,
                                        struct compile_result *result)
{
	if (WIFSIGNALED(wait_status))
		return fail(result, "%serror: the compiler %s crashed: %s\n", log, job->compiler,
		            strsignal(WTERMSIG(wait_status)));
	return fail(result, "%serror: the compiler %s ended without an answer\n", log, job->compiler);
}

static enum compile_status ask_compiler(struct job *job, struct compile_result *result)
{
	job->has_entry = job->has_entry && cache_make_folders(job->entry);

	struct answer answer = { 0 };
	struct compile_reply reply = { 0 };
	enum compile_status status;
	int wait_status = 0;
	int error = run_compiler(job, &answer, &wait_status);
	if (error) {
		status = fail(result, "error: cannot run the compiler %s: %s\n", job->compiler, strerror(-error));
	} else if (!reply_decode(answer.reply, &reply)) {
		status = report_crash(job, answer.log.data, wait_status, result);
	} else {
		if (job->has_entry && reply.cacheable)
			cache_store(job->entry, &answer);
		status = deliver(&reply, &answer, result);
	}
	free(reply.dependencies);
	answer_free(&answer);
	return status;
}

/* The level goes into the request, and so into the cache's key: a home folder may serve several machines. */
static const char *resolve_target(const char *target)
{
	return strcmp(target, HOST_TARGET) != 0 ? target : host_target_of_level(x86_64_level());
}

enum compile_status compile(const struct compile_request *request, struct compile_result *result)
{
	*result = (struct compile_result){ 0 };
	struct job job;
	if (!prefix_path(PREFIX_COMPILER, job.compiler))
		return fail(result, "error: cannot find the compiler: this library lies outside Tandem's folders\n");

	struct compile_request resolved = *request;
	resolved.target = resolve_target(request->target);
	if (!request_encode(&resolved, &job.request))
		return COMPILE_OUT_OF_MEMORY;
	job.has_entry = cache_entry_path(job.compiler, job.request, job.entry);

	enum compile_status status;
	if (!ask_cache(&job, result, &status))
		status = ask_compiler(&job, result);
	free(job.request.data);
	return status;
}

void compile_result_free(struct compile_result *result)
{
	free(result->output.data);
	free(result->log);
	*result = (struct compile_result){ 0 };
}

bool compiler_available(void)
{
	char path[PATH_MAX];
	return prefix_path(PREFIX_COMPILER, path) && !access(path, X_OK);
}
