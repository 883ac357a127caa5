/* gl_gradient checks its textures through GL itself. This checks the picture that it saves. */
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

#define SIDE 256

static void the_picture_has_the_gradient_and_its_negative(void **state)
{
	(void)state;
	static struct process sample;
	char path[] = "/tmp/tandem-gradient-XXXXXX";
	close(mkstemp(path));
	process_run(&sample, COMMAND("libexec/tandem/samples/gl_gradient", path));
	static uint8_t pixels[SIDE][2 * SIDE][3];
	png_image png = { .version = PNG_IMAGE_VERSION };
	bool opened = png_image_begin_read_from_file(&png, path);
	unlink(path);

	assert_exit_status(&sample, 0);
	const char *x_display = getenv("DISPLAY");
	assert_contains(sample.output, x_display && *x_display ? "right (GLX" : "right (EGL");
	assert_true(opened);
	assert_int_equal(png.width, 2 * SIDE);
	assert_int_equal(png.height, SIDE);
	png.format = PNG_FORMAT_RGB;
	assert_true(png_image_finish_read(&png, NULL, pixels, 0, NULL));

	static const struct {
		int x, y;
		uint8_t color[3];
	} points[] = {
		{ 0, 0, { 255, 0, 0 } },
		{ SIDE - 1, 0, { 0, 255, 0 } },
		{ 0, SIDE - 1, { 0, 0, 255 } },
		{ 51, SIDE - 1, { 51, 51, 255 } },
	};
	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		for (int channel = 0; channel < 3; channel++) {
			assert_int_equal(pixels[points[i].y][points[i].x][channel], points[i].color[channel]);
			assert_int_equal(pixels[points[i].y][SIDE + points[i].x][channel],
			                 255 - points[i].color[channel]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_picture_has_the_gradient_and_its_negative) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
