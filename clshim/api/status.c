#include "clshim/api/status.h"

#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "util/log.h"
#include "util/opencl.h"

#define REASON_BYTES 512

_Thread_local const char *current_call = "OpenCL";

void log_refusal(cl_int error, const char *format, ...)
{
	if (!log_enabled(LOG_LEVEL_ERROR))
		return;
	char reason[REASON_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	log_error("%s: %s: %s", current_call, opencl_error_name(error), reason);
}

cl_int check_hsa(hsa_status_t status, cl_int error)
{
	if (status == HSA_STATUS_SUCCESS)
		return CL_SUCCESS;
	return refuse(error, "%s", tandem_last_error());
}
