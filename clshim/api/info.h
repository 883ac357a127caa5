/* The size rules that all clGet*Info calls share. */
#pragma once

#include <string.h>

#include "clshim/api/status.h"

struct info_out {
	size_t capacity;
	void *value;
	size_t *size_ret;
};

/* Reports the size and checks that it fits. The caller then fills `value`, if there is one. */
static inline cl_int info_reserve(struct info_out out, size_t size)
{
	if (out.value && out.capacity < size)
		return refuse(CL_INVALID_VALUE, "param_value_size is %zu, but the value takes %zu bytes", out.capacity,
		              size);
	if (out.size_ret)
		*out.size_ret = size;
	return CL_SUCCESS;
}

static inline cl_int info_bytes(struct info_out out, const void *data, size_t size)
{
	TRY(info_reserve(out, size));
	if (out.value && size)
		memcpy(out.value, data, size);
	return CL_SUCCESS;
}

/* NULL counts as the empty string. */
static inline cl_int info_text(struct info_out out, const char *text)
{
	return text ? info_bytes(out, text, strlen(text) + 1) : info_bytes(out, "", 1);
}

#define info_value(out, type, value) info_bytes(out, &(type){ value }, sizeof(type))

static inline cl_int info_unknown(cl_uint param_name)
{
	return refuse(CL_INVALID_VALUE, "param_name 0x%x is not known", param_name);
}
