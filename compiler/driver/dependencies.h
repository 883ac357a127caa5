/* Collects the files on which the output depends, for the cache. */
#pragma once

#include "compiler/ir/text.h"
#include "compiler/shared/message.h"

/* Call before any of them is read. */
void dependencies_start(void);

void depend_on_file(const char *path);
/* For a file that this build wrote itself. */
void depend_on_own_file(const char *path);

/* Headers that were read, and the places where a new file would be found instead of one. */
void depend_on_headers(const struct text_list *headers, const struct text_list *search_folders);

/* Notices source text whose meaning depends on more than files that were read, such as the time of day. */
void depend_on_text(struct blob text);

void dependencies_finish(struct compile_reply *reply);
