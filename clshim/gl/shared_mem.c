/* Making memory objects from GL objects, and the queries about them. */
#include "clshim/gl/shared_mem.h"

#include "clshim/gl_context/share_group.h"
#include "clshim/images/image.h"

cl_int check_sharing_context(cl_context context)
{
	TRY(check_context(context));
	if (!context->share_group)
		return refuse(CL_INVALID_CONTEXT, "the context was not created with CL_GL_CONTEXT_KHR");
	return CL_SUCCESS;
}

cl_int check_from_gl(cl_mem mem)
{
	TRY(check_mem(mem));
	return mem->gl ? CL_SUCCESS : refuse(CL_INVALID_GL_OBJECT, "%p was not made from a GL object", (void *)mem);
}

static cl_int measure(const struct gl *gl, void *argument)
{
	struct gl_object *object = argument;
	return gl_object_measure(gl, object, &object->shape);
}

static cl_int create_from_gl(cl_context context, cl_mem_flags flags, cl_mem_object_type type, struct gl_object object,
                             cl_mem *out)
{
	TRY(check_sharing_context(context));
	if (flags & ~(cl_mem_flags)MEM_DEVICE_ACCESS_FLAGS)
		return refuse(CL_INVALID_VALUE, "flags 0x%lx says more than how kernels may use the object", flags);
	flags = flags ? flags : CL_MEM_READ_WRITE;
	share_group_finish_theirs(context->share_group);
	TRY(share_group_run(context->share_group, measure, &object));

	if (type == CL_MEM_OBJECT_BUFFER) {
		TRY(mem_create(context, type, flags, NULL, out));
		TRY(mem_allocate(*out, object.shape.buffer_bytes));
	} else {
		TRY(image_create_plain(context, flags, type, &object.shape.format->image, object.shape.size, out));
	}
	if (!((*out)->gl = malloc(sizeof(struct gl_link))))
		return out_of_host_memory();
	*(*out)->gl = (struct gl_link){ .object = object };
	atomic_init(&(*out)->held_by_gl, true);
	return CL_SUCCESS;
}

static cl_mem publish_from_gl(cl_context context, cl_mem_flags flags, cl_mem_object_type type, struct gl_object object,
                              cl_int *errcode_ret)
{
	cl_mem mem = NULL;
	cl_int error = create_from_gl(context, flags, type, object, &mem);
	return object_publish(mem, error, errcode_ret);
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj, cl_int *errcode_ret)
{
	ENTER();
	struct gl_object buffer = { .type = CL_GL_OBJECT_BUFFER, .name = bufobj };
	return publish_from_gl(context, flags, CL_MEM_OBJECT_BUFFER, buffer, errcode_ret);
}

cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint renderbuffer, cl_int *errcode_ret)
{
	ENTER();
	struct gl_object object = { .type = CL_GL_OBJECT_RENDERBUFFER, .name = renderbuffer };
	return publish_from_gl(context, flags, CL_MEM_OBJECT_IMAGE2D, object, errcode_ret);
}

/* `only_type` is 0, or the one type of image that an old call makes. */
static cl_mem publish_texture(cl_context context, cl_mem_flags flags, struct gl_object texture,
                              cl_mem_object_type only_type, cl_int *errcode_ret)
{
	cl_mem_object_type type;
	if (gl_texture_types(texture.target, &texture.type, &type) && (!only_type || type == only_type))
		return publish_from_gl(context, flags, type, texture, errcode_ret);
	set_error(errcode_ret,
	          refuse(CL_INVALID_VALUE, "this call cannot share a texture of target 0x%x", texture.target));
	return NULL;
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                             cl_GLuint texture, cl_int *errcode_ret)
{
	ENTER();
	struct gl_object object = { .name = texture, .target = target, .level = miplevel };
	return publish_texture(context, flags, object, 0, errcode_ret);
}

cl_mem clCreateFromGLTexture2D(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                               cl_GLuint texture, cl_int *errcode_ret)
{
	ENTER();
	struct gl_object object = { .name = texture, .target = target, .level = miplevel };
	return publish_texture(context, flags, object, CL_MEM_OBJECT_IMAGE2D, errcode_ret);
}

cl_mem clCreateFromGLTexture3D(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                               cl_GLuint texture, cl_int *errcode_ret)
{
	ENTER();
	struct gl_object object = { .name = texture, .target = target, .level = miplevel };
	return publish_texture(context, flags, object, CL_MEM_OBJECT_IMAGE3D, errcode_ret);
}

cl_int clGetGLObjectInfo(cl_mem memobj, cl_gl_object_type *gl_object_type, cl_GLuint *gl_object_name)
{
	ENTER();
	TRY(check_from_gl(memobj));
	if (gl_object_type)
		*gl_object_type = memobj->gl->object.type;
	if (gl_object_name)
		*gl_object_name = memobj->gl->object.name;
	return CL_SUCCESS;
}

cl_int clGetGLTextureInfo(cl_mem memobj, cl_gl_texture_info param_name, size_t param_value_size, void *param_value,
                          size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_from_gl(memobj));
	const struct gl_object *texture = &memobj->gl->object;
	if (!texture->target)
		return refuse(CL_INVALID_GL_OBJECT, "%p was not made from a GL texture", (void *)memobj);
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_GL_TEXTURE_TARGET:
		return info_value(out, cl_GLenum, texture->target);
	case CL_GL_MIPMAP_LEVEL:
		return info_value(out, cl_GLint, texture->level);
	default:
		return info_unknown(param_name);
	}
}

/* Every device can share with every GL context, since sharing copies. */
cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info param_name,
                             size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	ENTER();
	struct properties list;
	bool names_gl_context;
	TRY(properties_copy(&list, (const cl_properties *)properties, CL_INVALID_VALUE));
	TRY(share_group_check(&list, &names_gl_context));
	if (!names_gl_context)
		return refuse(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "the properties name no GL context");

	cl_device_id devices[MAX_DEVICES];
	cl_uint count;
	TRY(devices_find(CL_DEVICE_TYPE_ALL, devices, &count));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR:
		return info_value(out, cl_device_id, devices[0]);
	case CL_DEVICES_FOR_GL_CONTEXT_KHR:
		return info_bytes(out, (void *)devices, count * sizeof(cl_device_id));
	default:
		return info_unknown(param_name);
	}
}
