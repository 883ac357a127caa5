/* The compiler's answers, on disk. Any number of processes may share the cache, and none takes a lock. When it is
 * damaged, cannot be written or is open to other users, programs are simply compiled again. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/blob.h"

/* What the compiler process wrote. A NUL follows the log. */
struct answer {
	struct blob reply, log;
};

void answer_free(struct answer *answer);

struct cache_entry {
	int folder;          /* negative if there is no cache to use */
	char path[PATH_MAX]; /* then empty */
	uint64_t key[2];
};

/* Finds where the answer of `compiler` to `request` belongs, and creates the folders that lead there. */
void cache_entry_open(const char *compiler, struct blob request, struct cache_entry *entry);
void cache_entry_close(struct cache_entry *entry);

/* False if the entry is missing or damaged. The caller checks the files that the reply depends on. */
bool cache_load(const struct cache_entry *entry, struct answer *answer);

/* Also removes the entries that have gone unused for longest, to keep the size bounded. */
void cache_store(const struct cache_entry *entry, const struct answer *answer);
