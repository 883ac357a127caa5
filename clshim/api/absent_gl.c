/* The entry points of OpenGL sharing, which no context has. */
#include "clshim/api/absent.h"
#include "clshim/commands/queue.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const char no_gl[] = "sharing with OpenGL is not supported";

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj, cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_CONTEXT, no_gl, errcode_ret);
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                             cl_GLuint texture, cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_CONTEXT, no_gl, errcode_ret);
}

cl_mem clCreateFromGLTexture2D(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                               cl_GLuint texture, cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_CONTEXT, no_gl, errcode_ret);
}

cl_mem clCreateFromGLTexture3D(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                               cl_GLuint texture, cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_CONTEXT, no_gl, errcode_ret);
}

cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint renderbuffer, cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_CONTEXT, no_gl, errcode_ret);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	TRY(check_queue(command_queue));
	return refuse(CL_INVALID_CONTEXT, no_gl);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	TRY(check_queue(command_queue));
	return refuse(CL_INVALID_CONTEXT, no_gl);
}

cl_int clGetGLObjectInfo(cl_mem memobj, cl_gl_object_type *gl_object_type, cl_GLuint *gl_object_name)
{
	ENTER();
	return refuse(CL_INVALID_GL_OBJECT, no_gl);
}

cl_int clGetGLTextureInfo(cl_mem memobj, cl_gl_texture_info param_name, size_t param_value_size, void *param_value,
                          size_t *param_value_size_ret)
{
	ENTER();
	return refuse(CL_INVALID_GL_OBJECT, no_gl);
}

cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info param_name,
                             size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	ENTER();
	return refuse(CL_INVALID_OPERATION, no_gl);
}
