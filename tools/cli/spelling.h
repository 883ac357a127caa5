/* "Did you mean": finds the word that was most likely intended. */
#pragma once

#include <stddef.h>

#define SPELLING_MAX_LENGTH 64

struct spelling {
	const char *typed;
	const char *closest; /* NULL while no word is close enough */
	size_t distance;
};

void spelling_consider(struct spelling *spelling, const char *word);
