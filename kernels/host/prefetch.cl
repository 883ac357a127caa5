/* A hint that libclc ignores too. Its version 19 lacks it for vectors of three. */
#include "kernels/builtins/generic.h"

#if N + 0 == 3
OVERLOAD void prefetch(const global TN *first, size_t count)
{
	(void)first, (void)count;
}
#endif
