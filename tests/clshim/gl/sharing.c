/* cl_khr_gl_sharing, with Mesa: through GLX if DISPLAY is set, else through EGL. With the argument "no-error" the
 * context is one of KHR_no_error. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "samples/gl_context.h"
#include "sharing.cl.h"
#include "tests/support/opencl.h"

/* After the choice of prototypes that gl_context.h makes. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>

#define SIDE 4
#define MAX_BYTES (SIDE * SIDE * SIDE * 16)

static const size_t no_offset[3];
static cl_context_properties sharing[GL_SHARING_PROPERTY_COUNT];
static bool has_no_errors;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static uint8_t first[MAX_BYTES], second[MAX_BYTES];

static cl_int acquire(cl_mem mem)
{
	return clEnqueueAcquireGLObjects(queue, 1, &mem, 0, NULL, NULL);
}

static cl_int release(cl_mem mem)
{
	return clEnqueueReleaseGLObjects(queue, 1, &mem, 0, NULL, NULL);
}

static cl_int launch(const char *name, cl_mem argument, size_t items)
{
	cl_kernel kernel = cl_test_kernel(program, name);
	cl_test_set(kernel, 0, cl_mem, argument);
	return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

static GLuint new_buffer(GLenum target, size_t bytes, const void *contents)
{
	GLuint buffer;
	glGenBuffers(1, &buffer);
	glBindBuffer(target, buffer);
	glBufferData(target, (GLsizeiptr)bytes, contents, GL_STATIC_DRAW);
	return buffer;
}

static GLuint new_texture(GLenum target)
{
	GLuint texture;
	glGenTextures(1, &texture);
	glBindTexture(target, texture);
	return texture;
}

static cl_mem share_buffer(GLuint buffer)
{
	cl_int error;
	cl_mem mem = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, buffer, &error);
	assert_cl(error);
	return mem;
}

static cl_mem share_texture(GLenum target, GLint level, GLuint texture)
{
	cl_int error;
	cl_mem mem = clCreateFromGLTexture(context, CL_MEM_READ_WRITE, target, level, texture, &error);
	assert_cl(error);
	return mem;
}

static cl_mem share_new_square(GLenum internal_format)
{
	GLuint texture = new_texture(GL_TEXTURE_2D);
	glTexStorage2D(GL_TEXTURE_2D, 1, internal_format, SIDE, SIDE);
	return share_texture(GL_TEXTURE_2D, 0, texture);
}

/* OpenCL must find `first` in the image. It leaves `second` there. */
static void exchange_pixels(cl_mem image, size_t width, size_t height, size_t depth, size_t pixel_bytes)
{
	size_t region[] = { width, height, depth };
	uint8_t seen[MAX_BYTES];
	assert_cl(acquire(image));
	assert_cl(clEnqueueReadImage(queue, image, CL_TRUE, no_offset, region, 0, 0, seen, 0, NULL, NULL));
	assert_memory_equal(seen, first, width * height * depth * pixel_bytes);
	assert_cl(clEnqueueWriteImage(queue, image, CL_FALSE, no_offset, region, 0, 0, second, 0, NULL, NULL));
	assert_cl(release(image));
	assert_cl(clReleaseMemObject(image));
}

static void a_kernel_and_gl_take_turns_on_a_buffer(void **state)
{
	(void)state;
	uint32_t values[] = { 10, 20, 30 };
	cl_mem mem = share_buffer(new_buffer(GL_ARRAY_BUFFER, sizeof(values), values));
	for (uint32_t turn = 1; turn <= 3; turn++) {
		glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(turn), &turn);
		assert_cl(acquire(mem));
		assert_cl(launch("add_one", mem, 3));
		assert_cl(release(mem));
		glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(values), values);
		assert_memory_equal(values, ((uint32_t[]){ turn + 1, 20 + turn, 30 + turn }), sizeof(values));
	}
	assert_cl(clReleaseMemObject(mem));
}

static void textures_of_every_target_go_both_ways(void **state)
{
	(void)state;
	static const struct texture_case {
		GLenum target, internal, layout, type;
		GLint level;
		size_t height, depth, pixel_bytes;
	} cases[] = {
		{ GL_TEXTURE_1D, GL_R8, GL_RED, GL_UNSIGNED_BYTE, 0, 1, 1, 1 },
		{ GL_TEXTURE_1D_ARRAY, GL_RG16I, GL_RG_INTEGER, GL_SHORT, 0, 3, 1, 4 },
		{ GL_TEXTURE_2D, GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, 0, 2, 1, 4 },
		{ GL_TEXTURE_2D, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 1, 2, 1, 4 },
		{ GL_TEXTURE_RECTANGLE, GL_RGBA16, GL_RGBA, GL_UNSIGNED_SHORT, 0, 3, 1, 8 },
		{ GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, 0, SIDE, 1, 8 },
		{ GL_TEXTURE_2D_ARRAY, GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, 0, 2, 3, 16 },
		{ GL_TEXTURE_3D, GL_RGBA32F, GL_RGBA, GL_FLOAT, 0, 3, 2, 16 },
	};
	for (const struct texture_case *c = cases; c < cases + ARRAY_SIZE(cases); c++) {
		GLuint texture =
		        new_texture(c->target == GL_TEXTURE_CUBE_MAP_NEGATIVE_Y ? GL_TEXTURE_CUBE_MAP : c->target);
		if (c->depth > 1)
			glTexImage3D(c->target, c->level, c->internal, SIDE, c->height, c->depth, 0, c->layout, c->type,
			             first);
		else if (c->height > 1)
			glTexImage2D(c->target, c->level, c->internal, SIDE, c->height, 0, c->layout, c->type, first);
		else
			glTexImage1D(c->target, c->level, c->internal, SIDE, 0, c->layout, c->type, first);
		exchange_pixels(share_texture(c->target, c->level, texture), SIDE, c->height, c->depth, c->pixel_bytes);

		uint8_t seen[MAX_BYTES];
		glGetTexImage(c->target, c->level, c->layout, c->type, seen);
		assert_memory_equal(seen, second, SIDE * c->height * c->depth * c->pixel_bytes);
	}
}

static void a_buffer_texture_goes_both_ways(void **state)
{
	(void)state;
	uint8_t seen[SIDE * 4];
	GLuint buffer = new_buffer(GL_TEXTURE_BUFFER, sizeof(seen), first), texture = new_texture(GL_TEXTURE_BUFFER);
	glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA8, buffer);
	exchange_pixels(share_texture(GL_TEXTURE_BUFFER, 0, texture), SIDE, 1, 1, 4);
	glGetBufferSubData(GL_TEXTURE_BUFFER, 0, sizeof(seen), seen);
	assert_memory_equal(seen, second, sizeof(seen));
}

static void a_renderbuffer_goes_both_ways(void **state)
{
	(void)state;
	GLuint renderbuffer, framebuffer;
	glGenRenderbuffers(1, &renderbuffer);
	glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIDE, SIDE);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
	cl_int error;
	cl_mem image = clCreateFromGLRenderbuffer(context, CL_MEM_READ_WRITE, renderbuffer, &error);
	assert_cl(error);

	glViewport(0, 0, SIDE, SIDE);
	glWindowPos2i(0, 0);
	glDrawPixels(SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, first); /* rendering, which the acquire must wait for */
	exchange_pixels(image, SIDE, SIDE, 1, 4);
	uint8_t seen[SIDE * SIDE * 4];
	glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, seen);
	assert_memory_equal(seen, second, sizeof(seen));
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static void a_kernel_with_an_unused_shared_image_prints(void **state)
{
	(void)state;
	cl_mem image = share_new_square(GL_RGBA32F);
	assert_cl(acquire(image));
	fflush(stdout);
	int capture = memfd_create("stdout", 0), original = dup(STDOUT_FILENO);
	if (capture < 0 || original < 0) {
		fail_msg("cannot capture standard output");
		return;
	}
	dup2(capture, STDOUT_FILENO);
	cl_int error = launch("only_print", image, 1);
	clFinish(queue);
	fflush(stdout);
	dup2(original, STDOUT_FILENO);

	assert_cl(error);
	assert_cl(release(image));
	char printed[64] = "";
	assert_true(pread(capture, printed, sizeof(printed) - 1, 0) > 0);
	assert_string_equal(printed, "the kernel ran\n");
	close(capture);
	close(original);
	assert_cl(clReleaseMemObject(image));
}

static GLint gl_integer(GLenum name)
{
	GLint value;
	glGetIntegerv(name, &value);
	return value;
}

static void the_state_of_gl_neither_matters_nor_changes(void **state)
{
	(void)state;
	cl_mem image = share_new_square(GL_R32UI);
	GLuint shared = gl_integer(GL_TEXTURE_BINDING_2D), other = new_texture(GL_TEXTURE_2D);
	GLuint unpack = new_buffer(GL_PIXEL_UNPACK_BUFFER, sizeof(first), first);
	glPixelStorei(GL_UNPACK_SKIP_PIXELS, 3);
	if (!has_no_errors)
		glEnable(GL_NONE); /* leaves an error */

	assert_cl(acquire(image));
	assert_cl(launch("number_pixels", image, SIDE));
	assert_cl(release(image));

	assert_int_equal(glGetError(), has_no_errors ? GL_NO_ERROR : GL_INVALID_ENUM);
	assert_int_equal(gl_integer(GL_TEXTURE_BINDING_2D), other);
	assert_int_equal(gl_integer(GL_PIXEL_UNPACK_BUFFER_BINDING), unpack);
	assert_int_equal(gl_integer(GL_UNPACK_SKIP_PIXELS), 3);
	glPixelStorei(GL_UNPACK_SKIP_PIXELS, 0);
	glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
	uint32_t pixels[SIDE][SIDE];
	glBindTexture(GL_TEXTURE_2D, shared);
	glGetTexImage(GL_TEXTURE_2D, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, pixels);
	assert_memory_equal(pixels[0], ((uint32_t[]){ 1, 2, 3, 4 }), sizeof(pixels[0]));
	assert_cl(clReleaseMemObject(image));
}

static void an_object_that_is_not_acquired_is_refused(void **state)
{
	(void)state;
	cl_mem image = share_new_square(GL_R32UI), buffer = share_buffer(new_buffer(GL_ARRAY_BUFFER, 16, first));
	cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){ 0, 4 }, NULL);
	uint32_t value;
	for (int pass = 0; pass < 2; pass++) {
		assert_cl_error(launch("number_pixels", image, 1), CL_INVALID_OPERATION);
		assert_cl_error(launch("add_one", part, 1), CL_INVALID_OPERATION);
		assert_cl_error(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(value), &value, 0, NULL, NULL),
		                CL_INVALID_OPERATION);
		assert_cl_error(release(image), CL_INVALID_OPERATION);
		assert_cl(acquire(image));
		assert_cl_error(acquire(image), CL_INVALID_OPERATION);
		assert_cl(release(image));
	}
	assert_cl(clReleaseMemObject(part));
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseMemObject(image));
}

static void a_release_behind_a_user_event_does_not_block(void **state)
{
	(void)state;
	uint32_t value = 1;
	cl_mem mem = share_buffer(new_buffer(GL_ARRAY_BUFFER, sizeof(value), &value));
	cl_event gate = clCreateUserEvent(context, NULL);
	assert_cl(clEnqueueAcquireGLObjects(queue, 1, &mem, 1, &gate, NULL));
	assert_cl(launch("add_one", mem, 1));
	assert_cl(release(mem));
	assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
	assert_cl(clFinish(queue));
	glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(value), &value);
	assert_int_equal(value, 2);
	assert_cl(clReleaseEvent(gate));
	assert_cl(clReleaseMemObject(mem));
}

static void an_object_that_gl_has_resized_fails_its_acquire(void **state)
{
	(void)state;
	cl_mem mem = share_buffer(new_buffer(GL_ARRAY_BUFFER, 16, first));
	glBufferData(GL_ARRAY_BUFFER, sizeof(first), first, GL_STATIC_DRAW);
	cl_event event;
	assert_cl(clEnqueueAcquireGLObjects(queue, 1, &mem, 0, NULL, &event));
	assert_cl_error(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	assert_cl_error(cl_test_status(event), CL_INVALID_GL_OBJECT);
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseMemObject(mem));
}

static void finish_reports_an_acquire_that_failed(void **state)
{
	(void)state;
	GLuint buffer = new_buffer(GL_ARRAY_BUFFER, 16, first);
	cl_mem mem = share_buffer(buffer);
	glDeleteBuffers(1, &buffer);
	assert_cl(acquire(mem));
	assert_cl(launch("add_one", mem, 1));
	assert_cl_error(clFinish(queue), CL_OUT_OF_RESOURCES);
	assert_cl(clFinish(queue));
	assert_cl(clReleaseMemObject(mem));
}

/* Behind a user event that fails. */
static void cancel_handover(__typeof__(&clEnqueueAcquireGLObjects) enqueue, cl_mem mem)
{
	cl_event gate = clCreateUserEvent(context, NULL), event;
	assert_cl(enqueue(queue, 1, &mem, 1, &gate, &event));
	assert_cl(clSetUserEventStatus(gate, -1));
	assert_cl_error(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	clFinish(queue);
	assert_cl(clReleaseEvent(event));
	assert_cl(clReleaseEvent(gate));
}

static void a_release_after_a_cancelled_acquire_leaves_gl_alone(void **state)
{
	(void)state;
	uint8_t seen[SIDE * SIDE * 4];
	cl_mem image = share_new_square(GL_RGBA8);
	glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, first);
	cancel_handover(clEnqueueAcquireGLObjects, image);
	assert_int_not_equal(release(image), CL_SUCCESS);
	clFinish(queue);
	glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, seen);
	assert_memory_equal(seen, first, sizeof(seen));
	exchange_pixels(image, SIDE, SIDE, 1, 4);

	/* An earlier acquire that did succeed does not count. */
	cl_mem buffer = share_buffer(new_buffer(GL_ARRAY_BUFFER, sizeof(seen), first));
	assert_cl(acquire(buffer));
	assert_cl(launch("add_one", buffer, 1));
	cancel_handover(clEnqueueReleaseGLObjects, buffer);
	glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(seen), second);
	cancel_handover(clEnqueueAcquireGLObjects, buffer);
	assert_int_not_equal(release(buffer), CL_SUCCESS);
	clFinish(queue);
	glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(seen), seen);
	assert_memory_equal(seen, second, sizeof(seen));
	assert_cl(clReleaseMemObject(buffer));
}

static void a_mapped_buffer_fails_its_acquire(void **state)
{
	(void)state;
	cl_mem mem = share_buffer(new_buffer(GL_ARRAY_BUFFER, 16, first));
	assert_non_null(glMapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY));
	assert_cl(acquire(mem));
	assert_int_not_equal(clFinish(queue), CL_SUCCESS);
	glUnmapBuffer(GL_ARRAY_BUFFER);
	assert_cl(clReleaseMemObject(mem));
}

static void the_old_calls_and_the_queries_work(void **state)
{
	(void)state;
	GLuint volume = new_texture(GL_TEXTURE_3D), square = new_texture(GL_TEXTURE_2D);
	glTexStorage3D(GL_TEXTURE_3D, 1, GL_RGBA8, SIDE, SIDE, SIDE);
	glTexStorage2D(GL_TEXTURE_2D, 2, GL_RGBA8, SIDE, SIDE);
	cl_mem images[] = { clCreateFromGLTexture2D(context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 1, square, NULL),
		            clCreateFromGLTexture3D(context, CL_MEM_READ_ONLY, GL_TEXTURE_3D, 0, volume, NULL) };
	cl_gl_object_type type;
	GLuint name;
	GLint level;
	size_t width;
	assert_cl(clGetGLObjectInfo(images[1], &type, &name));
	assert_int_equal(type, CL_GL_OBJECT_TEXTURE3D);
	assert_int_equal(name, volume);
	assert_cl(clGetGLTextureInfo(images[0], CL_GL_MIPMAP_LEVEL, sizeof(level), &level, NULL));
	assert_int_equal(level, 1);
	assert_cl(clGetImageInfo(images[0], CL_IMAGE_WIDTH, sizeof(width), &width, NULL));
	assert_int_equal(width, SIDE / 2);
	assert_cl(clReleaseMemObject(images[0]));
	assert_cl(clReleaseMemObject(images[1]));

	cl_device_id device;
	clGetGLContextInfoKHR_fn get_info = (clGetGLContextInfoKHR_fn)clGetExtensionFunctionAddressForPlatform(
	        cl.platform, "clGetGLContextInfoKHR");
	cl_context_properties properties[2 + GL_SHARING_PROPERTY_COUNT] = { CL_CONTEXT_PLATFORM,
		                                                            (intptr_t)cl.platform };
	memcpy(properties + 2, sharing, sizeof(sharing));
	assert_cl(get_info(properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof(cl_device_id), &device, NULL));
	assert_ptr_equal(device, cl.device);
}

static void every_function_of_the_extension_has_an_address(void **state)
{
	(void)state;
	static const char *const names[] = {
		"clCreateFromGLBuffer",    "clCreateFromGLRenderbuffer", "clCreateFromGLTexture",
		"clCreateFromGLTexture2D", "clCreateFromGLTexture3D",    "clGetGLObjectInfo",
		"clGetGLTextureInfo",      "clEnqueueAcquireGLObjects",  "clEnqueueReleaseGLObjects",
	};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_non_null(clGetExtensionFunctionAddressForPlatform(cl.platform, names[i]));
}

static cl_int sharing_error(cl_context in, GLenum target, GLint level, GLuint texture)
{
	cl_int error;
	assert_null(clCreateFromGLTexture(in, CL_MEM_READ_WRITE, target, level, texture, &error));
	return error;
}

static void what_cannot_be_shared_is_refused(void **state)
{
	(void)state;
	GLuint texture = new_texture(GL_TEXTURE_2D);
	assert_cl_error(sharing_error(context, GL_TEXTURE_2D, 0, texture), CL_INVALID_GL_OBJECT);
	glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGB8, SIDE, SIDE);
	assert_cl_error(sharing_error(context, GL_TEXTURE_2D, 0, texture), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
	assert_cl_error(sharing_error(context, GL_TEXTURE_2D, -1, texture), CL_INVALID_MIP_LEVEL);
	assert_cl_error(sharing_error(context, GL_TEXTURE_3D, 0, texture), CL_INVALID_GL_OBJECT);
	assert_cl_error(sharing_error(context, GL_TEXTURE_2D, 0, texture + 1000), CL_INVALID_GL_OBJECT);
	assert_cl_error(sharing_error(context, GL_TEXTURE_CUBE_MAP, 0, texture), CL_INVALID_VALUE);
	assert_cl_error(sharing_error(cl.context, GL_TEXTURE_2D, 0, texture), CL_INVALID_CONTEXT);

	cl_int error;
	cl_context_properties no_context[] = { CL_GL_CONTEXT_KHR, 0, sharing[2], sharing[3], 0 };
	assert_null(clCreateContext(no_context, 1, &cl.device, NULL, NULL, &error));
	assert_cl_error(error, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
}

/* In place of the current context. */
static void open_no_error_context(bool with_glx)
{
	void *display = (void *)sharing[3], *made;
	if (with_glx) {
		int count;
		GLXFBConfig *configs =
		        glXChooseFBConfig(display, 0, (int[]){ GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None }, &count);
		made = ((PFNGLXCREATECONTEXTATTRIBSARBPROC)glXGetProcAddress(
		        (const GLubyte *)"glXCreateContextAttribsARB"))(
		        display, configs[0], NULL, True,
		        (int[]){ GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_OPENGL_NO_ERROR_ARB, True, None });
		XFree(configs);
		assert_true(glXMakeContextCurrent(display, glXGetCurrentDrawable(), glXGetCurrentDrawable(), made));
	} else {
		made = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
		                        (EGLint[]){ EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_NO_ERROR_KHR,
		                                    EGL_TRUE, EGL_NONE });
		assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, made));
	}
	assert_true(gl_integer(GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_NO_ERROR_BIT);
	sharing[1] = (cl_context_properties)made;
}

static int set_up(void **state)
{
	int status = cl_test_setup(state);
	const char *x_display = getenv("DISPLAY"), *window_system = gl_context_open(sharing);
	assert_non_null(window_system);
	assert_string_equal(window_system, x_display && *x_display ? "GLX" : "EGL");
	if (has_no_errors)
		open_no_error_context(x_display && *x_display);
	cl_int error;
	context = clCreateContext(sharing, 1, &cl.device, NULL, NULL, &error);
	assert_cl(error);
	queue = clCreateCommandQueueWithProperties(context, cl.device, NULL, NULL);
	program = opencl_build(context, cl.device, sharing_cl, NULL);
	/* Small bytes, which are ordinary numbers in every format. */
	for (size_t i = 0; i < MAX_BYTES; i++) {
		first[i] = 16 + i % 29;
		second[i] = 17 + i % 31;
	}
	return status;
}

static int tear_down(void **state)
{
	assert_cl(clReleaseProgram(program));
	assert_cl(clReleaseCommandQueue(queue));
	assert_cl(clReleaseContext(context));
	return cl_test_teardown(state);
}

int main(int argc, char **argv)
{
	has_no_errors = argc > 1 && !strcmp(argv[1], "no-error");
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kernel_and_gl_take_turns_on_a_buffer),
		cmocka_unit_test(textures_of_every_target_go_both_ways),
		cmocka_unit_test(a_buffer_texture_goes_both_ways),
		cmocka_unit_test(a_renderbuffer_goes_both_ways),
		cmocka_unit_test(a_kernel_with_an_unused_shared_image_prints),
		cmocka_unit_test(the_state_of_gl_neither_matters_nor_changes),
		cmocka_unit_test(an_object_that_is_not_acquired_is_refused),
		cmocka_unit_test(a_release_behind_a_user_event_does_not_block),
		cmocka_unit_test(an_object_that_gl_has_resized_fails_its_acquire),
		cmocka_unit_test(finish_reports_an_acquire_that_failed),
		cmocka_unit_test(a_release_after_a_cancelled_acquire_leaves_gl_alone),
		cmocka_unit_test(a_mapped_buffer_fails_its_acquire),
		cmocka_unit_test(the_old_calls_and_the_queries_work),
		cmocka_unit_test(every_function_of_the_extension_has_an_address),
		cmocka_unit_test(what_cannot_be_shared_is_refused),
	};
	return cmocka_run_group_tests(tests, set_up, tear_down);
}
