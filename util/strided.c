#include "util/strided.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>

#define CHUNK_BYTES ((size_t)256 << 10)
#define BYTES_PER_THREAD ((size_t)1 << 20)
#define MAX_HELPERS 7 /* a few cores saturate the memory bus */
#define TILE_BYTES 4096
#define PAGE_BYTES 4096
#define VECTOR_COPY_BYTES 2048 /* up to this, glibc copies without `rep movsb` */

/* The box's bytes are numbered row by row, and threads claim them in chunks. */
struct transfer {
	struct crew *helpers;
	struct strided to, from;
	struct extent extent;
	bool fills;                   /* `from` is then TILE_BYTES of the pattern */
	_Atomic size_t claimed_bytes; /* relaxed: the crew's lock and `helpers_done` order the bytes themselves */
	sem_t helpers_done;
};

struct helper {
	struct task task;
	struct transfer *transfer;
};

static char *row_address(struct strided box, size_t row, size_t slice)
{
	return box.first + slice * box.slice_pitch + row * box.row_pitch;
}

static void fill_run(char *to, const char *tile, size_t bytes)
{
	for (size_t done = 0; done < bytes; done += TILE_BYTES)
		memcpy(to + done, tile, MIN(TILE_BYTES, bytes - done));
}

/* An application may read a buffer into the memory that it lies in. Such a run is moved in one piece. */
static bool runs_overlap(const char *a, const char *b, size_t bytes)
{
	return (uintptr_t)a - (uintptr_t)b < bytes || (uintptr_t)b - (uintptr_t)a < bytes;
}

/* On Zen, `rep movsb` is up to ten times slower if the destination lies just after the source, modulo a page. */
static void copy_run(char *to, const char *from, size_t bytes)
{
	size_t distance = ((uintptr_t)to - (uintptr_t)from) % PAGE_BYTES;
	size_t piece =
	        distance && distance < CACHE_LINE_BYTES && !runs_overlap(to, from, bytes) ? VECTOR_COPY_BYTES : bytes;
	for (size_t done = 0; done < bytes; done += piece)
		memmove(to + done, from + done, MIN(piece, bytes - done));
}

static void transfer_bytes(const struct transfer *transfer, size_t start, size_t bytes)
{
	struct extent extent = transfer->extent;
	size_t column = start % extent.row_bytes;
	size_t row = start / extent.row_bytes % extent.rows;
	size_t slice = start / extent.row_bytes / extent.rows;
	while (bytes) {
		size_t run = MIN(bytes, extent.row_bytes - column);
		char *to = row_address(transfer->to, row, slice) + column;
		if (transfer->fills)
			fill_run(to, transfer->from.first, run);
		else
			copy_run(to, row_address(transfer->from, row, slice) + column, run);
		bytes -= run;
		column = 0;
		if (++row == extent.rows) {
			row = 0;
			slice++;
		}
	}
}

static void transfer_chunks(struct transfer *transfer)
{
	size_t total = extent_bytes(transfer->extent), start;
	while ((start = atomic_fetch_add_explicit(&transfer->claimed_bytes, CHUNK_BYTES, memory_order_relaxed)) < total)
		transfer_bytes(transfer, start, MIN(CHUNK_BYTES, total - start));
}

static void help(struct task *task)
{
	struct transfer *transfer = container_of(task, struct helper, task)->transfer;
	transfer_chunks(transfer);
	sem_post(&transfer->helpers_done);
}

static size_t other_cores(void)
{
	cpu_set_t cores;
	return sched_getaffinity(0, sizeof(cores), &cores) ? MAX_HELPERS : CPU_COUNT(&cores) - 1;
}

static void transfer_with_helpers(struct transfer *transfer, size_t helper_count)
{
	struct helper helpers[MAX_HELPERS];
	sem_init(&transfer->helpers_done, 0, 0);
	for (size_t i = 0; i < helper_count; i++) {
		helpers[i].transfer = transfer;
		task_init(&helpers[i].task, help);
		crew_post(transfer->helpers, &helpers[i].task);
	}
	transfer_chunks(transfer);
	size_t running = 0;
	for (size_t i = 0; i < helper_count; i++)
		running += !crew_withdraw(transfer->helpers, &helpers[i].task);
	while (running)
		running -= sem_wait(&transfer->helpers_done) == 0;
	sem_destroy(&transfer->helpers_done);
}

static bool follow_without_gap(const struct transfer *transfer, size_t to_pitch, size_t from_pitch)
{
	size_t row_bytes = transfer->extent.row_bytes;
	return to_pitch == row_bytes && (transfer->fills || from_pitch == row_bytes);
}

/* Tight pitches make one long row out of many short ones. */
static void join_rows(struct transfer *transfer)
{
	struct extent *extent = &transfer->extent;
	if (follow_without_gap(transfer, transfer->to.row_pitch, transfer->from.row_pitch))
		*extent = (struct extent){ extent->row_bytes * extent->rows, 1, extent->slices };
	if (extent->rows == 1 && follow_without_gap(transfer, transfer->to.slice_pitch, transfer->from.slice_pitch))
		*extent = extent_linear(extent_bytes(*extent));
}

static void run(struct transfer *transfer)
{
	join_rows(transfer);
	size_t total = extent_bytes(transfer->extent);
	if (!total)
		return;
	size_t threads = MIN(total / BYTES_PER_THREAD, MAX_HELPERS + 1);
	bool moves = runs_overlap(transfer->to.first, transfer->from.first, transfer->extent.row_bytes);
	size_t spare_cores = threads > 1 && !moves ? other_cores() : 0;
	if (spare_cores)
		transfer_with_helpers(transfer, MIN(threads - 1, spare_cores));
	else
		transfer_bytes(transfer, 0, total);
}

void strided_copy(struct crew *helpers, struct strided to, struct strided from, struct extent extent)
{
	run(&(struct transfer){ .helpers = helpers, .to = to, .from = from, .extent = extent });
}

void strided_fill(struct crew *helpers, struct strided to, struct extent extent, const void *pattern,
                  size_t pattern_bytes)
{
	char tile[TILE_BYTES];
	memcpy(tile, pattern, pattern_bytes);
	for (size_t filled = pattern_bytes; filled < MIN(TILE_BYTES, extent_bytes(extent)); filled *= 2)
		memcpy(tile + filled, tile, filled);
	run(&(struct transfer){
	        .helpers = helpers, .to = to, .from = strided_linear(tile), .extent = extent, .fills = true });
}

static uintptr_t nth_row(struct strided box, struct extent extent, size_t n)
{
	return (uintptr_t)row_address(box, n % extent.rows, n / extent.rows);
}

/* The rows of each box ascend, so the two lists are walked as in a merge. */
bool strided_overlap(struct strided a, struct strided b, struct extent extent)
{
	size_t rows = extent.rows * extent.slices;
	if (nth_row(a, extent, rows - 1) + extent.row_bytes <= (uintptr_t)b.first ||
	    nth_row(b, extent, rows - 1) + extent.row_bytes <= (uintptr_t)a.first)
		return false;
	for (size_t i = 0, j = 0; i < rows && j < rows;) {
		uintptr_t a_row = nth_row(a, extent, i), b_row = nth_row(b, extent, j);
		if (a_row + extent.row_bytes <= b_row)
			i++;
		else if (b_row + extent.row_bytes <= a_row)
			j++;
		else
			return true;
	}
	return false;
}
