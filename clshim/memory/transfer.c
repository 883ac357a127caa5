#include "clshim/memory/transfer.h"

#include "clshim/memory/ring_transfer.h"

struct copy {
	struct strided to, from;
	struct extent extent;
};

struct fill {
	struct strided to;
	struct extent extent;
	size_t pattern_bytes;
	char pattern[MAX_PATTERN_BYTES];
};

static cl_int run_copy(void *work)
{
	const struct copy *copy = work;
	strided_copy(&host_crew, copy->to, copy->from, copy->extent);
	return CL_COMPLETE;
}

static cl_int run_fill(void *work)
{
	const struct fill *fill = work;
	strided_fill(&host_crew, fill->to, fill->extent, fill->pattern, fill->pattern_bytes);
	return CL_COMPLETE;
}

static const struct command_ops copy_ops = { .run_on_host = run_copy };
static const struct command_ops fill_ops = { .run_on_host = run_fill };

cl_int check_no_overlap(struct place to, struct place from, struct extent extent)
{
	if (strided_overlap(to.box, from.box, extent))
		return refuse(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
	return CL_SUCCESS;
}

cl_int check_pattern(const void *pattern, size_t pattern_bytes, size_t start, size_t size)
{
	if (!pattern)
		return refuse(CL_INVALID_VALUE, "pattern is NULL");
	if (!is_power_of_two(pattern_bytes) || pattern_bytes > MAX_PATTERN_BYTES)
		return refuse(CL_INVALID_VALUE, "pattern_size is %zu, not a power of two up to %d", pattern_bytes,
		              MAX_PATTERN_BYTES);
	if (start % pattern_bytes || size % pattern_bytes)
		return refuse(CL_INVALID_VALUE, "the start or the size is not a multiple of pattern_size, %zu",
		              pattern_bytes);
	return CL_SUCCESS;
}

cl_int enqueue_copy(const struct enqueue *enqueue, struct place to, struct place from, struct extent extent)
{
	if (!extent_bytes(extent))
		return enqueue_marker(enqueue);
	cl_int error;
	if (ring_transfer_copy(enqueue, to, from, extent, &error))
		return error;
	struct copy copy = { to.box, from.box, extent };
	struct host_work work = { &copy_ops, &copy, sizeof(copy), extent_bytes(extent), { to.mem, from.mem } };
	return enqueue_on_host(enqueue, &work);
}

cl_int enqueue_fill(const struct enqueue *enqueue, struct place to, struct extent extent, const void *pattern,
                    size_t pattern_bytes)
{
	if (!extent_bytes(extent))
		return enqueue_marker(enqueue);
	cl_int error;
	if (ring_transfer_fill(enqueue, to, extent, pattern, pattern_bytes, &error))
		return error;
	struct fill fill = { .to = to.box, .extent = extent, .pattern_bytes = pattern_bytes };
	memcpy(fill.pattern, pattern, pattern_bytes);
	struct host_work work = { &fill_ops, &fill, sizeof(fill), extent_bytes(extent), { to.mem } };
	return enqueue_on_host(enqueue, &work);
}
