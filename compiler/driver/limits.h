/* What ends a build early: the end of the application, and the limits on its time and memory. */
#pragma once

#include <signal.h>
#include <stdnoreturn.h>
#include <unistd.h>

#include "compiler/ir/text.h"
#include "compiler/shared/message.h"

/* Makes this process end when `parent` does, or now if it has. It holds across exec. */
void end_with_parent(pid_t parent);

/* From now on the build ends if it passes a limit. Each is the text of a number, or empty for the default. */
void limits_start(const char *seconds, const char *megabytes);

/* Returns 0 in the child, which ends when this process does. */
pid_t fork_for_this_build(void);

/* The same, and the child counts towards the limits until it has been waited for. */
#define MAX_WATCHED 32
pid_t limits_fork(void);
siginfo_t limits_wait_for(pid_t child);

/* From now on the child's sleep counts as well, and so do the files in memory that it writes. */
void limits_watch_tool(pid_t child, int output, int messages);

/* Ends this process, and leaves none of the watched children behind. */
noreturn void end_build(int exit_status);
void limits_end_children(void);

/* Puts the limits of this process back as the user had them, where a tool should have those. */
void limits_restore_for_tool(void);

/* These end the build, and its log tells the cause. `error` is the negative errno of a file in memory. */
#define give_up(...) (report_error(__VA_ARGS__), end_build(EXIT_GAVE_UP))
noreturn void give_up_on_file(int error);
int must_succeed(int result); /* gives up on a negative one */
