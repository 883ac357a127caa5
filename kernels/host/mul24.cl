/* OpenCL defines these only for factors that fit 24 bits. So they are plain products, which keeps an address linear for
 * the vectoriser. The product may overflow, which libclc's code tells the optimiser that it cannot. */
#include "kernels/builtins/generic.h"

OVERLOAD TN mad24(TN x, TN y, TN z)
{
	return AS(TN, AS(UNSIGNED, x) * AS(UNSIGNED, y) + AS(UNSIGNED, z));
}

OVERLOAD TN mul24(TN x, TN y)
{
	return mad24(x, y, (TN)0);
}
