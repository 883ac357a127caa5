/* The application's threads may round in any direction, flush denormals or trap. None of that may reach our results. */
#pragma once

#include <fenv.h>

/* Gives this thread the default environment. The caller passes the result to fesetenv() when it is done. */
static inline fenv_t use_default_float_environment(void)
{
	fenv_t previous;
	fegetenv(&previous);
	fesetenv(FE_DFL_ENV);
	return previous;
}
