#include "tests/compiler/host/program.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNARG_BYTES 512
#define HIDDEN_GLOBAL_OFFSET 40
#define NAME_BYTES 64

uint64_t last_changed_signal;

struct program program_build(const char *source, const char *target, const char *options)
{
	struct compile_request request = source_request(COMPILE_BUILD, source, options);
	request.target = target;
	struct compile_result result = expect_status(&request, COMPILE_OK);
	struct program program = { .fd = memfd_create("kernels", MFD_CLOEXEC) };
	assert_int_equal(blob_write_fd(program.fd, result.output), 0);
	compile_result_free(&result);

	assert_non_null(dlopen("libmvec.so.1", RTLD_NOW | RTLD_GLOBAL));
	assert_non_null(dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_GLOBAL));
	char path[NAME_BYTES];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", program.fd);
	program.library = dlopen(path, RTLD_NOW);
	if (!program.library)
		fail_msg("%s", dlerror());
	return program;
}

void program_free(struct program *program)
{
	dlclose(program->library);
	close(program->fd);
}

const struct host_kernel_descriptor *program_kernel(const struct program *program, const char *name)
{
	char symbol[NAME_BYTES];
	snprintf(symbol, sizeof(symbol), "%s.kd", name);
	const struct host_kernel_descriptor *descriptor = dlsym(program->library, symbol);
	assert_non_null(descriptor);
	return descriptor;
}

static void note_signal(uint64_t signal)
{
	last_changed_signal = signal;
}

static void set_sizes(struct host_launch *launch, const struct range *range)
{
	for (unsigned d = 0; d < 3; d++) {
		launch->dimensions = range->grid[d] ? d + 1 : launch->dimensions;
		launch->grid_size[d] = MAX(range->grid[d], 1);
		launch->group_size[d] = MAX(range->group[d], 1);
		launch->group_count[d] = divide_up(launch->grid_size[d], launch->group_size[d]);
	}
}

void program_run(const struct program *program, const char *name, struct range range, const void *arguments,
                 size_t size)
{
	static _Alignas(HOST_SEGMENT_ALIGNMENT) char kernarg[KERNARG_BYTES], group_segment[HOST_GROUP_SEGMENT_BYTES];
	const struct host_kernel_descriptor *descriptor = program_kernel(program, name);
	memcpy(kernarg, arguments, size);
	memcpy(kernarg + align_up(size, sizeof(uint64_t)) + HIDDEN_GLOBAL_OFFSET, range.offset, sizeof(range.offset));

	size_t private_bytes = (size_t)descriptor->private_segment_bytes * HOST_PRIVATE_SEGMENT_ITEMS;
	struct host_launch launch = {
		.kernarg = kernarg,
		.group_segment = group_segment,
		.private_segment =
		        aligned_alloc(HOST_SEGMENT_ALIGNMENT, align_up(private_bytes, HOST_SEGMENT_ALIGNMENT)),
		.signal_changed = note_signal,
	};
	set_sizes(&launch, &range);

	/* Each row of groups comes in two runs, so that one does not start at zero. */
	host_kernel_entry *entry = (host_kernel_entry *)((uintptr_t)descriptor + descriptor->entry_offset);
	uint32_t first_run = launch.group_count[0] / 3;
	for (uint32_t z = 0; z < launch.group_count[2]; z++) {
		for (uint32_t y = 0; y < launch.group_count[1]; y++) {
			if (first_run)
				entry(&launch, 0, y, z, first_run);
			entry(&launch, first_run, y, z, launch.group_count[0] - first_run);
		}
	}
	free(launch.private_segment);
}
