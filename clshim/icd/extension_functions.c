/* The entry points that a program asks for by name. */
#include <string.h>

#include "clshim/channels/kept.h"
#include "clshim/commands/event.h"
#include "clshim/memory/signal.h"
#include "clshim/platform/device.h"

void *clGetExtensionFunctionAddress(const char *func_name)
{
#define FUNCTION(name)                                                                                                 \
	{                                                                                                              \
		#name, (void *)(name)                                                                                  \
	}
	static const struct {
		const char *name;
		void *address;
	} functions[] = {
		FUNCTION(clIcdGetPlatformIDsKHR),
		FUNCTION(clCreateSignalTANDEM),
		FUNCTION(clReleaseSignalTANDEM),
		FUNCTION(clAddSignalTANDEM),
		FUNCTION(clWaitSignalTANDEM),
		FUNCTION(clGetGLContextInfoKHR),
		FUNCTION(clCreateFromGLBuffer),
		FUNCTION(clCreateFromGLRenderbuffer),
		FUNCTION(clCreateFromGLTexture),
		FUNCTION(clCreateFromGLTexture2D),
		FUNCTION(clCreateFromGLTexture3D),
		FUNCTION(clGetGLObjectInfo),
		FUNCTION(clGetGLTextureInfo),
		FUNCTION(clEnqueueAcquireGLObjects),
		FUNCTION(clEnqueueReleaseGLObjects),
		FUNCTION(clKeepChannelTANDEM),
		FUNCTION(clStopKernelTANDEM),
		FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR),
		{ "clGetKernelSubGroupInfoKHR", (void *)clGetKernelSubGroupInfo },
		{ "clCreateProgramWithILKHR", (void *)clCreateProgramWithIL },
	};
#undef FUNCTION
	for (size_t i = 0; func_name && i < ARRAY_SIZE(functions); i++)
		if (!strcmp(func_name, functions[i].name))
			return functions[i].address;
	return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
	return platform == &the_platform ? clGetExtensionFunctionAddress(func_name) : NULL;
}
