/* Compiled by clang, for each number of LANES. All give the same bits. */
#include "kernels/host/texels.h"

#include <stdbool.h>
#include <string.h>

#include "kernels/abi/image.h"
#include "kernels/abi/pixel_encode.h"

#ifndef LANES
#define LANES 1
#endif

#define WORD_BYTES 4
#define WORD_BITS 32

/* With the layout of a pixel as constants, most of their code goes away. */
#define SPECIALISED static inline __attribute__((always_inline))
#define UNROLLED(index, count) _Pragma("unroll") for (unsigned index = 0; index < (count); index++) // NOLINT
#define LANES_OF(type) __attribute__((ext_vector_type(LANES), aligned(1), may_alias)) type

typedef LANES_OF(uint8_t) bytes_t;
typedef LANES_OF(uint16_t) shorts_t;
typedef LANES_OF(_Float16) halves_t;
typedef LANES_OF(uint32_t) words_t;
typedef LANES_OF(int32_t) ints_t;
typedef LANES_OF(float) floats_t;
typedef float four_floats_t __attribute__((ext_vector_type(4)));
typedef uint32_t color_t __attribute__((ext_vector_type(TEXEL_COMPONENTS)));
typedef uint32_t colors_t __attribute__((ext_vector_type(LANES * TEXEL_COMPONENTS)));

#define CONVERT __builtin_convertvector

struct layout {
	unsigned channels, channel_bytes;
};

/* LANES texels of a batch, from number `first` on. */
struct part {
	const struct image_descriptor *image;
	struct texel_batch *batch;
	unsigned first;
};

SPECIALISED unsigned pixel_bytes(struct layout layout)
{
	return layout.channels * layout.channel_bytes;
}

SPECIALISED uint32_t coordinate(struct part part, unsigned axis, unsigned lane)
{
	return part.batch->position[axis][part.first + lane];
}

SPECIALISED words_t *component(struct part part, unsigned index)
{
	return (words_t *)&part.batch->color[index][part.first];
}

/* Whether `count` pixels from that of `lane` on to the right are in the image. */
SPECIALISED bool is_inside(struct part part, unsigned lane, unsigned count)
{
	const int32_t *size = part.image->size;
	return (uint64_t)coordinate(part, 0, lane) + count <= (uint32_t)size[0] &&
	       coordinate(part, 1, lane) < (uint32_t)size[1] && coordinate(part, 2, lane) < (uint32_t)size[2];
}

SPECIALISED void *pixel_of(struct part part, struct layout layout, unsigned lane)
{
	const struct image_descriptor *image = part.image;
	return (char *)image->pixels + (uint64_t)coordinate(part, 0, lane) * pixel_bytes(layout) +
	       coordinate(part, 1, lane) * image->pitch_bytes[1] + coordinate(part, 2, lane) * image->pitch_bytes[2];
}

/* Whether the lanes' pixels lie side by side in the image. */
SPECIALISED bool is_run(struct part part)
{
	words_t differences = 0, steps;
	UNROLLED (lane, LANES)
		steps[lane] = lane;
	UNROLLED (axis, TEXEL_AXES)
		differences |= (*(words_t *)&part.batch->position[axis][part.first] - (axis ? 0 : steps)) ^
		               coordinate(part, axis, 0);
	return !__builtin_reduce_or(differences) && is_inside(part, 0, LANES);
}

/* words[i] gets word i of each lane's pixel. Outside the image it is 0. */
SPECIALISED void load_words(struct part part, struct layout layout, words_t *words)
{
	static const uint32_t border[TEXEL_COMPONENTS];
	unsigned bytes = pixel_bytes(layout), count = (bytes + WORD_BYTES - 1) / WORD_BYTES;
	colors_t pixels = 0;
	if (!is_run(part)) {
		UNROLLED (lane, LANES) {
			color_t pixel = 0;
			memcpy(&pixel, is_inside(part, lane, 1) ? pixel_of(part, layout, lane) : border, bytes);
			UNROLLED (i, count)
				words[i][lane] = pixel[i];
		}
	} else if (bytes == sizeof(uint8_t)) {
		words[0] = CONVERT(*(bytes_t *)pixel_of(part, layout, 0), words_t);
	} else if (bytes == sizeof(uint16_t)) {
		words[0] = CONVERT(*(shorts_t *)pixel_of(part, layout, 0), words_t);
	} else {
		memcpy(&pixels, pixel_of(part, layout, 0), (size_t)LANES * bytes);
		UNROLLED (i, count)
			UNROLLED (lane, LANES)
				words[i][lane] = pixels[lane * count + i];
	}
}

SPECIALISED void store_words(struct part part, struct layout layout, const words_t *words)
{
	unsigned bytes = pixel_bytes(layout), count = (bytes + WORD_BYTES - 1) / WORD_BYTES;
	colors_t pixels = 0;
	UNROLLED (i, count)
		UNROLLED (lane, LANES)
			pixels[lane * count + i] = words[i][lane];
	if (!is_run(part)) {
		for (unsigned lane = 0; lane < LANES; lane++)
			if (is_inside(part, lane, 1))
				memcpy(pixel_of(part, layout, lane), (uint32_t *)&pixels + (size_t)lane * count, bytes);
	} else if (bytes == sizeof(uint8_t)) {
		*(bytes_t *)pixel_of(part, layout, 0) = CONVERT(words[0], bytes_t);
	} else if (bytes == sizeof(uint16_t)) {
		*(shorts_t *)pixel_of(part, layout, 0) = CONVERT(words[0], shorts_t);
	} else {
		memcpy(pixel_of(part, layout, 0), &pixels, (size_t)LANES * bytes);
	}
}

/* Always of four lanes, since the library's widths round differently. */
four_floats_t four_powers(four_floats_t bases, four_floats_t exponents) __asm("_ZGVbN4vv_powf");

SPECIALISED floats_t power(floats_t bases, float exponent)
{
	for (unsigned first = 0; first < LANES; first += 4) {
		four_floats_t four;
		UNROLLED (i, 4)
			four[i] = bases[(first + i) % LANES];
		four = four_powers(four, exponent);
		UNROLLED (i, 4)
			bases[(first + i) % LANES] = four[i];
	}
	return bases;
}

SPECIALISED floats_t choose(ints_t conditions, floats_t if_true, floats_t if_false)
{
	return (floats_t)((conditions & (ints_t)if_true) | (~conditions & (ints_t)if_false));
}

static void decode_srgb(words_t *bits)
{
	floats_t values = (floats_t)*bits;
	*bits = (words_t)choose(values <= 0.04045F, values / 12.92F, power((values + 0.055F) / 1.055F, 2.4F));
}

static void encode_srgb(words_t *bits)
{
	floats_t values = (floats_t)*bits;
	*bits = (words_t)choose(values < 0.0031308F, 12.92F * values, 1.055F * power(values, 1.0F / 2.4F) - 0.055F);
}

SPECIALISED bool is_type(uint32_t type, struct layout layout, uint32_t of_8_bits, uint32_t of_16_bits)
{
	return layout.channel_bytes < WORD_BYTES && type == (layout.channel_bytes == 1 ? of_8_bits : of_16_bits);
}

/* Turns channels into components, and returns the alpha of a format without any. */
SPECIALISED uint32_t decode(uint32_t type, struct layout layout, words_t *channels)
{
	unsigned spare_bits = WORD_BITS - 8 * layout.channel_bytes;
	int32_t highest = INT32_MAX >> spare_bits;
	if (is_type(type, layout, CL_UNORM_INT8, CL_UNORM_INT16)) {
		UNROLLED (i, layout.channels)
			channels[i] = (words_t)(CONVERT((ints_t)channels[i], floats_t) *
			                        (1.0F / (float)(UINT32_MAX >> spare_bits)));
	} else if (is_type(type, layout, CL_SNORM_INT8, CL_SNORM_INT16)) {
		UNROLLED (i, layout.channels) {
			ints_t values = (ints_t)(channels[i] << spare_bits) >> spare_bits;
			values -= values < -highest;
			channels[i] = (words_t)(CONVERT(values, floats_t) * (1.0F / (float)highest));
		}
	} else if (is_type(type, layout, CL_SIGNED_INT8, CL_SIGNED_INT16)) {
		UNROLLED (i, layout.channels)
			channels[i] = (words_t)((ints_t)(channels[i] << spare_bits) >> spare_bits);
		return 1;
	} else if (layout.channel_bytes == sizeof(uint16_t) && type == CL_HALF_FLOAT) {
		UNROLLED (i, layout.channels)
			channels[i] = (words_t)CONVERT((halves_t)CONVERT(channels[i], shorts_t), floats_t);
	} else if (type != CL_FLOAT) {
		return 1;
	}
	return float_bits(1);
}

/* Adding it rounds to a whole number, which then stands in the low bits. */
#define ROUNDER 0x1.8p23F

SPECIALISED words_t normalize(floats_t values, float lowest, float scale)
{
	values = choose(values == values, values, 0);
	values = choose(values < lowest, lowest, values);
	return (words_t)(choose(values > 1, 1, values) * scale + ROUNDER);
}

/* Gives the bits of pixel_encode.h, whose branches would take the lanes one by one. */
SPECIALISED void encode(uint32_t type, struct layout layout, words_t *channels)
{
	unsigned spare_bits = WORD_BITS - 8 * layout.channel_bytes;
	int32_t highest = INT32_MAX >> spare_bits;
	if (is_type(type, layout, CL_UNORM_INT8, CL_UNORM_INT16)) {
		UNROLLED (i, layout.channels)
			channels[i] = normalize((floats_t)channels[i], 0, (float)(UINT32_MAX >> spare_bits));
	} else if (is_type(type, layout, CL_SNORM_INT8, CL_SNORM_INT16)) {
		UNROLLED (i, layout.channels)
			channels[i] = normalize((floats_t)channels[i], -1, (float)highest);
	} else if (is_type(type, layout, CL_UNSIGNED_INT8, CL_UNSIGNED_INT16)) {
		UNROLLED (i, layout.channels)
			channels[i] = __builtin_elementwise_min(channels[i], (words_t)(UINT32_MAX >> spare_bits));
	} else if (is_type(type, layout, CL_SIGNED_INT8, CL_SIGNED_INT16)) {
		UNROLLED (i, layout.channels) {
			ints_t values = __builtin_elementwise_min((ints_t)channels[i], (ints_t)highest);
			channels[i] = (words_t)__builtin_elementwise_max(values, (ints_t)(-highest - 1));
		}
	} else if (layout.channel_bytes == sizeof(uint16_t)) {
		UNROLLED (i, layout.channels)
			channels[i] = CONVERT((shorts_t)CONVERT((floats_t)channels[i], halves_t), words_t);
	}
}

SPECIALISED void set_color(struct part part, words_t red, words_t green, words_t blue, words_t alpha)
{
	*component(part, 0) = red;
	*component(part, 1) = green;
	*component(part, 2) = blue;
	*component(part, COLOR_ALPHA) = alpha;
}

SPECIALISED void read_part(struct part part, struct layout layout)
{
	words_t words[TEXEL_COMPONENTS] = { 0 }, channels[TEXEL_COMPONENTS] = { 0 };
	unsigned bits = 8 * layout.channel_bytes;
	load_words(part, layout, words);
	UNROLLED (i, layout.channels)
		channels[i] = words[i * bits / WORD_BITS] >> i * bits % WORD_BITS & UINT32_MAX >> (WORD_BITS - bits);
	uint32_t one = decode(part.image->channel_type, layout, channels), order = part.image->channel_order;

	if (layout.channels == TEXEL_COMPONENTS && order == CL_BGRA)
		set_color(part, channels[2], channels[1], channels[0], channels[3]);
	else if (layout.channels == TEXEL_COMPONENTS)
		set_color(part, channels[0], channels[1], channels[2], channels[3]);
	else if (layout.channels == 2 || order == CL_R || order == CL_DEPTH)
		set_color(part, channels[0], channels[1], 0, one);
	else if (order == CL_A)
		set_color(part, 0, 0, 0, channels[0]);
	else
		set_color(part, channels[0], channels[0], channels[0], order == CL_INTENSITY ? channels[0] : one);
	for (unsigned i = 0; layout.channels == TEXEL_COMPONENTS && order == CL_sRGBA && i < COLOR_ALPHA; i++)
		decode_srgb(component(part, i));
}

SPECIALISED void write_part(struct part part, struct layout layout)
{
	words_t words[TEXEL_COMPONENTS] = { 0 }, channels[TEXEL_COMPONENTS];
	uint32_t order = part.image->channel_order;
	unsigned bits = 8 * layout.channel_bytes;
	for (unsigned i = 0; layout.channels == TEXEL_COMPONENTS && order == CL_sRGBA && i < COLOR_ALPHA; i++)
		encode_srgb(component(part, i));
	UNROLLED (i, layout.channels)
		channels[i] = *component(part, component_in_channel(order, (int)i));
	encode(part.image->channel_type, layout, channels);
	UNROLLED (i, layout.channels)
		words[i * bits / WORD_BITS] |= (channels[i] & UINT32_MAX >> (WORD_BITS - bits)) << i * bits % WORD_BITS;
	store_words(part, layout, words);
}

#define LAYOUTS(X) X(1, 1) X(1, 2) X(1, 4) X(2, 1) X(2, 2) X(2, 4) X(4, 1) X(4, 2) X(4, 4)
#define LAYOUT_NUMBER(channels, channel_bytes) ((channels) * WORD_BYTES + (channel_bytes))
#define FOR_LAYOUT(channels, channel_bytes)                                                                            \
	case LAYOUT_NUMBER(channels, channel_bytes):                                                                   \
		do                                                                                                     \
			(writes ? write_part : read_part)(part, (struct layout){ channels, channel_bytes });           \
		while ((part.first += LANES) < count);                                                                 \
		break;

SPECIALISED void access_batch(const struct image_descriptor *image, struct texel_batch *batch, unsigned count,
                              bool writes)
{
	struct part part = { image, batch, 0 };
	switch (LAYOUT_NUMBER(image->channel_count, image->channel_bytes)) {
		LAYOUTS(FOR_LAYOUT)
	default:
		break;
	}
}

#define TEXT(number) #number
#define FOR_BATCHES(name, lanes) __asm(name "s" TEXT(lanes))

#if LANES > 1
void read_batch(const struct image_descriptor *image, struct texel_batch *batch, unsigned count)
        FOR_BATCHES(TEXEL_READER, LANES);
void write_batch(const struct image_descriptor *image, struct texel_batch *batch, unsigned count)
        FOR_BATCHES(TEXEL_WRITER, LANES);

void read_batch(const struct image_descriptor *restrict image, struct texel_batch *restrict batch, unsigned count)
{
	access_batch(image, batch, count, false);
}

void write_batch(const struct image_descriptor *restrict image, struct texel_batch *restrict batch, unsigned count)
{
	access_batch(image, batch, count, true);
}
#else
color_t read_texel(const struct image_descriptor *image, int x, int y, int z) __asm(TEXEL_READER);
void write_texel(const struct image_descriptor *image, int x, int y, int z, color_t color) __asm(TEXEL_WRITER);

SPECIALISED void place(struct texel_batch *batch, int x, int y, int z)
{
	batch->position[0][0] = x;
	batch->position[1][0] = y;
	batch->position[2][0] = z;
}

color_t read_texel(const struct image_descriptor *image, int x, int y, int z)
{
	struct texel_batch batch;
	place(&batch, x, y, z);
	access_batch(image, &batch, 1, false);
	return (color_t){ batch.color[0][0], batch.color[1][0], batch.color[2][0], batch.color[3][0] };
}

void write_texel(const struct image_descriptor *image, int x, int y, int z, color_t color)
{
	struct texel_batch batch;
	place(&batch, x, y, z);
	UNROLLED (i, TEXEL_COMPONENTS)
		batch.color[i][0] = color[i];
	access_batch(image, &batch, 1, true);
}
#endif
