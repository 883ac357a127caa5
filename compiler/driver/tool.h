/* Running clang, lld and the tools of SPIR-V, on files in memory. Whatever goes wrong beyond a tool's own verdict ends
 * the build. */
#pragma once

#include <sys/types.h>

#include "compiler/ir/text.h"
#include "util/blob.h"

#define TOOL_INPUT_PATH "/proc/self/fd/0"
#define TOOL_FILES_AT_MOST 8

struct tool {
	struct text_list arguments;
	int files[TOOL_FILES_AT_MOST]; /* the standard streams first */
	int file_count;
	pid_t process;
	bool may_crash; /* that is how it refuses some input */
};

void tool_init(struct tool *tool, const char *program, struct blob input);

/* Gives the tool a file. Returns its number, for tool_path() and tool_read(). */
int tool_add_file(struct tool *tool, struct blob contents);
const char *tool_path(const struct tool *tool, int file);
struct blob tool_read(const struct tool *tool, int file);

/* Makes its input a pipe. Returns the other end. */
int tool_input_from_pipe(struct tool *tool);

/* Runs it to its end, in two steps or in one. False if it fails. Its messages wait in file 2. */
void tool_start(struct tool *tool);
bool tool_finish(struct tool *tool);
bool tool_run(struct tool *tool);
bool tool_has_ended(const struct tool *tool); /* between the two steps */

void tool_close(struct tool *tool);

/* Copies a tool's messages to the build log. */
void log_messages(struct blob messages);

/* Makes any number of files that every tool can read until tools_drop_files(). Returns their paths. */
struct text_list tools_share_files(const struct blob *contents, size_t count);
void tools_drop_files(void);
