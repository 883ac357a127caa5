/* The libFuzzer target for the loader and its metadata reader. docs/code-objects.md says how to run it. */
#include <stdlib.h>

#include "tests/runtime/loader/stand_in.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	exercise_loader(bytes, size);
	if (stand_in.allocations)
		abort();
	return 0;
}
