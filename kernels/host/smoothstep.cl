/* libclc 19 lacks these for vectors of doubles. */
#include "kernels/builtins/generic.h"

#ifdef VECTORS
OVERLOAD TN ORIGINAL(smoothstep)(TN low, TN high, TN x);
OVERLOAD TN smoothstep(T low, T high, TN x)
{
	return ORIGINAL(smoothstep)((TN)low, (TN)high, x);
}
#endif
