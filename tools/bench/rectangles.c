/* The cost of rectangle transfers. */
#include <string.h>

#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"

/* A rectangle of 32 MB, in the middle of rows twice as wide. */
#define WIDTH_BYTES 8192
#define HEIGHT 4096
#define PITCH_BYTES (2 * WIDTH_BYTES)
#define LEFT_BYTES (WIDTH_BYTES / 2)
#define RECTANGLE_BYTES (WIDTH_BYTES * HEIGHT)
#define BUFFER_BYTES (PITCH_BYTES * HEIGHT)
#define SUB_BUFFER_OFFSET 4096
#define READS_PER_ROUND 8
#define TRIPS_PER_ROUND 3

static const size_t in_buffer[3] = { LEFT_BYTES }, on_host[3] = { 0 }, region[3] = { WIDTH_BYTES, HEIGHT, 1 };

static char *numbered_words(const struct session *session, size_t bytes)
{
	uint32_t *words = session_allocate(session, bytes);
	for (size_t i = 0; i < bytes / sizeof(*words); i++)
		words[i] = (uint32_t)i;
	return (char *)words;
}

static void read_rectangle(const struct session *session, cl_mem buffer, char *to)
{
	CHECK(session, clEnqueueReadBufferRect(session->queue, buffer, CL_TRUE, in_buffer, on_host, region, PITCH_BYTES,
	                                       0, 0, 0, to, 0, NULL, NULL));
}

/* It then spoils `read`, so that the next round must fill it again. */
static void check_rows(struct trial *trial, char *read, const char *expected, size_t expected_pitch)
{
	for (size_t y = 0; y < HEIGHT; y++)
		if (memcmp(read + y * WIDTH_BYTES, expected + y * expected_pitch, WIDTH_BYTES) != 0)
			trial_fail(trial, "row %zu is wrong", y);
	memset(read, 0xff, RECTANGLE_BYTES);
}

void measure_rectangle_read(struct trial *trial)
{
	struct session session = session_open(trial, NULL, NULL, NULL);
	char *content = numbered_words(&session, BUFFER_BYTES), *read = session_allocate(&session, RECTANGLE_BYTES);
	cl_mem buffer = session_new_buffer(&session, BUFFER_BYTES, content);
	while (trial_next_round(trial)) {
		for (int i = 0; i < READS_PER_ROUND; i++) {
			uint64_t start = clock_now_ns();
			read_rectangle(&session, buffer, read);
			trial_record(trial, (double)(clock_now_ns() - start));
		}
		check_rows(trial, read, content + LEFT_BYTES, PITCH_BYTES);
	}
}

static cl_mem new_buffer_of_kind(const struct session *session, const struct buffer_kind *kind)
{
	cl_buffer_region part = { kind->is_sub_buffer ? SUB_BUFFER_OFFSET : 0, BUFFER_BYTES };
	size_t bytes = part.origin + part.size;
	void *host = kind->flags & CL_MEM_USE_HOST_PTR ? session_allocate(session, bytes) : NULL;
	cl_int error;
	cl_mem buffer = clCreateBuffer(session->context, kind->flags, bytes, host, &error);
	session_check(session, error, "clCreateBuffer");
	if (kind->is_sub_buffer) {
		buffer = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &error);
		session_check(session, error, "clCreateSubBuffer");
	}
	return buffer;
}

/* From the host into one buffer, from there into another, and back to the host. */
void measure_rectangle_trip(struct trial *trial)
{
	struct session session = session_open(trial, NULL, NULL, NULL);
	char *sent = numbered_words(&session, RECTANGLE_BYTES), *read = session_allocate(&session, RECTANGLE_BYTES);
	cl_mem first = new_buffer_of_kind(&session, trial->parameter);
	cl_mem second = new_buffer_of_kind(&session, trial->parameter);
	while (trial_next_round(trial)) {
		for (int i = 0; i < TRIPS_PER_ROUND; i++) {
			sent[0]++; /* so that no trip passes on the data of the last */
			uint64_t start = clock_now_ns();
			CHECK(&session, clEnqueueWriteBufferRect(session.queue, first, CL_FALSE, in_buffer, on_host,
			                                         region, PITCH_BYTES, 0, 0, 0, sent, 0, NULL, NULL));
			CHECK(&session, clEnqueueCopyBufferRect(session.queue, first, second, in_buffer, in_buffer,
			                                        region, PITCH_BYTES, 0, PITCH_BYTES, 0, 0, NULL, NULL));
			read_rectangle(&session, second, read);
			trial_record(trial, (double)(clock_now_ns() - start));
		}
		check_rows(trial, read, sent, WIDTH_BYTES);
	}
}
