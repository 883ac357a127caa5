/* Reading and writing the pixels of images on the CPU.
 *
 * A format is known only at the launch. So the code for all of them is compiled once, with Tandem, and a program only
 * calls it. The built-in functions call TEXEL_READER and TEXEL_WRITER, and vector code their siblings for a batch. */
#pragma once

#include <stdint.h>

#define TEXEL_READER "__tandem_read_texel"
#define TEXEL_WRITER "__tandem_write_texel"

#define TEXEL_AXES 3
#define TEXEL_COMPONENTS 4
#define MAX_TEXELS 32

/* The siblings have `s` and a number of lanes after the name, as in __tandem_read_texels8. They take the descriptor, a
 * batch, and how many texels it has, which is a multiple of their lanes. */
struct texel_batch {
	int32_t position[TEXEL_AXES][MAX_TEXELS];     /* one outside the image reads the border, and is not written */
	uint32_t color[TEXEL_COMPONENTS][MAX_TEXELS]; /* the bits of floats or of integers, as the format has it */
};
