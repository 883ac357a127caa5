/* A kernel's accesses to images. A read counts for its nearest pixel, and for none if that lies outside. */
#include <string.h>

#include "check/kernel/run.h"
#include "check/model/access.h"
#include "check/model/report.h"
#include "kernels/abi/image.h"

/* -1 for any that lies outside. */
static int64_t index_on_axis(uint32_t bits, bool is_float, uint64_t sampler, int32_t size)
{
	float coordinate;
	memcpy(&coordinate, &bits, sizeof(coordinate));
	if (!is_float)
		return bits < (uint32_t)size ? (int64_t)bits : -1;
	if (sampler & SAMPLER_NORMALIZED)
		coordinate *= (float)size;
	return coordinate >= 0 && coordinate < (float)size ? (int64_t)coordinate : -1;
}

static void report_outside(struct record write, const struct image_descriptor *image, const uint64_t *axes)
{
	if (!report_is_new("bounds", write.site, 0))
		return;
	const struct allocation *allocation = allocation_at(image->pixels);
	report_begin(TAG_ERROR, "bounds", "a pixel is written outside its image");
	report_deed(TAG_ACCESS, write, "write at (%d,%d,%d)", (int32_t)axes[0], (int32_t)axes[1], (int32_t)axes[2]);
	report_text(TAG_MEMORY, allocation ? allocation->made : 0, "an image of %d by %d by %d pixels", image->size[0],
	            image->size[1], image->size[2]);
	report_end("Check the coordinates against the image's size.");
}

void hook_pixel(uint64_t site, const void *descriptor, uint64_t sampler, uint64_t are_floats, uint64_t x, uint64_t y,
                uint64_t z)
{
	const struct image_descriptor *image = descriptor;
	const uint64_t axes[] = { x, y, z };
	uintptr_t address = image->pixels;
	bool is_inside = true;
	for (unsigned d = 0; d < ARRAY_SIZE(axes); d++) {
		int64_t index = index_on_axis(axes[d], are_floats, sampler, image->size[d]);
		is_inside &= index >= 0;
		address += index * image->pitch_bytes[d];
	}
	bool writes = sites[site += this_run->first_site].code.operation == OPERATION_WRITE;
	model_lock();
	struct access access = access_to(&this_run->item->party, site, writes ? ACCESS_WRITE : ACCESS_READ, address,
	                                 image->pitch_bytes[0], allocation_at(image->pixels));
	if (is_inside)
		access_by_kernel(&access);
	else if (writes)
		report_outside(access.record, image, axes);
	model_unlock();
	note_work(this_run, address);
}
