/* A kernel reads a shared GL buffer and writes two shared textures. GL draws them side by side, into a PNG file. */
#include <math.h>
#include <png.h>
#include <stdio.h>

#include "gl_gradient.cl.h"
#include "samples/gl_context.h"
#include "samples/sample_opencl.h"

#define SIDE 256
#define TOLERANCE 1e-5F

enum {
	GRADIENT,
	NEGATIVE,
	TEXTURE_COUNT
};

static const char help[] = "[FILE]\n\n"
                           "Paints two GL textures with a kernel, draws them with GL, and saves the picture as FILE\n"
                           "(default: gl_gradient.png). It uses GLX if DISPLAY is set, else EGL.";

static const float corners[4][4] = { { 1, 0, 0, 1 }, { 0, 1, 0, 1 }, { 0, 0, 1, 1 }, { 1, 1, 1, 1 } };

static void paint(const struct sample *sample, GLuint buffer, const GLuint textures[TEXTURE_COUNT])
{
	cl_int error;
	cl_mem shared[1 + TEXTURE_COUNT];
	shared[0] = clCreateFromGLBuffer(sample->context, CL_MEM_READ_ONLY, buffer, &error);
	sample_check(error, "clCreateFromGLBuffer");
	for (int i = 0; i < TEXTURE_COUNT; i++) {
		shared[1 + i] = clCreateFromGLTexture(sample->context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, textures[i],
		                                      &error);
		sample_check(error, "clCreateFromGLTexture");
	}
	for (cl_uint i = 0; i < ARRAY_SIZE(shared); i++)
		CHECK(clSetKernelArg(sample->kernel, i, sizeof(cl_mem), &shared[i]));

	/* No glFinish before and no clFinish after: acquire and release see to both. */
	size_t grid[] = { SIDE, SIDE };
	CHECK(clEnqueueAcquireGLObjects(sample->queue, ARRAY_SIZE(shared), shared, 0, NULL, NULL));
	CHECK(clEnqueueNDRangeKernel(sample->queue, sample->kernel, 2, NULL, grid, NULL, 0, NULL, NULL));
	CHECK(clEnqueueReleaseGLObjects(sample->queue, ARRAY_SIZE(shared), shared, 0, NULL, NULL));

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		CHECK(clReleaseMemObject(shared[i]));
}

static float expected(int texture, int x, int y, int channel)
{
	float right = (float)x / (SIDE - 1), down = (float)y / (SIDE - 1);
	float value = (1 - down) * ((1 - right) * corners[0][channel] + right * corners[1][channel]) +
	              down * ((1 - right) * corners[2][channel] + right * corners[3][channel]);
	return texture == NEGATIVE && channel < 3 ? 1 - value : value;
}

static void check_texture(int texture, GLuint name)
{
	static float texels[SIDE][SIDE][4];
	glBindTexture(GL_TEXTURE_2D, name);
	glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, texels);
	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++)
			for (int channel = 0; channel < 4; channel++)
				if (!(fabsf(texels[y][x][channel] - expected(texture, x, y, channel)) < TOLERANCE))
					sample_fail("texture %d is wrong at (%d, %d)", texture, x, y);
}

static void draw(const GLuint textures[TEXTURE_COUNT])
{
	static const float square[] = { 0, 0, 1, 0, 1, 1, 0, 1 };
	GLuint framebuffer, canvas;
	glGenRenderbuffers(1, &canvas);
	glBindRenderbuffer(GL_RENDERBUFFER, canvas);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, TEXTURE_COUNT * SIDE, SIDE);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, canvas);

	glOrtho(0, 1, 0, 1, -1, 1);
	glEnable(GL_TEXTURE_2D);
	glEnableClientState(GL_VERTEX_ARRAY);
	glEnableClientState(GL_TEXTURE_COORD_ARRAY);
	glVertexPointer(2, GL_FLOAT, 0, square);
	glTexCoordPointer(2, GL_FLOAT, 0, square);
	for (int i = 0; i < TEXTURE_COUNT; i++) {
		glViewport(i * SIDE, 0, SIDE, SIDE);
		glBindTexture(GL_TEXTURE_2D, textures[i]);
		glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
		glDrawArrays(GL_TRIANGLE_FAN, 0, 4);
	}
}

static void save(const char *path)
{
	static unsigned char pixels[SIDE][TEXTURE_COUNT * SIDE][4];
	glReadPixels(0, 0, TEXTURE_COUNT * SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
	png_image png = {
		.version = PNG_IMAGE_VERSION, .width = TEXTURE_COUNT * SIDE, .height = SIDE, .format = PNG_FORMAT_RGBA
	};
	if (!png_image_write_to_file(&png, path, false, pixels, 0, NULL))
		sample_fail("cannot write %s: %s", path, png.message);
}

int main(int argc, char **argv)
{
	struct sample_arguments arguments = sample_parse(argc, argv, 0, 1, help);
	cl_context_properties sharing[GL_SHARING_PROPERTY_COUNT];
	const char *window_system = gl_context_open(sharing);
	if (!window_system)
		sample_fail("neither GLX nor EGL gives an OpenGL context; is Mesa installed?");
	struct sample sample = sample_open(sample_find_device(arguments.device), sharing, gl_gradient_cl, "paint");

	GLuint buffer, textures[TEXTURE_COUNT];
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_COPY_READ_BUFFER, buffer);
	glBufferData(GL_COPY_READ_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
	glGenTextures(TEXTURE_COUNT, textures);
	for (int i = 0; i < TEXTURE_COUNT; i++) {
		glBindTexture(GL_TEXTURE_2D, textures[i]);
		glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, SIDE, SIDE, 0, GL_RGBA, GL_FLOAT, NULL);
	}

	paint(&sample, buffer, textures);
	for (int i = 0; i < TEXTURE_COUNT; i++)
		check_texture(i, textures[i]);
	draw(textures);
	const char *path = arguments.operand_count ? arguments.operands[0] : "gl_gradient.png";
	save(path);
	printf("%s: both textures are right (%s, %s)\n", path, window_system, glGetString(GL_RENDERER));
	sample_close(&sample);
	return 0;
}
