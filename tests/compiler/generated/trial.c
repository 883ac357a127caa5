#include "tests/compiler/generated/trial.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/shared/host_targets.h"
#include "tests/compiler/host/program.h"
#include "tests/support/opencl.h"
#include "util/x86_64_level.h"

#define NAME_BYTES 32
#define MAX_CPU_SECONDS 60
#define MAX_SECONDS 900

static size_t output_bytes(const struct random_program *program)
{
	return program->output_words * sizeof(uint64_t);
}

/* Between two pages that fault, so that no inactive lane gets away with a read. */
static const void *guarded_inputs(const struct random_program *program)
{
	size_t page = getpagesize(), bytes = sizeof(program->inputs);
	uint8_t *pages = mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_int_equal(mprotect(pages + page, bytes, PROT_READ | PROT_WRITE), 0);
	return memcpy(pages + page, program->inputs, bytes);
}

static void run_on_host(const struct random_program *program, const struct program *built, const char *name,
                        const struct random_shape *shape, uint64_t *outputs)
{
	struct range range = { 0 };
	for (unsigned d = 0; d < shape->dimensions; d++) {
		range.grid[d] = shape->grid[d];
		range.group[d] = shape->group[d];
		range.offset[d] = shape->offset[d];
	}
	RUN(built, name, range, guarded_inputs(program), outputs);
}

static void run_on_device(const struct random_program *program, cl_program built, const char *name,
                          const struct random_shape *shape, uint64_t *outputs)
{
	cl_mem out = cl_test_buffer(CL_MEM_COPY_HOST_PTR, output_bytes(program), outputs);
	cl_kernel kernel = cl_test_kernel(built, name);
	cl_test_set(kernel, 0, cl_mem,
	            cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(program->inputs), (void *)program->inputs));
	cl_test_set(kernel, 1, cl_mem, out);
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, shape->dimensions, shape->offset, shape->grid, shape->group,
	                                 0, NULL, NULL));
	cl_test_read(out, outputs, output_bytes(program));
}

static bool all_kernels_match(const struct random_program *program, const char *target, const char *options)
{
	bool is_device = !strcmp(target, "device"), match = true;
	if (is_device)
		cl_test_setup(NULL);
	cl_program for_device = is_device ? cl_test_program(program->source, options) : NULL;
	struct program for_host = is_device ? (struct program){ 0 } : program_build(program->source, target, options);
	if (level_of_host_target(target) > x86_64_level())
		return true;

	for (unsigned kernel = 0; kernel < program->options.kernels; kernel++) {
		char name[NAME_BYTES];
		snprintf(name, sizeof(name), "random_%u", kernel);
		uint64_t *outputs = calloc(1, output_bytes(program));
		if (is_device)
			run_on_device(program, for_device, name, &program->shapes[kernel], outputs);
		else
			run_on_host(program, &for_host, name, &program->shapes[kernel], outputs);
		match &= random_program_matches(program, kernel, outputs);
		free(outputs);
	}
	return match;
}

static enum verdict try_here(const struct random_program *program, const char *target)
{
	setrlimit(RLIMIT_CPU, &(struct rlimit){ MAX_CPU_SECONDS, MAX_CPU_SECONDS });
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	alarm(MAX_SECONDS);
	char *name = strdup(target), *option = name, *options;
	strsep(&option, ",");
	assert_true(asprintf(&options, RANDOM_BUILD_OPTIONS " %s", option ? option : "") > 0);
	enum verdict verdict = all_kernels_match(program, name, options) ? AGREES : DIFFERS;
	free(options);
	free(name);
	return verdict;
}

enum verdict try_program(const struct random_program *program, const char *target, bool is_quiet)
{
	fflush(NULL);
	pid_t child = fork();
	if (!child) {
		if (is_quiet && !freopen("/dev/null", "w", stderr))
			_exit(FAILS);
		_exit(try_here(program, target));
	}
	int status;
	if (child < 0 || waitpid(child, &status, 0) != child)
		return FAILS;
	return WIFSIGNALED(status) ? CRASHES_OR_SPINS : MIN(WEXITSTATUS(status), FAILS);
}
