#include "compiler/driver/tool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/driver/dependencies.h"
#include "compiler/shared/child.h"

static int must_succeed(int result)
{
	if (result < 0) {
		report_error("cannot use a file in memory: %s", strerror(-result));
		_exit(EXIT_FAILURE);
	}
	return result;
}

static int add_descriptor(struct tool *tool, int descriptor)
{
	tool->files = must_have(reallocarray(tool->files, tool->file_count + 1, sizeof(*tool->files)));
	tool->files[tool->file_count] = descriptor;
	return tool->file_count++;
}

int tool_add_file(struct tool *tool, struct blob contents)
{
	return add_descriptor(tool, must_succeed(memory_file_create(contents)));
}

void tool_init(struct tool *tool, const char *program, struct blob input)
{
	*tool = (struct tool){ 0 };
	text_list_add(&tool->arguments, program);
	tool_add_file(tool, input);
	tool_add_file(tool, (struct blob){ 0 });
	add_descriptor(tool, STDERR_FILENO);
	depend_on_file(program);
}

void tool_hold_messages(struct tool *tool)
{
	tool->files[STDERR_FILENO] = must_succeed(memory_file_create((struct blob){ 0 }));
}

const char *tool_path(int file)
{
	return text_format("/proc/self/fd/%d", file);
}

struct blob tool_read(const struct tool *tool, int file)
{
	struct blob contents;
	must_succeed(memory_file_read(tool->files[file], &contents));
	return contents;
}

bool tool_run(struct tool *tool)
{
	const char *program = tool->arguments.items[0];
	pid_t process;
	int error = child_start(tool->arguments.items, tool->files, tool->file_count, &process);
	if (error)
		return report_error("cannot run %s: %s", program, strerror(-error));
	int status;
	if (!child_wait(process, &status))
		return report_error("lost track of %s", program);
	if (WIFSIGNALED(status))
		return report_error("%s crashed: %s", program, strsignal(WTERMSIG(status)));
	return WEXITSTATUS(status) == EXIT_SUCCESS;
}

void tool_close(struct tool *tool)
{
	for (int i = 0; i < tool->file_count; i++)
		if (tool->files[i] != STDERR_FILENO)
			close(tool->files[i]);
	free(tool->files);
}
