/* Collects the files on which the output depends, for the cache. */
#pragma once

#include "compiler/driver/headers.h"
#include "compiler/shared/message.h"

/* Call before any of them is read. */
void dependencies_start(void);
/* File times move in ticks of some milliseconds, so a header that was written just before the start would seem to have
 * changed during the build. This starts again at the next tick. */
void dependencies_await_tick(void);

void depend_on_file(const char *path);
/* For a file that this build wrote itself. */
void depend_on_own_file(const char *path);

/* Headers that were read, and the places where a new file would be found instead of one. */
void depend_on_headers(const struct files_read *read, const struct text_set *search_folders);

/* Keeps the output from the cache, since it depends on something that cannot be checked, such as the time of day. */
void depend_on_the_unknown(void);

void dependencies_finish(struct compile_reply *reply);
