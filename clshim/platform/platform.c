/* The platform, and how the ICD loader finds it. */
#include "clshim/api/info.h"
#include "clshim/platform/device.h"
#include "util/config.h"

struct _cl_platform_id the_platform = { &dispatch_table };

cl_int check_platform(cl_platform_id platform)
{
	if (platform && platform != &the_platform)
		return refuse(CL_INVALID_PLATFORM, "%p is not the Tandem platform", (void *)platform);
	return CL_SUCCESS;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
	ENTER();
	if (platforms ? !num_entries : !num_platforms)
		return refuse(CL_INVALID_VALUE, "neither platforms nor num_platforms has room for an answer");
	if (platforms)
		platforms[0] = &the_platform;
	if (num_platforms)
		*num_platforms = 1;
	return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void *param_value, size_t *param_value_size_ret)
{
	static const cl_name_version extensions[] = { EXTENSIONS(EXTENSION_WITH_VERSION) };
	ENTER();
	TRY(check_platform(platform));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_PLATFORM_PROFILE:
		return info_text(out, PLATFORM_PROFILE);
	case CL_PLATFORM_VERSION:
		return info_text(out, OPENCL_VERSION_TEXT);
	case CL_PLATFORM_NUMERIC_VERSION:
		return info_value(out, cl_version, OPENCL_VERSION);
	case CL_PLATFORM_NAME:
	case CL_PLATFORM_VENDOR:
		return info_text(out, PLATFORM_NAME);
	case CL_PLATFORM_EXTENSIONS:
		return info_text(out, WITHOUT_LEADING_SPACE(EXTENSIONS(NAME_IN_TEXT)));
	case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
		return info_bytes(out, extensions, sizeof(extensions));
	case CL_PLATFORM_HOST_TIMER_RESOLUTION:
		return info_value(out, cl_ulong, profiling_resolution_ns());
	case CL_PLATFORM_ICD_SUFFIX_KHR:
		return info_text(out, "TANDEM");
	default:
		return info_unknown(param_name);
	}
}

/* The compiler is a process that ends after each build. */
cl_int clUnloadCompiler(void)
{
	return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
	ENTER();
	return check_platform(platform);
}
