/* Rectangle transfers of random shapes, against a model that moves one byte at a time. Whole buffers are compared, so
 * that a stray write shows too. */
#include <stdio.h>

#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define SPACE_BYTES 65536
#define SUB_BUFFER_OFFSET 4096
#define TRANSFERS_PER_ROUND 8
#define MAX_WIDTH 200
#define MAX_HEIGHT 12
#define MAX_DEPTH 5
#define MAX_ORIGIN 3
#define MAX_PADDING 3
#define VIEW_TEXT_BYTES 96

enum kind {
	KIND_PLAIN,
	KIND_ALLOCATED_ON_HOST,
	KIND_USING_HOST_MEMORY,
	KIND_SUB_BUFFER,
	KIND_HOST, /* no buffer */
};

static const char *const kind_names[] = { "plain buffer", "ALLOC_HOST_PTR buffer", "USE_HOST_PTR buffer", "sub-buffer",
	                                  "host memory" };

struct space {
	enum kind kind;
	cl_mem buffer, parent;
	uint8_t model[SPACE_BYTES];
	uint8_t host[SUB_BUFFER_OFFSET + SPACE_BYTES];
};

struct view {
	struct space *space;
	size_t origin[3];
	size_t row_pitch, slice_pitch; /* as given to the driver: 0 means tight */
	size_t true_row_pitch, true_slice_pitch;
};

static void open_space(struct rig *rig, struct space *space, enum kind kind)
{
	for (size_t i = 0; i < SPACE_BYTES; i += sizeof(uint64_t))
		memcpy(&space->model[i], &(uint64_t){ random_next(&rig->random) }, sizeof(uint64_t));
	size_t offset = kind == KIND_SUB_BUFFER ? SUB_BUFFER_OFFSET : 0;
	memcpy(space->host + offset, space->model, SPACE_BYTES);
	space->kind = kind;
	if (kind == KIND_HOST)
		return;

	cl_mem_flags flags = kind == KIND_USING_HOST_MEMORY ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
	flags |= kind == KIND_ALLOCATED_ON_HOST ? CL_MEM_ALLOC_HOST_PTR : 0;
	space->buffer = rig_new_buffer(rig, flags, offset + SPACE_BYTES, space->host);
	if (kind == KIND_SUB_BUFFER) {
		cl_int error;
		cl_buffer_region region = { offset, SPACE_BYTES };
		space->parent = space->buffer;
		space->buffer = clCreateSubBuffer(space->parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
		rig_check(rig, error, "clCreateSubBuffer");
	}
}

static void close_space(struct rig *rig, const struct space *space)
{
	if (space->kind != KIND_HOST)
		CHECK(rig, clReleaseMemObject(space->buffer));
	if (space->kind == KIND_SUB_BUFFER)
		CHECK(rig, clReleaseMemObject(space->parent));
}

static size_t offset_in(const struct view *view, size_t x, size_t y, size_t z)
{
	return view->origin[0] + x + (view->origin[1] + y) * view->true_row_pitch +
	       (view->origin[2] + z) * view->true_slice_pitch;
}

static struct view pick_view(struct rig *rig, struct space *space, const size_t region[3])
{
	struct view view = { .space = space };
	for (int i = 0; i < 3; i++)
		view.origin[i] = rig_pick(rig, 0, MAX_ORIGIN);
	view.true_row_pitch = region[0] + rig_pick_or_zero(rig, MAX_WIDTH);
	view.true_slice_pitch = (region[1] + rig_pick_or_zero(rig, MAX_PADDING)) * view.true_row_pitch;
	bool tight_rows = view.true_row_pitch == region[0];
	bool tight_slices = view.true_slice_pitch == region[1] * view.true_row_pitch;
	view.row_pitch = tight_rows && rig_pick(rig, 0, 1) ? 0 : view.true_row_pitch;
	view.slice_pitch = tight_slices && rig_pick(rig, 0, 1) ? 0 : view.true_slice_pitch;
	return view;
}

_Static_assert(2 * MAX_WIDTH * (MAX_HEIGHT + MAX_PADDING) * (MAX_ORIGIN + MAX_DEPTH + 1) <= SPACE_BYTES,
               "every view fits");

static const char *view_text(const struct view *view, char text[VIEW_TEXT_BYTES])
{
	snprintf(text, VIEW_TEXT_BYTES, "%s at (%zu,%zu,%zu) with pitches %zu and %zu", kind_names[view->space->kind],
	         view->origin[0], view->origin[1], view->origin[2], view->row_pitch, view->slice_pitch);
	return text;
}

static void transfer(struct rig *rig, const struct view *from, const struct view *to, const size_t region[3])
{
	cl_bool blocking = rig_pick(rig, 0, 1);
	if (to->space->kind == KIND_HOST)
		CHECK(rig, clEnqueueReadBufferRect(rig->queue, from->space->buffer, blocking, from->origin, to->origin,
		                                   region, from->row_pitch, from->slice_pitch, to->row_pitch,
		                                   to->slice_pitch, to->space->host, 0, NULL, NULL));
	else if (from->space->kind == KIND_HOST)
		CHECK(rig, clEnqueueWriteBufferRect(rig->queue, to->space->buffer, blocking, to->origin, from->origin,
		                                    region, to->row_pitch, to->slice_pitch, from->row_pitch,
		                                    from->slice_pitch, from->space->host, 0, NULL, NULL));
	else
		CHECK(rig, clEnqueueCopyBufferRect(rig->queue, from->space->buffer, to->space->buffer, from->origin,
		                                   to->origin, region, from->row_pitch, from->slice_pitch,
		                                   to->row_pitch, to->slice_pitch, 0, NULL, NULL));
	if (!blocking)
		CHECK(rig, clFinish(rig->queue));
}

static void transfer_in_model(const struct view *from, const struct view *to, const size_t region[3])
{
	for (size_t z = 0; z < region[2]; z++) {
		for (size_t y = 0; y < region[1]; y++) {
			for (size_t x = 0; x < region[0]; x++)
				to->space->model[offset_in(to, x, y, z)] = from->space->model[offset_in(from, x, y, z)];
		}
	}
}

static void compare(struct rig *rig, const struct space *space)
{
	static uint8_t content[SPACE_BYTES];
	if (space->kind == KIND_HOST)
		memcpy(content, space->host, SPACE_BYTES);
	else
		CHECK(rig,
		      clEnqueueReadBuffer(rig->queue, space->buffer, CL_TRUE, 0, SPACE_BYTES, content, 0, NULL, NULL));
	if (!memcmp(content, space->model, SPACE_BYTES))
		return;
	for (size_t i = 0; i < SPACE_BYTES; i++)
		rig_expect(rig, content[i], space->model[i], "byte %zu of the %s", i, kind_names[space->kind]);
}

static void transfer_and_compare(struct rig *rig, struct space *source, struct space *target)
{
	size_t region[3];
	region[0] = rig_pick(rig, 1, MAX_WIDTH);
	region[1] = rig_pick(rig, 1, MAX_HEIGHT);
	region[2] = rig_pick(rig, 1, MAX_DEPTH);
	struct view from = pick_view(rig, source, region), to = pick_view(rig, target, region);
	char from_text[VIEW_TEXT_BYTES], to_text[VIEW_TEXT_BYTES];
	rig_describe(rig, "%zu x %zu x %zu bytes from %s to %s", region[0], region[1], region[2],
	             view_text(&from, from_text), view_text(&to, to_text));
	transfer(rig, &from, &to, region);
	transfer_in_model(&from, &to, region);
	compare(rig, target);
}

void stress_rectangles(struct rig *rig)
{
	enum {
		SPACES = 3
	};
	static struct space spaces[SPACES];
	rig_open(rig, NULL);
	while (rig_next_round(rig)) {
		for (uint32_t i = 0; i < SPACES; i++)
			open_space(rig, &spaces[i], i ? rig_pick(rig, KIND_PLAIN, KIND_SUB_BUFFER) : KIND_HOST);
		for (uint32_t i = 0; i < TRANSFERS_PER_ROUND; i++) {
			uint32_t source = rig_pick(rig, 0, SPACES - 1);
			transfer_and_compare(rig, &spaces[source],
			                     &spaces[(source + rig_pick(rig, 1, SPACES - 1)) % SPACES]);
		}
		for (uint32_t i = 0; i < SPACES; i++)
			close_space(rig, &spaces[i]);
	}
}
