#pragma once

#include "clshim/api/status.h"

/* For a call that would make an object of an absent feature. A bad handle, which `checked` tells of, comes first. */
static inline void *refuse_creation(cl_int checked, cl_int error, const char *why, cl_int *errcode_ret)
{
	set_error(errcode_ret, checked == CL_SUCCESS ? refuse(error, "%s", why) : checked);
	return NULL;
}
