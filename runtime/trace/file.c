/* The list of events ends in blanks, and then in the brackets that close it. A process claims a page of blanks by
 * moving the brackets to the next, and writes its events there. No signal, not even SIGKILL, cuts short a write within
 * one page, and so an event never crosses from one page to another unless it is longer than that. */
#include "runtime/trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/blob.h"
#include "util/macros.h"
#include "util/sealed_file.h"

#define PAGE_BYTES 4096
#define COUNT_DIGITS 20

/* Each event starts with a comma, so the header has one already, which changes nothing. */
#define BEFORE_COUNT "{\"otherData\":{\"format_version\":1,\"dropped_events\":"
#define AFTER_COUNT                                                                                                    \
	",\"run\":\"%s\"},\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"                                              \
	"{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":1,\"args\":{\"sort_index\":0}}"
#define BRACKETS "]}"
#define BRACKET_BYTES 2

/* The bytes of the file whose locks have these meanings. The system drops a process's locks when it ends. */
enum lock {
	LOCK_IN_USE,  /* shared by all who trace */
	LOCK_CHANGING /* the header or the brackets */
};

static int fd = -1;
static char *stream_path; /* if it is set, `fd` is only in memory */
static uint64_t next_offset, claimed_end;

static void set_lock(enum lock byte, short type)
{
	while (fcntl(fd, F_SETLKW, &(struct flock){ .l_type = type, .l_start = byte, .l_len = 1 }) && errno == EINTR)
		continue;
}

static bool is_in_use(void)
{
	struct flock other = { .l_type = F_WRLCK, .l_start = LOCK_IN_USE, .l_len = 1 };
	return !fcntl(fd, F_GETLK, &other) && other.l_type != F_UNLCK;
}

static int write_at(uint64_t offset, const void *bytes, size_t size)
{
	ssize_t written = pwrite(fd, bytes, size, (off_t)offset);
	return written < 0 ? -errno : (size_t)written < size ? -ENOSPC : 0;
}

/* A write past the limit would raise SIGXFSZ. */
static bool may_grow_to(uint64_t bytes)
{
	struct rlimit limit;
	return getrlimit(RLIMIT_FSIZE, &limit) || bytes <= limit.rlim_cur;
}

static int find_brackets(uint64_t *offset)
{
	struct stat status;
	char tail[2 * PAGE_BYTES];
	if (fstat(fd, &status))
		return -errno;
	off_t start = MAX(status.st_size - (off_t)sizeof(tail), 0);
	ssize_t size = pread(fd, tail, sizeof(tail), start);
	const char *found = size > 0 ? memrchr(tail, BRACKETS[0], size) : NULL;
	if (!found)
		return -EIO;
	*offset = start + (found - tail);
	return 0;
}

/* No write is safe across two pages, but one instruction is. */
static int step_over(uint64_t page_end)
{
	typedef uint32_t __attribute__((aligned(1))) unaligned_word;
	char *pages = mmap(NULL, (size_t)2 * PAGE_BYTES, PROT_WRITE, MAP_SHARED, fd, (off_t)(page_end - PAGE_BYTES));
	if (pages == MAP_FAILED)
		return -errno;
	uint32_t word;
	memcpy(&word, "  " BRACKETS, sizeof(word));
	*(volatile unaligned_word *)(pages + PAGE_BYTES - BRACKET_BYTES) = word;
	munmap(pages, (size_t)2 * PAGE_BYTES);
	return 0;
}

/* To the end of their page, and from there to the start of the next. */
static int move_brackets(uint64_t *offset)
{
	static const char room[] = "  \n";
	uint64_t page_end = align_up(*offset + 1, PAGE_BYTES);
	if (!may_grow_to(page_end + strlen(room)))
		return -EFBIG;
	char rest[PAGE_BYTES];
	size_t size = page_end - *offset;
	memset(rest, ' ', size);
	rest[size - 2] = BRACKETS[0];
	rest[size - 1] = BRACKETS[1];
	int error;
	if ((error = write_at(*offset, rest, size)) || (error = write_at(page_end, room, strlen(room))) ||
	    (error = step_over(page_end)))
		return error;
	*offset = page_end;
	return 0;
}

/* Called with LOCK_CHANGING. */
static int claim(size_t bytes)
{
	uint64_t end = 0;
	int error = find_brackets(&end);
	uint64_t start = end;
	while (!error && end - start < bytes) {
		if (bytes <= PAGE_BYTES)
			start = end;
		error = move_brackets(&end);
	}
	if (!error) {
		next_offset = start;
		claimed_end = end;
	}
	return error;
}

static int begin_or_join(const char *run, uint32_t *process)
{
	char header[512], old[sizeof(header)];
	size_t count_end = strlen(BEFORE_COUNT) + COUNT_DIGITS;
	size_t size = snprintf(header, sizeof(header), BEFORE_COUNT "%-*d" AFTER_COUNT BRACKETS, COUNT_DIGITS, 0, run);
	bool has_header = pread(fd, old, size, 0) == (ssize_t)size;
	bool is_same_run = has_header && !memcmp(old + count_end, header + count_end, size - count_end - BRACKET_BYTES);
	int error = 0;
	if (!has_header || !(is_same_run || is_in_use()))
		error = !may_grow_to(size) ? -EFBIG : ftruncate(fd, 0) ? -errno : write_at(0, header, size);
	if (!error)
		error = claim(1);
	*process = next_offset / PAGE_BYTES;
	return error;
}

int timeline_open(const char *path, const char *run, uint32_t *process)
{
	if (fd >= 0) /* that of a parent */
		close(fd);
	free(stream_path);
	struct stat status;
	stream_path = path_is_stream(path) && !stat(path, &status) && !S_ISDIR(status.st_mode) ? strdup(path) : NULL;
	fd = stream_path ? memfd_create("tandem-trace", MFD_CLOEXEC) : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	fd = descriptor_above_standard(fd);
	if (fd < 0)
		return -errno;
	set_lock(LOCK_CHANGING, F_WRLCK);
	int error = begin_or_join(run, process);
	set_lock(LOCK_IN_USE, F_RDLCK);
	set_lock(LOCK_CHANGING, F_UNLCK);
	return error;
}

static int find_place(struct place *place, size_t bytes)
{
	if (claimed_end - next_offset < bytes) {
		set_lock(LOCK_CHANGING, F_WRLCK);
		int error = claim(bytes);
		set_lock(LOCK_CHANGING, F_UNLCK);
		if (error)
			return error;
	}
	*place = (struct place){ next_offset, bytes };
	next_offset += bytes;
	return 0;
}

int timeline_put(struct place *place, const char *event, size_t spare_bytes)
{
	static const char separator[] = ",\n";
	size_t bytes = strlen(separator) + strlen(event);
	int error = place->bytes ? 0 : find_place(place, bytes + spare_bytes);
	if (error || bytes > place->bytes)
		return error ? error : -EOVERFLOW;
	char *padded;
	if (asprintf(&padded, "%s%s%*s", separator, event, (int)(place->bytes - bytes), "") < 0)
		return -ENOMEM;
	error = write_at(place->offset, padded, place->bytes);
	free(padded);
	return error;
}

void timeline_count_dropped(uint64_t count)
{
	char digits[COUNT_DIGITS + 1] = "";
	set_lock(LOCK_CHANGING, F_WRLCK);
	if (pread(fd, digits, COUNT_DIGITS, strlen(BEFORE_COUNT)) == COUNT_DIGITS) {
		count += strtoull(digits, NULL, 10);
		snprintf(digits, sizeof(digits), "%-*" PRIu64, COUNT_DIGITS, count);
		write_at(strlen(BEFORE_COUNT), digits, COUNT_DIGITS);
	}
	set_lock(LOCK_CHANGING, F_UNLCK);
}

int timeline_finish(void)
{
	struct blob whole;
	int error = stream_path ? blob_read_fd(fd, &whole) : 0;
	if (stream_path && !error) {
		error = blob_replace_file(stream_path, whole);
		free(whole.data);
	}
	return error;
}
