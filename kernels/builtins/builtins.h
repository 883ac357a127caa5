/* What the files of built-in functions share. */
#pragma once

#define OVERLOAD __attribute__((overloadable))

static inline bool is_first_work_item(void)
{
	return get_local_linear_id() == 0;
}

/* Each target defines these. */
global void *__tandem_printf_buffer(void); /* the launch's hidden_printf_buffer argument */
