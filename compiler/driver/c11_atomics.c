#include "compiler/driver/c11_atomics.h"

#include <string.h>

#define EXTENSION "cl_amd_c11_atomics"

static bool contains(struct blob text, const char *words)
{
	return memmem(text.data, text.size, words, strlen(words)) != NULL;
}

bool c11_atomics_mentioned(struct blob source)
{
	return contains(source, EXTENSION);
}

bool c11_atomics_enabled(struct blob preprocessed)
{
	/* The preprocessor leaves at most one space between two tokens. */
	return contains(preprocessed, "EXTENSION " EXTENSION " : enable") ||
	       contains(preprocessed, "EXTENSION " EXTENSION ": enable") ||
	       contains(preprocessed, "EXTENSION " EXTENSION " :enable") ||
	       contains(preprocessed, "EXTENSION " EXTENSION ":enable");
}
