/* Source text as people save it, made ready for clang. */
#pragma once

#include "util/blob.h"

/* Turns it into UTF-8 if its byte-order mark names another encoding, and drops the marks and what editors and programs
 * put at its end. False if it is no text; the log then names it `name`. */
bool source_decode(struct blob saved, const char *name, struct blob *text);

/* The text, after a line that makes messages and debug information call it `name`. */
struct blob source_named(struct blob text, const char *name);
