/* Host code objects: their globals, their imports, their number, and gdb. */
#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernels/abi/host_kernel.h"
#include "runtime/loader/loader.h"
#include "tests/runtime/loader/helpers.h"
#include "tests/runtime/loader/objects/host.h"
#include "tests/support/process.h"

#define MANY 3000
#define DEBUGGEE_ARGUMENT "--debuggee"

static const char *program;

static struct host_result run_count(hsa_executable_t executable)
{
	struct host_result result, *kernarg = &result;
	const struct host_kernel_descriptor *descriptor = symbol_address(executable, stand_in_cpu(), "count.kd");
	host_kernel_entry *entry = (host_kernel_entry *)((uintptr_t)descriptor + descriptor->entry_offset);
	entry(&(struct host_launch){ .kernarg = &kernarg }, 0, 0, 0, 1);
	return result;
}

static bool is_loaded(const char *library)
{
	void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
	return handle && dlclose(handle) == 0;
}

static void imports_come_from_libraries_loaded_on_demand(void **state)
{
	(void)state;
	assert_false(is_loaded(LIBMVEC_SO));
	struct host_result result = run_count(load_frozen(stand_in_cpu(), "host"));
	assert_string_equal(result.text, "8");
	assert_true(result.cube_root == 2);
	assert_true(fabs(result.cosine - cos(8)) < 1e-12);
	assert_null(result.optional);
	assert_true(is_loaded(LIBMVEC_SO));
	loader_shut_down();
	assert_false(is_loaded(LIBMVEC_SO));
}

static int next_descriptor(void)
{
	int fd = open("/dev/null", O_RDONLY);
	close(fd);
	return fd;
}

static void thousands_have_their_own_globals_and_no_descriptor(void **state)
{
	(void)state;
	static hsa_executable_t executables[MANY];
	int descriptor = next_descriptor();
	for (int i = 0; i < MANY; i++) {
		executables[i] = load_frozen(stand_in_cpu(), "host");
		*(int *)symbol_address(executables[i], stand_in_cpu(), "counter") += i;
	}
	assert_int_equal(next_descriptor(), descriptor);
	for (int i = 0; i < MANY; i++)
		assert_int_equal(run_count(executables[i]).counter, 8 + i);
	loader_shut_down();
}

static void gdb_stops_in_a_kernel_and_shows_its_source(void **state)
{
	(void)state;
	static struct process gdb;
	process_run(&gdb, COMMAND("gdb", "-nx", "-batch", "-iex", "set auto-load off", "-ex",
	                          "set breakpoint pending on", "-ex", "break count", "-ex", "run", "-ex", "next", "-ex",
	                          "print counter", "-ex", "backtrace", "--args", program, DEBUGGEE_ARGUMENT));
	if (strstr(gdb.errors, "ptrace: Operation not permitted"))
		skip();
	assert_contains(gdb.output, "result->counter = ++counter; /* breakpoint */");
	assert_contains(gdb.output, "$1 = 7");
	assert_contains(gdb.output, " main (argc=");
}

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], DEBUGGEE_ARGUMENT) == 0)
		return run_count(load_frozen(stand_in_cpu(), "host")).counter;
	program = argv[0];
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(imports_come_from_libraries_loaded_on_demand),
		cmocka_unit_test(thousands_have_their_own_globals_and_no_descriptor),
		cmocka_unit_test(gdb_stops_in_a_kernel_and_shows_its_source),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
