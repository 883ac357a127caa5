/* Running clang and lld. */
#pragma once

#include "compiler/ir/text.h"
#include "util/blob.h"

#define TOOL_INPUT_PATH "/proc/self/fd/0"

struct tool {
	struct text_list arguments;
	int *files; /* the standard streams first */
	int file_count;
};

/* Its messages will go to the build log. */
void tool_init(struct tool *tool, const char *program, struct blob input);

/* Gives the tool a file in memory. Returns its number, for tool_path() and tool_read(). */
int tool_add_file(struct tool *tool, struct blob contents);
const char *tool_path(int file);
struct blob tool_read(const struct tool *tool, int file);

/* Makes the messages wait in file 2 instead. */
void tool_hold_messages(struct tool *tool);

/* Runs it to its end. False if it fails; the log is told if that was a crash. */
bool tool_run(struct tool *tool);

void tool_close(struct tool *tool);
