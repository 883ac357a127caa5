#include "tools/cli/spelling.h"

#include <string.h>

#include "util/macros.h"

/* Insertions, deletions, replacements and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t edits[SPELLING_MAX_LENGTH + 1][SPELLING_MAX_LENGTH + 1];
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				edits[i][j] = i + j;
				continue;
			}
			size_t best = edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
			best = MIN(best, edits[i - 1][j] + 1);
			best = MIN(best, edits[i][j - 1] + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, edits[i - 2][j - 2] + 1);
			edits[i][j] = best;
		}
	}
	return edits[a_length][b_length];
}

void spelling_consider(struct spelling *spelling, const char *word)
{
	size_t typed_length = strnlen(spelling->typed, SPELLING_MAX_LENGTH);
	size_t word_length = strnlen(word, SPELLING_MAX_LENGTH);
	size_t distance = edit_distance(spelling->typed, typed_length, word, word_length);
	bool close_enough = distance <= (word_length + 2) / 3;
	if (close_enough && (!spelling->closest || distance < spelling->distance)) {
		spelling->closest = word;
		spelling->distance = distance;
	}
}
