/* The compiler's answers, on disk. Any number of processes may share the cache, and none takes a lock. When it is
 * damaged or cannot be written, programs are simply compiled again. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "util/blob.h"

/* What the compiler process wrote. A NUL follows the log. */
struct answer {
	struct blob reply, log;
};

void answer_free(struct answer *answer);

/* Where the answer of `compiler` to `request` belongs. False if there is no place for a cache. */
bool cache_entry_path(const char *compiler, struct blob request, char path[PATH_MAX]);

/* Creates the folders that lead to an entry. */
bool cache_make_folders(const char *path);

/* False if the entry is missing or damaged. The caller checks the files that the reply depends on. */
bool cache_load(const char *path, struct answer *answer);

/* Also removes the entries that have gone unused for longest, to keep the size bounded. */
void cache_store(const char *path, const struct answer *answer);
