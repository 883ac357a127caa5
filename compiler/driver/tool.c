#include "compiler/driver/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/driver/dependencies.h"
#include "compiler/driver/limits.h"
#include "compiler/shared/memory_file.h"

#define LOG_BYTES_AT_MOST (8 << 20)
#define SPARE_DESCRIPTORS 32
#define EXIT_CANNOT_RUN 127

/* Children that only keep files open, for when there are more than one process may have. */
static pid_t *keepers;
static size_t keeper_count;

static int create_inherited_file(struct blob contents)
{
	int file = must_succeed(memory_file_create(contents));
	fcntl(file, F_SETFD, 0);
	return file;
}

int tool_add_file(struct tool *tool, struct blob contents)
{
	tool->files[tool->file_count] = create_inherited_file(contents);
	return tool->file_count++;
}

void tool_init(struct tool *tool, const char *program, struct blob input)
{
	*tool = (struct tool){ 0 };
	text_list_add(&tool->arguments, program);
	tool_add_file(tool, input);
	tool_add_file(tool, (struct blob){ 0 });
	tool_add_file(tool, (struct blob){ 0 });
	depend_on_file(program);
}

int tool_input_from_pipe(struct tool *tool)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC))
		give_up("cannot make a pipe: %s", strerror(errno));
	close(tool->files[STDIN_FILENO]);
	tool->files[STDIN_FILENO] = ends[0];
	return ends[1];
}

const char *tool_path(const struct tool *tool, int file)
{
	return text_format("/proc/self/fd/%d", tool->files[file]);
}

struct blob tool_read(const struct tool *tool, int file)
{
	struct blob contents;
	must_succeed(memory_file_read(tool->files[file], &contents));
	return contents;
}

static noreturn void become_tool(const struct tool *tool)
{
	for (int i = 0; i <= STDERR_FILENO; i++)
		dup2(tool->files[i], i);
	limits_restore_for_tool();
	execve(tool->arguments.items[0], (char *const *)tool->arguments.items, (char *const[]){ NULL });
	fputs(strerror(errno), stderr);
	_exit(EXIT_CANNOT_RUN);
}

static void check_files_had_room(const struct tool *tool)
{
	struct rlimit limit;
	struct stat status;
	for (int i = STDOUT_FILENO; i < tool->file_count; i++)
		if (!getrlimit(RLIMIT_FSIZE, &limit) && !fstat(tool->files[i], &status) &&
		    (rlim_t)status.st_size >= limit.rlim_cur)
			give_up_on_file(-EFBIG);
}

static noreturn void report_signal(const struct tool *tool, int signal)
{
	const char *program = tool->arguments.items[0];
	struct blob messages = tool_read(tool, STDERR_FILENO);
	log_messages(messages);
	/* At any other crash LLVM's handler has the stack to say so. */
	if (signal == SIGSEGV && !strstr(messages.data, "Stack dump:"))
		give_up("the program is nested too deeply, and %s ran out of stack: split its longest expression or "
		        "chain of statements, or raise the stack size limit (ulimit -s)",
		        program);
	if (signal == SIGKILL)
		give_up("%s was killed, perhaps for lack of memory", program);
	give_up("%s crashed: %s", program, strsignal(signal));
}

void tool_start(struct tool *tool)
{
	tool->process = limits_fork();
	if (!tool->process)
		become_tool(tool);
	/* Were it a pipe and still open here, writing to a tool that has ended would wait for ever. */
	close(tool->files[STDIN_FILENO]);
	tool->files[STDIN_FILENO] = -1;
}

bool tool_has_ended(const struct tool *tool)
{
	siginfo_t end = { 0 };
	return waitid(P_PID, tool->process, &end, WEXITED | WNOWAIT | WNOHANG) || end.si_pid;
}

bool tool_finish(struct tool *tool)
{
	limits_watch_tool(tool->process, tool->files[STDOUT_FILENO], tool->files[STDERR_FILENO]);
	siginfo_t end = limits_wait_for(tool->process);
	check_files_had_room(tool);
	if (end.si_code != CLD_EXITED && tool->may_crash && end.si_status != SIGKILL)
		return false;
	if (end.si_code != CLD_EXITED)
		report_signal(tool, end.si_status);
	if (end.si_status == EXIT_CANNOT_RUN)
		give_up("cannot run %s: %s", tool->arguments.items[0], (char *)tool_read(tool, STDERR_FILENO).data);
	return end.si_status == EXIT_SUCCESS;
}

bool tool_run(struct tool *tool)
{
	tool_start(tool);
	return tool_finish(tool);
}

void tool_close(struct tool *tool)
{
	for (int i = STDOUT_FILENO; i < tool->file_count; i++)
		close(tool->files[i]);
}

void log_messages(struct blob messages)
{
	if (messages.size > LOG_BYTES_AT_MOST) {
		const size_t half = LOG_BYTES_AT_MOST / 2;
		must_succeed(blob_write_fd(STDERR_FILENO, (struct blob){ messages.data, half }));
		fprintf(stderr, "\n[%zu bytes of messages are left out]\n", messages.size - 2 * half);
		messages = (struct blob){ (char *)messages.data + messages.size - half, half };
	}
	must_succeed(blob_write_fd(STDERR_FILENO, messages));
}

/* Moves the files to a new keeper. Returns its folder in /proc. */
static const char *start_keeper(const int *files, size_t count)
{
	pid_t keeper = fork_for_this_build();
	if (!keeper)
		for (;;)
			pause();
	keepers = must_have(reallocarray(keepers, keeper_count + 1, sizeof(*keepers)));
	keepers[keeper_count++] = keeper;
	for (size_t i = 0; i < count; i++)
		close(files[i]);
	return text_format("%d", keeper);
}

struct text_list tools_share_files(const struct blob *contents, size_t count)
{
	static size_t inherited;
	size_t batch_at_most = MAX(sysconf(_SC_OPEN_MAX) - SPARE_DESCRIPTORS, 2) / 2;
	int *files = must_have(calloc(count + 1, sizeof(*files)));
	struct text_list paths = { 0 };
	while (paths.count < count) {
		size_t batch = MIN(count - paths.count, batch_at_most);
		for (size_t i = 0; i < batch; i++)
			files[i] = create_inherited_file(contents[paths.count + i]);
		const char *owner = "self";
		if (inherited + batch <= batch_at_most)
			inherited += batch;
		else
			owner = start_keeper(files, batch);
		for (size_t i = 0; i < batch; i++)
			text_list_add(&paths, text_format("/proc/%s/fd/%d", owner, files[i]));
	}
	free(files);
	return paths;
}

void tools_drop_files(void)
{
	for (; keeper_count; keeper_count--) {
		kill(keepers[keeper_count - 1], SIGKILL);
		waitpid(keepers[keeper_count - 1], NULL, 0);
	}
}
