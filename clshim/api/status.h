/* How a call is refused: with the specification's error, and a reason in the log. */
#pragma once

#include <CL/cl.h>
#include <hsa/hsa.h>

#include "util/macros.h"

extern _Thread_local const char *current_call;

/* Opens each entry point, so that the log can name it. */
#define ENTER() (current_call = __func__)

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                                      \
	do {                                                                                                           \
		cl_int tried_ = (call);                                                                                \
		if (unlikely(tried_ != CL_SUCCESS))                                                                    \
			return tried_;                                                                                 \
	} while (0)

void log_refusal(cl_int error, const char *format, ...) PRINTF_LIKE(2, 3) __attribute__((cold));

/* Logs the reason, and has the value `error`. */
#define refuse(error, ...) (log_refusal(error, __VA_ARGS__), (error))
#define out_of_host_memory() refuse(CL_OUT_OF_HOST_MEMORY, "the host is out of memory")

/* CL_SUCCESS if the runtime's call succeeded, else refuses with `error` and the runtime's reason. */
cl_int check_hsa(hsa_status_t status, cl_int error);

static inline void set_error(cl_int *errcode_ret, cl_int error)
{
	if (errcode_ret)
		*errcode_ret = error;
}
