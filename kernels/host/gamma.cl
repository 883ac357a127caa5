/* libclc's tgamma() of doubles loses hundreds of ulp, so this is glibc's. */
#include "kernels/builtins/generic.h"
#include "kernels/host/imports.h"

__attribute__((const)) double glibc_tgamma(double x) IMPORTED(tgamma);

OVERLOAD TN tgamma(TN x)
{
#ifdef VECTORS
#pragma unroll
	for (int i = 0; i < N; i++)
		x[i] = glibc_tgamma(x[i]);
	return x;
#else
	return glibc_tgamma(x);
#endif
}
