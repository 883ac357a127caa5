/* What ends a build early: the end of the application, and the limits on its time and memory. */
#pragma once

#include <stdnoreturn.h>
#include <unistd.h>

#include "compiler/ir/text.h"
#include "compiler/shared/message.h"

/* Makes this process end when `parent` does, or now if it has. It holds across exec. */
void end_with_parent(pid_t parent);

/* From now on the build ends if it passes a limit. Each is the text of a number, or empty for the default. */
void limits_start(const char *seconds, const char *megabytes);

/* Counts a running tool in, with the files in memory that it writes. A `process` of 0 ends that. */
void limits_watch_tool(pid_t process, int output, int messages);

/* Puts the limits of this process back as the user had them, where a tool should have those. */
void limits_restore_for_tool(void);

/* These end the build, and its log tells the cause. `error` is the negative errno of a file in memory. */
#define give_up(...) (report_error(__VA_ARGS__), _exit(EXIT_GAVE_UP))
noreturn void give_up_on_file(int error);
