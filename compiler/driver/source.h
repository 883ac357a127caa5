/* Source text as people save it, made ready for clang. */
#pragma once

#include "util/blob.h"

/* UTF-8 or an 8-bit encoding, without byte-order marks or closing NULs. */
struct blob source_normalize(struct blob text);

/* The same, after a line that makes messages and debug information call it `name`. */
struct blob source_named(struct blob text, const char *name);
