/* stream_crc against zlib. With the argument "huge" it runs only the gigabyte. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <zlib.h>

#include "tests/support/process.h"
#include "tests/support/test.h"
#include "util/blob.h"
#include "util/prefix.h"
#include "util/random.h"

#define SAMPLE "libexec/tandem/samples/stream_crc"
#define KIB ((size_t)1024)
#define MIB (KIB * KIB)
#define BLOCK_BYTES (256 * KIB)
#define RING_BYTES (16 * BLOCK_BYTES)

static struct process process;
static struct random noise;
static uint32_t expected_crc;
static uint64_t expected_length;

static int forget_input(void **state)
{
	(void)state;
	expected_crc = expected_length = 0;
	return 0;
}

static void write_noise(int fd, size_t bytes)
{
	uint64_t words[8 * KIB];
	while (bytes) {
		size_t count = MIN(bytes, sizeof(words));
		for (size_t i = 0; i < divide_up(count, sizeof(*words)); i++)
			words[i] = random_next(&noise);
		assert_int_equal(blob_write_fd(fd, (struct blob){ words, count }), 0);
		expected_crc = crc32(expected_crc, (const Bytef *)words, count);
		expected_length += count;
		bytes -= count;
	}
}

static void start(const char *file, enum process_terminal terminal)
{
	process_start(&process, COMMAND(SAMPLE, "--device", test_on_gpu() ? "gpu" : "cpu", file), terminal);
}

static void finish_and_check(const char *file)
{
	process_finish(&process);
	assert_exit_status(&process, 0);
	char line[256];
	snprintf(line, sizeof(line), "%08" PRIx32 " %" PRIu64 " %s\n", expected_crc, expected_length, file);
	assert_string_equal(process.output, line);
	assert_contains(process.errors, test_on_gpu() ? "on the GPU device" : "on the CPU device");
}

static void check_file_of(size_t bytes)
{
	char path[] = "/tmp/stream_crc-XXXXXX";
	int fd = mkstemp(path);
	assert_int_equal(unlink(path), 0); /* so that a failure leaves no gigabyte behind */
	snprintf(path, sizeof(path), "/dev/fd/%d", fd);
	forget_input(NULL);
	write_noise(fd, bytes);
	start(path, PROCESS_NO_TERMINAL);
	finish_and_check(path);
	close(fd);
}

static void files_match_zlib(void **state)
{
	(void)state;
	static const size_t sizes[] = { 0, 1, BLOCK_BYTES, 1000003, 4 * MIB };
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		check_file_of(sizes[i]);
}

static void a_gigabyte_matches_zlib(void **state)
{
	(void)state;
	check_file_of(KIB * MIB + 1);
}

static bool pipe_is_empty(void)
{
	int bytes;
	assert_int_equal(ioctl(process.input, FIONREAD, &bytes), 0);
	return !bytes;
}

static long peak_resident_kib(void)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/status", process.pid);
	struct blob status;
	assert_int_equal(blob_read_file(path, &status), 0);
	assert_contains((const char *)status.data, "VmHWM:");
	long kib = strtol(strstr(status.data, "VmHWM:") + strlen("VmHWM:"), NULL, 10);
	free(status.data);
	return kib;
}

static void a_long_pipe_matches_zlib_in_flat_memory(void **state)
{
	(void)state;
	start("-", PROCESS_NO_TERMINAL);
	write_noise(process.input, 2 * RING_BYTES);
	long warm_kib = peak_resident_kib();
	write_noise(process.input, (test_on_gpu() ? 8 : 64) * MIB + 77);
	assert_in_range(peak_resident_kib(), 0, warm_kib + RING_BYTES / KIB);
	finish_and_check("-");
	assert_null(strchr(process.errors, '\r'));
}

/* The pause is longer than any one wait of the sample. A GPU cannot sleep, and the virtual one spends our time. */
static void a_slow_pipe_costs_little_and_shows_progress(void **state)
{
	(void)state;
	const uint64_t pause_ns = 1500 * NS_PER_MS;
	start("-", PROCESS_ERRORS_ON_TERMINAL);
	write_noise(process.input, RING_BYTES + BLOCK_BYTES + 1);
	assert_eventually(pipe_is_empty());

	clockid_t cpu_clock;
	assert_int_equal(clock_getcpuclockid(process.pid, &cpu_clock), 0);
	uint64_t cpu_before_ns = clock_read_ns(cpu_clock);
	sleep_ns(pause_ns);
	if (!test_on_gpu())
		assert_in_range(clock_read_ns(cpu_clock) - cpu_before_ns, 0, pause_ns / 5);

	write_noise(process.input, 1);
	finish_and_check("-");
	assert_contains(process.errors, "\r\033[K4.5 MB\r\033[K");
}

static void an_interruption_ends_it_without_a_result(void **state)
{
	(void)state;
	start("-", PROCESS_NO_TERMINAL);
	write_noise(process.input, BLOCK_BYTES + 1);
	assert_eventually(pipe_is_empty());
	kill(process.pid, SIGTERM);
	int open_input = dup(process.input); /* so that the signal ends it, and not the end of the file */
	process_finish(&process);
	close(open_input);
	assert_exit_status(&process, 128 + SIGTERM);
	assert_string_equal(process.output, "");
}

/* It brings its own virtual APU. */
static void a_kernel_that_faults_is_an_error(void **state)
{
	(void)state;
	if (test_on_gpu())
		skip();
	char sample[PATH_MAX];
	assert_true(prefix_path(SAMPLE, sample));
	const char *tandem = PREFIX_COMMAND;
	process_run(&process, COMMAND(tandem, "sim", "--inject", "page-fault=1", "--allow", "page-fault", "--", sample,
	                              "/dev/zero"));
	assert_exit_status(&process, 1);
	assert_contains(process.errors, "stream_crc: the launch of stream_crc failed: ");
	assert_string_equal(process.output, "");
}

static void check_error(const char *file, const char *message)
{
	start(file, PROCESS_NO_TERMINAL);
	process_finish(&process);
	assert_exit_status(&process, 1);
	assert_contains(process.errors, message);
	assert_string_equal(process.output, "");
}

static void bad_files_are_named(void **state)
{
	(void)state;
	check_error("no-such-file", "stream_crc: cannot open 'no-such-file': No such file or directory\n");
	check_error("/", "stream_crc: cannot read '/': Is a directory\n");
	/* These two fail for root as well; the second only once the kernel runs. */
	check_error("/proc/sys/vm/drop_caches", "cannot open '/proc/sys/vm/drop_caches': Permission denied\n");
	check_error("/proc/self/mem", "cannot read '/proc/self/mem': Input/output error\n");
}

static void a_short_file_matches_zlib(void **state)
{
	(void)state;
	check_file_of(BLOCK_BYTES + 12345);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest huge[] = { cmocka_unit_test(a_gigabyte_matches_zlib) };
	const struct CMUnitTest quick[] = { cmocka_unit_test(a_short_file_matches_zlib) };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_match_zlib),
		cmocka_unit_test_setup(a_long_pipe_matches_zlib_in_flat_memory, forget_input),
		cmocka_unit_test_setup(a_slow_pipe_costs_little_and_shows_progress, forget_input),
		cmocka_unit_test(an_interruption_ends_it_without_a_result),
		cmocka_unit_test(a_kernel_that_faults_is_an_error),
		cmocka_unit_test(bad_files_are_named),
	};
	signal(SIGPIPE, SIG_IGN);
	if (argc > 1 && !strcmp(argv[1], "huge"))
		return cmocka_run_group_tests(huge, NULL, NULL);
	if (argc > 1 && !strcmp(argv[1], "quick"))
		return cmocka_run_group_tests(quick, NULL, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
