/* What a kernel prints. */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/opencl.h"
#include "util/blob.h"

/* The caller frees the text. */
static inline char *output_of(cl_kernel kernel, size_t work_items)
{
	int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), capture = memfd_create("output", 0);
	assert_int_not_equal(capture, -1);
	fflush(stdout);
	dup2(capture, STDOUT_FILENO);
	cl_test_run(kernel, work_items, work_items);
	dup2(saved, STDOUT_FILENO);

	struct blob output;
	lseek(capture, 0, SEEK_SET);
	assert_int_equal(blob_read_fd(capture, &output), 0);
	close(capture);
	close(saved);
	return output.data;
}
