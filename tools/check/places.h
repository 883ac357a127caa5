/* From the place in a checked process's message to files, lines and their text. */
#pragma once

#include <elfutils/libdwfl.h>
#include <jansson.h>

/* The process must stay as it is until dwfl_end(). NULL if its files cannot be read. */
Dwfl *places_open(pid_t process);

/* An array of frames, the innermost first, each with "file", "line", "function" and "text". Those in the system's and
 * Tandem's own code are left out, but the outermost of them is named as "inside". */
json_t *places_find(Dwfl *process, char *place);
