/* What the files of built-in functions share. */
#pragma once

#define OVERLOAD __attribute__((overloadable))

static inline bool is_first_work_item(void)
{
	return get_local_linear_id() == 0;
}

static inline size_t work_items_in_group(void)
{
	return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

struct outbox;

/* Each target defines these. */
global void *__tandem_printf_buffer(void);   /* the launch's hidden_printf_buffer argument */
global struct outbox *__tandem_outbox(void); /* its hidden_completion_action */
