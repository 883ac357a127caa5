/* For floats, both distributions' tgamma() is far outside the 16 ulp that OpenCL allows. */
#include "kernels/builtins/generic.h"

OVERLOAD WIDE(double) tgamma(WIDE(double) x);

OVERLOAD TN tgamma(TN x)
{
	return CAST(TN, tgamma(CAST(WIDE(double), x)));
}
