#include "compiler/client/compile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/client/cache.h"
#include "compiler/client/child.h"
#include "compiler/shared/host_targets.h"
#include "compiler/shared/memory_file.h"
#include "compiler/shared/message.h"
#include "compiler/shared/stamp.h"
#include "util/log.h"
#include "util/prefix.h"
#include "util/x86_64_level.h"

#define STANDARD_STREAM_COUNT 3

struct job {
	char compiler[PATH_MAX];
	struct blob request;
	const char *output_path;
	struct cache_entry entry;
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

static const char *dependency_at(const char *path, const struct compile_reply *reply)
{
	struct stat wanted, other;
	if (!path || stat(path, &wanted) || !S_ISREG(wanted.st_mode))
		return NULL;
	for (size_t i = 0; i < reply->dependency_count; i++)
		if (!stat(reply->dependencies[i].path, &other) && other.st_dev == wanted.st_dev &&
		    other.st_ino == wanted.st_ino)
			return reply->dependencies[i].path;
	return NULL;
}

/* Moves the log from the answer to the result. */
static enum compile_status deliver(const struct job *job, const struct compile_reply *reply, struct answer *answer,
                                   struct compile_result *result)
{
	const char *endangered = reply->status == COMPILE_OK ? dependency_at(job->output_path, reply) : NULL;
	if (endangered) {
		fail(result, "error: the output would overwrite the input %s\n", endangered);
		return COMPILE_BAD_OPTIONS;
	}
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
	if (!cache_load(&job->entry, &answer))
		return false;
	struct compile_reply reply;
	bool hit = reply_decode(answer.reply, &reply) && is_up_to_date(&reply);
	if (hit) {
		log_debug("found the program in %s", job->entry.path);
		*status = deliver(job, &reply, &answer, result);
	}
	free(reply.dependencies);
	answer_free(&answer);
	return hit;
}

static const char *value_or_empty(const char *variable)
{
	const char *value = secure_getenv(variable);
	return value ? value : "";
}

/* A wait status that was lost reads as 0. */
static int run_on_streams(const struct job *job, const int *streams, struct answer *answer, int *wait_status)
{
	char parent[sizeof("2147483647")];
	snprintf(parent, sizeof(parent), "%d", getpid());
	const char *arguments[ARGUMENT_COUNT + 1] = {
		job->compiler,
		[ARGUMENT_PARENT] = parent,
		[ARGUMENT_SECONDS] = value_or_empty(SECONDS_VARIABLE),
		[ARGUMENT_MEGABYTES] = value_or_empty(MEGABYTES_VARIABLE),
		[ARGUMENT_CACHE_ENTRY] = job->entry.path,
	};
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
	if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == EXIT_GAVE_UP)
		return fail(result, "%s", log);
	if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL)
		return fail(result, "%serror: the compiler %s was killed, perhaps for lack of memory\n", log,
		            job->compiler);
	if (WIFSIGNALED(wait_status))
		return fail(result, "%serror: the compiler %s crashed: %s\n", log, job->compiler,
		            strsignal(WTERMSIG(wait_status)));
	return fail(result, "%serror: the compiler %s ended without an answer\n", log, job->compiler);
}

static enum compile_status ask_compiler(const struct job *job, struct compile_result *result)
{
	struct answer answer = { 0 };
	struct compile_reply reply = { 0 };
	enum compile_status status;
	int wait_status = 0;
	int error = run_compiler(job, &answer, &wait_status);
	if (error == -EFBIG || (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == EXIT_FILE_TOO_LARGE)) {
		status = fail(result, "error: the build does not fit the file size limit of this process (ulimit -f), "
		                      "which also counts for files in memory\n");
	} else if (error) {
		status = fail(result, "error: cannot run the compiler %s: %s\n", job->compiler, strerror(-error));
	} else if (!reply_decode(answer.reply, &reply)) {
		status = report_crash(job, answer.log.data, wait_status, result);
	} else {
		if (reply.cacheable)
			cache_store(&job->entry, &answer);
		status = deliver(job, &reply, &answer, result);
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
	struct job job = { .output_path = request->output_path };
	if (!prefix_path(PREFIX_COMPILER, job.compiler))
		return fail(result, "error: cannot find the compiler: this library lies outside Tandem's folders\n");

	struct compile_request resolved = *request;
	resolved.target = resolve_target(request->target);
	if (!request_encode(&resolved, &job.request))
		return COMPILE_OUT_OF_MEMORY;
	cache_entry_open(job.compiler, job.request, &job.entry);

	enum compile_status status;
	if (!ask_cache(&job, result, &status))
		status = ask_compiler(&job, result);
	cache_entry_close(&job.entry);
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
